import { NUMBER as NUMBER_TEXT } from "../../json/reader.js";
import { isUnsafeInteger } from "../../json/value.js";
import { meets } from "../../schema/bounds.js";
import { fieldName } from "../../schema/place.js";
import { wordsOf } from "../../schema/roles.js";
import type { Shape } from "../../schema/shape.js";
import { convert, type Rule } from "../values/rule.js";

// `"20.00"` is a price in dollars, and as a count of cents it would be a hundredth of that.
const PRICE = /\.\d\d$/;
// In much of Europe, `"1.500"` is fifteen hundred. As a fraction it would have no need of its last zero.
const THOUSANDS = /^-?[1-9]\d{0,2}\.\d\d0$/;
const MINOR_UNIT = /\b(?:cents|pence|(?:smallest|minor)(?: currency)? units?)\b/i;

export const quotedScalar: Rule = {
  id: "quoted-scalar",
  advice: "Send numbers and booleans without quotes.",
  class: "keeps",
  on: "mismatch",
  fix({ value, shape, place }) {
    if (typeof value !== "string" || value.length > 64) return undefined;
    const text = value.trim();
    if (THOUSANDS.test(text)) return undefined;
    if (PRICE.test(text) && countsMinorUnits(fieldName(place), shape)) return undefined;
    const scalar = /^(?:true|false)$/i.test(text) ? text.length === 4 : exactNumber(text);
    return scalar !== undefined && meets(scalar, shape) ? convert(value, scalar) : undefined;
  },
};

function countsMinorUnits(name: string, shape: Shape): boolean {
  return MINOR_UNIT.test(`${wordsOf(name).join(" ")} ${shape.description}`);
}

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
