// A call with no marker after other text never runs, since it may be an example. It is still a lost call if the model
// has just said that it is making it.

const LONGEST_TAIL = 8192;
const ANNOUNCES = /\b(?:I(?: will|['’]ll| am going to|['’]m going to)|let me|let['’]s)\b/i;
const SHOWS =
  /\b(?:examples?|samples?|show|quote|repeat|would|could|if|not|never|format|syntax|like)\b|n['’]t\b|```|~~~/i;
const BLANK_LINE = /\n[ \t\r]*\n/;

/** The end of a message as it streams. */
export class Ending {
  private tail = "";

  push(text: string): void {
    this.tail += text;
    if (this.tail.length > 2 * LONGEST_TAIL) this.tail = this.tail.slice(-LONGEST_TAIL);
  }

  /** The last paragraph, if the one before it announces a step. */
  announced(): string | undefined {
    const [leadIn = "", last = ""] = this.tail.slice(-LONGEST_TAIL).trimEnd().split(BLANK_LINE).slice(-2);
    const isCodeBlock = /^\s/.test(last);
    return ANNOUNCES.test(leadIn) && !SHOWS.test(leadIn) && !isCodeBlock ? last : undefined;
  }
}
