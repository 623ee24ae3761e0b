import { isEmpty, isObject } from "../../json/value.js";
import { OBJECT } from "../../schema/shape.js";
import { isNullWord, type Rule } from "../values/rule.js";

export const noArguments: Rule = {
  id: "no-arguments",
  advice: "Send {} when there are no arguments.",
  class: "keeps",
  on: "mismatch",
  fix({ value, shape, place }) {
    if (place || !shape.admits(OBJECT) || isObject(value)) return undefined;
    if (!isEmpty(value) && !isNullWord(value)) return undefined;
    // A tool with no fields can be called in only one way.
    if (shape.alternatives().every(({ declared }) => declared.size === 0)) return { value: {}, labels: [value] };
    return { value: {}, class: isEmpty(value) ? "drops" : "infers", drops: [{ place, value }] };
  },
};
