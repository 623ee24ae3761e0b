import { isObject } from "../../json/value.js";
import { fieldName } from "../../schema/place.js";
import { ARRAY, OBJECT, type Shape } from "../../schema/shape.js";
import type { Rule } from "../values/rule.js";

export const itemWrapper: Rule = {
  id: "item-wrapper",
  advice: "Send a list as a plain JSON array, with no wrapper.",
  class: "keeps",
  on: "mismatch",
  fix({ value, shape, place }) {
    if (!isObject(value) || !shape.admits(ARRAY) || shape.admits(OBJECT)) return undefined;
    const [entry, another] = Object.entries(value);
    if (!entry || another) return undefined;
    const [key, inner] = entry;
    const isWrapper = key === "item" || (Array.isArray(inner) && (key === "items" || key === fieldName(place)));
    const mayBeAnItem = (item: Shape): boolean =>
      item.admits(OBJECT) && (item.declared.has(key) || (item.extraKeys === "record" && !Array.isArray(inner)));
    if (!isWrapper || inner === null || inner === "" || shape.item(0).alternatives().some(mayBeAnItem))
      return undefined;
    return { value: inner };
  },
};
