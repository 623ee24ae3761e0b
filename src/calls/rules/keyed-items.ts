import { isObject } from "../../json/value.js";
import { ARRAY, OBJECT } from "../../schema/shape.js";
import type { Rule } from "../values/rule.js";

export const keyedItems: Rule = {
  id: "keyed-items",
  advice: "Send a list as a JSON array.",
  class: "keeps",
  on: "mismatch",
  fix({ value, shape }) {
    if (!isObject(value) || !shape.admits(ARRAY) || shape.admits(OBJECT)) return undefined;
    const { declared, extraKeys } = shape.item(0);
    const entries = Object.entries(value);
    if (entries.length === 0 || declared.size === 0 || extraKeys === "record") return undefined;
    // A key says nothing only if its item repeats it. JavaScript sorts numeric keys, which would reorder the list.
    const isRedundant = entries.every(
      ([key, item]) => !declared.has(key) && /\D/.test(key) && isObject(item) && Object.values(item).includes(key),
    );
    return isRedundant ? { value: Object.values(value) } : undefined;
  },
};
