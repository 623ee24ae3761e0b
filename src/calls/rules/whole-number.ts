import { Digits, isUnsafeInteger } from "../../json/value.js";
import { ANY, FRACTION, typeOf } from "../../schema/shape.js";
import { convert, type Rule } from "../values/rule.js";
import { exactNumber } from "./quoted-scalar.js";

/** Text in which this rule may have work, for input that `JSON.parse` has read. */
export const MAY_HOLD_WHOLE_FLOAT = /\d(?:\.0+|[eE][+-]?\d+)\s*[,}\]]/;

export const wholeNumber: Rule = {
  id: "whole-number",
  advice: "Write a whole number with no decimal point.",
  class: "keeps",
  on: "digits",
  fix({ value, shape, call }) {
    if (!/[.eE]/.test(value.text) || value.lossy || !shape.admits(typeOf(1))) return undefined;
    const takesFractions = shape.admits(FRACTION);
    if (takesFractions && (!call.wholeNumbers || shape.types === ANY)) return undefined;
    // Too long for a number to hold, so only the text can lose its `.0`.
    if (isUnsafeInteger(value.text)) return convert(value, new Digits(value.text.replace(/\.0+$/, "")));
    const number = exactNumber(value.text);
    return Number.isSafeInteger(number) ? convert(value, number as number) : undefined;
  },
};
