import type { LimitName, Limits } from "../base/limits.js";
import { type Attempt, attempt, cursorAt, END_OF_TURN, MORE, NONE, type Source } from "./attempt.js";
import type { OfferedTools } from "./cursor.js";
import { Findings, type LeakedCall } from "./findings.js";
import type { Grammar } from "./grammar.js";
import type { GrammarSet } from "./grammar-set.js";
import { HeldText } from "./held-text.js";
import { Markdown } from "./markdown.js";

export interface ScanResult {
  /** The last of the visible text. */
  readonly text: string;
  readonly calls: readonly LeakedCall[];
  /** The message, when it was all calls with no marker. Show it unless you run them. */
  readonly unmarked?: string | undefined;
  /** The grammar of a stray marker that was removed. */
  readonly debris?: string | undefined;
  /** The limit that ended the scan early. Text after that point came through unread. */
  readonly limit?: LimitName | undefined;
  /** A fault that ended the scan early in the same way. */
  readonly error?: unknown;
}

/** The place just after the start of the message or a call, where white space and closers belong to the markup. */
type Gap = "message" | { readonly grammar: Grammar; readonly isVisible: boolean };

// A letter or `>`. Holding back every one that ends a chunk would make ordinary text stutter.
const isCommon = (code: number): boolean => ((code | 32) >= 97 && (code | 32) <= 122) || code === 62;

/** Takes calls out of text as it streams. What it returns is the same however the text is split. */
export class Scanner {
  private readonly markdown = new Markdown();
  private readonly held = new HeldText();
  private readonly findings = new Findings();
  private gap: Gap | undefined = "message";
  private unmarked: string | undefined;
  private limit: LimitName | undefined;
  private error: unknown;
  private isStopped = false;

  constructor(
    private readonly grammars: GrammarSet,
    private readonly offered: OfferedTools,
    private readonly limits: Limits,
    private readonly readsUnmarked: boolean,
  ) {}

  /** Returns the text that can be shown now. */
  push(chunk: string): string {
    if (this.isStopped) return chunk;
    if (this.unmarked !== undefined) {
      // The message went on, so it was not all calls after all.
      this.held.hold(this.unmarked);
      this.unmarked = undefined;
      this.findings.clear();
      this.gap = "message";
    }
    if (this.held.text === "") return this.scan(chunk, 0, false);
    const next = this.held.add(chunk);
    if (next === "show" && this.held.text.length <= this.limits.heldText) return chunk;
    if (next === "wait" && this.held.text.length <= this.limits.heldText) return "";
    const { text, shown } = this.held.take();
    return (next === "show" ? chunk : "") + this.scan(text, shown, false);
  }

  /** Decides what is held as if the text ended here, as at the end of a block. More may still be pushed. */
  flush(): string {
    const { text, shown } = this.held.take();
    return this.scan(text, shown, true);
  }

  /** Gives up what is held, unchanged, and reads no further. */
  abort(): string {
    const { text, shown } = this.held.take();
    const { unmarked = "" } = this;
    if (unmarked) this.findings.clear();
    this.unmarked = undefined;
    this.isStopped = true;
    return unmarked + text.slice(shown);
  }

  end(): ScanResult {
    const text = this.flush();
    const { findings, unmarked, limit, error } = this;
    return { text, calls: findings.calls, unmarked, debris: findings.debris, limit, error };
  }

  private scan(text: string, shown: number, isFinal: boolean): string {
    const { markdown, grammars, findings } = this;
    const source = { text, isFinal, offered: this.offered, maxDepth: this.limits.depth };
    let visible = "";
    let visibleFrom = shown;
    let proseFrom = 0;
    for (let pos = 0; pos < text.length; ) {
      const code = text.charCodeAt(pos);
      const mayOpen =
        this.gap || (grammars.mayStart(code) && (!isCommon(code) || markdown.atSentenceStart) && !markdown.isQuoted);
      const found = mayOpen ? this.guarded(source, pos) : NONE;
      if (found.kind === "none") {
        markdown.read(code);
        this.gap = markdown.thoughtEnded ? "message" : undefined;
        markdown.thoughtEnded = false;
        pos++;
        continue;
      }

      findings.readProse(text.slice(proseFrom, pos));
      const end = "end" in found ? found.end : text.length;
      const limit = this.limitReached(found, end - pos);
      if (limit || found.kind === "broken") {
        this.limit = limit;
        this.isStopped = true;
        findings.readOther();
        return visible + text.slice(visibleFrom);
      }
      if (found.kind === "more") {
        // The last characters read may turn out to follow the call, so only text inside a value goes early.
        const isText = found.isText === true && found.wake !== undefined;
        const shownTo = isText ? text.length : Math.max(visibleFrom, pos);
        this.held.hold(text.slice(pos), found.wake, shownTo - pos, isText);
        return visible + text.slice(visibleFrom, shownTo);
      }
      if (this.record(found, text.slice(pos, end))) {
        visible += text.slice(visibleFrom, pos);
        visibleFrom = Math.max(visibleFrom, end);
      }
      proseFrom = pos = end;
    }
    if (findings.readsProse) findings.readProse(text.slice(proseFrom));
    return visibleFrom === 0 ? text : visible + text.slice(visibleFrom);
  }

  private guarded(source: Source, start: number): Attempt {
    try {
      return this.attemptAt(source, start);
    } catch (error) {
      this.error = error;
      return { kind: "broken" };
    }
  }

  private attemptAt(source: Source, start: number): Attempt {
    const { gap, grammars } = this;
    if (!gap) {
      const { atLineStart, afterWord } = this.markdown;
      const found = attempt(source, start, grammars.startingAt(source.text, start), atLineStart);
      // A lone marker in the middle of a sentence is being talked about.
      const isMention = found.kind === "read" && found.calls.length === 0 && afterWord;
      return isMention && /[ .,]/.test(source.text.charAt(found.end)) ? NONE : found;
    }
    const cursor = cursorAt(source, start);
    if (gap === "message") cursor.take("\uFEFF");
    if (!cursor.skipSpace()) return MORE;
    const { pos } = cursor;
    const marked = pos < source.text.length ? grammars.startingAt(source.text, pos) : [];
    if (gap === "message") return attempt(source, pos, this.readsUnmarked ? [...marked, ...grammars.unmarked] : marked);

    const { grammar } = gap;
    const closer: Attempt = { kind: "read", end: pos, grammar, calls: [] };
    if (pos === source.text.length) return closer;
    const next = attempt(source, pos, grammar.again ? [{ ...grammar, open: grammar.again }, ...marked] : marked);
    if (next.kind !== "none" && !(next.kind === "read" && next.calls.length === 0)) return next;
    const isCloser = (grammar.after && cursor.match(grammar.after)) || cursor.match(END_OF_TURN);
    if (cursor.needsMore) return MORE;
    if (isCloser && cursor.pos > start) return { ...closer, end: cursor.pos };
    return NONE;
  }

  private limitReached(found: Attempt, length: number): LimitName | undefined {
    if (found.kind === "broken") return found.limit;
    if (length > this.limits.heldText) return "heldText";
    return found.kind === "read" && this.findings.count + found.calls.length > this.limits.calls ? "calls" : undefined;
  }

  /** Takes note of what was read, and says whether its text is removed. */
  private record(found: Extract<Attempt, { end: number }>, markup: string): boolean {
    const { gap, findings } = this;
    if (found.kind === "read" && found.calls.length === 0) {
      if (typeof gap === "object") {
        findings.readCloser(markup);
        return !gap.isVisible;
      }
      findings.debris ??= found.grammar.id;
      findings.readProse(markup);
      return true;
    }
    this.markdown.skipCall();
    const isVisible = found.kind === "text" || found.calls.some((call) => !call.tool);
    this.gap = found.kind === "read" ? { grammar: found.grammar, isVisible } : undefined;
    if (found.kind === "text" || isVisible) findings.readOther();
    else findings.add(found.calls, found.grammar);
    if (found.kind === "read" && found.grammar.at === "message") this.unmarked = markup;
    return !isVisible;
  }
}
