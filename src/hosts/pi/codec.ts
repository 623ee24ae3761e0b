// pi's finished assistant message, to parts and back.

import type { CallEnd, FinishPart, HostNeeds, Part } from "../../driver/parts.js";
import { PHANTOM_MESSAGE } from "../../driver/reminders.js";
import { gather, type WholePart, wholeText } from "../../driver/whole.js";
import { makeRecord, type RepairRecord } from "../../events/record.js";
import { isRecord, parseStrict } from "../../json/value.js";
import { readErrorText } from "../harness/error-text.js";
import type { AssistantMessage, Block, CallBlock } from "./host.js";

export const PI_NEEDS: HostNeeds = {
  holds: "whole",
  refuses: "bad-json",
  resender: "host",
  runsCallsAfter: ["toolUse"],
  acceptsBlankInput: true,
};

export interface Encoded {
  readonly message: AssistantMessage;
  /** Every call in the message, in order. */
  readonly calls: readonly { readonly block: CallBlock; readonly record: RepairRecord | undefined }[];
  readonly warnings: readonly string[];
}

/** `textOf` gives a call's arguments as the model wrote them, or nothing for a call that is not ours to check. */
export function decodeMessage(message: AssistantMessage, textOf: (call: CallBlock) => string | undefined): Part[] {
  const finish = decodeFinish(message);
  const isBroken = finish.failure !== undefined || message.stopReason === "aborted";
  const content = message.content.flatMap((frame): Part[] => {
    if (frame.type === "thinking") return [{ type: "reasoning", text: frame.thinking, frame }];
    if (frame.type === "text" && frame.text !== "") return wholeText(frame.text, frame);
    // pi runs no call of a response that broke.
    if (frame.type !== "toolCall" || isBroken) return [{ type: "other", frame }];
    const input = textOf(frame);
    const { id, name: toolName } = frame;
    return [{ type: "call", block: frame, id, toolName, input, isForeign: input === undefined, frame }];
  });
  const parts = [...content, finish];
  return parts.with(0, { ...(parts[0] as Part), responseId: message.responseId });
}

/** It has no `usage`, since pi keeps each response's own and adds them up itself. */
function decodeFinish(frame: AssistantMessage): FinishPart {
  const { stopReason, errorMessage = "", usage } = frame;
  const said = stopReason === "error" ? readErrorText(errorMessage) : { reason: stopReason };
  return {
    type: "finish",
    frame,
    ...said,
    hostReason: stopReason,
    inputTokens: usage?.input,
    outputTokens: usage?.output,
  };
}

/** `sent` with the content and the end that came back from the driver. */
export function encodeMessage(sent: AssistantMessage, parts: readonly Part[]): Encoded {
  const { content: gathered, finish } = gather(parts);
  const content: Block[] = [];
  const calls: Encoded["calls"][number][] = [];
  for (const part of gathered) {
    const block = encodeBlock(part);
    // pi would run what is left of a broken response's calls, now that it ends well.
    if (block.type === "toolCall" && part.type === "other" && finish?.becomes) continue;
    content.push(block);
    // The block keeps a refused call's arguments, so its record needn't.
    const record = part.type === "call" && part.record ? makeRecord({ ...part.record, sent: undefined }) : undefined;
    if (block.type === "toolCall") calls.push({ block, record });
  }
  return { message: { ...sent, content, ...(finish && encodeStop(finish)) }, calls, warnings: finish?.warnings ?? [] };
}

function encodeStop({ phantom, becomes, frame, isChanged }: FinishPart): Partial<AssistantMessage> {
  if (!isChanged) return {};
  if (phantom === "final") return { stopReason: "error", errorMessage: PHANTOM_MESSAGE };
  // pi tells an error that it may retry by its wording.
  if (phantom) return { stopReason: "error", errorMessage: `${PHANTOM_MESSAGE} You can retry your request.` };
  if (becomes) return { stopReason: becomes === "stop" ? "stop" : "toolUse", errorMessage: undefined };
  // When a second request brings nothing, this is the end of the first.
  const { stopReason, errorMessage } = frame as AssistantMessage;
  return { stopReason, errorMessage };
}

function encodeBlock(part: WholePart): Block {
  if (part.type === "call") return encodeCall(part);
  const frame = part.frame as Block;
  return part.type === "text" ? { ...frame, type: "text", text: part.text } : frame;
}

function encodeCall({ frame, id, toolName: name, input = "", record }: CallEnd): CallBlock {
  const native = frame as CallBlock | undefined;
  const isRefused = record?.outcome === "refused";
  if (native && !isRefused && record?.outcome !== "repaired") return native;
  const { argumentsError: _, ...block } = native ?? { type: "toolCall", id, name, arguments: {} };
  const value = parseStrict(isRefused ? (record.sent ?? "") : input);
  const sent = isRecord(value) ? value : undefined;
  if (isRefused || !sent)
    return { ...block, arguments: sent ?? {}, argumentsError: record?.error ?? "They are not a JSON object." };
  return { ...block, name, arguments: refill(block.arguments, sent) };
}

/** pi's row for a call keeps the object that it streamed into, and should show the arguments that run. */
function refill(target: Record<string, unknown>, source: Record<string, unknown>): Record<string, unknown> {
  if (!isRecord(target) || !Object.isExtensible(target)) return source;
  for (const key of Object.keys(target)) delete target[key];
  return Object.defineProperties(target, Object.getOwnPropertyDescriptors(source));
}
