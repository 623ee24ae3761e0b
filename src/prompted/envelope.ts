// Reads a whole reply in the prompted form. Only sound JSON counts, since anything else can be asked for again.
import { MAX_DEPTH } from "../base/limits.js";
import type { ToolCall } from "../base/tool.js";
import { readWhole } from "../json/reader.js";
import { isObject, type Json, parseStrict, write } from "../json/value.js";

const FENCE_OPENER = /^```[\w-]*/;
const FENCE = "```";

/** The value under `key`, if the reply is an object with that key alone, bare or in a fence. */
export function soleField(reply: string, key: string): Json | undefined {
  const trimmed = reply.trim();
  const isFenced = trimmed.startsWith(FENCE) && trimmed.endsWith(FENCE);
  const text = isFenced ? trimmed.slice(0, -FENCE.length).replace(FENCE_OPENER, "").trim() : trimmed;
  if (!text.startsWith("{") || parseStrict(text) === undefined) return undefined;
  // This reader keeps every digit of a number, and takes no key that is given two values.
  const { value } = readWhole(text, MAX_DEPTH, {});
  return isObject(value) && Object.keys(value).length === 1 ? value[key] : undefined;
}

/** The calls of a reply that is nothing but the envelope. */
export function callsIn(reply: string): ToolCall[] | undefined {
  const listed = soleField(reply, "calls");
  const calls = Array.isArray(listed) ? listed.map(callOf) : [];
  return calls.length > 0 && calls.every((call) => call !== undefined) ? calls : undefined;
}

/** A key beside these two may be an argument in the wrong place, or a condition on the call. */
function callOf(entry: Json): ToolCall | undefined {
  if (!isObject(entry)) return undefined;
  const { tool, arguments: input = {}, ...others } = entry;
  return typeof tool === "string" && Object.keys(others).length === 0
    ? { toolName: tool, input: write(input) }
    : undefined;
}
