// What requests, whole responses and streams of the Messages API have in common.

import type { CallEnd, FinishPart, Part } from "../../driver/parts.js";
import { type Json, plain, write } from "../../json/value.js";
import { randomId } from "../../request/ids.js";
import { type Fields, fieldsOf, parseFields, stringOf, writeFields } from "../http/fields.js";
import { writeEvent } from "../http/sse.js";

const NORMAL_STOPS = ["end_turn", "stop_sequence"];

export const NO_USAGE = { input_tokens: 0, output_tokens: 0 };

/** Whether a block is a call that is ours to check. Those that a toolset or the server's own code makes are not. */
export function isPlainCall({ type, toolset_name: toolset, caller }: Fields): boolean {
  return type === "tool_use" && !toolset && (fieldsOf(caller).type ?? "direct") === "direct";
}

/** Tells the driver of a call that we don't check, such as a server's own tool. The block itself passes as it came. */
export function foreignCallIn({ type, id, name }: Fields): Part[] {
  if (!stringOf(type).endsWith("tool_use")) return [];
  return [{ type: "call", block: {}, id: stringOf(id), toolName: stringOf(name), input: "", isForeign: true }];
}

/** Whether a block that is neither text nor a call is something that the reply brings, such as a file or a compaction. */
export function isContent({ type }: Fields): boolean {
  return !/^(?:text|(?:redacted_)?thinking)$/.test(stringOf(type));
}

export function readCall({ id, name }: Fields): Pick<CallEnd, "id" | "toolName"> {
  return { id: stringOf(id), toolName: stringOf(name) };
}

/** A bridge from another API leaves arguments that it can't parse as a string, which is then what the model wrote. */
export function argumentsOf({ input }: Fields): string {
  if (typeof input === "string" && !parseFields(input)) return input;
  const text = write((input ?? {}) as Json);
  // A call that was cut off before its arguments has `{}` too.
  return text === "{}" ? "" : text;
}

export function textBlock(text: string): Fields {
  return { type: "text", text };
}

/** For a thought that the model wrote in its text, which no server has signed. */
export function thinkingBlock(thinking: string): Fields {
  return { type: "thinking", thinking, signature: "" };
}

export function decodeFinish(reason: string, usage: unknown): FinishPart {
  const { output_tokens: tokens } = fieldsOf(usage);
  return {
    type: "finish",
    reason,
    hostReason: NORMAL_STOPS.includes(reason) ? "stop" : reason,
    usage: usage ? plain(usage as Json) : undefined,
    inputTokens: inputTokensIn(fieldsOf(usage)),
    outputTokens: typeof tokens === "number" ? tokens : undefined,
  };
}

/** This API counts what its cache read and wrote apart from the rest. */
function inputTokensIn(usage: Fields): number | undefined {
  const counts = [usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens];
  const given = counts.filter((count) => typeof count === "number");
  return given.length > 0 ? given.reduce((sum, count) => sum + count) : undefined;
}

/** The fields of a message that the driver's reason replaces. */
export function stopFields({ becomes }: FinishPart): Fields | undefined {
  return becomes && { stop_reason: becomes === "stop" ? "end_turn" : "tool_use", stop_sequence: null };
}

/** The fields of a message that we make from an error. */
export function newMessage({ model }: Fields): Fields {
  const empty = { content: [], stop_reason: null, stop_sequence: null, usage: NO_USAGE };
  return { id: `msg_${randomId(24)}`, type: "message", role: "assistant", model, ...empty };
}

export function errorBody(code: string, message: string): Fields {
  return { type: "error", error: { type: "api_error", message, code } };
}

/** The official client skips an event that has no name. */
export function writeTyped(event: Fields): string {
  return `event: ${event.type}\n${writeEvent(writeFields(event))}`;
}
