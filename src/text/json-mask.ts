/** What reads the text outside JSON. It returns what can be shown. */
export interface Reader {
  push(text: string): string;
}

const OPENER = /["'{]/g;
// Anywhere else, a quotation mark may be an apostrophe or part of a sentence.
const BEFORE_ITEM = /^[[,"]?$/;
const BEFORE_MEMBER = /[{[,:]/;

/**
 * Takes JSON objects and strings past a scanner unread, so that markup inside them stays data, even when they are
 * faulty or cut off. One that the scanner holds back is part of a call, and stays with it.
 */
export class JsonMask {
  private depth = 0;
  /** The mark that opened the string being read. */
  private quote = "";
  /** The last character that was not white space. */
  private last = "";
  private isEscaped = false;
  private isMasking = false;

  constructor(private readonly reader: Reader) {}

  push(text: string): string {
    let shown = "";
    for (let at = 0; at < text.length; ) {
      const end = this.isMasking ? this.follow(text, at) : nextOpener(text, at);
      shown += this.isMasking ? text.slice(at, end) : this.scan(text.slice(at, end));
      this.isMasking &&= this.isInside;
      at = end;
    }
    return shown;
  }

  private get isInside(): boolean {
    return this.depth > 0 || this.quote !== "";
  }

  private scan(text: string): string {
    const shown = this.reader.push(text);
    for (let at = 0; at < shown.length; ) at = this.follow(shown, at);
    this.isMasking = this.isInside && shown.endsWith(text.slice(-1));
    return shown;
  }

  /** Reads up to the end of the object or string that is open, and returns where it got to. */
  private follow(text: string, start: number): number {
    for (let at = start; at < text.length; at++) {
      const char = text.charAt(at);
      if (this.quote === "") this.readMark(char);
      else if (this.isEscaped) this.isEscaped = false;
      else if (char === this.quote) this.quote = "";
      else this.isEscaped = char === "\\";
      if (!this.isInside) return at + 1;
    }
    return text.length;
  }

  private readMark(char: string): void {
    if (char === "{") this.depth++;
    else if (char === "}" && this.depth > 0) this.depth--;
    else if ((char === '"' || char === "'") && this.opensString(char)) this.quote = char;
    if (char > " ") this.last = char;
  }

  private opensString(mark: string): boolean {
    return this.depth > 0 ? mark === '"' || BEFORE_MEMBER.test(this.last) : BEFORE_ITEM.test(this.last);
  }
}

function nextOpener(text: string, start: number): number {
  OPENER.lastIndex = start;
  return OPENER.test(text) ? OPENER.lastIndex : text.length;
}
