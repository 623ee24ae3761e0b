import type { ToolDefinition } from "../base/tool.js";
import { JsonReader } from "../json/reader.js";
import { type Json, write } from "../json/value.js";
import { compilePattern } from "./patterns.js";

export interface OfferedTools {
  readonly tools: readonly ToolDefinition[];
  /** The tool that a name means, allowing for the usual damage. */
  find(name: string): ToolDefinition | undefined;
  /** Whether more text could make this a tool's name. If not, an ordinary first word goes without waiting for its end. */
  mayStartName?(start: string): boolean;
  /** Whether a name has no damage but its case style and a template's namespace. */
  isAsOffered?(name: string, tool: ToolDefinition): boolean;
}

export interface RawCall {
  /** Absent when no offered tool has the name. */
  readonly tool: ToolDefinition | undefined;
  readonly input: string;
}

const SPACE = /\s{0,64}/y;
const REST_OF_KEY = /[^:=,{}[\]<"\n]{0,128}/y;
// A bracket too many has no other reading.
export const LIST_END = /\s{0,64},?\s{0,64}\]{1,2}/;

/**
 * Reads one possible call. Body readers are written as if they had the whole text: whatever touches its end
 * sets `starved`, and the scanner then throws their answer away and asks again with more.
 */
export class Cursor extends JsonReader {
  /** The arguments have begun, so a failure leaves the end of the call unknown. */
  committed = false;
  namesUnknownTool = false;
  /** The tool that was named, or the first name that no tool has. */
  toolName: string | undefined;
  /** Where the opener ended. */
  bodyStart = 0;
  /** It failed as sound JSON of another kind, such as a tool's declaration, and not as a damaged call. */
  isOtherData = false;
  /** No marker vouches for the text, so names must be offered as they are. */
  unmarked = false;
  /** What an unfinished value is waiting for. */
  wake: RegExp | undefined;

  constructor(
    text: string,
    pos: number,
    maxDepth: number,
    private readonly offered: OfferedTools,
    readonly isFinal: boolean,
  ) {
    super(text, pos, maxDepth);
  }

  get needsMore(): boolean {
    return this.starved && !this.isFinal;
  }

  /** Steps over the pattern if it comes next. Pass a constant: each new RegExp object is compiled afresh. */
  match(pattern: RegExp): RegExpExecArray | undefined {
    const regex = compilePattern(pattern)[this.isFinal ? "exact" : "partial"];
    regex.lastIndex = this.pos;
    const match = regex.exec(this.text);
    if (!match) return undefined;
    if (this.isFinal || regex.lastIndex < this.text.length) {
      this.pos = regex.lastIndex;
      return match;
    }
    this.starved ||= !this.unmarked || this.offered.mayStartName?.(match.groups?.name ?? "") === true;
    return undefined;
  }

  /** Steps over a short run of white space. It fails only when the run may not be over. */
  skipSpace(): boolean {
    const next = this.text.charCodeAt(this.pos);
    if (next > 32 && next < 128) return true;
    SPACE.lastIndex = this.pos;
    if (!SPACE.test(this.text)) return false;
    const isOver = this.isFinal || SPACE.lastIndex < this.text.length;
    if (isOver) this.pos = SPACE.lastIndex;
    else this.starved = true;
    return isOver;
  }

  /** The match, if the pattern comes next after any white space. It doesn't move. */
  sees(pattern: RegExp): RegExpExecArray | undefined {
    const { pos } = this;
    const found = this.skipSpace() ? this.match(pattern) : undefined;
    this.pos = pos;
    return found;
  }

  /** Where strings have delimiters, keys have none, so a key runs to its colon. */
  override key(): string | undefined {
    if (!this.dialect.delimiter || this.startsString(this.skipBlank())) return super.key();
    const start = super.key() ?? "";
    return (start + this.run(REST_OF_KEY)).trim() || undefined;
  }

  /** A value as JSON. The repair can't see how it was written, so one that was read loosely is given up. */
  rewritten(value: Json): string | undefined {
    return this.isInferred || this.sawLooseKey ? undefined : write(value);
  }

  /** Steps over the next occurrence of the pattern, however far off. */
  find(pattern: RegExp): RegExpExecArray | undefined {
    const { search } = compilePattern(pattern);
    search.lastIndex = this.pos;
    const match = search.exec(this.text) ?? undefined;
    this.pos = match ? Math.max(search.lastIndex, this.pos + 1) : this.text.length;
    if (!match && !this.starved) this.wake = search;
    this.starved ||= !match;
    return match;
  }

  commit(): void {
    this.committed ||= !this.needsMore;
  }

  tool(name: string): ToolDefinition | undefined {
    const found = this.offered.find(name);
    const tool = found && (!this.unmarked || this.offered.isAsOffered?.(name, found) !== false) ? found : undefined;
    if (!this.namesUnknownTool) this.toolName = tool?.name ?? name;
    this.namesUnknownTool ||= !tool && !this.needsMore;
    return tool;
  }
}
