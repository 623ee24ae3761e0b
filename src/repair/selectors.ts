import { isObject, type Json } from "../json/value.js";
import { keysOf, type Place } from "../schema/place.js";
import { wordsOf } from "../schema/roles.js";
import type { ToolName } from "./effects.js";

// Tested against a key that is written as lower-case words. `match case` is a setting, and `query timeout` too.
const CONDITION = /\b(?:where|filters?|selectors?|criteria|conditions?)\b|\b(?:match|matches|matching|query)$/;
const ID = /^(?:id|uuid)s?$/;
const REMARK = /\b(?:reason|comment|note)s?$/;

/** Whether the value at a place says which things the call acts on, or lies inside one that does. */
export function isSelector(place: Place | undefined, tool: ToolName): boolean {
  return keysOf(place).some((key) => typeof key === "string" && selects(key, tool));
}

/** Whether a value holds anything apart from selectors and empty objects. */
export function holdsAChange(value: Json, tool: ToolName): boolean {
  if (Array.isArray(value)) return value.length === 0 || value.some((item) => holdsAChange(item, tool));
  if (!isObject(value)) return true;
  return Object.entries(value).some(([key, field]) => !selects(key, tool) && holdsAChange(field, tool));
}

export function isRemark(key: string): boolean {
  return REMARK.test(wordsOf(key).join(" "));
}

function selects(key: string, tool: ToolName): boolean {
  // `ticketIDs` would split into `i` and `ds`.
  const words = wordsOf(key.replace(/IDs$/, "Ids"));
  if (CONDITION.test(words.join(" "))) return true;
  if (tool.creates || !ID.test(words.at(-1) ?? "")) return false;
  return words.slice(0, -1).every((noun) => tool.words.some((word) => stem(word) === stem(noun)));
}

/** The same for a noun and its plural: `entry` and `entries`, `issue` and `issues`, `status` and `statuses`. */
function stem(noun: string): string {
  return noun.replace(/(?:ie|y|s?e|s)?s?$/, "");
}
