import type { ToolDefinition } from "../../base/tool.js";
import { type Json, type JsonObject, setOwn, write } from "../../json/value.js";
import { isProse, roleOf } from "../../schema/roles.js";
import { ANY, type Shape, STRING } from "../../schema/shape.js";
import type { Cursor } from "../cursor.js";
import type { TagsBody } from "../grammar.js";
import { compilePattern } from "../patterns.js";
import { fieldShapes, parsed, rootShapes, typed } from "./typed.js";

const CDATA = /^<!\[CDATA\[([\s\S]*)\]\]>$/;
const CDATA_END = /\]\]>/;
const DAMAGED_OPENER = /<[^<>/]{0,24}parameter[ =]/;
const ON_ITS_OWN_LINE = /^[ \t]*\r?\n[ \t]*(\S[^\r\n]*)\r?\n([ \t]*)$/;

type Captures = Readonly<Record<string, string | undefined>>;

/** Reads raw values between tags. They look like XML but are not: nothing in a value is escaped or decoded. */
export function readTags(cursor: Cursor, tool: ToolDefinition | undefined, body: TagsBody): string | undefined {
  const values: [Captures, string][] = [];
  while (cursor.skipSpace() && !cursor.match(body.end)) {
    const opener = cursor.match(body.key)?.groups;
    if (opener || cursor.sees(DAMAGED_OPENER)) cursor.commit();
    if (opener?.key === undefined) return undefined;
    const text = readValue(cursor, body, opener);
    if (text === undefined) return undefined;
    values.push([opener, text]);
  }
  if (cursor.needsMore) return undefined;

  const roots = rootShapes(tool);
  const object: JsonObject = {};
  for (const [opener, text] of values) {
    const key = (opener.key as string).replaceAll("&quot;", '"').replaceAll("&amp;", "&");
    const shapes = fieldShapes(roots, key);
    const value = typedValue(withoutLayout(text, key, shapes, body), opener.type, shapes, body, cursor.maxDepth);
    if (swallowsAnotherValue(text, body, opener) || Object.hasOwn(object, key)) return undefined;
    setOwn(object, key, value);
  }
  return write(object);
}

/** A closer counts only when the next value or the end of the call follows it. */
function readValue(cursor: Cursor, body: TagsBody, opener: Captures): string | undefined {
  const start = cursor.pos;
  if (body.cdata && cursor.take("<![CDATA[") && !cursor.find(CDATA_END)) return undefined;
  while (!cursor.needsMore) {
    const closer = cursor.find(body.valueEnd);
    if (!closer) break;
    if (pairs(opener, closer.groups) && (cursor.sees(body.end) || cursor.sees(body.key))) {
      return cursor.text.slice(start, closer.index);
    }
  }
  return undefined;
}

function pairs(opener: Captures, tag: Captures = {}): boolean {
  return (tag.key === undefined || tag.key === opener.key) && !(opener.prefix && "prefix" in tag && !tag.prefix);
}

/** An opener with no closer inside a value is a lost closer, or a quoted call. Either way its end is a guess. */
function swallowsAnotherValue(text: string, { key, valueEnd, cdata }: TagsBody, opener: Captures): boolean {
  if (cdata && CDATA.test(text)) return false;
  const closerNamesKey = valueEnd.source.includes("(?<key>");
  const count = (pattern: RegExp): number => {
    const { search } = compilePattern(pattern);
    search.lastIndex = 0;
    const tags = [...text.matchAll(search)].map(({ groups }) =>
      closerNamesKey ? groups : { ...groups, key: undefined },
    );
    return tags.filter((tag) => pairs(opener, tag)).length;
  };
  const openers = count(key);
  return openers > 0 && openers > count(valueEnd);
}

function typedValue(
  text: string,
  type: string | undefined,
  shapes: readonly Shape[],
  body: TagsBody,
  maxDepth: number,
): Json {
  const inner = (body.cdata ? CDATA.exec(text)?.[1]?.replaceAll("]]]]><![CDATA[>", "]]>") : undefined) ?? text;
  if (type === undefined) return typed(inner, shapes, maxDepth);
  if (type === "string" || type === "true") return inner;
  const value = parsed(inner, maxDepth);
  const wantsText = shapes.length > 0 && !shapes.some((shape) => shape.admits(ANY & ~STRING));
  return wantsText && value !== null && typeof value !== "string" ? inner : value;
}

function withoutLayout(text: string, key: string, shapes: readonly Shape[], { framed }: TagsBody): string {
  // Line breaks and indentation round a path or an id can only be layout.
  const [, line, indent] = (text.length < 4096 && ON_ITS_OWN_LINE.exec(text)) || [];
  const isName = line !== undefined && shapes.some((shape) => /^(?:path|id)$/.test(roleOf(key, shape)));
  if (isName && (!framed || indent !== "")) return line;
  return framed ? unframed(text, key, shapes) : text;
}

function unframed(text: string, key: string, shapes: readonly Shape[]): string {
  const [opening, newline] = /^[ \t]*(\r?\n)/.exec(text) ?? [];
  const last = text.lastIndexOf(newline ?? "\n");
  if (opening && newline) {
    // The closing tag may be indented.
    const closesOnItsOwnLine = /^[ \t]*$/.test(text.slice(last + newline.length));
    return text.slice(opening.length, closesOnItsOwnLine ? last : undefined);
  }
  // A value that starts inline keeps a last newline only where one could be meant.
  const isOneLine = last === text.length - 1 && text.indexOf("\n") === last;
  return isOneLine && !shapes.some((shape) => isProse(roleOf(key, shape))) ? text.replace(/\r?\n$/, "") : text;
}
