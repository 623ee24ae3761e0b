import { numberOf, write } from "../../json/value.js";
import { meets } from "../../schema/bounds.js";
import { fieldName } from "../../schema/place.js";
import { NUMBER } from "../../schema/shape.js";
import { convert, type Rule } from "../values/rule.js";

// `WHERE 5` is true of every row, and the model meant an id.
const CLAUSE = /^(?:where|condition|predicate)(?:_?clause)?$/i;

export const numberText: Rule = {
  id: "number-text",
  advice: "Put quotes round a value that the schema declares as a string.",
  class: "keeps",
  on: "mismatch",
  fix({ value, shape, place }) {
    if (CLAUSE.test(fieldName(place))) return undefined;
    // Where numbers are welcome too, this one is out of range, and quoting it would dodge the check.
    if (numberOf(value) === undefined || (typeof value === "number" && shape.admits(NUMBER))) return undefined;
    return meets(write(value), shape) ? convert(value, write(value)) : undefined;
  },
};
