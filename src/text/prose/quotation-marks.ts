import { codeOf, codesOf, isDigit, isLetter, SPACE } from "../../markup/characters.js";
import type { Markdown } from "./markdown.js";

const DOUBLE = '"“”„«»＂「」『』';
const SINGLE = "'‘’‚‹›";
const IS_MARK = new Uint8Array(0x10000);
for (const code of codesOf(DOUBLE + SINGLE)) IS_MARK[code] = 1;

const SINGLES = codesOf(SINGLE);
const ALWAYS_OPENS = codesOf("„「『");
const NEVER_OPENS = codesOf("」』’");
// `»` and `›` with a space after them are arrows.
const OPENS_BEFORE_SPACE = codesOf('"“«');
const OPENING_BRACKETS = codesOf("([{");
const LEADS_IN = codesOf("*_:,=>-—–");
const PUNCTUATION = codesOf(".,;)!?");
const COLONS = codesOf(":：");
const BACKSLASH = codeOf("\\");
const CLOSING_GUILLEMET = codeOf("»");
const BAR = codeOf("|");
// From here up, scripts put no space before an opening mark.
const FIRST_IDEOGRAPH = 0x2e80;
const LAST_ALPHABETIC = 0x1fff;

const isWord = (code: number): boolean => isLetter(code) || isDigit(code) || (code >= 0xc0 && code <= LAST_ALPHABETIC);

/** A run of one mark, waiting for the character after it. */
interface MarkRun {
  readonly code: number;
  readonly previous: number;
  readonly beforePrevious: number;
  /** It starts a line or follows a colon, as a quotation of several paragraphs does. */
  readonly isIntroduced: boolean;
  length: number;
}

/**
 * Follows quotation marks. Most open in one language and close in another, so the characters round a mark decide
 * what it does. Marks nest, because a quoted call has its own.
 */
export class QuotationMarks {
  /** A quotation has opened at some point, so a closing mark after a call may be its end. */
  haveOpened = false;
  private doubles = 0;
  private singles = 0;
  private inTriple = false;
  /** The open quotation outlasts a blank line. */
  private isLong = false;
  private run: MarkRun | undefined;

  /** Whether markup that starts here is inside quotation marks. */
  get isOpen(): boolean {
    if (!this.run) return this.doubles > 0 || this.singles > 0 || this.inTriple;
    const ahead: QuotationMarks = Object.assign(new QuotationMarks(), this);
    ahead.endRun(this.run, codeOf("<"));
    return ahead.isOpen;
  }

  /** Takes a character that `markdown` is about to read. */
  read(code: number, markdown: Markdown): void {
    if (this.run?.code === code) {
      this.run.length++;
      return;
    }
    if (this.run) this.endRun(this.run, code);
    if (IS_MARK[code] === 0 || markdown.previous === BACKSLASH || markdown.isQuoted) return;
    const { previous, beforePrevious, atLineStart } = markdown;
    const isIntroduced = atLineStart || COLONS.has(previous === SPACE ? beforePrevious : previous);
    this.run = { code, previous, beforePrevious, isIntroduced, length: 1 };
  }

  /** A mark that nothing closed was a slip, unless it was set to open a long quotation. */
  endParagraph(): void {
    this.singles = 0;
    this.doubles = this.isLong ? Math.min(this.doubles, 1) : 0;
  }

  clear(): void {
    this.doubles = this.singles = 0;
    this.inTriple = false;
    this.run = undefined;
  }

  private endRun(run: MarkRun, next: number): void {
    this.run = undefined;
    // Gemma's `<|"|>` is a token.
    if (next === BAR && run.previous === BAR) return;
    if (run.length === 3 && run.code < 128) this.inTriple = !this.inTriple;
    else if (run.length === 2 && run.code < 128 && startsWord(run, codeOf("a"))) return;
    else if (SINGLES.has(run.code)) this.readSingle(run, next);
    else this.readDouble(run, next);
    this.haveOpened ||= this.isOpen;
  }

  private readDouble(run: MarkRun, next: number): void {
    const opens = ALWAYS_OPENS.has(run.code) || startsWord(run, next) || (this.doubles === 0 && mayOpen(run, next));
    if (!opens || NEVER_OPENS.has(run.code)) {
      this.doubles = Math.max(this.doubles - run.length, 0);
      return;
    }
    if (this.doubles === 0) this.isLong = run.isIntroduced;
    this.doubles++;
  }

  private readSingle(run: MarkRun, next: number): void {
    const followsIdeograph = run.previous >= FIRST_IDEOGRAPH && this.singles === 0;
    // An apostrophe may start a word too, as in '90s.
    const opens = (startsWord(run, next) && !isDigit(next)) || followsIdeograph;
    if (opens && !NEVER_OPENS.has(run.code)) this.singles++;
    else if (run.previous > SPACE && !isWord(next)) this.singles = Math.max(this.singles - 1, 0);
  }
}

/** The mark stands where only an opening one would. */
function startsWord({ code, previous, beforePrevious }: MarkRun, next: number): boolean {
  if (next <= SPACE) return false;
  // French sets a space before its closing mark.
  if (previous <= SPACE) return !(code === CLOSING_GUILLEMET && PUNCTUATION.has(next));
  if (OPENING_BRACKETS.has(previous)) return beforePrevious !== code;
  const startsJsonValue = COLONS.has(previous) && beforePrevious === code;
  return LEADS_IN.has(previous) && (startsJsonValue || !PUNCTUATION.has(next));
}

/** With nothing to close, a mark opens unless it ends a word, as the one for inches does. */
function mayOpen({ code, previous }: MarkRun, next: number): boolean {
  if (next > SPACE) return previous >= FIRST_IDEOGRAPH || (isWord(next) && !isDigit(previous));
  return OPENS_BEFORE_SPACE.has(code) && (previous <= SPACE || COLONS.has(previous));
}
