import { isObject, type Json } from "../../json/value.js";
import type { Place } from "../../schema/place.js";
import { wordsOf } from "../../schema/roles.js";
import type { Shape } from "../../schema/shape.js";
import type { ToolName } from "./effects.js";

// Tested against a key that is written as lower-case words. `match case` is a setting, and `query timeout` too.
const CONDITION = /\b(?:where|filters?|selectors?|criteria|conditions?)\b|\b(?:match|matches|matching|query)$/;
// Most keys fail this, which saves splitting them into words.
const MAY_SELECT = /where|filter|selector|criteria|condition|match|query|id/i;
const ID = /^(?:id|uuid)s?$/;
// What else a tool may require in order to find the thing that it changes.
const LOCATOR =
  /\b(?:(?:uu)?ids?|key|slug|number|sku|user ?name|owner|repo|repository|project|table|namespace|bucket)$/;
const MAX_KEY_LENGTH = 100;
const REMARK = /\b(?:reason|comment|note)s?$/;
// These say how or why a change is made, and are none themselves.
const MANNER = /^(?:notify(?: \w+)?|send (?:notification|update)s?|silent|dry run|force|confirm|reason)$/;

/** Whether the value at a place says which things the call acts on, or lies inside one that does. */
export function isSelector(place: Place | undefined, tool: ToolName): boolean {
  if (!place) return false;
  return (typeof place.key === "string" && selects(place.key, tool)) || isSelector(place.parent, tool);
}

/** Whether a call's arguments hold anything apart from selectors, empty objects and the manner of the change. */
export function changesSomething(root: Json, shape: Shape, tool: ToolName): boolean {
  if (!isObject(root)) return holdsAChange(root, tool);
  return Object.keys(root).some((key) => {
    const words = wordsIn(key).join(" ");
    if (selects(key, tool) || (MANNER.test(words) && !isSubject(key, tool))) return false;
    return !(LOCATOR.test(words) && mayLocate(key, shape, tool)) && holdsAChange(root[key] ?? null, tool);
  });
}

/** Required fields say what to change, as `owner`, `repo` and `issue_number` do on `update_issue`. */
function mayLocate(key: string, { required }: Shape, tool: ToolName): boolean {
  // A setter requires its new value too, and that may be an id.
  return required.has(key) && !(tool.words.includes("set") && required.size > 1);
}

/** Whether a field is the very thing that the tool sets, as `assignee` is on `set_assignee`. */
export function isSubject(key: string, tool: ToolName): boolean {
  const words = wordsIn(key);
  return words.length > 0 && areInName(words, tool);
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
  return areInName(words.slice(0, -1), tool);
}

function areInName(nouns: readonly string[], tool: ToolName): boolean {
  return nouns.every((noun) => tool.words.some((word) => stem(word) === stem(noun)));
}

const wordsIn = (key: string): string[] => wordsOf(key.slice(-MAX_KEY_LENGTH));

/** The same for a noun and its plural: `entry` and `entries`, `issue` and `issues`, `status` and `statuses`. */
function stem(noun: string): string {
  return noun.replace(/(?:ie|y|s?e|s)?s?$/, "");
}
