// The parts of the chat-completions format that JSON and streamed responses share.

import { MAX_DEPTH } from "../../base/limits.js";
import type { ToolCall } from "../../base/tool.js";
import { readWhole } from "../../json/reader.js";
import { isRecord, type Json, mapChanged, parseStrict, plain, write } from "../../json/value.js";
import { addUsage } from "../../pipeline/driver/usage.js";
import type { Outgoing } from "../../pipeline/old/outgoing.js";
import type { Finish } from "../../pipeline/old/request.js";
import { PHANTOM_MESSAGE, SECOND_PHANTOM_MESSAGE, type Turn } from "../../pipeline/old/turn.js";

/** An object from the wire. Fields that we don't know are carried along. */
export type Fields = Readonly<Record<string, unknown>>;

export interface WireCall extends ToolCall {
  readonly fields: Fields;
}

export const REASONING_FIELDS = ["reasoning_content", "reasoning"] as const;
const LONG_INTEGER = /[:,[]\s*-?\d{16}/;
const EARLY_END = /length|token|filter|safety|sensitive|error|abort|cancel|timeout|resource/i;

/** Reads a JSON object so that `writeFields` gives back every digit of a 64-bit seed or id. */
export function readFields(text: string): Fields | undefined {
  const value = parseStrict(text);
  if (!isRecord(value)) return undefined;
  return ((LONG_INTEGER.test(text) && readWhole(text, MAX_DEPTH, {}).value) || value) as Fields;
}

export function writeFields(fields: Fields): string {
  return write(fields as Json);
}

export function fieldsOf(value: unknown): Fields {
  return isRecord(value) ? value : {};
}

export function listOf(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

export function stringOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

/** Maps the objects in a list. Anything else, and a list with no change, comes back as it is. */
export function mapList(list: unknown, change: (item: Fields) => unknown): unknown {
  return Array.isArray(list) ? mapChanged(list, (item) => (isRecord(item) ? change(item) : item)) : list;
}

/** Sets a field in a copy, or returns the same object when it has that value. */
export function withField(fields: Fields, key: string, value: unknown): Fields {
  return fields[key] === value ? fields : { ...fields, [key]: value };
}

/** Whether a call, or a piece of one, is ours to check. Custom tools and parsed arguments are not. */
export function isFunctionCall({ type, custom, function: called }: Fields): boolean {
  return (type || "function") === "function" && !custom && typeof (fieldsOf(called).arguments ?? "") === "string";
}

export function readCall(fields: Fields): WireCall {
  const { name, arguments: input } = fieldsOf(fields.function);
  return { toolName: stringOf(name), input: stringOf(input), fields };
}

export function writeCall({ source, newId, toolName: name, input }: Outgoing<WireCall>): Fields {
  // A provider's own fields, such as a signature, belong to the one call that they came with.
  const base: Fields = source && newId === undefined ? source.fields : { id: newId, type: "function" };
  return { ...base, function: { ...fieldsOf(base.function), name, arguments: input } };
}

/** Looks up what became of a native call, by its fields. The recovered calls are under `undefined`. */
export function bySource(calls: readonly Outgoing<WireCall>[]): (fields: unknown) => Outgoing<WireCall>[] {
  const groups = new Map<unknown, Outgoing<WireCall>[]>();
  for (const call of calls) groups.set(call.source?.fields, [...(groups.get(call.source?.fields) ?? []), call]);
  return (fields) => groups.get(fields) ?? [];
}

export function finishOf(reason: unknown): Finish {
  if (reason === "stop") return "stop";
  if (reason === "tool_calls") return "tool-calls";
  return EARLY_END.test(stringOf(reason)) ? "cut" : "other";
}

export function withFinish(choice: Fields, finish: "stop" | "tool-calls" | undefined): Fields {
  return finish ? withField(choice, "finish_reason", finish === "stop" ? "stop" : "tool_calls") : choice;
}

/** Gives the turn the reasoning and text of a message or a delta, and returns it with the text to show. */
export function passText(message: Fields, turn: Turn<WireCall>): Fields {
  // Servers that send both fields send the same text in each.
  turn.reasoning(REASONING_FIELDS.map((field) => stringOf(message[field])).find(Boolean) ?? "");
  if (message.function_call) turn.foreignCall();
  const pass = (fields: Fields, key: string): Fields => {
    const text = stringOf(fields[key]);
    return text === "" ? fields : withField(fields, key, turn.text(text));
  };
  const parts = mapList(message.content, (part) => (part.type === "text" ? pass(part, "text") : part));
  return pass(withField(message, "content", parts), "content");
}

export function sumUsage(first: unknown, second: unknown): unknown {
  return addUsage(plain((first ?? null) as Json), plain((second ?? null) as Json));
}

export function apiError(code: string, message: string): Fields {
  return { error: { message, type: "tool_repair_error", code } };
}

export function phantomError(isRetryable: boolean): Fields {
  return apiError("phantom_tool_call", isRetryable ? PHANTOM_MESSAGE : SECOND_PHANTOM_MESSAGE);
}
