import { isObject, type Json } from "../../json/value.js";
import { ARRAY, OBJECT } from "../../schema/shape.js";
import type { Rule } from "../values/rule.js";

export const indexKeys: Rule = {
  id: "index-keys",
  advice: "Send a list as a JSON array.",
  class: "keeps",
  on: "mismatch",
  fix({ value, shape }) {
    const items = shape.admits(ARRAY) && !shape.admits(OBJECT) ? indexedItems(value) : undefined;
    return items && { value: items };
  },
};

/** The values of an object whose keys count up from 0. A gap may be a lost item. */
export function indexedItems(value: Json): Json[] | undefined {
  if (!isObject(value)) return undefined;
  const keys = Object.keys(value);
  return keys.length > 0 && keys.every((key, index) => key === String(index)) ? Object.values(value) : undefined;
}
