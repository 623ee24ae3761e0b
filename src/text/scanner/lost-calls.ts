// Calls that never run from the text, and are only asked for again.

import { offeredName } from "../../base/tool.js";
import { codeOf, isLetter } from "../../markup/characters.js";
import type { OfferedTools } from "../../markup/cursor.js";
import type { Grammar } from "../../markup/grammar.js";
import { NAME } from "../../markup/parts.js";
import { compilePattern, re } from "../../markup/patterns.js";
import type { GrammarSet } from "../grammars/grammar-set.js";
import type { Prose } from "../prose/prose.js";
import { type Attempt, attempt, cursorAt, MORE, NONE, type ScanSource } from "./attempt.js";
import { toolCalled } from "./unknown-formats.js";

/** Stands for any format that no grammar reads. */
export const UNKNOWN_FORMAT: Grammar = { id: "unknown", open: /(?:)/, body: { type: "none" } };

const BRACKET = /[{[<]/;
const GREATER = codeOf(">");
/** A failed reading may run to the end of the text, so any number of them would take quadratic time. */
const MOST_FAILURES = 32;

const BRACKETED_CALL = re`(?:\[ )?\{{1,2} (?:["'“]|\w{1,16}:)|\[${NAME}\(`;

/** Finds calls with no marker among other text, and formats that no grammar reads but that name an offered tool. */
export class LostCallFinder {
  private readonly firstCharacters = new Uint8Array(128);
  /** What a call with no marker and no bracket starts with. */
  private readonly starts: readonly string[];
  private readonly bracketed = compilePattern(BRACKETED_CALL).partial;
  private failures = 0;

  constructor(
    private readonly grammars: GrammarSet,
    private readonly prose: Prose,
    private readonly offered: OfferedTools,
  ) {
    this.starts = ["<", "function=", ...offered.tools.map(offeredName)];
    for (const start of ["{", "[", ...this.starts]) this.firstCharacters[codeOf(start)] = 1;
  }

  mayStart(code: number): boolean {
    return code < 128 && this.firstCharacters[code] === 1;
  }

  /** Inside a sentence only a bracketed call counts. This one pattern rules out most brackets of HTML and code. */
  mayBeAt({ text }: ScanSource, start: number): boolean {
    return this.prose.markdown.atSentenceStart || (text[start] !== "<" && this.endOfBracket(text, start) !== undefined);
  }

  /** Calls with no marker, at a place that is not the start of the message. */
  unmarked(source: ScanSource, start: number): Attempt {
    const end = this.failures < MOST_FAILURES && !this.isNested(source, start) && this.endOfStart(source, start);
    if (!end) return NONE;
    if (end >= source.text.length && !source.isFinal) return MORE;
    const found = attempt(source, start, this.grammars.unmarked);
    if (found.kind === "more") return found;
    if (!("calls" in found)) {
      if (found.kind === "broken") this.failures++;
      // Ordinary data fails in the same way, so the scan goes on.
      return { kind: "none", miss: found.miss?.isOffered ? found.miss : undefined };
    }
    // Tags are marker enough, if the call ends the message.
    const hasTags = found.grammar.body.type === "tags" || source.text[start] === "<";
    return found.kind === "read" && hasTags ? found : { ...found, kind: "text" };
  }

  unknownFormat(source: ScanSource, start: number): Attempt {
    const mayBeBracket = this.prose.markdown.atSentenceStart && !isLetter(source.text.charCodeAt(start));
    if (!mayBeBracket || this.isNested(source, start)) return NONE;
    const cursor = cursorAt(source, start);
    // It then lets a word go as soon as that can't be a tool's name.
    cursor.unmarked = true;
    const bracket = cursor.sees(BRACKET);
    const tool = bracket && cursor.skipSpace() && toolCalled(cursor, this.offered.tools);
    if (cursor.needsMore) return MORE;
    if (!tool) return NONE;
    const miss = { grammar: UNKNOWN_FORMAT, toolName: tool.name, isOffered: true, isLookalike: false };
    return { kind: "none", miss: { ...miss, bodyStart: bracket.index + 1 } };
  }

  /** Inside a JSON object or straight inside an element, a call's outline is that document's data. */
  private isNested({ text }: ScanSource, start: number): boolean {
    return this.prose.openBraces > 0 || (text[start] === "<" && this.prose.markdown.lastVisible === GREATER);
  }

  private endOfBracket(text: string, start: number): number | undefined {
    const { bracketed } = this;
    bracketed.lastIndex = start;
    return bracketed.test(text) ? bracketed.lastIndex : undefined;
  }

  /** Where the start of a call ends, if one may be here. */
  private endOfStart({ text }: ScanSource, start: number): number | undefined {
    const end = this.endOfBracket(text, start);
    if (end !== undefined || !this.prose.markdown.atSentenceStart) return end;
    const word = this.starts.find((one) => one.startsWith(text.slice(start, start + one.length)));
    return word === undefined ? undefined : start + word.length;
  }
}
