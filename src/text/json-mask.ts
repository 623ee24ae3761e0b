import { JsonTracker } from "../json/tracker.js";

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
  private readonly json = new JsonTracker({ ignoresLists: true, opensString });
  private isMasking = false;

  constructor(private readonly reader: Reader) {}

  push(text: string): string {
    let shown = "";
    for (let at = 0; at < text.length; ) {
      const end = this.isMasking ? this.json.pushUntilClosed(text, at) : nextOpener(text, at);
      shown += this.isMasking ? text.slice(at, end) : this.scan(text.slice(at, end));
      this.isMasking &&= this.json.isOpen;
      at = end;
    }
    return shown;
  }

  private scan(text: string): string {
    const shown = this.reader.push(text);
    this.json.push(shown);
    this.isMasking = this.json.isOpen && shown.endsWith(text.slice(-1));
    return shown;
  }
}

function opensString(mark: string, { depth, last }: JsonTracker): boolean {
  return depth > 0 ? mark === '"' || BEFORE_MEMBER.test(last) : BEFORE_ITEM.test(last);
}

function nextOpener(text: string, start: number): number {
  OPENER.lastIndex = start;
  return OPENER.test(text) ? OPENER.lastIndex : text.length;
}
