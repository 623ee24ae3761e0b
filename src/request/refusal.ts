// Few hosts can be told not to run a call, so a refused one is replaced by something that can't run.
import { parseStrict } from "../json/value.js";
import { randomId } from "./ids.js";

const MARK_LENGTH = 12;
const MARK = new RegExp(`(?:Refused\\. #|\\brefused_)([A-Za-z0-9]{${MARK_LENGTH}})`);
// A client may keep text that it can't parse as a JSON string.
const STAND_IN = /^\s*(?:\\?"){0,2}Refused\. /;
const MAX_SEARCHED_LENGTH = 2000;

/** What stands in for a refused call. Its mark is random, so that it names this one call when it comes back. */
export interface StandIn {
  readonly mark: string;
  /** The name of no tool. */
  readonly toolName: string;
  /** Arguments that aren't JSON. */
  readonly input: string;
}

export function standIn(error: string): StandIn {
  const mark = randomId(MARK_LENGTH);
  return { mark, toolName: `refused_${mark}`, input: `Refused. #${mark} ${error}` };
}

export function isStandIn(input: string): boolean {
  return STAND_IN.test(input);
}

/** The error that a stand-in's arguments carry, if that is what `input` is. */
export function errorInStandIn(input: string): string | undefined {
  if (!isStandIn(input)) return undefined;
  const quoted = parseStrict(input.replace(/ Refused\.$/, ""));
  return typeof quoted === "string" ? errorInStandIn(quoted) : input.replace(MARK, "").trim();
}

/** The mark in a stand-in's name or arguments, or in an error that quotes them. */
export function markIn(text: string): string | undefined {
  return MARK.exec(text.slice(0, MAX_SEARCHED_LENGTH))?.[1];
}
