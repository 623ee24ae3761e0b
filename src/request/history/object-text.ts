import { isRecord, parseStrict } from "../../json/value.js";

const STRING = String.raw`"[^"\\\0-\x1f]*"`;
const FIELD = String.raw`${STRING}: ?(?:${STRING}|true|false|null|0|[1-9]\d*)`;
const FLAT_OBJECT = new RegExp(String.raw`^\{(?:${FIELD}(?:, ?${FIELD}){0,15})?\}$`);

/**
 * Whether a text is a JSON object. Every past call is checked on every request, and most are a few plain fields, which
 * a pattern confirms faster than parsing does.
 */
export function isObjectText(text: string): boolean {
  return FLAT_OBJECT.test(text) || isRecord(parseStrict(text));
}
