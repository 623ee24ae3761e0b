import { Digits, type Json, writeStart } from "../../json/value.js";
import { keysOf, type Place, pathText } from "../../schema/place.js";
import type { Problem } from "../../schema/problems.js";
import { OMIT, type Repair } from "../values/rule.js";

const MAX_NOTE_LENGTH = 1400;
/** An error has room for a whole list of tools or options, since the answer may be any of them. */
export const MAX_ERROR_LENGTH = 8000;
// An operator among the options, or before a number, can't be part of a tag.
const OPERATOR_OR_BRACKET = /"[<>=!-]{1,3}"|[<>]=? ?-?\d|[<>]/g;
const SAFE_BRACKETS = new Map([
  ["<", "‹"],
  [">", "›"],
]);
const MAX_QUOTE_LENGTH = 48;
const EXAMPLES_PER_RULE = 3;

/** Model-supplied text, short and on one line. */
export function quote(value: Json): string {
  return clip(writeStart(value, MAX_QUOTE_LENGTH), MAX_QUOTE_LENGTH);
}

/** Caps text without splitting a surrogate pair, which some providers reject. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  const splitsPair = (text.charCodeAt(length - 2) & 0xfc00) === 0xd800;
  return `${text.slice(0, length - (splitsPair ? 2 : 1))}…`;
}

/** Makes text safe inside a note's tags. Doing it twice changes nothing. */
export function sanitize(text: string, length = MAX_NOTE_LENGTH): string {
  const hasTags = text.includes("<") || text.includes(">");
  return clip(hasTags ? text.replace(OPERATOR_OR_BRACKET, (found) => SAFE_BRACKETS.get(found) ?? found) : text, length);
}

/** One line for each rule: what was sent, what ran, and what to send next time. */
export function noteFor(repairs: readonly Repair[], problems: readonly Problem[]): string {
  const byRule = new Map<string, Repair[]>();
  for (const repair of repairs) {
    const same = byRule.get(repair.rule);
    if (same) same.push(repair);
    else byRule.set(repair.rule, [repair]);
  }
  const lines = [...byRule.values()].map((same) => `${examples(same, describeRepair, "; ")}. ${same[0]?.advice}`);
  const unknown = problems.filter((problem) => problem.kind === "unknown-key");
  if (unknown.length > 0) {
    const keys = examples(unknown, (problem) => pathOf(problem.place), ", ");
    lines.push(`The tool has no field ${keys}, so it may have been ignored. Send only the fields in its schema.`);
  }
  return sanitize(lines.join("\n"));
}

export function kindOf(value: Json | undefined): string {
  if (value === undefined) return "nothing";
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return value instanceof Digits ? "number" : typeof value;
}

function examples<Item>(items: readonly Item[], describe: (item: Item) => string, separator: string): string {
  const listed = items.slice(0, EXAMPLES_PER_RULE).map(describe).join(separator);
  return items.length > EXAMPLES_PER_RULE ? `${listed} and ${items.length - EXAMPLES_PER_RULE} more` : listed;
}

function describeRepair({ place, change }: Repair): string {
  const what = describeChange(change);
  return place ? `${pathOf(place)}: ${what}` : `You ${what}`;
}

function describeChange(change: Repair["change"]): string {
  if (typeof change === "string") return change;
  return `sent ${quote(change.sent)}, ran ${change.ran === OMIT ? "without it" : `with ${quote(change.ran)}`}`;
}

export function pathOf(place: Place | undefined): string {
  const path = pathText(keysOf(place));
  return /^[\w.[\]-]{1,80}$/.test(path) ? path : quote(path);
}
