// Calls that never run from the text, and are only asked for again. So a wrong finding here costs a request, and no more.

import { offeredName, type ToolDefinition } from "../../base/tool.js";
import { declares } from "../../markup/bodies/typed.js";
import { codeOf, isLetter } from "../../markup/characters.js";
import type { Cursor, OfferedTools } from "../../markup/cursor.js";
import type { Grammar } from "../../markup/grammar.js";
import { NAME } from "../../markup/parts.js";
import { compilePattern, re } from "../../markup/patterns.js";
import type { GrammarSet } from "../grammars/grammar-set.js";
import type { Prose } from "../prose/prose.js";
import { type Attempt, attempt, cursorAt, MORE, NONE, type ScanSource } from "./attempt.js";
import { RESULT_TOKEN } from "./signs.js";

/** Stands for any format that no grammar reads. */
export const UNKNOWN_FORMAT: Grammar = { id: "unknown", open: /(?:)/, body: { type: "none" } };

const BRACKET = /[{[<]/;
const GREATER = codeOf(">");
/** A failed reading may run to the end of the text, so any number of them would take quadratic time. */
const MOST_FAILURES = 32;

const BRACKETED_CALL = re`(?:\[ )?\{{1,2} (?:["'“]|\w{1,16}:)|\[${NAME}\(`;
// Other JSON is not held back to be searched.
const FIRST_KEY_OF_CALL = /(?:\[\s{0,64})?\{\s{0,64}["']\w{0,16}(?:tool|action|func|call|command|thought|type)/i;
const TOOL_COMES_FIRST = re`(?:\[ )?\{ ["'](?:\w{1,32}["'] : ["'])?${NAME}["']`;
// Each of these takes in as much as is searched for a tool's name.
const JSON_OBJECT = re`(?:\[ )?\{ ["'][^[}]{0,256}`;
const WRAPPER =
  /[<[]{1,2}[|｜]?[\w:-]{0,16}?(?:(?<verb>call|invo|action|tool.?(?:call|use)|use\w{0,8}tool)|tool|func)(?:\n?[^\n]){0,256}/i;
const TOOL_AS_TAG = re`<${NAME}[ >/]`;
const WORD = /[\w.\u00c0-\u1fff\u3040-\ud7ff-]+/g;
// After a name that is a value of its own, and no word in a sentence.
const END_OF_STRING = /^["']/;
const END_OF_VALUE = /^(?! \p{L})|^ \w+[=:]/u;
const KEY = /([\w-]+)["']?[ ]?[:=><]/g;
const ARGUMENTS = /^(?:arguments|args|parameters|params)$/;
// A tool's declaration names the tool and its fields too.
const DECLARATION = /["<]description[">]|"properties"/;

/** Finds calls with no marker among other text, and formats that no grammar reads but that name an offered tool. */
export class LostCallFinder {
  private readonly firstCharacters = new Uint8Array(128);
  /** What a call with no marker and no bracket starts with. */
  private readonly starts: readonly string[];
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
    const tool = bracket && cursor.skipSpace() && this.toolCalled(cursor);
    if (cursor.needsMore) return MORE;
    if (!tool) return NONE;
    const miss = { grammar: UNKNOWN_FORMAT, toolName: tool.name, isOffered: true, isLookalike: false };
    return { kind: "none", miss: { ...miss, bodyStart: bracket.index + 1 } };
  }

  /** Inside a JSON object or straight inside an element, a call's outline is that document's data. */
  private isNested({ text }: ScanSource, start: number): boolean {
    return this.prose.openBraces > 0 || (text[start] === "<" && this.prose.markdown.lastVisible === GREATER);
  }

  /** Where the start of a call ends, if one may be here. It rules out most brackets of HTML and code with one pattern. */
  private endOfStart({ text }: ScanSource, start: number): number | undefined {
    const { partial } = compilePattern(BRACKETED_CALL);
    partial.lastIndex = start;
    if (partial.test(text)) return partial.lastIndex;
    if (!this.prose.markdown.atSentenceStart) return undefined;
    const word = this.starts.find((one) => one.startsWith(text.slice(start, start + one.length)));
    return word === undefined ? undefined : start + word.length;
  }

  private toolCalled(cursor: Cursor): ToolDefinition | undefined {
    const mayBeJsonCall = cursor.sees(FIRST_KEY_OF_CALL) ?? this.toolNamed(cursor.sees(TOOL_COMES_FIRST)?.groups?.name);
    const json = mayBeJsonCall && cursor.match(JSON_OBJECT);
    if (json) return this.toolIn(json[0], END_OF_STRING, true);
    const wrapper = cursor.sees(WRAPPER);
    // `<tool id="bash"/>` may be a list of programs, so it takes one of the tool's fields to make it a call.
    const named = wrapper && this.toolIn(wrapper[0], END_OF_VALUE, wrapper.groups?.verb === undefined);
    return named ?? this.toolNamed(cursor.match(TOOL_AS_TAG)?.groups?.name);
  }

  /** The first tool whose name stands in the text with `end` after it. */
  private toolIn(text: string, end: RegExp, needsField: boolean): ToolDefinition | undefined {
    if (DECLARATION.test(text) || text.search(RESULT_TOKEN) === 0) return undefined;
    for (const { 0: word, index } of text.matchAll(WORD)) {
      const tool = this.toolNamed(word);
      const rest = text.slice(index + word.length);
      if (!tool || !end.test(rest)) continue;
      if (!needsField || [...rest.matchAll(KEY)].some(([, key = ""]) => ARGUMENTS.test(key) || declares(tool, key)))
        return tool;
    }
    return undefined;
  }

  private toolNamed(name: string | undefined): ToolDefinition | undefined {
    return this.offered.tools.find((tool) => offeredName(tool) === name && tool.inputSchema !== undefined);
  }
}
