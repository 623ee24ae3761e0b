const OVERLAP = 64;
const STARTING_CREDIT = 262_144;
const CREDIT_PER_CHARACTER = 8;
const ALWAYS_CHEAP = 256;

/**
 * Text that may be a call, and the decision of when to read it again. Each reading starts from the top, so two
 * things keep the total linear: a long value is not reread until its closer turns up, and rereading is paid for
 * from a credit that grows with the input. Waiting can delay a result, but never change it.
 */
export class UndecidedText {
  text = "";
  /** How much of it has been let through already, because it names an unknown tool. */
  shown = 0;
  private isText = false;
  private wake: RegExp | undefined;
  private tail = "";
  private credit = STARTING_CREDIT;

  hold(text: string, wake?: RegExp, shown = 0, isText = false): void {
    this.text = text;
    this.wake = wake;
    this.isText = isText;
    this.tail = text.slice(-OVERLAP);
    this.shown = shown;
  }

  /** Adds a chunk, and says whether to read again now, to wait, or to let the chunk through and wait. */
  add(chunk: string): "read" | "wait" | "show" {
    this.text += chunk;
    this.credit += chunk.length * CREDIT_PER_CHARACTER;
    if (this.wake && !this.wakes(this.wake, chunk)) {
      if (!this.isText) return "wait";
      this.shown = this.text.length;
      return "show";
    }
    this.wake = undefined;
    if (this.text.length <= ALWAYS_CHEAP) return "read";
    if (this.credit < this.text.length) return "wait";
    this.credit -= this.text.length;
    return "read";
  }

  take(): { text: string; shown: number } {
    const { text, shown } = this;
    this.hold("");
    return { text, shown };
  }

  private wakes(wake: RegExp, chunk: string): boolean {
    const window = this.tail + chunk;
    const seen = this.tail.length;
    this.tail = window.slice(-OVERLAP);
    wake.lastIndex = 0;
    for (let match = wake.exec(window); match; match = wake.exec(window)) {
      if (wake.lastIndex > seen) return true;
      wake.lastIndex = match.index + 1;
    }
    return false;
  }
}
