import type { Limits } from "../../base/limits.js";
import type { ToolDefinition } from "../../base/tool.js";
import { readWhole } from "../../json/reader.js";
import { isEmpty, isObject, type Json, type JsonObject, merge, setOwn, write } from "../../json/value.js";
import { readJson } from "../../markup/bodies/json.js";
import { readBraces, readParenthesised } from "../../markup/bodies/keywords.js";
import { readTags } from "../../markup/bodies/tags.js";
import { declares } from "../../markup/bodies/typed.js";
import { Cursor } from "../../markup/cursor.js";
import { GEMMA_QUOTE, keyValuePairs } from "../../markup/parts.js";
import { re } from "../../markup/patterns.js";
import type { ResolvedName } from "./names.js";

const TEMPLATE_TOKEN = /<[|｜][^<>]{0,40}[|｜]>|<\|?\w{1,20}\|>|<\/s>|<end_of_turn>|\[ARGS\]|\[CALL_ID\]\w{0,16}/;
const CHANNEL_WORD = /commentary|analysis|assistant|final|json/;
const CALL_TAG = /<\/?(?:tool_call|arg_key|arg_value|function|invoke|call)\b|<\/parameter\b/;
// A channel's name is debris only after a token: in `open "final"` it is an argument.
const DEBRIS = re`${TEMPLATE_TOKEN}(?: ${CHANNEL_WORD}){0,6}|${CALL_TAG}|\(\)|\/?>|[\s"'\x60]`;
const ATTRIBUTE = /(?<key>[\w-]{1,64})=(?:"(?<double>[^"]*)"|'(?<single>[^']*)'|(?<bare>[^\s"'<>]+)(?!\S))/;
// The server may have taken the last quote for the name's.
const TAG_ATTRIBUTE = /(?<key>parameter|name|string|id|index|type)=["']?(?<value>[\w.:-]{0,64})(?![^\s"'/>])/;
const TAG_VALUES: Record<string, RegExp> = {
  string: /^(?:true|false|)$/,
  index: /^\d*$/,
  type: /^(?:function|tool|tool_use|string|json|)$/,
  id: /^(?:$|call|tool|functions?\.)/,
};
const LEADING_TOKEN = /^(?:<\|\w{1,40}\|>|\[ARGS\])\s*/;
const PAIRS = keyValuePairs();

const READERS: readonly ((cursor: Cursor, tool: ToolDefinition) => string | undefined)[] = [
  readJson,
  (cursor, tool) => {
    cursor.dialect = { python: true };
    return cursor.take("(") ? readParenthesised(cursor, tool) : undefined;
  },
  (cursor, tool) => readBraces(cursor, tool, GEMMA_QUOTE),
  (cursor, tool) => readTags(cursor, tool, PAIRS),
];

/**
 * The arguments of a call whose name had something stuck on: `input`, joined by any that the name held.
 * Nothing comes back when the tail may hold an argument that can't be read.
 */
export function inputWithTail({ tool, tail }: ResolvedName, input: string, limits: Limits): string | undefined {
  const attributes = attributesIn(cursorOn(tail, limits), tool, input);
  if (attributes && isEmpty(attributes)) return input;
  const held = attributes ? write(attributes) : bodyIn(tail, tool, limits);
  if (held === undefined || input.trim() === "") return held;

  const sent = sureValue(input, limits);
  if (sent !== undefined && isEmpty(sent)) return held;
  const inName = sureValue(held, limits);
  const merged = isObject(inName) && isObject(sent) ? merge(inName, sent) : undefined;
  return merged && write(merged);
}

/** Merging hides from the repair how a value was written, so one that was read loosely is given up. */
function sureValue(text: string, { depth }: Limits): Json | undefined {
  const { value, reader } = readWhole(text, depth, {});
  return reader.isInferred || reader.sawLooseKey ? undefined : value;
}

function cursorOn(text: string, { depth }: Limits): Cursor {
  const cursor = new Cursor(text, 0, depth, { tools: [], find: () => undefined }, true);
  cursor.unmarked = true;
  return cursor;
}

/** The arguments of a tail that is a call's whole body, with nothing but debris after it. */
function bodyIn(tail: string, tool: ToolDefinition, limits: Limits): string | undefined {
  const body = tail.trim().replace(LEADING_TOKEN, "");
  const text = body.startsWith("<arg_key>") ? `${body}</tool_call>` : body;
  for (const read of READERS) {
    const cursor = cursorOn(text, limits);
    const input = read(cursor, tool);
    if (input !== undefined) return isEmpty(attributesIn(cursor, tool, "")) ? input : undefined;
    // What one reader takes as cut off, a looser one must not take as whole.
    if (cursor.committed && cursor.starved) break;
  }
  return undefined;
}

/** The arguments in text that holds only attributes and debris. */
function attributesIn(cursor: Cursor, tool: ToolDefinition, input: string): JsonObject | undefined {
  const object: JsonObject = {};
  while (cursor.pos < cursor.text.length) {
    if (cursor.match(DEBRIS) || takeTagAttribute(cursor, tool, input)) continue;
    const { key, double, single, bare } = cursor.match(ATTRIBUTE)?.groups ?? {};
    if (key === undefined || Object.hasOwn(object, key)) return undefined;
    setOwn(object, key, double ?? single ?? bare ?? "");
  }
  return object;
}

/** Steps over an attribute that belongs to the call's own tags, and so holds no argument. */
function takeTagAttribute(cursor: Cursor, tool: ToolDefinition, input: string): boolean {
  const { key, value = "" } = cursor.sees(TAG_ATTRIBUTE)?.groups ?? {};
  if (key === undefined || declares(tool, key)) return false;
  // `name` and `parameter` repeat the tool's name, or the key of an argument that did arrive.
  const repeatsName = value === "" || value === tool.name || input.includes(`"${value}"`);
  const isOfTag = TAG_VALUES[key]?.test(value) ?? repeatsName;
  return isOfTag && cursor.match(TAG_ATTRIBUTE) !== undefined;
}
