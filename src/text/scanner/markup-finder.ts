import { codeOf, isLetter } from "../../markup/characters.js";
import type { Grammar } from "../../markup/grammar.js";
import type { GrammarSet } from "../grammars/grammar-set.js";
import type { Prose } from "../prose/prose.js";
import {
  AFTER_A_MENTION,
  type Attempt,
  attempt,
  cursorAt,
  MORE,
  NONE,
  type Place,
  type Reading,
  type Source,
  takeCloser,
  takeClosers,
} from "./attempt.js";

/** The place just after the start of the message or a call, where white space and closers belong to the markup. */
export type Gap = "message" | { readonly grammar: Grammar; readonly isVisible: boolean };

/** Markers that end the message, and are debris only if it has a native call. */
export interface Stray extends Omit<Reading, "kind"> {
  readonly kind: "stray";
}

const GREATER = codeOf(">");
const LONGEST_DEBRIS = 5;

const isDebris = (found: Attempt | Stray): found is Reading => found.kind === "read" && found.calls.length === 0;
const placeOf = ({ body }: Grammar): string | undefined => (body.type === "none" ? body.place : undefined);

/** Says what starts at a place in the text, given the prose before it. */
export class MarkupFinder {
  constructor(
    private readonly grammars: GrammarSet,
    private readonly prose: Prose,
    private readonly readsUnmarked: boolean,
  ) {}

  /** Why no call may start with this character here, if none may. */
  closedGate(code: number): "quoted" | "drafted" | "mid-line" | undefined {
    // Holding back every letter or `>` that ends a chunk would make ordinary text stutter.
    if ((isLetter(code) || code === GREATER) && !this.prose.markdown.atSentenceStart) return "mid-line";
    return this.prose.aside;
  }

  find(source: Source, start: number, gap: Gap | undefined): Attempt | Stray {
    if (typeof gap === "object") return this.afterCall(source, start, gap.grammar);
    const found = gap ? this.atMessageStart(source, start) : this.marked(source, start, this.place);
    if (!isDebris(found)) return found;
    const debris = this.debris(source, found, gap === "message");
    return debris === NONE ? { kind: "none", miss: found.miss } : debris;
  }

  marked(source: Source, start: number, place: Place = "line"): Attempt {
    const grammars = this.grammars.startingAt(source.text, start);
    return grammars.length === 0 ? NONE : attempt(source, start, grammars, place);
  }

  /** Where the closers at the start of the text end, if it follows a call that was removed. */
  endOfClosers(source: Source, gap: Gap | undefined): number {
    if (typeof gap !== "object" || gap.isVisible) return 0;
    return takeClosers(cursorAt(source, 0), gap.grammar);
  }

  private get place(): Place {
    const { markdown } = this.prose;
    if (markdown.atLineStart) return "line";
    return markdown.afterWord ? "after-word" : "mid-line";
  }

  private atMessageStart(source: Source, start: number): Attempt {
    const cursor = cursorAt(source, start);
    cursor.take("\uFEFF");
    if (!cursor.skipSpace()) return MORE;
    const marked = this.grammars.startingAt(source.text, cursor.pos);
    return attempt(source, cursor.pos, this.readsUnmarked ? [...marked, ...this.grammars.unmarked] : marked);
  }

  private afterCall(source: Source, start: number, grammar: Grammar): Attempt {
    const cursor = cursorAt(source, start);
    if (!cursor.skipSpace()) return MORE;
    const { pos } = cursor;
    if (pos === source.text.length) return { kind: "read", end: pos, grammar, calls: [] };
    const marked = this.grammars.startingAt(source.text, pos);
    const next = attempt(source, pos, grammar.again ? [{ ...grammar, open: grammar.again }, ...marked] : marked);
    if (next.kind !== "none" && !isDebris(next)) return next;
    const isCloser = takeCloser(cursor, grammar);
    if (cursor.needsMore) return MORE;
    if (isCloser) return { kind: "read", end: cursor.pos, grammar, calls: [] };
    return { kind: "none", miss: next.miss };
  }

  /** A marker with no call in it is removed only where it can't be part of an answer. */
  private debris(source: Source, found: Reading, startsMessage: boolean): Attempt | Stray {
    const place = placeOf(found.grammar);
    const isTalkedAbout = AFTER_A_MENTION.test(source.text.charAt(found.end));
    if (place === undefined) return isTalkedAbout && this.prose.markdown.afterWord ? NONE : found;
    if (place === "first") return startsMessage && !isTalkedAbout ? found : NONE;
    return this.debrisRun(source, found);
  }

  /** Reads on through more debris, to see whether prose follows it. */
  private debrisRun(source: Source, first: Reading): Attempt | Stray {
    let needsNativeCall = this.prose.markdown.afterWord;
    let last: Attempt = first;
    for (let count = 0; count < LONGEST_DEBRIS && isDebris(last); count++) {
      needsNativeCall ||= placeOf(last.grammar) === "beside-call";
      const run: Reading = { ...first, end: last.end };
      const cursor = cursorAt(source, run.end);
      if (!cursor.skipSpace()) return MORE;
      if (cursor.pos === source.text.length) return needsNativeCall ? { ...run, kind: "stray", end: cursor.pos } : run;
      last = this.marked(source, cursor.pos);
      if (last.kind === "more") return { kind: "more", wake: last.wake };
      if (isCall(last) && !needsNativeCall) return run;
    }
    return NONE;
  }
}

const isCall = (found: Attempt): boolean =>
  found.kind === "read" && found.calls.length > 0 && found.calls.every(({ tool }) => tool);
