// What the rest of a message says about each call that was found in it.

import type { ToolCall, ToolEffect } from "../../base/tool.js";
import { orphanOf } from "../../markup/bodies/index.js";
import type { Body } from "../../markup/grammar.js";
import { END_OF_TURN } from "./attempt.js";
import type { FoundMarkup, MarkupPiece, Stretch } from "./found-markup.js";
import type { PassedOver } from "./passed-over.js";
import {
  closesQuotation,
  END_OF_VALUE,
  endOfAside,
  endsInLeadIn,
  holdsResult,
  RESULT_TOKEN,
  saysSomething,
} from "./signs.js";

/** A reply, less its leading thought, is nothing but whole calls, or words and then such calls, or any other mix. */
export type ReplyForm = "only-calls" | "ends-in-calls" | "mixed";

export interface PrintedCall extends ToolCall {
  /** The id of the grammar that read it. */
  readonly grammar: string;
  /**
   * Why it must not run on any tool. `aside`: it lies in a thought or a quotation. `damaged`: it ended too soon, or lies
   * in another call's value. `after-result`: it follows a result that the model made up.
   */
  readonly doubt: "aside" | "damaged" | "after-result" | undefined;
  readonly replyForm: ReplyForm;
  readonly hasMarker: boolean;
  /** No prose comes after it. */
  readonly endsText: boolean;
  /** The text that the model wrote for it. Where one piece of markup holds several calls, the first has it all. */
  readonly markup: string;
}

export interface Surroundings {
  readonly calls: readonly PrintedCall[];
  /** The first few calls that were left in the text. */
  readonly passedOver: readonly PassedOver[];
  /** Words stand before the first call, whether that was read or not. With no call, words stand anywhere. */
  readonly hasWordsBefore: boolean;
  readonly hasWordsAfter: boolean;
}

/** The pieces before `end` turn out to have been in a thought or a quotation, whose opener we didn't see. */
interface Aside {
  readonly end: number;
  readonly reason: "drafted" | "quoted";
  /** The text between the aside and the next piece. */
  readonly before: Stretch;
  /** The pieces from `end` on end both the thought and the response, so they are what the model decided on. */
  readonly isDecision?: boolean;
}

const TURN_ENDS = new RegExp(`(?:${END_OF_TURN.source})$`);
// Arguments whose name and opener were lost.
const ENDS_IN_DATA = /\}\]?$/;
const hasText = ({ after }: Stretch): boolean => /\S/.test(after);

/** Whether a printed call may run in a reply of this form. The more that a tool can break, the less may stand round it. */
export function formAllows(form: ReplyForm, effect: ToolEffect): boolean {
  return effect === "read" || form === "only-calls" || (form === "ends-in-calls" && effect === "write");
}

export function surroundingsOf(findings: FoundMarkup, hasNativeCall: boolean): Surroundings {
  const { pieces } = findings;
  const aside = lastAside(findings, hasNativeCall);
  const meant = pieces.slice(aside.end);
  const hasWordsBefore = saysSomething(aside.before.after);
  const hasWordsAfter = !aside.isDecision && meant.some((piece) => saysSomething(proseAfter(piece)));
  const isMixed = hasWordsAfter || holdsPieceOfCall(aside.before, meant) || endsInLeadIn(aside.before.after);
  const formIfWhole = hasWordsBefore ? "ends-in-calls" : "only-calls";
  const replyForm: ReplyForm = isMixed ? "mixed" : formIfWhole;

  const lastDamaged = lastEndedEarly(pieces);
  const firstUntrusted = firstAfterResult(findings, aside.end);
  const doubtAt = (at: number): PrintedCall["doubt"] => {
    if (at < aside.end) return "aside";
    if (at >= firstUntrusted) return "after-result";
    return at <= lastDamaged ? "damaged" : undefined;
  };
  const lastProse = pieces.findLastIndex(hasText);
  const lastLeft = pieces.findLastIndex((piece) => piece.calls.length === 0);
  const calls = pieces.flatMap(({ calls: found, grammar, markup }, at) =>
    found.map(({ tool, input }, index) => ({
      toolName: tool?.name ?? "",
      input,
      grammar: grammar?.id ?? "",
      doubt: doubtAt(at),
      replyForm,
      hasMarker: grammar?.at !== "message",
      endsText: at > lastProse && at > lastLeft,
      markup: index === 0 ? markup.trim().replace(TURN_ENDS, "").trimEnd() : "",
    })),
  );
  const passedOver = pieces.flatMap(({ report }, at) => {
    const left = report?.(at > lastProse);
    if (!left) return [];
    return at < aside.end ? { ...left, reason: aside.reason } : left;
  });
  return { calls, passedOver, hasWordsBefore, hasWordsAfter };
}

/** Where a call that could not be read ends is unknown, so its last closing bracket is taken for its end. */
function proseAfter({ after, isUnread }: MarkupPiece): string {
  return isUnread ? after.slice(Math.max(...[..."}]>"].map((bracket) => after.lastIndexOf(bracket))) + 1) : after;
}

/** Whether the whole calls have a call beside them that can't run: a damaged or unknown one, or what is left of one. */
function holdsPieceOfCall(before: Stretch, pieces: readonly MarkupPiece[]): boolean {
  const hasLoneCloser = [before, ...pieces.slice(0, -1)].some((stretch) => stretch.hasLoneCloser);
  return hasLoneCloser || ENDS_IN_DATA.test(before.after.trimEnd()) || pieces.some(({ calls }) => calls.length === 0);
}

function lastAside({ pieces, opening }: FoundMarkup, hasNativeCall: boolean): Aside {
  for (let at = pieces.length - 1; at >= 0; at--) {
    const { after, mayBeQuoted, calls } = pieces[at] as MarkupPiece;
    const aside = endOfAside(after);
    if (aside?.holds === "quotation" || (mayBeQuoted && closesQuotation(after))) {
      return { end: at + 1, reason: "quoted", before: { after } };
    }
    if (!aside) continue;
    const isLastCall = at === pieces.length - 1 && calls.length > 0 && !hasNativeCall;
    if (!isLastCall || /\S/.test(aside.inside + aside.rest)) {
      return { end: at + 1, reason: "drafted", before: { after: aside.rest } };
    }
    const end = pieces.slice(0, at).findLastIndex(hasText) + 1;
    return { end, reason: "drafted", before: pieces[end - 1] ?? opening, isDecision: true };
  }
  return { end: 0, reason: "drafted", before: opening };
}

/** The last piece with a stray closer after it, which shows that a call ended too soon or lay inside another. */
function lastEndedEarly(pieces: readonly MarkupPiece[]): number {
  const orphans = new Map<Body, RegExp | undefined>();
  let last = -1;
  for (const [at, { grammar, dueCloser, after, endsScan }] of pieces.entries()) {
    if (grammar && !orphans.has(grammar.body)) orphans.set(grammar.body, orphanOf(grammar.body));
    const closers = [END_OF_VALUE, dueCloser, ...orphans.values()];
    if (!endsScan && closers.some((closer) => closer && after.search(closer) >= 0)) last = at;
  }
  return last;
}

function firstAfterResult({ head, pieces }: FoundMarkup, from: number): number {
  // A reply that opens as a tool's result is an echo or an invention, and so are the calls in it.
  if (head.trimStart().search(RESULT_TOKEN) === 0) return 0;
  const at = pieces.slice(from, -1).findIndex((piece) => piece.startsResult || holdsResult(proseAfter(piece)));
  return at < 0 ? pieces.length : from + at + 1;
}
