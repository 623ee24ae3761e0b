import { fieldName } from "../../schema/place.js";
import { roleOf } from "../../schema/roles.js";
import { ARRAY } from "../../schema/shape.js";
import { isNullWord, type Rule } from "../values/rule.js";

export const singleItem: Rule = {
  id: "single-item",
  advice: "Send one value, not a list of one.",
  class: "keeps",
  on: "mismatch",
  fix({ value, shape, place }) {
    if (!Array.isArray(value) || value.length !== 1 || shape.admits(ARRAY)) return undefined;
    const item = value[0] ?? null;
    // For content, the list may be the document.
    if (item === null || isNullWord(item) || roleOf(fieldName(place), shape) === "content") return undefined;
    return { value: item };
  },
};
