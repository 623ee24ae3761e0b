import { LeadingThought } from "../markup/leading-thought.js";

const FENCE = String.raw`\`{3}[\w-]{0,16}\s{0,8}`;
/** One in inline code is only mentioned. */
const OPENER = new RegExp(String.raw`(?:${FENCE}|(?<!\`))\{\s{0,32}["']?calls["']?\s{0,8}:`);
const PART_OF_KEY = String.raw`["']?(?:c|ca|cal|call|calls["']?\s{0,8})?`;
/** The end of a text, from where the next piece could make an opener of it. */
const PART_OF_OPENER = new RegExp(String.raw`(?:(?:${FENCE}|\`)?\{\s{0,32}${PART_OF_KEY}|${FENCE}|\`{1,2})$`);
const MAY_START_OPENER = /[{`]/;
const LONGEST_OPENER = 80;
/** White space at the start is held, as it goes with an envelope. A model that writes nothing else must not be. */
const MOST_LEADING_SPACE = 256;

export function hasOpener(text: string): boolean {
  return OPENER.test(text);
}

/** Lets a reply's text through as it arrives, up to where an envelope starts. From there on it holds all of it. */
export class EnvelopeWatcher {
  /** What has been held since any leading thought. */
  held = "";
  /** Words have gone out, so what is held can't be a whole reply. */
  hasWords = false;
  /** How much is held, with the thought. */
  size = 0;
  private readonly thought: LeadingThought;

  /** With `isHolding`, it holds from the start. */
  constructor(
    think: (thought: string) => void,
    public isHolding: boolean,
  ) {
    this.thought = new LeadingThought(think, true);
  }

  /** Returns what can be shown now. */
  push(piece: string): string {
    if (this.hasWords && !this.isHolding && this.held === "" && !MAY_START_OPENER.test(piece)) return piece;
    const rest = this.thought.push(piece);
    this.size += piece.length;
    this.held += rest;
    return this.isHolding || rest === "" ? "" : this.release(this.startOfHeld());
  }

  /** The reply is over, so `held` is all that there is. */
  end(): void {
    const rest = this.thought.flush();
    this.held += rest;
    this.isHolding ||= hasOpener(rest);
  }

  /** The reply was an envelope or a wrapped answer, so a thought before it goes on as reasoning. */
  confirm(): void {
    this.thought.confirm();
  }

  /** Gives up everything, as it was written. */
  takeAll(): string {
    this.end();
    const all = this.thought.restore() + this.held;
    this.held = "";
    this.size = 0;
    this.isHolding = false;
    this.hasWords ||= /\S/.test(all);
    return all;
  }

  private startOfHeld(): number {
    const { held } = this;
    const opener = held.search(OPENER);
    this.isHolding = opener >= 0;
    if (this.isHolding) return opener;
    const tail = Math.max(held.length - LONGEST_OPENER, 0);
    const part = held.slice(tail).search(PART_OF_OPENER);
    return part < 0 ? held.length : tail + part;
  }

  private release(end: number): string {
    const text = this.held.slice(0, end);
    if (!this.hasWords && end <= MOST_LEADING_SPACE && !/\S/.test(text)) return "";
    this.held = this.held.slice(end);
    this.size = this.held.length;
    this.hasWords = true;
    return this.thought.restore() + text;
  }
}
