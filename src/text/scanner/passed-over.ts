import type { MarkupReading, Miss } from "./attempt.js";
import { firstTag, UNMISTAKABLE } from "./signs.js";

/** A call that was left in the text, and why. */
export interface PassedOver {
  readonly reason: "quoted" | "drafted" | "mid-line" | "cut-off" | "damaged" | "unknown-tool" | "among-text";
  readonly grammar: string;
  /** The offered tool's name, or else the name as the model wrote it, which may be any text. */
  readonly toolName?: string;
  /** Where it starts, in characters from the start of the message. */
  readonly offset: number;
}

export const MOST_PASSED_OVER = 32;
/** Two tags with a word between them, as in "<tool_call> and </tool_call>". */
const TAGS_IN_SENTENCE = /^<[^<>]+>(?: \p{L}+ |\p{Lo}+)<\//u;

/** What stands just before a piece of markup. */
export type Lead = "nothing" | "break" | "word";

export function passedOver(
  reason: PassedOver["reason"],
  { grammar, toolName }: Miss | Pick<MarkupReading, "grammar" | "toolName">,
  offset: number,
): PassedOver {
  return { reason, grammar: grammar.id, ...(toolName !== undefined && { toolName }), offset };
}

/** Whether markup that could not be read was a try at a call. Otherwise it is a sentence about one, or other data. */
export function wasTried(miss: Miss, isCutOff: boolean, lead: Lead): boolean {
  if (lead === "word" || miss.isLookalike) return false;
  const { at, body } = miss.grammar;
  // With no marker, `read(path=target)` is as likely the first words of an answer.
  if (at === "message") return miss.isOffered && (isCutOff || (body.type !== "python" && body.type !== "braces"));
  return miss.isOffered || lead === "nothing" || (isCutOff && miss.toolName === undefined);
}

/** Whether a whole call to an unknown tool was meant as one, given whether prose follows it. */
export function meansUnknownTool(markup: string, toolName: string, lead: Lead, isLast: boolean): boolean {
  if (!/\p{L}/u.test(toolName) || (lead !== "nothing" && TAGS_IN_SENTENCE.test(markup))) return false;
  if (UNMISTAKABLE.test(firstTag(markup))) return isLast || lead !== "word";
  return isLast && /<(?:[\w-]{1,16}:)?parameter |^\s*>>>\w+\s+\{\s*"/.test(markup);
}
