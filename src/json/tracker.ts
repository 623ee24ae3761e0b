export interface TrackerOptions {
  /** Count only braces, so that a list which was never closed doesn't keep its object open. */
  readonly ignoresLists?: boolean;
  /** Whether a `"` or `'` outside a string opens one. By default every `"` does, and no `'`. */
  readonly opensString?: (mark: string, tracker: JsonTracker) => boolean;
}

/**
 * Keeps track of strings and depth in JSON that arrives in pieces. It reads each character once and checks nothing,
 * so it follows faulty JSON too.
 */
export class JsonTracker {
  /** How many objects and lists are open. */
  depth = 0;
  /** The last character that was neither white space nor inside a string. */
  last = "";
  /** The mark that opened the string being read. */
  private quote = "";
  private isEscaped = false;

  constructor(private readonly options: TrackerOptions = {}) {}

  get isInString(): boolean {
    return this.quote !== "";
  }

  /** An object, a list or a string is open. */
  get isOpen(): boolean {
    return this.depth > 0 || this.isInString;
  }

  /** The text so far ends with the last brace of an outermost object. */
  get endsObject(): boolean {
    return this.last === "}" && !this.isOpen;
  }

  push(text: string): this {
    for (let at = 0; at < text.length; at++) this.read(text.charAt(at));
    return this;
  }

  /** Reads from `start` until nothing is open, and returns where it got to. It reads at least one character. */
  pushUntilClosed(text: string, start = 0): number {
    for (let at = start; at < text.length; at++) {
      this.read(text.charAt(at));
      if (!this.isOpen) return at + 1;
    }
    return text.length;
  }

  private read(char: string): void {
    if (!this.isInString) this.readOutsideString(char);
    else if (this.isEscaped) this.isEscaped = false;
    else if (char === this.quote) this.quote = "";
    else this.isEscaped = char === "\\";
  }

  private readOutsideString(char: string): void {
    const { ignoresLists, opensString } = this.options;
    if (char === "{" || (char === "[" && !ignoresLists)) this.depth++;
    else if (char === "}" || (char === "]" && !ignoresLists)) this.depth = Math.max(this.depth - 1, 0);
    else if ((char === '"' || char === "'") && (opensString?.(char, this) ?? char === '"')) this.quote = char;
    if (char > " ") this.last = char;
  }
}
