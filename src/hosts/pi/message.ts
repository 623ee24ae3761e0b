import type { ToolCall } from "../../base/tool.js";
import { isRecord, parseStrict } from "../../json/value.js";
import type { Outgoing } from "../../pipeline/old/outgoing.js";
import type { Finish } from "../../pipeline/old/request.js";
import { type Ending, PHANTOM_MESSAGE, type Turn } from "../../pipeline/old/turn.js";
import { makeRecord, type RepairRecord } from "../../pipeline/record.js";
import type { CallTexts } from "./call-texts.js";
import type { AssistantMessage, Block, CallBlock } from "./host.js";

export interface NativeCall extends ToolCall {
  readonly block: CallBlock;
}

export interface Repaired {
  readonly message: AssistantMessage;
  /** Every call in the message, in order. */
  readonly calls: readonly { readonly block: CallBlock; readonly record: RepairRecord | undefined }[];
  readonly ending: Ending<NativeCall>;
}

const FINISHES: Record<string, Finish> = {
  stop: "stop",
  toolUse: "tool-calls",
  length: "cut",
  error: "cut",
  aborted: "cut",
};

/** Puts a finished message through the turn. */
export function repairMessage(message: AssistantMessage, turn: Turn<NativeCall>, texts: CallTexts): Repaired {
  const hasFailed = message.stopReason === "error" || message.stopReason === "aborted";
  const shown = message.content.map((block) => {
    if (block.type === "thinking") turn.reasoning(block.thinking);
    if (block.type === "toolCall") {
      const input = hasFailed ? undefined : texts.of(block);
      if (input === undefined) turn.foreignCall();
      else turn.call({ toolName: block.name, input, block });
    }
    return block.type === "text" ? turn.text(block.text) + turn.endText() : "";
  });
  const ending = turn.end(FINISHES[message.stopReason] ?? "other");

  const records = new Map<Block, RepairRecord | undefined>();
  const callsFrom = (source: Block | undefined): Block[] =>
    ending.calls
      .filter((call) => call.source?.block === source)
      .map((call) => {
        const block = toBlock(call);
        // The block keeps a refused call's arguments, so its record needn't.
        records.set(block, call.record && makeRecord({ ...call.record, sent: undefined }));
        return block;
      });
  const lastText = message.content.findLastIndex((block) => block.type === "text" && block.text !== "");
  const content = message.content.flatMap((block, at): Block[] => {
    if (block.type !== "text") {
      const calls = callsFrom(block);
      return calls.length > 0 ? calls : [block];
    }
    const text = shown[at] + (at === lastText ? ending.text : "");
    return text === block.text ? [block] : text === "" ? [] : [{ ...block, text }];
  });
  content.push(...callsFrom(undefined));
  const calls = content.flatMap((block) => (block.type === "toolCall" ? [{ block, record: records.get(block) }] : []));
  return { message: { ...message, content, ...stopOf(ending) }, calls, ending };
}

function stopOf({ phantom, finish }: Ending<NativeCall>): Partial<AssistantMessage> {
  if (phantom === "final-error") return { stopReason: "error", errorMessage: PHANTOM_MESSAGE };
  // pi tells an error that it may retry by its wording.
  if (phantom === "retryable-error")
    return { stopReason: "error", errorMessage: `${PHANTOM_MESSAGE} You can retry your request.` };
  return finish ? { stopReason: finish === "stop" ? "stop" : "toolUse" } : {};
}

function toBlock({ toolName: name, input, source, newId, record }: Outgoing<NativeCall>): CallBlock {
  const native = newId === undefined ? source?.block : undefined;
  const isRefused = record?.outcome === "refused";
  if (native && !isRefused && record?.outcome !== "repaired") return native;
  const { argumentsError: _, ...block } = native ?? { type: "toolCall", id: newId ?? "", name, arguments: {} };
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
