import { isEmpty, isObject } from "../../json/value.js";
import { ARRAY } from "../../schema/shape.js";
import type { Rule } from "../values/rule.js";

export const emptyList: Rule = {
  id: "empty-list",
  advice: "Write an empty list as [].",
  class: "keeps",
  on: "mismatch",
  fix: ({ value, shape }) => (isObject(value) && isEmpty(value) && shape.admits(ARRAY) ? { value: [] } : undefined),
};
