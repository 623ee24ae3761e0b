import { Digits, equal, type Json } from "../json/value.js";
import type { Bound } from "./keyword-bounds.js";
import type { Shape } from "./shape.js";
import { typeOf } from "./types.js";

/** Whether the value itself is right. Its fields and items are not looked at. */
export function meets(value: Json, shape: Shape): boolean {
  if (shape.excuses(value)) return true;
  return isOfKind(value, shape) && (shape.bounds.length === 0 || boundsThatSay(false, value, shape).length === 0);
}

/** The value has an allowed type, and is one of the options if there are any. */
export function isOfKind(value: Json, shape: Shape): boolean {
  if (!shape.admits(typeOf(value)) || (value instanceof Digits && value.lossy)) return false;
  if (!shape.options) return true;
  return typeof value === "object"
    ? shape.options.some((option) => equal(option, value))
    : shape.options.includes(value);
}

/** The bounds that the value breaks (`false`), or that can't be checked on it (`undefined`). */
export function boundsThatSay(answer: false | undefined, value: Json, shape: Shape): Bound[] {
  const type = typeOf(value);
  return shape.bounds.filter((bound) => bound.types & type && bound.holds(value) === answer);
}
