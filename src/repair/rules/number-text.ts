import { numberOf, write } from "../../json/value.js";
import { meets } from "../../schema/bounds.js";
import { NUMBER } from "../../schema/shape.js";
import { convert, type Rule } from "../rule.js";

export const numberText: Rule = {
  id: "number-text",
  advice: "Put quotes round a value that the schema declares as a string.",
  class: "keeps",
  on: "mismatch",
  fix({ value, shape }) {
    // Where numbers are welcome too, this one is out of range, and quoting it would dodge the check.
    if (numberOf(value) === undefined || (typeof value === "number" && shape.admits(NUMBER))) return undefined;
    return meets(write(value), shape) ? convert(value, write(value)) : undefined;
  },
};
