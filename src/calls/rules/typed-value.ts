import { isObject } from "../../json/value.js";
import { fieldName } from "../../schema/place.js";
import { isProse, roleOf } from "../../schema/roles.js";
import { ARRAY, OBJECT, TYPES, typeOf } from "../../schema/shape.js";
import type { Rule } from "../values/rule.js";

export const typedValue: Rule = {
  id: "typed-value",
  advice: "Send the value itself, without its type.",
  class: "keeps",
  on: "mismatch",
  fix({ value, shape, place }) {
    // In free text, the object may be the text that was meant.
    if (!isObject(value) || shape.admits(ARRAY | OBJECT) || isProse(roleOf(fieldName(place), shape))) return undefined;
    const { type, value: inner, ...rest } = value;
    if (typeof type !== "string" || inner === undefined || Object.keys(rest).length > 0) return undefined;
    return (TYPES.get(type) ?? 0) & typeOf(inner) & shape.types ? { value: inner, labels: [type] } : undefined;
  },
};
