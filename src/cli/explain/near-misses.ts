import type { ToolDefinition } from "../../base/tool.js";
import { type Attempt, attempt } from "../../leaks/attempt.js";
import type { Grammar } from "../../leaks/grammar.js";
import { Markdown } from "../../leaks/markdown.js";
import { offeredTools } from "../../pipeline/create-scanner.js";
import type { Settings } from "../../pipeline/options.js";
import { quote } from "../../repair/wording.js";

/** Why something in a reply does not run. */
export interface Reason {
  readonly code: string;
  readonly message: string;
}

const MESSAGES = {
  quoted: "A call is quoted: it is inside code, a block quote, quotation marks or a thought.",
  "mid-line": "A call starts in the middle of a line, where its format counts as ordinary text.",
  "cut-off": "A call is cut off before its end, and is never completed.",
  damaged: "A call is damaged, so there is no telling where it ends. Nothing after it is read.",
  "among-text": "A call has no marker. Such a call runs only as the whole reply, with no text or code fence round it.",
  "not-all": "The calls have no marker, so they run only if all of them can, and one is a repeat or can't be checked.",
};
type Miss = keyof typeof MESSAGES | "unknown-tool";

/** Bounds the work on a reply that is full of false starts. */
const MAX_READINGS = 300;

/**
 * Finds text that looks like a call and that the scanner leaves alone. The scanner gives no reasons, so this reads
 * the reply again with the same grammars. It only words reasons, and decides nothing.
 */
export class NearMisses {
  /** The names that the last reading asked for. */
  private names: { name: string; isOffered: boolean }[] = [];
  private readings = 0;

  constructor(
    private readonly text: string,
    private readonly tools: readonly ToolDefinition[],
    private readonly settings: Settings,
  ) {}

  /** `unmarked` adds calls with no marker, which are worth a mention only when no call was found. */
  find(unmarked: boolean): Reason[] {
    const { text } = this;
    const markdown = new Markdown();
    const reasons: Reason[] = [];
    const start = text.search(/\S/);
    for (let pos = 0; pos < text.length && this.readings < MAX_READINGS; ) {
      const mayBeUnmarked = unmarked && pos >= start && (markdown.atLineStart || /[{[]/.test(text.charAt(pos)));
      const found = this.markedAt(pos, markdown) ?? (mayBeUnmarked ? this.unmarkedAt(pos, pos === start) : undefined);
      if (found?.miss) reasons.push(this.reason(found.miss, pos));
      if (found?.end === undefined) markdown.read(text.charCodeAt(pos++));
      else if (markdown.isQuoted) while (pos < found.end) markdown.read(text.charCodeAt(pos++));
      else {
        markdown.skipCall();
        pos = found.end;
      }
    }
    return reasons;
  }

  private markedAt(pos: number, markdown: Markdown): { miss?: Miss; end: number } | undefined {
    const { text, settings } = this;
    if (!settings.grammars.mayStart(text.charCodeAt(pos))) return undefined;
    const grammars = settings.grammars.startingAt(text, pos);
    const found = this.read(pos, grammars);
    const isMidSentence = /[a-z]/i.test(text.charAt(pos)) && !markdown.atSentenceStart;
    if (found.kind === "broken" && !markdown.isQuoted && !isMidSentence) {
      // A limit is reported as an event.
      if (found.limit) return { end: text.length };
      return {
        miss: this.read(pos, grammars, { isFinal: false }).kind === "more" ? "cut-off" : "damaged",
        end: text.length,
      };
    }
    if (found.kind !== "read" || found.calls.length === 0) return undefined;
    const { end, calls, grammar } = found;
    if (calls.some(({ tool }) => !tool)) return { miss: "unknown-tool", end };
    if (markdown.isQuoted) return { miss: "quoted", end };
    return isMidSentence || (grammar.at === "line" && !markdown.atLineStart) ? { miss: "mid-line", end } : { end };
  }

  private unmarkedAt(pos: number, isStart: boolean): { miss: Miss; end: number } | undefined {
    const grammars = this.settings.grammars.unmarked;
    const found = this.read(pos, grammars);
    if ("end" in found) return { miss: isStart && found.kind === "read" ? "not-all" : "among-text", end: found.end };
    if (!isStart) return undefined;
    const { length: end } = this.text;
    if (found.kind === "broken" && this.names.some(({ isOffered }) => isOffered)) {
      return { miss: this.read(pos, grammars, { isFinal: false }).kind === "more" ? "cut-off" : "damaged", end };
    }
    return this.read(pos, grammars, { anyName: true }).kind === "read" ? { miss: "unknown-tool", end } : undefined;
  }

  private read(pos: number, grammars: readonly Grammar[], { isFinal = true, anyName = false } = {}): Attempt {
    const { text, tools } = this;
    const offered = offeredTools(tools);
    this.names = [];
    const find = (name: string): ToolDefinition | undefined => {
      const tool = offered.find(name);
      this.names.push({ name, isOffered: tool !== undefined && (!anyName || tool.name === name) });
      return anyName ? { name, inputSchema: {} } : tool;
    };
    const maxDepth = this.settings.repair.limits.depth;
    const found = attempt({ text, isFinal, offered: { tools, find }, maxDepth }, pos, grammars);
    if (found.kind !== "none") this.readings++;
    return found;
  }

  private reason(code: Miss, pos: number): Reason {
    const line = `Line ${this.text.slice(0, pos).split("\n").length}`;
    if (code !== "unknown-tool") return { code, message: `${line}: ${MESSAGES[code]}` };
    const name = quote(this.names.findLast(({ isOffered }) => !isOffered)?.name ?? "");
    return { code, message: `${line}: A call names ${name}, and no tool with a schema has that name.` };
  }
}
