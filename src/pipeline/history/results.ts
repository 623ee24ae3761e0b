import { shortError } from "../../repair/sdk-error.js";
import { noteAfter, type RepairRecord, tagged } from "../record.js";
import { markIn } from "../refusal.js";
import type { Edit, PastResult, Step } from "./past.js";

const NAMED_ERROR = /(?:\w{1,40} ){0,2}\w{0,40}error\b(?!"\s*:\s*(?:null|false|""))/;
const BAD_CALL = /invalid\b|validation failed|unknown tool|the \S{1,64} tool was called with invalid/;
const CODEX_ERROR = /unsupported call|failed to parse function arguments/;
/** Where a format has no flag for a failed call, the start of the result has to show it. */
const FAILURE = new RegExp(`^\\W{0,4}(?:${NAMED_ERROR.source}|${BAD_CALL.source}|${CODEX_ERROR.source})`, "i");
const NO_SUCH_TOOL =
  /(?:unknown|unavailable|invalid|no such) (?:tool|function)|no tool named|unsupported call|\btool\b.{0,80}\b(?:not found|does not exist|not available)/i;
const MAX_ERROR_START = 300;

function hasFailed({ isError, text }: PastResult): boolean {
  return isError ?? FAILURE.test(text);
}

/** Gives a result its call's note, or the short error in place of one that only says at length that the call was bad. */
export function resultEdit(result: PastResult, record: RepairRecord, notes: boolean): Edit | undefined {
  const { text, takes, isError } = result;
  const { error, outcome } = record;
  const isRefused = outcome === "refused";
  if (error && takes === "any-text" && isError !== false) {
    const short = shortError(error, text) ?? (isRefused && markIn(text) ? error : undefined);
    if (short !== undefined) return short === text ? undefined : { text: short };
  }
  if (takes === "nothing" || !(notes || isRefused)) return undefined;
  const note = noteAfter(record, isRefused || hasFailed(result));
  return note && !text.startsWith(tagged(note)) ? { note: tagged(note) } : undefined;
}

/** The names that have run as tools of their own. One that is no longer offered has been switched off. */
export function toolsThatRan(steps: readonly Step[]): Set<string> {
  const names = new Set<string>();
  for (const { call, result } of steps) {
    if (names.has(call.toolName) || !result || call.toolName.trim() === "") continue;
    const wasUnknown = result.isError !== false && NO_SUCH_TOOL.test(result.text.slice(0, MAX_ERROR_START));
    if (!wasUnknown && !markIn(call.toolName)) names.add(call.toolName);
  }
  return names;
}
