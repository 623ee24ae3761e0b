import { LimitError } from "../../base/limits.js";
import { readWhole } from "../../json/reader.js";
import { isHazardous, isObject, type Json, type JsonObject } from "../../json/value.js";
import { ARRAY, OBJECT } from "../../schema/shape.js";
import { type CallContext, convert, type Rule } from "../values/rule.js";

export const stringified: Rule = {
  id: "stringified",
  advice: "Send arrays and objects as JSON, not inside a string.",
  class: "keeps",
  on: "mismatch",
  fix({ value, shape, call }) {
    const parsed = typeof value === "string" && shape.admits(ARRAY | OBJECT) ? parseContainer(value, call) : undefined;
    return parsed && convert(value, parsed);
  },
};

/** The array or object that a string holds, however often it was encoded. */
export function parseContainer(
  text: string,
  call: Pick<CallContext, "maxDepth" | "sources" | "effect">,
): Json[] | JsonObject | undefined {
  if (!/^\s*(?:[[{]|"[\\"]{0,15}[[{])/.test(text)) return undefined;
  const { value, reader } = readWhole(text, call.maxDepth, { quoted: true, spareBraces: true });
  if (reader.tooDeep) throw new LimitError("depth");
  if (reader.isInferred && call.effect !== "read") return undefined;
  if (typeof value === "string") return parseContainer(value, call);
  if (!(Array.isArray(value) || isObject(value)) || isHazardous(value, call.maxDepth)) return undefined;
  for (const [container, source] of reader.sources) call.sources.set(container, source);
  return value;
}
