import type { ToolDefinition } from "../../base/tool.js";
import { clashes, isObject, type Json, type JsonObject, setOwn } from "../../json/value.js";
import type { Shape } from "../../schema/shape.js";
import type { Cursor } from "../cursor.js";
import { endsCleanly } from "./json.js";
import { fieldShapes, rootShapes, typed } from "./typed.js";

const BARE_VALUE = /[^,{}\n]*/y;
const LITERAL = /^(?:true|false|null|-?[1-9]\d{0,14}|0)$/;
// With no delimiters, only the end of the markup shows that a `}` was not part of a value.
const END_OF_BARE_CALL = /[ ]?(?:\/?>|<|\r?\n|$)/;

/** Gemma's and Gemini's `{key:value}`, or the same pairs in parentheses. */
export function readBraces(cursor: Cursor, tool: ToolDefinition | undefined, delimiter?: string): string | undefined {
  cursor.dialect = { delimiter, bareStrings: delimiter === undefined && cursor.peek() === "{" };
  if (cursor.take("(")) return readParenthesised(cursor, tool);
  const input = cursor.take("{") ? readPairs(cursor, tool, "}") : undefined;
  return input !== undefined && endsCleanly(cursor) ? input : undefined;
}

/** What follows a call's `(`: keyword arguments, or one object. */
export function readParenthesised(cursor: Cursor, tool: ToolDefinition | undefined): string | undefined {
  if (cursor.skipBlank() !== "{") return readPairs(cursor, tool, ")");
  cursor.commit();
  const object = cursor.value();
  if (!isObject(object) || cursor.skipBlank() !== ")" || !cursor.take(")")) return undefined;
  // JSON is read again by the repair, as JSON. Python's escapes and Gemma's delimiters are already resolved.
  const source = cursor.sources.get(object) as string;
  return /^\{\s*"/.test(source) && !holdsDelimiter(cursor, source) ? source : cursor.rewritten(object);
}

function readPairs(cursor: Cursor, tool: ToolDefinition | undefined, closer: string): string | undefined {
  const { pos } = cursor;
  const roots = rootShapes(tool);
  const object: JsonObject = {};
  cursor.skipBlank();
  while (!cursor.take(closer)) {
    const key = readKey(cursor);
    if (key === undefined) return undefined;
    const value = closer === "}" && startsBare(cursor) ? readBare(cursor, fieldShapes(roots, key)) : cursor.value(1);
    if (value === undefined || clashes(object, key, value) || !cursor.separator(closer)) return undefined;
    setOwn(object, key, value);
  }
  if (cursor.needsRereading) {
    cursor.pos = pos;
    cursor.dialect = { ...cursor.dialect, pathsAreLiteral: true };
    return readPairs(cursor, tool, closer);
  }
  const isSure = !cursor.sawBareString || !tool || bareStringsAreWhole(cursor, object, roots);
  return isSure ? cursor.rewritten(object) : undefined;
}

/** Reads a key and the sign after it. */
function readKey(cursor: Cursor): string | undefined {
  const key = cursor.key();
  const sign = cursor.skipBlank();
  if (key === undefined || !(sign === "=" || sign === ":")) return undefined;
  cursor.pos++;
  cursor.commit();
  cursor.skipSpace();
  return key;
}

function startsBare(cursor: Cursor): boolean {
  const next = cursor.peek();
  return next !== "{" && next !== "[" && !cursor.startsString(next);
}

function readBare(cursor: Cursor, shapes: readonly Shape[]): Json | undefined {
  const text = cursor.run(BARE_VALUE).trim();
  if (text === "" || holdsDelimiter(cursor, text)) return undefined;
  // Where strings have delimiters, a bare literal is what it looks like.
  if (cursor.dialect.delimiter && LITERAL.test(text)) return JSON.parse(text) as Json;
  const value = typed(text, shapes, cursor.maxDepth);
  cursor.sawBareString ||= typeof value === "string";
  return value;
}

/** After a bare string, an unknown key or text after the brace may be more of that string. */
function bareStringsAreWhole(cursor: Cursor, object: JsonObject, roots: readonly Shape[]): boolean {
  const { pos } = cursor;
  const isPlain = Object.keys(object).every((key) => roots.some((root) => root.declared.has(key)));
  const endsMarkup = isPlain && cursor.match(END_OF_BARE_CALL) !== undefined;
  cursor.pos = pos;
  return endsMarkup;
}

const holdsDelimiter = ({ dialect: { delimiter } }: Cursor, text: string): boolean =>
  delimiter !== undefined && text.includes(delimiter);
