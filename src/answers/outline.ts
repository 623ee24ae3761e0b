import { JsonTracker } from "../json/tracker.js";
import { closerIn } from "../markup/leading-thought.js";
import { isOnlyPleasantries } from "./pleasantries.js";

/** A whole text, with what may be dropped taken off. */
export interface Outline {
  /** The JSON, faults and all, or the bare text if there is none. */
  readonly body: string;
  readonly hasJson: boolean;
  /** Something other than JSON's own white space was taken off. */
  readonly isWrapped: boolean;
  /** There was more round it than a fence. */
  readonly hasWords: boolean;
}

// A quotation mark starts JSON only at the very beginning.
const UP_TO_JSON = /^\s*(?:```\w*\s+)?"|[{[]/;
// `[No answer]` is a remark, although a lenient reader would make a list of it.
const WORDS_IN_BRACKETS = /^\[\s*(?!(?:true|false|null|none)\b)\p{L}/iu;
const MID_SENTENCE = /\p{L}(?<!\b(?:is|are|json)) ?$/iu;
const FENCES = /(?:```+|~~~+)(?:\w*(?=\s)|json)?|`/gi;
const FENCED = /^```\w*\s([^`]*)```$/;

export const isBlank = (text: string): boolean => !/[^ \t\r\n]/.test(text);

export const hasWords = (text: string): boolean => /\S/.test(text.replace(FENCES, ""));

/** Where the JSON starts, or -1. */
export function jsonStart(text: string): number {
  const match = UP_TO_JSON.exec(text);
  return match ? match.index + match[0].length - 1 : -1;
}

/** Whether the text before the JSON at `start` may be dropped. A bracket in mid-sentence is a citation, as in `the paper [12]`. */
export function hasLeadIn(text: string, start: number): boolean {
  const before = text.slice(0, start);
  return isOnlyPleasantries(before) && !(text[start] === "[" && MID_SENTENCE.test(before));
}

/** There is none if the text round the JSON may matter. */
export function outlineOf(text: string): Outline | undefined {
  const start = jsonStart(text);
  if (start < 0) {
    const fenced = FENCED.exec(text.trim())?.[1];
    return { body: (fenced ?? text).trim(), hasJson: false, isWrapped: fenced !== undefined, hasWords: false };
  }
  const last = text[start] === '"' ? text.lastIndexOf('"') : Math.max(text.lastIndexOf("}"), text.lastIndexOf("]"));
  const end = last > start ? last + 1 : text.length;
  const [before, body, after] = [text.slice(0, start), text.slice(start, end), text.slice(end)];
  if (WORDS_IN_BRACKETS.test(body) || !hasLeadIn(text, start) || !isOnlyPleasantries(after.replace(/^\s*,\s*$/, "")))
    return undefined;
  return { body, hasJson: true, isWrapped: !isBlank(before + after), hasWords: hasWords(`${before} ${after}`) };
}

/** Splits off a thought whose opening tag was in the prompt. */
export function splitAtCloser(text: string): readonly [thought: string, rest: string] | undefined {
  const closer = closerIn(text);
  if (!closer) return undefined;
  const thought = text.slice(0, closer[0]);
  const start = Math.max(jsonStart(thought), 0);
  // In a string of what began as an answer, the tag is data.
  const isInString =
    isOnlyPleasantries(thought.slice(0, start)) && new JsonTracker().push(thought.slice(start)).isInString;
  return isInString ? undefined : [thought, text.slice(closer[1])];
}
