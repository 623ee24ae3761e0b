import type { LimitName } from "../../base/limits.js";
import { readCalls } from "../../markup/bodies/index.js";
import { Cursor, type OfferedTools, type RawCall } from "../../markup/cursor.js";
import type { Grammar } from "../../markup/grammar.js";
import { token } from "../../markup/patterns.js";

export interface ScanSource {
  readonly text: string;
  /** No more text will follow. */
  readonly isFinal: boolean;
  readonly offered: OfferedTools;
  readonly maxDepth: number;
}

export type LinePlace = "line" | "mid-line" | "after-word";

/** Markup that began as a call and could not be read as one. */
export interface Miss {
  readonly grammar: Grammar;
  readonly toolName: string | undefined;
  readonly isOffered: boolean;
  /** It is sound data of another kind, such as a tool's declaration. */
  readonly isLookalike: boolean;
  readonly bodyStart: number;
}

export interface MarkupReading {
  /** `read`: calls, or debris if there are none. `text`: calls with no marker and other text after them. */
  readonly kind: "read" | "text";
  readonly end: number;
  readonly grammar: Grammar;
  readonly calls: readonly RawCall[];
  /** The tool that was named, or the first name that no tool has. */
  readonly toolName?: string | undefined;
  /** It is code that a sentence is about, as in `time() returns the seconds`. */
  readonly isMention?: boolean;
  /** Debris may also be the start of a call that could not be read. */
  readonly miss?: Miss | undefined;
}

export type Attempt =
  | MarkupReading
  /** Ordinary text. With `miss`, an opener that names an offered tool and has no readable body. */
  | { readonly kind: "none"; readonly miss?: Miss | undefined; readonly isCloser?: boolean }
  /** Undecided. If `isText`, only the place where it ends is: it names an unknown tool. */
  | { readonly kind: "more"; readonly isText?: boolean; readonly wake?: RegExp | undefined; readonly miss?: never }
  /** A call began and was cut off or damaged, so there is no telling where its values end. */
  | { readonly kind: "broken"; readonly limit?: LimitName | undefined; readonly miss?: Miss | undefined };

export const NONE: Attempt = { kind: "none" };
export const MORE: Attempt = { kind: "more" };

export const END_OF_TURN = token(
  ...["eom_id", "eot_id", "eom", "eot", "im_end", "end", "endoftext", "end_of_text"].map((name) => `<|${name}|>`),
  "<｜end▁of▁sentence｜>",
  "</s>",
  "<end_of_turn>",
  "<turn|>",
);
// A failed reading this long counts as a broken call. Reading on from inside it would take quadratic time.
const LONGEST_FALSE_START = 1024;
const CODE_BEFORE_WORD = /^\) ?[a-z\u00c0-\u1fff\u3040-\ud7ff]/;
export const AFTER_A_MENTION = /[ .,;:)]/;

export function cursorAt({ text, isFinal, offered, maxDepth }: ScanSource, pos: number): Cursor {
  return new Cursor(text, pos, maxDepth, offered, isFinal);
}

/** Tries each grammar in turn at one place. The answer depends on the text alone, never on how it was split. */
export function attempt(
  source: ScanSource,
  start: number,
  grammars: readonly Grammar[],
  place: LinePlace = "line",
): Attempt {
  let failure = NONE;
  let namesUnknownTool = false;
  for (const grammar of grammars) {
    if (!countsAt(grammar, place)) continue;
    const cursor = cursorAt(source, start);
    const found = attemptOne(cursor, grammar);
    // What one grammar reads as cut off, a looser one must not read as whole.
    const isSettled = found.kind === "broken" && (found.limit || isForeign(cursor) || cursor.starved);
    if (isSettled || found.kind === "more") return found;
    const mayBeDebris = failure.kind !== "broken" && !namesUnknownTool;
    if ("calls" in found && found.calls.length > 0) return found;
    if ("calls" in found && mayBeDebris) return { ...found, miss: failure.miss };
    failure = worseOf(failure, found);
    namesUnknownTool ||= cursor.namesUnknownTool;
  }
  return failure;
}

function countsAt({ at, body }: Grammar, place: LinePlace): boolean {
  if (at === "line") return place === "line";
  // In a sentence, these tags are words.
  return place !== "after-word" || body.type !== "none" || body.place !== "beside-call";
}

function attemptOne(cursor: Cursor, grammar: Grammar): Attempt {
  const { pos: start, text } = cursor;
  cursor.unmarked = grammar.at === "message";
  const calls = cursor.unmarked ? readMessage(cursor, grammar) : readCalls(cursor, grammar, grammar.open);
  if (cursor.needsMore)
    return { kind: "more", isText: isForeign(cursor), wake: cursor.wake ?? wakeFor(cursor.awaiting) };
  if (cursor.tooDeep) return { kind: "broken", limit: "depth" };
  const { pos: end, toolName } = cursor;
  if (calls && end > start) {
    if (!cursor.unmarked || end === text.length) return { kind: "read", end, grammar, calls, toolName };
    const isMention = CODE_BEFORE_WORD.test(text.slice(end - 1, end + 2));
    return { kind: "text", end, grammar, calls, toolName, isMention };
  }
  if (cursor.committed || end - start > LONGEST_FALSE_START) return { kind: "broken", miss: missOf(cursor, grammar) };
  const namesTool = toolName !== undefined && !cursor.namesUnknownTool && !cursor.unmarked;
  const isMention = !namesTool || AFTER_A_MENTION.test(text.charAt(cursor.bodyStart));
  return isMention ? NONE : { kind: "none", miss: missOf(cursor, grammar) };
}

const isForeign = (cursor: Cursor): boolean => cursor.committed && cursor.namesUnknownTool && !cursor.unmarked;

function worseOf(earlier: Attempt, later: Attempt): Attempt {
  if (earlier.kind === "broken" || "calls" in later) return earlier;
  return earlier === NONE || later.kind === "broken" ? later : earlier;
}

function missOf({ toolName, namesUnknownTool, isOtherData, bodyStart }: Cursor, grammar: Grammar): Miss {
  const isOffered = toolName !== undefined && !namesUnknownTool;
  return { grammar, toolName, isOffered, isLookalike: isOtherData, bodyStart };
}

/** Reads calls with no marker, up to the end of the message or the first text that is not one. */
function readMessage(cursor: Cursor, grammar: Grammar): RawCall[] | undefined {
  const calls = readCalls(cursor, grammar, grammar.open);
  if (!calls || cursor.namesUnknownTool) return undefined;
  for (;;) {
    const end = takeClosers(cursor, grammar);
    if (cursor.peek() === "" || cursor.needsMore) return calls;
    const { pos } = cursor;
    cursor.committed = false;
    const more = readCalls(cursor, grammar, grammar.again ?? grammar.open);
    if (!more && cursor.committed) return undefined;
    if (!more || cursor.namesUnknownTool || cursor.pos === pos) {
      cursor.pos = end;
      return calls;
    }
    for (const call of more) calls.push(call);
  }
}

/** Steps over the closers and white space after a call, and says where the last closer ended. */
export function takeClosers(cursor: Cursor, grammar: Grammar): number {
  let end = cursor.pos;
  while (cursor.skipSpace() && takeCloser(cursor, grammar)) end = cursor.pos;
  return end;
}

/** Steps over one closer that may follow a call. */
export function takeCloser(cursor: Cursor, { after }: Grammar): boolean {
  const { pos } = cursor;
  return Boolean((after && cursor.match(after)) || cursor.match(END_OF_TURN)) && cursor.pos > pos;
}

const wakes = new Map<string, RegExp>();

/** Matches wherever the closer may be, and seldom where it is escaped. */
function wakeFor(closer: string | undefined): RegExp | undefined {
  if (closer === undefined) return undefined;
  const { source } = token(closer);
  const wake = wakes.get(closer) ?? new RegExp(/^["'”’]$/.test(closer) ? `(?<![^\\\\]\\\\)${source}` : source, "g");
  wakes.set(closer, wake);
  return wake;
}
