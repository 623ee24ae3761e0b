import { codeOf, codesOf, NEWLINE, RETURN, SPACE, TAB } from "../../markup/characters.js";

const GREATER = codeOf(">");
const BACKSLASH = codeOf("\\");
const BACKTICK = codeOf("`");
const TILDE = codeOf("~");
const HASH = codeOf("#");
const SENTENCE_END = codesOf(".!?:。！？：");
const LIST_MARKER = codesOf("-*+.)0123456789");

interface Fence {
  readonly code: number;
  readonly length: number;
  readonly column: number;
  depth: number;
  /** It opened on this line. */
  isNew: boolean;
}

/**
 * Follows Markdown one character at a time, and says whether the next one is in code or a block quote.
 * Where that can't be decided without the text to come, it says yes: that costs a recovery and nothing else.
 */
export class Markdown {
  previous = NEWLINE;
  beforePrevious = NEWLINE;
  /** The last character that was not white space. */
  lastVisible = NEWLINE;
  /** Nothing but white space has been read. */
  atMessageStart = true;
  private column = 0;
  private lineIsBlank = true;
  /** The line holds only indentation and list markers so far. */
  private inLinePrefix = true;
  private afterBlankLine = false;
  private inHeading = false;
  private inBlockQuote = false;
  private inIndentedCode = false;
  private run = { code: 0, length: 0, column: 0, startsLine: false, afterSpace: false };
  /** The length of the backtick run that would close the open code span. */
  private span = 0;
  private fence: Fence | undefined;
  /** The line began like a closing fence. What follows on it decides. */
  private fenceLine: "bare" | "labelled" | undefined;

  get isQuoted(): boolean {
    if (this.fence || this.span > 0 || this.inBlockQuote) return !this.closesSpan();
    if (this.run.length >= (this.run.code === TILDE ? 3 : 1)) return true;
    return this.lineIsBlank ? this.startsIndentedCode() : this.inIndentedCode;
  }

  get atLineStart(): boolean {
    return this.lineIsBlank;
  }

  get atSentenceStart(): boolean {
    return this.lineIsBlank || SENTENCE_END.has(this.previous === SPACE ? this.beforePrevious : this.previous);
  }

  get afterWord(): boolean {
    return this.previous === SPACE && !this.atSentenceStart;
  }

  /** Markup was taken out here, and what follows reads as a new line. */
  skipCall(): void {
    this.endRun(NEWLINE);
    this.atMessageStart = false;
    this.column = 0;
    this.lineIsBlank = this.inLinePrefix = true;
    this.afterBlankLine = this.inIndentedCode = false;
    this.previous = this.lastVisible = NEWLINE;
  }

  /** Nothing that a thought left open reaches past its end. */
  endThought(): void {
    this.skipCall();
    this.fence = this.fenceLine = undefined;
    this.span = 0;
    this.inBlockQuote = false;
  }

  read(code: number): void {
    if (this.run.length > 0 && code !== this.run.code) this.endRun(code);
    if (code === NEWLINE) this.endLine();
    else if (code === SPACE || code === TAB || code === RETURN) this.column += code === TAB ? 4 : 1;
    else this.readVisible(code);
    this.beforePrevious = this.previous;
    this.previous = code;
  }

  private readVisible(code: number): void {
    if (this.lineIsBlank && !this.fence) this.inIndentedCode = this.startsIndentedCode();
    if (this.lineIsBlank) this.inHeading = code === HASH;
    if (code === BACKTICK || code === TILDE) this.readRun(code);
    else if (this.fenceLine) this.fenceLine = "labelled";
    if (this.inLinePrefix) {
      this.inBlockQuote ||= code === GREATER && !this.fence;
      this.inLinePrefix = LIST_MARKER.has(code);
    }
    this.lineIsBlank = false;
    this.atMessageStart = false;
    this.lastVisible = code;
    this.column++;
  }

  private readRun(code: number): void {
    if (this.run.length > 0) {
      this.run.length++;
      return;
    }
    const isEscaped = this.previous === BACKSLASH && this.span === 0;
    if (isEscaped) return;
    const startsLine = this.fence ? this.lineIsBlank : this.inLinePrefix;
    this.run = { code, length: 1, column: this.column, startsLine, afterSpace: this.previous <= SPACE };
  }

  private startsIndentedCode(): boolean {
    return this.column >= 4 && !this.atMessageStart && (this.afterBlankLine || this.inIndentedCode);
  }

  /** The backticks just read end the only quotation that is open. */
  private closesSpan(): boolean {
    return (
      !this.fence &&
      !this.inBlockQuote &&
      this.run.code === BACKTICK &&
      this.run.length === this.span &&
      !this.run.afterSpace
    );
  }

  private endRun(next: number): void {
    if (this.run.length === 0) return;
    if (this.fence) this.endRunInFence(this.fence);
    else this.endRunInProse(next);
    this.run.length = 0;
  }

  private endRunInFence(fence: Fence): void {
    const { code, length, column, startsLine } = this.run;
    if (code !== fence.code || length < fence.length) return;
    // Backticks that close on their own line were a code span.
    if (fence.isNew && code === BACKTICK) this.fence = undefined;
    else if (startsLine && column < fence.column + 4) this.fenceLine = "bare";
  }

  private endRunInProse(next: number): void {
    const { code, length, column, startsLine, afterSpace } = this.run;
    if (code === BACKTICK && length === this.span) {
      // After a stray backtick, the one that opens the next span would count as a closer.
      if (!afterSpace || next <= SPACE) this.span = 0;
    } else if (startsLine && length >= 3 && this.span < 3) {
      this.fence = { code, length, column, depth: 1, isNew: true };
      this.span = 0;
    } else if (code === BACKTICK && this.span === 0) this.span = length;
  }

  private endLine(): void {
    const { fence } = this;
    if (fence) {
      // Models nest fences of one length, and a label shows which of them open.
      if (this.fenceLine) fence.depth += this.fenceLine === "bare" ? -1 : 1;
      if (fence.depth === 0) this.fence = undefined;
      fence.isNew = false;
    }
    if (this.lineIsBlank) {
      this.inBlockQuote = false;
      // Three backticks in mid-line were meant as a fence, which a blank line doesn't end.
      if (this.span < 3) this.span = 0;
    }
    this.afterBlankLine = this.lineIsBlank || this.inHeading;
    this.inHeading = false;
    this.lineIsBlank = this.inLinePrefix = true;
    this.fenceLine = undefined;
    this.column = 0;
  }
}
