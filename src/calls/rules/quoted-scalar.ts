import { NUMBER as NUMBER_TEXT } from "../../json/scalars.js";
import { isUnsafeInteger } from "../../json/value.js";
import { meets } from "../../schema/bounds.js";
import { FRACTION, type Shape } from "../../schema/shape.js";
import { convert, type Rule, type RuleClass } from "../values/rule.js";

// In much of Europe, `"1.234"` is over a thousand.
const THOUSANDS = /^-?[1-9]\d{0,2}\.\d{3}$/;
// `"20.00"` is a price in dollars, and as a count of cents it would be a hundredth of that.
const PRICE = /\.\d{2,3}$/;
const BOOLEANS = new Map([
  ["true", true],
  ["false", false],
]);

export const quotedScalar: Rule = {
  id: "quoted-scalar",
  advice: "Send numbers and booleans without quotes.",
  class: "keeps",
  on: "mismatch",
  fix({ value, shape }) {
    if (typeof value !== "string" || value.length > 64) return undefined;
    const text = value.trim();
    const scalar = exactNumber(text) ?? BOOLEANS.get(text.toLowerCase());
    if (scalar === undefined || !meets(scalar, shape)) return undefined;
    return convert(value, scalar, classOfNumberText(text, shape));
  },
};

/** Whether quoted digits can only be the number that they spell, or are just likely to be. */
export function classOfNumberText(text: string, shape: Shape): RuleClass {
  if (!text.includes(".")) return "keeps";
  return THOUSANDS.test(text) || (PRICE.test(text) && !shape.admits(FRACTION)) ? "infers" : "keeps";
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
