import { isObject, type Json, without } from "../json/value.js";
import type { Place } from "../schema/place.js";
import { wordsOf } from "../schema/roles.js";
import type { Shape } from "../schema/shape.js";
import type { ToolName } from "./effects.js";

// Tested against a key that is written as lower-case words. `match case` is a setting, and `query timeout` too.
const CONDITION = /\b(?:where|filters?|selectors?|criteria|conditions?)\b|\b(?:match|matches|matching|query)$/;
// Most keys fail this, which saves splitting them into words.
const MAY_SELECT = /where|filter|selector|criteria|condition|match|query|id/i;
const ID = /^(?:id|uuid)s?$/;
const MAX_KEY_LENGTH = 100;
const REMARK = /\b(?:reason|comment|note)s?$/;

/** Whether the value at a place says which things the call acts on, or lies inside one that does. */
export function isSelector(place: Place | undefined, tool: ToolName): boolean {
  if (!place) return false;
  return (typeof place.key === "string" && selects(place.key, tool)) || isSelector(place.parent, tool);
}

/** Whether a call's arguments hold anything apart from selectors and empty objects. */
export function changesSomething(root: Json, shape: Shape, tool: ToolName): boolean {
  // The one field that a tool needs, if it is an id, says what to change, whatever its noun.
  const [only = "", another] = shape.required;
  const isTarget = another === undefined && MAY_SELECT.test(only) && ID.test(wordsIn(only).at(-1) ?? "");
  return holdsAChange(isTarget && isObject(root) ? without(root, [only]) : root, tool);
}

function holdsAChange(value: Json, tool: ToolName): boolean {
  if (Array.isArray(value)) return value.length === 0 || value.some((item) => holdsAChange(item, tool));
  if (!isObject(value)) return true;
  return Object.entries(value).some(([key, field]) => !selects(key, tool) && holdsAChange(field, tool));
}

export function isCondition(key: string): boolean {
  return CONDITION.test(wordsIn(key).join(" "));
}

export function isRemark(key: string): boolean {
  return REMARK.test(wordsIn(key).join(" "));
}

function selects(key: string, tool: ToolName): boolean {
  if (!MAY_SELECT.test(key)) return false;
  if (isCondition(key)) return true;
  const words = wordsIn(key);
  if (tool.creates || !ID.test(words.at(-1) ?? "")) return false;
  return words.slice(0, -1).every((noun) => tool.words.some((word) => stem(word) === stem(noun)));
}

const wordsIn = (key: string): string[] => wordsOf(key.slice(-MAX_KEY_LENGTH));

/** The same for a noun and its plural: `entry` and `entries`, `issue` and `issues`, `status` and `statuses`. */
function stem(noun: string): string {
  return noun.replace(/(?:ie|y|s?e|s)?s?$/, "");
}
