import type { LimitName } from "../base/limits.js";
import { readCalls } from "./bodies/index.js";
import { Cursor, type OfferedTools, type RawCall } from "./cursor.js";
import type { Grammar } from "./grammar.js";
import { token } from "./patterns.js";

export interface Source {
  readonly text: string;
  /** No more text will follow. */
  readonly isFinal: boolean;
  readonly offered: OfferedTools;
  readonly maxDepth: number;
}

export type Attempt =
  /** Ordinary text. */
  | { readonly kind: "none" }
  /** Undecided. If `isText`, only the place where it ends is: it names an unknown tool. */
  | { readonly kind: "more"; readonly isText?: boolean; readonly wake?: RegExp | undefined }
  /** A call began and was cut off or damaged, so there is no telling where its values end. */
  | { readonly kind: "broken"; readonly limit?: LimitName | undefined }
  /** Calls, or debris if there are none. */
  | { readonly kind: "read"; readonly end: number; readonly grammar: Grammar; readonly calls: readonly RawCall[] }
  /** A call with no marker and other text after it: an illustration. */
  | { readonly kind: "text"; readonly end: number };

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

export function cursorAt({ text, isFinal, offered, maxDepth }: Source, pos: number): Cursor {
  return new Cursor(text, pos, maxDepth, offered, isFinal);
}

/** Tries each grammar in turn at one place. The answer depends on the text alone, never on how it was split. */
export function attempt(source: Source, start: number, grammars: readonly Grammar[], atLineStart = true): Attempt {
  let isBroken = false;
  let namesUnknownTool = false;
  for (const grammar of grammars) {
    if (grammar.at === "line" && !atLineStart) continue;
    const cursor = cursorAt(source, start);
    cursor.unmarked = grammar.at === "message";
    const calls = cursor.unmarked ? readMessage(cursor, grammar) : readCalls(cursor, grammar, grammar.open);
    const isForeign = cursor.committed && cursor.namesUnknownTool && !cursor.unmarked;
    if (cursor.needsMore) return { kind: "more", isText: isForeign, wake: cursor.wake ?? wakeFor(cursor.awaiting) };
    if (cursor.tooDeep) return { kind: "broken", limit: "depth" };
    const isDebris = calls?.length === 0;
    if (calls && cursor.pos > start && !(isDebris && (isBroken || namesUnknownTool))) {
      if (cursor.unmarked && cursor.pos < source.text.length) return { kind: "text", end: cursor.pos };
      return { kind: "read", end: cursor.pos, grammar, calls };
    }
    const hasBegun = cursor.committed || cursor.pos - start > LONGEST_FALSE_START;
    // What one grammar reads as cut off, a looser one must not read as whole.
    if (hasBegun && (isForeign || cursor.starved)) return { kind: "broken" };
    isBroken ||= hasBegun;
    namesUnknownTool ||= cursor.namesUnknownTool;
  }
  return isBroken ? { kind: "broken" } : NONE;
}

/** Reads calls with no marker, up to the end of the message or the first text that is not one. */
function readMessage(cursor: Cursor, grammar: Grammar): RawCall[] | undefined {
  const calls = readCalls(cursor, grammar, grammar.open);
  if (!calls || cursor.namesUnknownTool) return undefined;
  for (;;) {
    const end = cursor.pos;
    cursor.skipSpace();
    if (cursor.peek() === "" || cursor.needsMore) return calls;
    const { pos } = cursor;
    if ((cursor.match(END_OF_TURN) || (grammar.after && cursor.match(grammar.after))) && cursor.pos > pos) continue;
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

const wakes = new Map<string, RegExp>();

/** Matches wherever the closer may be, and seldom where it is escaped. */
function wakeFor(closer: string | undefined): RegExp | undefined {
  if (closer === undefined) return undefined;
  const { source } = token(closer);
  const wake = wakes.get(closer) ?? new RegExp(/^["'”’]$/.test(closer) ? `(?<![^\\\\]\\\\)${source}` : source, "g");
  wakes.set(closer, wake);
  return wake;
}
