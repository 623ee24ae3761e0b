import { codeOf, isLetter } from "../../markup/characters.js";
import type { Grammar } from "../../markup/grammar.js";
import type { GrammarSet } from "../grammars/grammar-set.js";
import type { Prose } from "../prose/prose.js";
import {
  AFTER_A_MENTION,
  type Attempt,
  attempt,
  cursorAt,
  type LinePlace,
  type MarkupReading,
  MORE,
  NONE,
  type ScanSource,
  takeCloser,
  takeClosers,
} from "./attempt.js";
import type { LostCallFinder } from "./lost-calls.js";
import { CLOSER } from "./signs.js";

/** The place just after the start of the message or a call, where white space and closers belong to the markup. */
export type Gap = "message" | { readonly grammar: Grammar; readonly isVisible: boolean };

/** Markers that end the message, and are debris only if it has a native call. */
export interface Stray extends Omit<MarkupReading, "kind"> {
  readonly kind: "stray";
}

const GREATER = codeOf(">");
const LONGEST_DEBRIS = 12;
const LFM2_WITHOUT_TOKENS: Grammar = { id: "lfm2", open: /(?=\[)/, body: { type: "python" } };

const isDebris = (found: Attempt | Stray): found is MarkupReading => found.kind === "read" && found.calls.length === 0;
/** Nothing was read, and what failed is not known to be a call to an offered tool. */
const isUnexplained = (found: Attempt | Stray): found is Extract<Attempt, { kind: "none" | "broken" }> =>
  (found.kind === "none" || (found.kind === "broken" && !found.limit)) &&
  (!found.miss?.isOffered || found.miss.isLookalike);
const placeOf = ({ body }: Grammar): string | undefined => (body.type === "none" ? body.place : undefined);

/** Says what starts at a place in the text, given the prose before it. */
export class MarkupFinder {
  constructor(
    private readonly grammars: GrammarSet,
    private readonly prose: Prose,
    private readonly readsUnmarked: boolean,
    private readonly lostCalls: LostCallFinder | undefined,
  ) {}

  /** Whether markup may start with this character here. None starts in a quotation or a thought. */
  mayStart(code: number): boolean {
    if (!this.grammars.mayStart(code) && !this.lostCalls?.mayStart(code)) return false;
    // Holding back every letter or `>` that ends a chunk would make ordinary text stutter.
    if ((isLetter(code) || code === GREATER) && !this.prose.markdown.atSentenceStart) return false;
    return this.prose.aside === undefined;
  }

  find(source: ScanSource, start: number, gap: Gap | undefined): Attempt | Stray {
    const { lostCalls } = this;
    const known = this.known(source, start, gap);
    if (!lostCalls?.mayBeAt(source, start) || !isUnexplained(known)) return known;
    const unmarked = known.kind === "none" && gap !== "message" ? lostCalls.unmarked(source, start) : NONE;
    if (!isUnexplained(unmarked)) return unmarked;
    const unknown = lostCalls.unknownFormat(source, start);
    if (unknown.kind === "more") return unknown;
    return unknown.miss ? { ...known, miss: unknown.miss } : known;
  }

  marked(source: ScanSource, start: number, place: LinePlace = "line"): Attempt {
    const grammars = this.grammars.startingAt(source.text, start);
    return grammars.length === 0 ? NONE : attempt(source, start, grammars, place);
  }

  /** Where the closers at the start of the text end, if it follows a call that was removed. */
  endOfClosers(source: ScanSource, gap: Gap | undefined): number {
    if (typeof gap !== "object" || gap.isVisible) return 0;
    return takeClosers(cursorAt(source, 0), gap.grammar);
  }

  private known(source: ScanSource, start: number, gap: Gap | undefined): Attempt | Stray {
    if (typeof gap === "object") return this.afterCall(source, start, gap.grammar);
    const found = gap ? this.atMessageStart(source, start) : this.marked(source, start, this.place);
    if (found === NONE && source.isFinal) return this.loneOpener(source, start);
    if (!isDebris(found)) return found;
    const debris = this.debris(source, found, gap === "message");
    if (debris !== NONE) return debris;
    return { kind: "none", miss: found.miss, isCloser: CLOSER.test(source.text.slice(start, found.end)) };
  }

  /** A grammar's opener with nothing after it. */
  private loneOpener(source: ScanSource, start: number): Attempt | Stray {
    const { text } = source;
    const grammar = this.grammars.startingAt(text, start).find(({ open }) => {
      const cursor = cursorAt(source, start);
      return cursor.match(open) && cursor.skipSpace() && cursor.pos === text.length;
    });
    const isMarker = grammar && !this.prose.markdown.afterWord;
    return isMarker ? { kind: "stray", end: text.length, grammar, calls: [] } : NONE;
  }

  private get place(): LinePlace {
    const { markdown } = this.prose;
    if (markdown.atLineStart) return "line";
    return markdown.afterWord ? "after-word" : "mid-line";
  }

  private atMessageStart(source: ScanSource, start: number): Attempt {
    const cursor = cursorAt(source, start);
    cursor.take("\uFEFF");
    if (!cursor.skipSpace()) return MORE;
    const marked = this.grammars.startingAt(source.text, cursor.pos);
    const found = attempt(source, cursor.pos, this.readsUnmarked ? [...marked, ...this.grammars.unmarked] : marked);
    if (found.kind !== "text" || found.grammar.body.type !== "python") return found;
    // LFM2.5 writes `[read(path="a")]I will look`. The missing space shows that a server took its tokens out.
    const isGlued = source.text[cursor.pos] === "[" && /\p{L}/u.test(source.text.charAt(found.end));
    return isGlued ? { ...found, kind: "read", grammar: LFM2_WITHOUT_TOKENS } : found;
  }

  private afterCall(source: ScanSource, start: number, grammar: Grammar): Attempt {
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
  private debris(source: ScanSource, found: MarkupReading, startsMessage: boolean): Attempt | Stray {
    const place = placeOf(found.grammar);
    const isTalkedAbout = AFTER_A_MENTION.test(source.text.charAt(found.end));
    if (place === undefined) return isTalkedAbout && this.prose.markdown.afterWord ? NONE : found;
    if (place === "first") return startsMessage && !isTalkedAbout ? found : NONE;
    return this.debrisRun(source, found);
  }

  /** Reads on through more debris, to see whether prose follows it. */
  private debrisRun(source: ScanSource, first: MarkupReading): Attempt | Stray {
    let needsNativeCall = this.prose.markdown.afterWord;
    let last: Attempt = first;
    for (let count = 0; count < LONGEST_DEBRIS && isDebris(last); count++) {
      needsNativeCall ||= placeOf(last.grammar) === "beside-call";
      const run: MarkupReading = { ...first, end: last.end };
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
