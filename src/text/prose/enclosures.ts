import { codeOf, codesOf, SPACE } from "../../markup/characters.js";
import {
  type AsideTag,
  ENDS_MESSAGE,
  IRREGULAR_SPELLINGS,
  LONGEST_TAG,
  type Spelling,
  tagOf,
} from "../../markup/thought-tags.js";
import type { Markdown } from "./markdown.js";

const LESS = codeOf("<");
const GREATER = codeOf(">");
const EQUALS = codeOf("=");
const HYPHEN = codeOf("-");
const BRACKET = codeOf("[");
const CLOSING_BRACKET = codeOf("]");
const PARENTHESIS = codeOf("(");
const TRIANGLE = codeOf("◁");
const CLOSING_TRIANGLE = codeOf("▷");
const AFTER_A_MENTION = codesOf(" .,;:)(");
// Text in these is an example even where the tag reads as a mention.
const CODE = new Set(["pre", "code", "--"]);

type TagPlace = "message" | "line" | "sentence" | "mid-sentence";

/** Follows the elements whose inside is a thought or a quotation. */
export class Enclosures {
  /** A thought has just ended: the one that the message began with, or a later one. The reader resets it. */
  endedThought: "leading" | "later" | undefined;
  private open: { readonly tag: AsideTag; readonly place: TagPlace; depth: number; isLasting: boolean } | undefined;
  /** The character after the opener has yet to show whether the tag is only being talked about. */
  private isNew = false;
  /** The tag being read, and where it started. */
  private text = "";
  private place: TagPlace | "code" = "message";
  private irregular: Spelling | undefined;

  get inside(): AsideTag["holds"] | undefined {
    return this.open?.tag.holds;
  }

  /** Takes a character that `markdown` is about to read. */
  read(code: number, markdown: Markdown): void {
    if (this.isNew) this.readAfterOpener(code, markdown.previous);
    if (code === GREATER && markdown.previous === HYPHEN && this.open?.tag.name === "--") this.open = undefined;
    if (this.text !== "" && this.continueTag(code)) return;
    if (code !== LESS && code !== BRACKET && code !== TRIANGLE) return;
    this.text = String.fromCharCode(code);
    this.place = placeIn(markdown);
    this.irregular = IRREGULAR_SPELLINGS.get(code);
  }

  /** An opener in mid-line may be prose about the tag, so a blank line ends it too. */
  endParagraph(): void {
    if (this.open?.isLasting === false) this.open = undefined;
  }

  skipCall(): void {
    this.text = "";
  }

  /** Says whether the character belongs to the tag being read. */
  private continueTag(code: number): boolean {
    const text = this.text + String.fromCharCode(code);
    const irregular = this.irregular?.get(code);
    this.irregular = irregular;
    const startsAnother = code === LESS || code === BRACKET || code === TRIANGLE;
    const isEnd = code === GREATER || code === SPACE || code === CLOSING_BRACKET || code === CLOSING_TRIANGLE;
    const isWhole = irregular ? irregular.size === 0 : isEnd;
    const isGivenUp = !irregular && (startsAnother || code < SPACE || code === EQUALS || text.length > LONGEST_TAG);
    this.text = isWhole || isGivenUp ? "" : text;
    if (isWhole) this.readTag(text);
    return !isGivenUp;
  }

  private readTag(text: string): void {
    const { open, place } = this;
    if (open?.tag.name === "|" && ENDS_MESSAGE.has(text)) this.close();
    const tag = tagOf(text);
    if (!tag) return;
    if (open) {
      if (tag.name !== open.tag.name) return;
      // Quotations nest. A thought that repeats its opener still ends once.
      if (!tag.closes) open.depth += Number(tag.holds === "quotation" && open.isLasting && place !== "code");
      else if (--open.depth === 0) this.close();
    } else if (place === "code") return;
    else if (!tag.closes) {
      this.open = { tag, place, depth: 1, isLasting: place !== "mid-sentence" };
      this.isNew = true;
    } else if (tag.holds === "thought") {
      // The prompt held the opener.
      this.endedThought = "leading";
    }
  }

  private readAfterOpener(code: number, previous: number): void {
    const { open } = this;
    this.isNew = false;
    const isLink = code === PARENTHESIS && open?.tag.holds === "quotation" && previous === CLOSING_BRACKET;
    if (isLink) this.open = undefined;
    if (!open || open.place === "message" || !AFTER_A_MENTION.has(code)) return;
    const isMention = open.tag.holds === "thought" || open.place === "mid-sentence";
    if (isMention && !CODE.has(open.tag.name)) this.open = undefined;
    else open.isLasting = open.place === "line";
  }

  private close(): void {
    if (this.open?.tag.holds === "thought") this.endedThought = this.open.place === "message" ? "leading" : "later";
    this.open = undefined;
  }
}

function placeIn(markdown: Markdown): TagPlace | "code" {
  if (markdown.isQuoted) return "code";
  if (markdown.atMessageStart) return "message";
  if (markdown.atLineStart) return "line";
  // A tag straight after another, as in `<p><q>`, is markup too.
  return markdown.atSentenceStart || markdown.previous === GREATER ? "sentence" : "mid-sentence";
}
