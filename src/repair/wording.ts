import { Digits, type Json, writeStart } from "../json/value.js";
import { keysOf, type Place, pathText } from "../schema/place.js";
import { BY_VALIDATOR, type Problem } from "../schema/problems.js";
import { OMIT, type Repair } from "./rule.js";

const MAX_MESSAGE_LENGTH = 1400;
const MAX_QUOTE_LENGTH = 48;
const EXAMPLES_PER_RULE = 3;
const MAX_PROBLEMS_LISTED = 8;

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
export function sanitize(text: string): string {
  const hasTags = text.includes("<") || text.includes(">");
  return clip(hasTags ? text.replaceAll("<", "‹").replaceAll(">", "›") : text, MAX_MESSAGE_LENGTH);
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

/** The short error for arguments that can't be repaired: each path, what was expected, what came. */
export function errorFor(toolName: string, problems: readonly Problem[]): string {
  const lines = [...new Set(problems.map(describeProblem))];
  const listed = lines.slice(0, MAX_PROBLEMS_LISTED).map((line) => `- ${clip(line, 240)}`);
  if (lines.length > listed.length) listed.push("- and more");
  return sanitize([`Invalid arguments for ${toolName}. Fix these and call it again:`, ...listed].join("\n"));
}

export function kindOf(value: Json | undefined): string {
  if (value === undefined) return "nothing";
  return value === null ? "null" : Array.isArray(value) ? "array" : value instanceof Digits ? "number" : typeof value;
}

function examples<Item>(items: readonly Item[], describe: (item: Item) => string, separator: string): string {
  const listed = items.slice(0, EXAMPLES_PER_RULE).map(describe).join(separator);
  return items.length > EXAMPLES_PER_RULE ? `${listed} and ${items.length - EXAMPLES_PER_RULE} more` : listed;
}

function describeRepair({ place, change }: Repair): string {
  const what =
    typeof change === "string"
      ? change
      : `sent ${quote(change.sent)}, ran ${change.ran === OMIT ? "without it" : `with ${quote(change.ran)}`}`;
  return place ? `${pathOf(place)}: ${what}` : `You ${what}`;
}

function describeProblem({ kind, place, expected, value, message }: Problem): string {
  if (kind === "unknown-key") {
    const fields = [...(place?.within.declared ?? [])];
    return `${pathOf(place)}: no such field${fields.length > 0 ? ` (the fields are ${fields.join(", ")})` : ""}`;
  }
  const came = value === undefined || value === null ? kindOf(value) : `${kindOf(value)} ${quote(value)}`;
  const where = place ? pathOf(place) : "arguments";
  if (expected === BY_VALIDATOR) return `${where}: ${clip(message ?? "", 150)}, got ${came}`;
  return `${where}: expected ${clip(expected, 150)}, got ${came}${message ? `. ${message}` : ""}`;
}

function pathOf(place: Place | undefined): string {
  const path = pathText(keysOf(place));
  return /^[\w.[\]-]{1,80}$/.test(path) ? path : quote(path);
}
