import type { ToolCall } from "../base/tool.js";
import { orphanOf } from "./bodies/index.js";
import type { RawCall } from "./cursor.js";
import type { Body, Grammar } from "./grammar.js";

export interface LeakedCall extends ToolCall {
  /** The id of the grammar that read it. */
  readonly grammar: string;
  /** Other text shows that it may be part of a call, a discarded thought, or a reply to a made-up result. Don't run it. */
  readonly doubtful: boolean;
  /** No prose comes after it. */
  readonly endsText: boolean;
}

const OVERLAP = 64;
// The end of a thought, with an answer after it. Its start may have been in the prompt.
const END_OF_THOUGHT =
  /(?:<\/(?:seed:)?think(?:ing)?>|<\/reasoning>|\[\/THINK\]|<channel\|>|<\|END_THINKING\|>|<\|channel\|>final|assistantfinal)(?:\s{0,32}\S|\s{33})/;
// A call before this may be the content of another call, whose head was lost.
const END_OF_VALUE = /<\/[\w:｜| ]{0,20}(?:parameter|arg_value)>/;
// With no parser to stop it, a model goes on to write the tool's result itself.
const MADE_UP_RESULT =
  /<[|｜]?(?:start_)?(?:tool|function)[_▁](?:response|result|output)|\[TOOL_RESULTS\]|<\|observation\|>|<\|start\|>functions\./;

/** The calls found so far, and what the text round them says about them. */
export class Findings {
  /** The grammar of a marker that was removed although it held no call. */
  debris: string | undefined;
  private readonly found: (ToolCall & { grammar: string })[] = [];
  private readonly orphans = new Map<Body, RegExp>();
  /** The last call's closer, until it comes. If text comes first, the call ended too soon. */
  private dueCloser: RegExp | undefined;
  /** Calls before this index are in doubt, and so are those from `trusted` on. */
  private doubted = 0;
  private trusted = Number.POSITIVE_INFINITY;
  private followed = 0;
  private tail = "";
  /** The start of the text before the first call. */
  private head = "";

  /** Whether more prose could change anything. */
  get readsProse(): boolean {
    return this.count > 0 || this.head.length < OVERLAP;
  }

  get count(): number {
    return this.found.length;
  }

  get calls(): LeakedCall[] {
    const { doubted, trusted, followed } = this;
    return this.found.map((call, at) => ({
      ...call,
      doubtful: at < doubted || at >= trusted,
      endsText: at >= followed,
    }));
  }

  add(calls: readonly RawCall[], { id, body, after }: Grammar): void {
    // A reply that opens as a tool's result is an echo or an invention, and so are the calls in it.
    if (this.head.search(MADE_UP_RESULT) === 0) this.trusted = 0;
    for (const { tool, input } of calls) this.found.push({ toolName: tool?.name ?? "", input, grammar: id });
    const orphan = this.orphans.get(body) ?? orphanOf(body);
    if (orphan) this.orphans.set(body, orphan);
    // These two read their own closing tag.
    this.dueCloser = body.type === "tags" || body.type === "elements" ? undefined : after;
    this.tail = "";
  }

  /** Takes note of markup straight after a call. */
  readCloser(text: string): void {
    if (/\S/.test(text)) this.dueCloser = undefined;
    if (MADE_UP_RESULT.test(text)) this.trusted = Math.min(this.trusted, this.count);
  }

  /** Takes note of text that lies outside every call. */
  readProse(text: string): void {
    if (this.count === 0) {
      if (this.readsProse) this.head = (this.head + text).trimStart().slice(0, OVERLAP);
      return;
    }
    if (/\S/.test(text)) this.followed = this.count;
    const window = this.tail + text;
    this.tail = window.slice(-OVERLAP);
    if (MADE_UP_RESULT.test(window)) this.trusted = Math.min(this.trusted, this.count);
    const doubts = [END_OF_THOUGHT, END_OF_VALUE, this.dueCloser, ...this.orphans.values()];
    if (doubts.some((doubt) => doubt && window.search(doubt) >= 0)) this.doubted = this.count;
  }

  /** Something that is neither prose nor one of our calls came next. */
  readOther(): void {
    this.followed = this.count;
    this.dueCloser = undefined;
    this.tail = "";
  }

  clear(): void {
    this.found.length = this.doubted = this.followed = 0;
    this.trusted = Number.POSITIVE_INFINITY;
  }
}
