import type { ToolCall } from "../../base/tool.js";
import { orphanOf } from "../../markup/bodies/index.js";
import type { RawCall } from "../../markup/cursor.js";
import type { Body, Grammar } from "../../markup/grammar.js";
import { END_OF_TURN } from "./attempt.js";
import { MOST_PASSED_OVER, type PassedOver } from "./passed-over.js";
import { asksLeave, isUnsettled } from "./second-thoughts.js";
import { closesQuotation, END_OF_VALUE, endOfAside, holdsResult, RESULT_TOKEN } from "./signs.js";

export interface LeakedCall extends ToolCall {
  /** The id of the grammar that read it. */
  readonly grammar: string;
  /** Other text shows that it may be part of a call, a discarded thought, or a reply to a made-up result. Don't run it. */
  readonly doubtful: boolean;
  /** No prose comes after it. */
  readonly endsText: boolean;
  /**
   * Its last value may run on through a damaged call after it, or the model's words show that it hasn't settled on it.
   * Only a tool that reads can afford that.
   */
  readonly ambiguous: boolean;
  /** The text that the model wrote for it. Where one piece of markup holds several calls, the first has it all. */
  readonly markup: string;
}

/** Markup that was left in the text. */
interface Left {
  /** Why, if that is worth reporting. `isLast` says that no prose follows it. */
  readonly report?: ((isLast: boolean) => PassedOver | undefined) | undefined;
  /** The scan ended here, at a call whose end is unknown or at a limit, so what follows is not prose. */
  readonly rest?: "damaged" | "unread" | undefined;
}

/** Markup and the prose after it. */
interface Piece extends Left {
  readonly calls: readonly RawCall[];
  readonly grammar?: Grammar;
  readonly mayBeQuoted?: boolean;
  markup: string;
  /** Its closer, until it comes. If prose comes first, the call ended too soon. */
  dueCloser?: RegExp | undefined;
  /** One of its closers also opens the tool's result. */
  startsResult?: boolean;
  after: string;
}

const LONGEST_HEAD = 8192;
const TURN_ENDS = new RegExp(`(?:${END_OF_TURN.source})$`);
const hasText = (piece: Piece): boolean => /\S/.test(piece.after);

/** The markup found so far, and what the text round it says about it. */
export class Findings {
  /** The grammar of a marker that was removed although it held no call. */
  debris: string | undefined;
  count = 0;
  /** The start of the text before any markup. */
  head = "";
  private pieces: Piece[] = [];
  private leftCount = 0;

  get isEmpty(): boolean {
    return this.pieces.length === 0;
  }

  /** Whether more prose could change anything. */
  get readsProse(): boolean {
    return this.pieces.length > 0 || this.head.length < LONGEST_HEAD;
  }

  get isFull(): boolean {
    return this.leftCount >= MOST_PASSED_OVER;
  }

  add(calls: readonly RawCall[], grammar: Grammar, markup: string, mayBeQuoted: boolean): void {
    const { type } = grammar.body;
    // These two read their own closing tag.
    const dueCloser = type === "tags" || type === "elements" ? undefined : grammar.after;
    this.pieces.push({ calls, grammar, markup, mayBeQuoted, dueCloser, after: "" });
    this.count += calls.length;
  }

  /** Takes note of markup that stays in the text. */
  leave(left: Left): void {
    if (this.isFull && !left.rest) return;
    this.pieces.push({ ...left, ...(this.isFull && { report: undefined }), calls: [], markup: "", after: "" });
    this.leftCount++;
  }

  /** Takes note of markup straight after a call. */
  readCloser(text: string): void {
    const piece = this.pieces.at(-1);
    if (!piece) return;
    if (/\S/.test(text)) piece.dueCloser = undefined;
    if (RESULT_TOKEN.test(text)) piece.startsResult = true;
    else piece.markup += text;
  }

  /** Takes note of text that lies outside every call. */
  readProse(text: string): void {
    const piece = this.pieces.at(-1);
    if (piece) piece.after += text;
    else if (this.readsProse) this.head = (this.head + text).slice(0, LONGEST_HEAD);
  }

  clear(): void {
    this.pieces = [];
    this.count = this.leftCount = 0;
    this.head = "";
  }

  judge(hasNativeCall: boolean): { calls: LeakedCall[]; passedOver: PassedOver[] } {
    const { pieces } = this;
    const aside = this.lastAside(hasNativeCall);
    const firstSure = Math.max(aside.end, this.lastEndedEarly() + 1);
    const firstUntrusted = this.firstAfterResult();
    const lastProse = pieces.findLastIndex(hasText);
    const lastLeft = pieces.findLastIndex((piece) => piece.calls.length === 0);
    const mayRunOn = this.mayRunOn();
    const waitsForUser = asksLeave(pieces.at(-1)?.after ?? "");
    const isOpenToDoubt = ({ grammar, after }: Piece, at: number): boolean =>
      waitsForUser ||
      isUnsettled(pieces[at - 1]?.after ?? this.head, after) ||
      (grammar !== undefined && mayRunOn(grammar.body));
    const calls = pieces.flatMap((piece, at) =>
      piece.calls.map(({ tool, input }, index) => ({
        toolName: tool?.name ?? "",
        input,
        grammar: piece.grammar?.id ?? "",
        doubtful: at < firstSure || at >= firstUntrusted,
        endsText: at > lastProse && at > lastLeft,
        ambiguous: isOpenToDoubt(piece, at),
        markup: index === 0 ? piece.markup.trim().replace(TURN_ENDS, "").trimEnd() : "",
      })),
    );
    const passedOver = pieces.flatMap(({ report }, at) => {
      const left = report?.(at > lastProse);
      if (!left) return [];
      return at < aside.end ? { ...left, reason: aside.reason } : left;
    });
    return { calls, passedOver };
  }

  /** The pieces before `end` turn out to have been in a thought or a quotation, whose opener we didn't see. */
  private lastAside(hasNativeCall: boolean): { end: number; reason: "drafted" | "quoted" } {
    const { pieces } = this;
    for (let at = pieces.length - 1; at >= 0; at--) {
      const { after, mayBeQuoted, calls } = pieces[at] as Piece;
      const aside = endOfAside(after);
      if (aside?.holds === "quotation" || (mayBeQuoted && closesQuotation(after))) {
        return { end: at + 1, reason: "quoted" };
      }
      if (!aside) continue;
      // Calls that end both the thought and the response are what the model decided on.
      const isDecision = aside.isAll && at === pieces.length - 1 && calls.length > 0 && !hasNativeCall;
      return { end: 1 + (isDecision ? pieces.slice(0, at).findLastIndex(hasText) : at), reason: "drafted" };
    }
    return { end: 0, reason: "drafted" };
  }

  /** The last piece with a stray closer after it, which shows that a call ended too soon or lay inside another. */
  private lastEndedEarly(): number {
    const orphans = new Map<Body, RegExp | undefined>();
    let last = -1;
    for (const [at, { grammar, dueCloser, after, rest }] of this.pieces.entries()) {
      if (grammar && !orphans.has(grammar.body)) orphans.set(grammar.body, orphanOf(grammar.body));
      const closers = [END_OF_VALUE, dueCloser, ...orphans.values()];
      if (!rest && closers.some((closer) => closer && after.search(closer) >= 0)) last = at;
    }
    return last;
  }

  private firstAfterResult(): number {
    // A reply that opens as a tool's result is an echo or an invention, and so are the calls in it.
    if (this.head.trimStart().search(RESULT_TOKEN) === 0) return 0;
    const at = this.pieces.slice(0, -1).findIndex(({ startsResult, after }) => startsResult || holdsResult(after));
    return at < 0 ? this.pieces.length : at + 1;
  }

  /** Whether a damaged call at the end holds a body's closer, so that all from there may be one long value. */
  private mayRunOn(): (body: Body) => boolean {
    const last = this.pieces.at(-1);
    const known = new Map<Body, boolean>();
    return (body) => {
      const orphan = last?.rest === "damaged" && !known.has(body) && orphanOf(body);
      if (orphan) known.set(body, last.after.search(orphan) >= 0);
      return known.get(body) === true;
    };
  }
}
