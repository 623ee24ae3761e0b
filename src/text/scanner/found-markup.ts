import type { RawCall } from "../../markup/cursor.js";
import type { Grammar } from "../../markup/grammar.js";
import { MOST_PASSED_OVER, type PassedOver } from "./passed-over.js";
import { RESULT_TOKEN } from "./signs.js";

/** The prose before the first piece of markup, or after any piece. */
export interface Stretch {
  after: string;
  /** It holds the closer of a call that was not read, which is all that shows of a call whose opener was lost. */
  hasLoneCloser?: boolean;
}

/** Markup that was left in the text. */
interface LeftMarkup {
  /** Why, if that is worth reporting. `isLast` says that no prose follows it. */
  readonly report?: ((isLast: boolean) => PassedOver | undefined) | undefined;
  /** It could not be read, so its own text starts the prose after it. */
  readonly isUnread?: boolean;
  /** The scan ended here, at a call whose end is unknown or at a limit. */
  readonly endsScan?: boolean;
}

/** Markup and the prose after it. */
export interface MarkupPiece extends LeftMarkup, Stretch {
  readonly calls: readonly RawCall[];
  readonly grammar?: Grammar;
  readonly mayBeQuoted?: boolean;
  markup: string;
  /** Its closer, until it comes. If prose comes first, the call ended too soon. */
  dueCloser?: RegExp | undefined;
  /** One of its closers also opens the tool's result. */
  startsResult?: boolean;
}

const LONGEST_HEAD = 8192;
const LONGEST_TAIL = 1024;
const WRAPPER_TAG = /^\s*<[\w:|-]{1,40}>\s*$/;

/** The markup found so far, and the text round it. */
export class FoundMarkup {
  /** The grammar of a marker that was removed although it held no call. */
  debris: string | undefined;
  count = 0;
  /** The start of the text before any markup. */
  head = "";
  /** The end of that text. */
  opening: Stretch = { after: "" };
  pieces: MarkupPiece[] = [];
  private leftCount = 0;

  get isEmpty(): boolean {
    return this.pieces.length === 0;
  }

  get isFull(): boolean {
    return this.leftCount >= MOST_PASSED_OVER;
  }

  add(calls: readonly RawCall[], grammar: Grammar, markup: string, mayBeQuoted: boolean): void {
    const last = this.pieces.at(-1);
    // A tag that we don't know, round a call that we do, is no second call.
    if (last?.isUnread && WRAPPER_TAG.test(last.after)) {
      this.pieces.pop();
      this.readProse(last.after);
    }
    const { type } = grammar.body;
    // These two read their own closing tag.
    const dueCloser = type === "tags" || type === "elements" || grammar.at === "message" ? undefined : grammar.after;
    this.pieces.push({ calls, grammar, markup, mayBeQuoted, dueCloser, after: "" });
    this.count += calls.length;
  }

  /** Takes note of markup that stays in the text. */
  leave(left: LeftMarkup): void {
    if (this.isFull && !left.endsScan) return;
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

  readLoneCloser(): void {
    (this.pieces.at(-1) ?? this.opening).hasLoneCloser = true;
  }

  /** Takes note of text that lies outside every call. */
  readProse(text: string): void {
    const stretch = this.pieces.at(-1) ?? this.opening;
    stretch.after += text;
    if (!this.isEmpty) return;
    if (this.head.length < LONGEST_HEAD) this.head = (this.head + text).slice(0, LONGEST_HEAD);
    if (stretch.after.length > 2 * LONGEST_TAIL) stretch.after = stretch.after.slice(-LONGEST_TAIL);
  }

  forgetLast(): void {
    this.count -= this.pieces.pop()?.calls.length ?? 0;
  }

  /** The text so far was a thought, and the message starts here. */
  restart(): void {
    this.head = "";
    this.opening = { after: "" };
  }
}
