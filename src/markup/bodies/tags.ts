import type { ToolDefinition } from "../../base/tool.js";
import { type JsonObject, setOwn, write } from "../../json/value.js";
import type { Cursor } from "../cursor.js";
import type { TagsBody } from "../grammar.js";
import { compilePattern } from "../patterns.js";
import { CDATA, typedValue, withoutLayout } from "./tag-values.js";
import { declares, fieldShapes, rootShapes } from "./typed.js";

const CDATA_END = /\]\]>/;
const DAMAGED_OPENER = /<[^<>/]{0,24}parameter[ =]/;
// What is left of a value's opener in any format, when the format's own pattern can't read it.
const ANY_OPENER = /<[^<>/]{0,24}(?:param|arg_key|arg_value)|<\|open\|>/;
const REST_OF_KEY = /([^<>\n]{0,128})>/;
const ONLY_CLOSERS = /(?:\s{0,64}<\/\w{1,20}>)?\s{0,64}$/;

type Captures = Readonly<Record<string, string | undefined>>;

/** Reads raw values between tags. They look like XML but are not: nothing in a value is escaped or decoded. */
export function readTags(cursor: Cursor, tool: ToolDefinition | undefined, body: TagsBody): string | undefined {
  const values = readValues(cursor, tool, body);
  if (!values || cursor.needsMore) return undefined;
  const roots = rootShapes(tool);
  const object: JsonObject = {};
  for (const [opener, text] of values) {
    const key = (opener.key as string).trim().replaceAll("&quot;", '"').replaceAll("&amp;", "&");
    if (swallowsAnotherValue(text, body, opener) || Object.hasOwn(object, key)) return undefined;
    const shapes = fieldShapes(roots, key);
    setOwn(object, key, typedValue(withoutLayout(text, key, shapes, body), opener.type, shapes, body, cursor.maxDepth));
  }
  return write(object);
}

function readValues(
  cursor: Cursor,
  tool: ToolDefinition | undefined,
  body: TagsBody,
): [Captures, string][] | undefined {
  const values: [Captures, string][] = [];
  while (cursor.skipSpace()) {
    const end = cursor.match(body.end);
    if (end) return closesCallTo(tool, end) ? values : undefined;
    const value = readKeyedValue(cursor, tool, body);
    if (!value) return undefined;
    values.push(value);
  }
  return undefined;
}

function readKeyedValue(
  cursor: Cursor,
  tool: ToolDefinition | undefined,
  body: TagsBody,
): [Captures, string] | undefined {
  const opener = readOpener(cursor, tool, body);
  if (body.declared && !declares(tool, opener?.key)) return undefined;
  if (opener || cursor.sees(DAMAGED_OPENER)) cursor.commit();
  if (opener?.key === undefined) return undefined;
  const text = readValue(cursor, body, opener);
  return text === undefined ? undefined : [opener, text];
}

const closesCallTo = (tool: ToolDefinition | undefined, { groups }: RegExpExecArray): boolean =>
  groups?.name === undefined || groups.name === tool?.name;

function readOpener(cursor: Cursor, tool: ToolDefinition | undefined, body: TagsBody): Captures | undefined {
  const match = cursor.match(body.key);
  if (!match?.[0].endsWith("=")) return match?.groups;
  // A `=` may be the opener's `>`, mistyped, or part of a key that the tool declares.
  const { pos } = cursor;
  const key = `${match.groups?.key}=${cursor.match(REST_OF_KEY)?.[1]}`;
  if (declares(tool, key)) return { ...match.groups, key };
  cursor.pos = pos;
  return match.groups;
}

function readValue(cursor: Cursor, body: TagsBody, opener: Captures): string | undefined {
  const start = cursor.pos;
  if (body.cdata && cursor.take("<![CDATA[") && !cursor.find(CDATA_END)) return undefined;
  let quotesCall = false;
  while (!cursor.needsMore) {
    const closer = cursor.find(body.valueEnd);
    if (!closer) break;
    const { groups = {} } = closer;
    if (!endsValue(cursor, body, opener, groups)) continue;
    const text = cursor.text.slice(start, closer.index);
    if (!lacksPrefix(opener, groups)) return text;
    // A closer without its opener's prefix may belong to a call in another format that the value quotes.
    quotesCall ||= text.search(body.key) >= 0;
    if (!quotesCall) return text;
  }
  return undefined;
}

/** A closer counts only when the next value or the end of the call follows it. */
function endsValue(cursor: Cursor, body: TagsBody, opener: Captures, closer: Captures): boolean {
  if (closer.key !== undefined && closer.key !== opener.key) return false;
  const end = cursor.sees(body.end);
  const next = end ?? cursor.sees(body.key);
  if (!next) return false;
  if (!lacksPrefix(opener, closer) || next.groups?.prefix) return true;
  return end !== undefined && markupGoesOn(cursor, body, opener.prefix ?? "", end.index + end[0].length);
}

/** After the call's closer comes the end of the text, or a tag with the prefix that doesn't close the value. */
function markupGoesOn(cursor: Cursor, body: TagsBody, prefix: string, from: number): boolean {
  const { pos } = cursor;
  cursor.pos = from;
  const mayBePrefixed = cursor.skipSpace() && !cursor.sees(body.valueEnd);
  const goesOn =
    cursor.sees(ONLY_CLOSERS) || (mayBePrefixed && (cursor.take(`<${prefix}`) || cursor.take(`</${prefix}`)));
  cursor.pos = pos;
  return Boolean(goesOn);
}

const lacksPrefix = (opener: Captures, tag: Captures): boolean =>
  Boolean(opener.prefix && "prefix" in tag && !tag.prefix);

/**
 * An opener that nothing closes inside a value is a lost closer, or a quoted call. A closer that nothing opened, with an
 * opener after it, may be the value's real end. Either way its end is a guess.
 */
function swallowsAnotherValue(text: string, { key, valueEnd, cdata }: TagsBody, opener: Captures): boolean {
  if (cdata && CDATA.test(text)) return false;
  const closerNamesKey = valueEnd.source.includes("(?<key>");
  const isOwn = ({ groups = {} }: RegExpExecArray): boolean =>
    !lacksPrefix(opener, groups) && (!closerNamesKey || groups.key === opener.key);
  const openers = matchesIn(text, key).filter(isOwn);
  const closers = matchesIn(text, valueEnd).filter(isOwn);
  if (openers.length > closers.length) return true;
  const stray = closers.find((closer, count) => closer.index < (openers[count]?.index ?? text.length));
  if (!stray) return false;
  const rest = text.slice(stray.index + stray[0].length);
  return ANY_OPENER.test(rest) || matchesIn(rest, key).length > 0;
}

function matchesIn(text: string, pattern: RegExp): RegExpExecArray[] {
  const { search } = compilePattern(pattern);
  search.lastIndex = 0;
  return [...text.matchAll(search)];
}
