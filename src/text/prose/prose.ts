import { codeOf, NEWLINE } from "../../markup/characters.js";
import { Enclosures } from "./enclosures.js";
import { Markdown } from "./markdown.js";
import { QuotationMarks } from "./quotation-marks.js";

const BRACE = codeOf("{");
const CLOSING_BRACE = codeOf("}");

/** Follows the text outside calls one character at a time, and says what a call that starts here would be part of. */
export class Prose {
  readonly markdown = new Markdown();
  /** How many braces of this paragraph are open. */
  openBraces = 0;
  private readonly marks = new QuotationMarks();
  private readonly enclosures = new Enclosures();

  /** Why a call that starts here is not meant to run, if it isn't. */
  get aside(): "quoted" | "drafted" | undefined {
    const { inside } = this.enclosures;
    if (inside === "thought") return "drafted";
    return inside || this.markdown.isQuoted || this.marks.isOpen ? "quoted" : undefined;
  }

  get hasQuotationMarks(): boolean {
    return this.marks.haveOpened;
  }

  /** Reads a character, and says whether it ended a leading thought, so that the message proper starts after it. */
  read(code: number): boolean {
    const { markdown, marks, enclosures } = this;
    if (code === NEWLINE && markdown.atLineStart) {
      marks.endParagraph();
      enclosures.endParagraph();
      this.openBraces = 0;
    }
    if (code === BRACE) this.openBraces++;
    else if (code === CLOSING_BRACE && this.openBraces > 0) this.openBraces--;
    if (!enclosures.inside) marks.read(code, markdown);
    enclosures.read(code, markdown);
    markdown.read(code);
    return enclosures.endedThought !== undefined && this.endThought();
  }

  /** Markup was taken out here, and what follows reads as a new line. */
  skipCall(): void {
    this.markdown.skipCall();
    this.marks.clear();
    this.enclosures.skipCall();
  }

  private endThought(): boolean {
    const wasLeading = this.enclosures.endedThought === "leading";
    this.enclosures.endedThought = undefined;
    // A thought's tag inside a quotation is part of the quotation.
    if (this.marks.isOpen) return false;
    this.markdown.endThought();
    this.openBraces = 0;
    return wasLeading;
  }
}
