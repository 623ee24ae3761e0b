import { shortError } from "../../calls/messages/sdk-error.js";
import { noteAfter, type RepairRecord, tagged } from "../../events/record.js";
import { markIn } from "../refusal.js";
import type { GivenNotes } from "./given-notes.js";
import type { Edit, PastCall, PastResult, Step } from "./past.js";

const NAMED_ERROR = /(?:\w{1,40} ){0,2}\w{0,40}error\b(?!"\s*:\s*(?:null|false|""))/;
const BAD_CALL = /invalid\b|validation failed|unknown tool|the \S{1,64} tool was called with invalid/;
const CODEX_ERROR = /unsupported call|failed to parse function arguments/;
/** Where a format has no flag for a failed call, the start of the result has to show it. */
const FAILURE = new RegExp(`^\\W{0,4}(?:${NAMED_ERROR.source}|${BAD_CALL.source}|${CODEX_ERROR.source})`, "i");
const UNKNOWN_TOOL =
  /(?:unknown|unavailable|invalid|no such) (?:tool|function)(?! (?:input|arg|param|call))|no tool named|unsupported call/;
const TOOL_NOT_FOUND = /\btool\b.{0,80}\b(?:not found|does not exist|not available)/;
const NO_SUCH_TOOL = new RegExp(`${UNKNOWN_TOOL.source}|${TOOL_NOT_FOUND.source}`, "i");
/** Our short error names the tool that the call was meant for. */
const OUR_ERROR = /\b(?:The|Invalid) arguments for (?<tool>\S+?)\.?\s/;
const MAX_ERROR_START = 300;

/** As much of a step as shows whether its tool exists. */
export interface NamedResult {
  readonly call: Pick<PastCall, "toolName">;
  readonly result?: Pick<PastResult, "isError" | "text"> | undefined;
}

export function hasFailed({ isError, text }: Pick<PastResult, "isError" | "text">): boolean {
  return isError ?? FAILURE.test(text);
}

/** Gives a result its call's note, or the short error in place of one that only says at length that the call was bad. */
export function resultEdit(
  { call, result }: Step,
  record: RepairRecord,
  given: GivenNotes | undefined,
): Edit | undefined {
  // A note says what a call ran with, and a denied one didn't run.
  if (!result || result.isDenied) return undefined;
  if (result.text === record.error) return undefined;
  const isRefused = record.outcome === "refused";
  const short = shortErrorFor(result, record);
  if (short !== undefined) return short === result.text ? undefined : { text: short };
  if (result.takes === "nothing" || !(given || isRefused)) return undefined;
  const note = noteAfter(record, isRefused || hasFailed(result));
  if (!note) return undefined;
  // A fault that wasn't put right is worth telling every time.
  const news = given && wasPutRight(record, note) ? given.newIn(note, call.toolName, record) : note;
  return news && !result.text.startsWith(tagged(note)) ? { note: tagged(news) } : undefined;
}

function wasPutRight({ outcome, error }: RepairRecord, note: string): boolean {
  return (outcome === "repaired" || outcome === "recovered") && note !== error;
}

function shortErrorFor(result: PastResult, { error, outcome }: RepairRecord): string | undefined {
  if (!error || result.isError === false || result.takes !== "any-text") return undefined;
  const quotesStandIn = outcome === "refused" && markIn(result.text) !== undefined;
  return quotesStandIn ? error : shortError(error, result.text);
}

/** The names that have run as tools of their own. One that is no longer offered has been switched off. */
export function toolsThatRan(steps: readonly NamedResult[]): Set<string> {
  const names = new Set<string>();
  for (const { call, result } of steps) {
    if (names.has(call.toolName) || !result || call.toolName.trim() === "") continue;
    if (!wasUnknown(call, result) && !markIn(call.toolName)) names.add(call.toolName);
  }
  return names;
}

/** Whether a result shows that its call's name was no tool's. */
function wasUnknown({ toolName }: NamedResult["call"], result: NonNullable<NamedResult["result"]>): boolean {
  const start = result.isError === false ? "" : result.text.slice(0, MAX_ERROR_START);
  const meant = OUR_ERROR.exec(start)?.groups?.tool;
  if (meant !== undefined) return meant !== toolName;
  // A result that only speaks of tools doesn't also name this one.
  return NO_SUCH_TOOL.test(start) && (start.includes(toolName) || hasFailed(result));
}
