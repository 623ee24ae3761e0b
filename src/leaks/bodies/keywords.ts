import type { ToolDefinition } from "../../base/tool.js";
import { clashes, isObject, type Json, type JsonObject, setOwn, write } from "../../json/value.js";
import { type Cursor, LIST_END, type RawCall } from "../cursor.js";
import { endsCleanly } from "./json.js";
import { fieldShapes, rootShapes, typed } from "./typed.js";

const CALL = /(?<print>print\()?(?:default_api\.|functions\.)?(?<name>[\w.-]{1,128})\(/;
const NEXT_CALL = /[ \t]{0,8}[,;\r\n]\s{0,64}(?=\w)/;
const BARE_VALUE = /[^,{}\n]*/y;
// With no delimiters, only the end of the markup shows that a `}` was not part of a value.
const END_OF_BARE_CALL = /[ ]?(?:\/?>|<|\r?\n|$)/;

/** Python calls with keyword literals. A variable or an expression means that there is no call. */
export function readPython(cursor: Cursor): RawCall[] | undefined {
  cursor.dialect = { python: true };
  const inList = cursor.skipSpace() && cursor.take("[") && cursor.skipSpace();
  const calls: RawCall[] = [];
  do {
    const { name, print } = cursor.match(CALL)?.groups ?? {};
    const tool = name === undefined ? undefined : cursor.tool(name);
    const input = name === undefined || (cursor.unmarked && !tool) ? undefined : readParenthesised(cursor, tool, false);
    if (input === undefined || (print && !cursor.take(")"))) return undefined;
    calls.push({ tool, input });
  } while (startsNextCall(cursor));
  return !inList || cursor.match(LIST_END) ? calls : undefined;
}

function startsNextCall(cursor: Cursor): boolean {
  const { pos } = cursor;
  if (cursor.match(NEXT_CALL) && cursor.sees(CALL)) return true;
  cursor.pos = pos;
  return false;
}

/** Gemma's and Gemini's `{key:value}`, or the same pairs in parentheses. */
export function readBraces(cursor: Cursor, tool: ToolDefinition | undefined, delimiter?: string): string | undefined {
  cursor.dialect = { delimiter, bareStrings: delimiter === undefined && cursor.peek() === "{" };
  if (cursor.take("(")) return readParenthesised(cursor, tool, true);
  const input = cursor.take("{") ? readPairs(cursor, tool, "}", true) : undefined;
  return input !== undefined && endsCleanly(cursor) ? input : undefined;
}

function readParenthesised(cursor: Cursor, tool: ToolDefinition | undefined, colons: boolean): string | undefined {
  if (cursor.skipBlank() !== "{") return readPairs(cursor, tool, ")", colons);
  cursor.commit();
  const object = cursor.value();
  if (!isObject(object) || cursor.skipBlank() !== ")" || !cursor.take(")")) return undefined;
  // JSON is read again by the repair, as JSON. Python's escapes and Gemma's delimiters are already resolved.
  const source = cursor.sources.get(object) as string;
  return /^\{\s*"/.test(source) && !source.includes(cursor.dialect.delimiter ?? "\0") ? source : write(object);
}

function readPairs(
  cursor: Cursor,
  tool: ToolDefinition | undefined,
  closer: string,
  colons: boolean,
): string | undefined {
  const roots = rootShapes(tool);
  const object: JsonObject = {};
  let hasBareString = false;
  cursor.skipBlank();
  while (!cursor.take(closer)) {
    const key = cursor.key();
    const sign = cursor.skipBlank();
    if (key === undefined || !(sign === "=" || (colons && sign === ":"))) return undefined;
    cursor.pos++;
    cursor.commit();
    cursor.skipSpace();
    const next = cursor.peek();
    let value: Json | undefined;
    if (closer === ")" || next === "{" || next === "[" || cursor.startsString(next)) value = cursor.value(1);
    else {
      const text = cursor.run(BARE_VALUE).trim();
      const shapes = fieldShapes(roots, key);
      // Where strings have delimiters, a bare literal is what it looks like.
      const isLiteral = cursor.dialect.delimiter && /^(?:true|false|null|-?[1-9]\d{0,14}|0)$/.test(text);
      value = isLiteral ? (JSON.parse(text) as Json) : typed(text, shapes, cursor.maxDepth);
      hasBareString ||= typeof value === "string";
      if (text === "" || text.includes(cursor.dialect.delimiter ?? "\0")) return undefined;
    }
    if (value === undefined || clashes(object, key, value) || !cursor.separator(closer)) return undefined;
    setOwn(object, key, value);
  }
  // After a bare string, an unknown key may be more of that string.
  const isPlain = (): boolean => Object.keys(object).every((key) => roots.some((root) => root.declared.has(key)));
  const { pos } = cursor;
  if ((hasBareString || cursor.sawBareString) && tool && !(isPlain() && cursor.match(END_OF_BARE_CALL)))
    return undefined;
  cursor.pos = pos;
  return write(object);
}
