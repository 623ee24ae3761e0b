import type { ToolCall } from "../base/tool.js";
import { equal, isObject, type Json, parseStrict } from "../json/value.js";

export function isSameCall(call: ToolCall, other: ToolCall | undefined): boolean {
  if (call.toolName !== other?.toolName) return false;
  return equal(parseStrict(call.input) ?? call.input, parseStrict(other.input) ?? other.input);
}

/**
 * Whether a call in text may be a copy of a native one. Servers trim values, decode entities and drop fields as they
 * parse, so only a field that plainly differs tells the two apart. Native arguments that don't parse tell nothing.
 */
export function mayBeCopy(leaked: ToolCall, native: ToolCall): boolean {
  if (leaked.toolName !== native.toolName) return false;
  const [a, b] = [parseStrict(leaked.input), parseStrict(native.input)];
  if (!isObject(a) || !isObject(b)) return true;
  const loosely = (value: Json = null): Json =>
    typeof value === "object" ? value : String(value).replace(/&#?\w{1,8};|[\s&<>"']/g, "");
  return Object.keys(a).every((key) => !Object.hasOwn(b, key) || equal(loosely(a[key]), loosely(b[key])));
}
