import type { Limits } from "../base/limits.js";
import { readWhole } from "../json/reader.js";
import { isEmpty, isObject, type JsonObject, merge, write } from "../json/value.js";
import { readWholeCall } from "../leaks/whole-call.js";
import type { ResolvedName } from "./names.js";

// Template tokens, channel words and the attributes of a call's own tags.
const DEBRIS =
  /<[|｜][^<>]{0,40}[|｜]>|<\/?(?:tool_call|arg_key|arg_value|function|invoke)\b|<\/parameter\b|\[ARGS\]|\[CALL_ID\]\w{0,16}|\b(?:parameter|name|string|id|index|type)=["']?[\w-]{0,64}|\b(?:commentary|analysis|assistant|final|json){1,3}\b|\(\)|[\s"'`/>]/g;
const ATTRIBUTE = /([\w-]{1,64})="([^"]*)"/y;

/**
 * The arguments of a call whose name had something stuck on: `input`, joined by any that the name held.
 * Nothing comes back when the tail may hold an argument that can't be read.
 */
export function inputWithTail({ tool, tail }: ResolvedName, input: string, limits: Limits): string | undefined {
  if (tail.replace(DEBRIS, "") === "") return input;
  const text = tail.trim().replace(/^(?:<\|\w{1,40}\|>|\[ARGS\])/, "");
  const markup = text.startsWith("<arg_key>") ? `<tool_call>${tool.name}${text}</tool_call>` : tool.name + text;
  const held = readWholeCall(markup, tool, limits) ?? attributesIn(text);
  if (held === undefined || input.trim() === "") return held;

  const [inName, sent] = [held, input].map((part) => readWhole(part, limits.depth, {}).value);
  if (sent !== undefined && isEmpty(sent)) return held;
  const merged = isObject(inName) && isObject(sent) ? merge(inName, sent) : undefined;
  return merged && write(merged);
}

function attributesIn(tail: string): string | undefined {
  const attributes: [string, string][] = [];
  for (let at = tail.startsWith('"') ? 1 : 0; at < tail.length; at++) {
    if (/[\s/>]/.test(tail.charAt(at))) continue;
    ATTRIBUTE.lastIndex = at;
    const [whole, key, value] = ATTRIBUTE.exec(tail) ?? [];
    if (whole === undefined || key === undefined || value === undefined) return undefined;
    attributes.push([key, value]);
    at += whole.length - 1;
  }
  const object: JsonObject = Object.fromEntries(attributes);
  return Object.keys(object).length === attributes.length ? write(object) : undefined;
}
