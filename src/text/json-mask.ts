import { JsonTracker } from "../json/tracker.js";
import type { HeldReply } from "./held-reply.js";
import type { Scanner } from "./scanner/scanner.js";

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

  /** `reply` is where the scanner puts its text. */
  constructor(
    private readonly scanner: Scanner,
    private readonly reply: HeldReply,
  ) {}

  push(text: string): void {
    for (let at = 0; at < text.length; ) {
      const end = this.isMasking ? this.json.pushUntilClosed(text, at) : nextOpener(text, at);
      if (this.isMasking) this.reply.addProse(text.slice(at, end));
      else this.scan(text.slice(at, end));
      this.isMasking &&= this.json.isOpen;
      at = end;
    }
  }

  private scan(text: string): void {
    const shown = this.scanner.push(text);
    this.json.push(shown);
    this.isMasking = this.json.isOpen && shown.endsWith(text.slice(-1));
  }
}

function opensString(mark: string, { depth, last }: JsonTracker): boolean {
  return depth > 0 ? mark === '"' || BEFORE_MEMBER.test(last) : BEFORE_ITEM.test(last);
}

function nextOpener(text: string, start: number): number {
  OPENER.lastIndex = start;
  return OPENER.test(text) ? OPENER.lastIndex : text.length;
}
