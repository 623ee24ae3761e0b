import type { Json } from "../../json/value.js";
import { isProse, roleOf } from "../../schema/roles.js";
import { ANY, type Shape, STRING } from "../../schema/shape.js";
import type { TagsBody } from "../grammar.js";
import { parsed, typed } from "./typed.js";

export const CDATA = /^<!\[CDATA\[([\s\S]*)\]\]>$/;
const ON_ITS_OWN_LINE = /^[ \t]*\r?\n[ \t]*(\S[^\r\n]*)\r?\n([ \t]*)$/;

/** `type` is what the opener says that the value is, if it says. */
export function typedValue(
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

export function withoutLayout(text: string, key: string, shapes: readonly Shape[], { framed }: TagsBody): string {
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
