import { NUMBER as NUMBER_TEXT } from "../../json/reader.js";
import { isUnsafeInteger } from "../../json/value.js";
import { meets } from "../../schema/bounds.js";
import { convert, type Rule } from "../rule.js";

export const quotedScalar: Rule = {
  id: "quoted-scalar",
  advice: "Send numbers and booleans without quotes.",
  class: "keeps",
  on: "mismatch",
  fix({ value, shape }) {
    if (typeof value !== "string" || value.length > 64) return undefined;
    const text = value.trim();
    const scalar = /^(?:true|false)$/i.test(text) ? text.length === 4 : exactNumber(text);
    return scalar !== undefined && meets(scalar, shape) ? convert(value, scalar) : undefined;
  },
};

/** The number that the text spells, unless holding it would change a digit. */
export function exactNumber(text: string): number | undefined {
  if (!NUMBER_TEXT.test(text) || isUnsafeInteger(text)) return undefined;
  const number = Number(text);
  const printed = String(number);
  return printed === text || significantDigits(printed) === significantDigits(text) ? number : undefined;
}

function significantDigits(text: string): string {
  const [mantissa = ""] = text.split(/e/i);
  return /[1-9](?:\d*[1-9])?|I/.exec(mantissa.replace(".", ""))?.[0] ?? "";
}
