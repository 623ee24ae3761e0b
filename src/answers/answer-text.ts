import type { RepairSettings } from "../calls/options.js";
import { TextBuffer } from "../driver/text-buffer.js";
import { JsonTracker } from "../json/tracker.js";
import { parseStrict } from "../json/value.js";
import { closerIn, possibleTag } from "../markup/leading-thought.js";
import { continuation } from "./continuation.js";
import { Follower } from "./follower.js";
import { hasLeadIn, hasWords, isBlank, jsonStart } from "./outline.js";
import { isOnlyPleasantries } from "./pleasantries.js";
import { StrayKeys } from "./stray-keys.js";

// Words are held, so that a second reply can take their place. Past this length they are more likely a thought whose
// opening tag was in the prompt, and the user is waiting to read it.
const MAX_HELD_WORDS = 2000;

/**
 * - `opening`: no JSON has started yet.
 * - `json`: the JSON goes out for as long as it is sound.
 * - `held-words`: there are words before the JSON that can't be dropped.
 * - `shown-words`: there are too many words to hold.
 * - `held`: nothing goes out before the end, whatever the text is.
 */
type AnswerMode = "opening" | "json" | "held-words" | "shown-words" | "held";

/** The text that may be the answer, and how much of it has gone out. */
export class AnswerText {
  readonly all = new TextBuffer();
  /** Some text has gone out, so a second request could not take its place. */
  hasShown = false;
  /** What has gone out is the text from `start` to `end`. */
  private start = 0;
  private end = 0;
  private mode: AnswerMode;
  private follower: Follower | undefined;
  private strays: StrayKeys | undefined;
  /** The end of the words so far, where the tag that ends a thought may have begun. */
  private recent = "";

  constructor(
    private readonly schema: unknown,
    private readonly settings: RepairSettings,
    streams: boolean,
    private readonly mayUnwrap: boolean,
  ) {
    this.mode = streams ? "opening" : "held";
  }

  /** Whether what comes after this text, in another block, may still be part of the same answer. */
  get mayGoOn(): boolean {
    const text = this.all.toString();
    const opensFence = text.includes("`") && isOnlyPleasantries(text);
    return (opensFence || openingOf(text) >= 0) && parseStrict(text) === undefined;
  }

  get isJson(): boolean {
    return this.mode === "json";
  }

  /** Some of the JSON has gone out, and that is not the whole of the text or not a whole value. */
  get isUnfinished(): boolean {
    return this.follower !== undefined && (this.follower.open.length > 0 || this.end < this.all.length);
  }

  /** The text before the JSON, once the JSON has gone out without it. */
  get dropped(): string {
    return this.end > this.start ? this.all.toString().slice(0, this.start) : "";
  }

  /** All that has not gone out, but for what was dropped. */
  get unsent(): string {
    return this.all.toString().slice(this.end > this.start ? this.end : 0);
  }

  /** Returns what can go out now. */
  push(text: string): string {
    this.all.add(text);
    const out = this.next(text);
    this.end += out.length;
    this.hasShown ||= out !== "";
    return out;
  }

  /**
   * Where in the next piece a thought ends whose opening tag was in the prompt. In a stream such a thought stays in the
   * text: `extractReasoningMiddleware` may be waiting for its end, and would otherwise take the answer for reasoning.
   */
  endOfThoughtIn(piece: string): number | undefined {
    if (this.mode !== "opening" && !this.isWords) return undefined;
    const text = this.recent + piece;
    const end = closerIn(text)?.[1];
    this.recent = possibleTag(text);
    if (end === undefined) return undefined;
    const inPiece = end - (text.length - piece.length);
    const startsAnswer = this.mode === "opening" && openingOf(this.all + piece.slice(0, inPiece)) >= 0;
    return startsAnswer ? undefined : inPiece;
  }

  /** The rest of an answer, if what has gone out is still true of it. */
  restOf(answer: string): string | undefined {
    return continuation(this.sent, answer, this.settings.limits.depth, this.strays?.stripped);
  }

  /**
   * The rest, unchanged, and then the words that were dropped, so that none is lost. A fence or a thought's tags come
   * back only where the client would otherwise parse what it would have rejected.
   */
  restAsItCame(thoughtTags: string): string {
    const { sent, unsent, dropped } = this;
    if (dropped + thoughtTags === "") return unsent;
    if (parseStrict(sent + unsent) !== undefined) return unsent + thoughtTags + dropped;
    // In JSON that is still open, the words would become part of its last value.
    return hasWords(dropped) && !new JsonTracker().push(sent + unsent).isOpen ? unsent + dropped : unsent;
  }

  /** What has gone out. */
  get sent(): string {
    return this.all.toString().slice(this.start, this.end);
  }

  private get isWords(): boolean {
    return this.mode === "held-words" || this.mode === "shown-words";
  }

  private next(text: string): string {
    if (this.mode === "opening") return this.open(this.all.toString());
    if (this.mode === "json") return this.follow(text);
    return this.mode === "shown-words" ? text : "";
  }

  private open(text: string): string {
    const start = openingOf(text);
    if (start < 0) return this.openWithWords(text);
    const isBare = isBlank(text.slice(0, start));
    this.start = this.end = isBare ? 0 : start;
    this.mode = isBare || this.mayUnwrap ? "json" : "held";
    if (this.mode === "held") return "";
    this.strays = new StrayKeys(this.schema, this.settings.aliases, isBare);
    this.follower = new Follower(this.settings.limits.depth, this.strays, isBare);
    return this.follow(text.slice(this.start));
  }

  private openWithWords(text: string): string {
    if (jsonStart(text.slice(0, MAX_HELD_WORDS)) >= 0) this.mode = "held-words";
    else if (text.length > MAX_HELD_WORDS) this.mode = "shown-words";
    return this.mode === "shown-words" ? text : "";
  }

  private follow(text: string): string {
    return this.follower?.push(text) ?? "";
  }
}

/** Where the JSON starts, if what comes before it may be dropped. Otherwise -1. */
function openingOf(text: string): number {
  const start = jsonStart(text);
  return start >= 0 && hasLeadIn(text, start) ? start : -1;
}
