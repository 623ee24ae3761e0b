import type { Liberty } from "./escapes.js";

// In a comment, it stands for members that were never sent.
const ELLIPSIS = /\.\.\.|…/;
// What may follow a `\n` that is layout. Before anything else, its backslash may be part of a path.
const AFTER_LAYOUT = /^(?:["'{}[\],:]|\\"|-?\d|true|false|null|$)/;
const LONGEST_WORD = "false".length;

/** A place in text that may not have ended yet. */
export class Lexer {
  /** It looked at the end of the text, so more text could change what it read. */
  starved = false;
  /** The quote or delimiter that an unfinished string is waiting for. */
  awaiting: string | undefined;
  private taken: Set<Liberty> | undefined;

  constructor(
    readonly text: string,
    public pos: number,
  ) {}

  /** The departures from JSON that were read. Made on demand, since most readings fail at once. */
  get liberties(): Set<Liberty> {
    this.taken ??= new Set();
    return this.taken;
  }

  peek(): string {
    if (this.pos >= this.text.length) this.starved = true;
    return this.text.charAt(this.pos);
  }

  /** Steps over `token` if it comes next. */
  take(token: string): boolean {
    if (this.text.startsWith(token, this.pos)) {
      this.pos += token.length;
      return true;
    }
    if (this.text.length - this.pos < token.length && token.startsWith(this.text.slice(this.pos))) this.starved = true;
    return false;
  }

  /** Skips white space and comments, and returns the next character. */
  skipBlank(): string {
    for (;;) {
      const char = this.peek();
      if (char === " " || char === "\n" || char === "\t" || char === "\r") this.pos++;
      else if (!this.skipAside(char)) return char;
    }
  }

  /** Reads a run of characters. A run that touches the end of the text may not be over. */
  run(pattern: RegExp): string {
    pattern.lastIndex = this.pos;
    pattern.test(this.text);
    const text = this.text.slice(this.pos, pattern.lastIndex);
    this.pos += text.length;
    this.peek();
    return text;
  }

  /** The text up to the next `closer`, which is stepped over. */
  until(closer: string, escapable: boolean): string | undefined {
    const { text, pos: start } = this;
    for (let at = text.indexOf(closer, start); at >= 0; at = text.indexOf(closer, at + 1)) {
      let run = at;
      while (escapable && run > start && text[run - 1] === "\\") run--;
      if ((at - run) % 2 === 1) continue;
      this.pos = at + closer.length;
      return text.slice(start, at);
    }
    this.pos = text.length;
    if (!this.starved) this.awaiting = closer;
    this.starved = true;
    return undefined;
  }

  private skipAside(char: string): boolean {
    if (char === "\\") return this.skipEscapedSpace();
    return (char === "#" || char === "/") && this.skipComment();
  }

  /** Steps over a written `\n`, `\r` or `\t` between tokens. */
  private skipEscapedSpace(): boolean {
    const { text, pos: start } = this;
    let end = start;
    while (/^(?:\\[nrt]|\s)/.test(text.slice(end, end + 2))) end += text[end] === "\\" ? 2 : 1;
    const ahead = text.slice(end, end + LONGEST_WORD);
    const isLayout = AFTER_LAYOUT.test(ahead);
    // More text could make one of the words, or another escape.
    if (!isLayout && ahead.length < LONGEST_WORD) this.starved = true;
    if (!isLayout || end === start) return false;
    this.liberties.add("escaped-space");
    this.pos = end;
    return true;
  }

  private skipComment(): boolean {
    const { text, pos: start } = this;
    const isBlock = this.take("/*");
    if (!isBlock && !this.take("#") && !this.take("//")) return false;
    const closer = isBlock ? "*/" : "\n";
    const closerAt = text.indexOf(closer, this.pos);
    const end = closerAt < 0 ? text.length : closerAt + closer.length;
    const comment = text.slice(start, end);
    const before =
      text
        .slice(Math.max(0, start - 32), start)
        .trimEnd()
        .at(-1) ?? "";
    if (isRestOfString(comment, before) || ELLIPSIS.test(comment)) {
      this.starved ||= closerAt < 0;
      this.pos = start;
      return false;
    }
    this.liberties.add("comment");
    this.pos = end;
    return true;
  }
}

/** In `"<a href="#top">"`, what looks like a comment is the rest of a string with unescaped quotes. */
function isRestOfString(comment: string, before: string): boolean {
  if (!/["'”}\]]/.test(before)) return false;
  return comment.includes('"') || (/['”]/.test(before) && comment.includes(before));
}
