import type { LimitName, Limits } from "../../base/limits.js";
import type { OfferedTools } from "../../markup/cursor.js";
import type { GrammarSet } from "../grammars/grammar-set.js";
import { Prose } from "../prose/prose.js";
import { type Attempt, NONE, type Source } from "./attempt.js";
import { Bystanders, unknownUnmarked } from "./bystanders.js";
import { Findings, type LeakedCall } from "./findings.js";
import { HeldText } from "./held-text.js";
import { MarkupFinder, type Stray } from "./markup-finder.js";
import { MOST_PASSED_OVER, type PassedOver } from "./passed-over.js";
import { Recorder } from "./recorder.js";

export interface ScanResult {
  /** The last of the visible text. */
  readonly text: string;
  readonly calls: readonly LeakedCall[];
  /** The first few calls that were left in the text. */
  readonly passedOver: readonly PassedOver[];
  /** The message, when it was all calls with no marker. Show it unless you run them. */
  readonly unmarked?: string | undefined;
  /** The grammar of a stray marker that was removed. */
  readonly debris?: string | undefined;
  /** The limit that ended the scan early. Text after that point came through unread. */
  readonly limit?: LimitName | undefined;
  /** A fault that ended the scan early in the same way. */
  readonly error?: unknown;
}

type Found = Attempt | Stray;

/** Takes calls out of text as it streams. What it returns is the same however the text is split. */
export class Scanner {
  private readonly prose = new Prose();
  private readonly held = new HeldText();
  private readonly findings = new Findings();
  private readonly finder: MarkupFinder;
  private readonly recorder: Recorder;
  private readonly bystanders: Bystanders | undefined;
  /** Characters pushed so far. */
  private length = 0;
  private hasNativeCall = false;
  private limit: LimitName | undefined;
  private error: unknown;
  private isStopped = false;

  /** With `explains`, it holds all the text, and also reports calls that are quoted, in mid-line or among text. */
  constructor(
    private readonly grammars: GrammarSet,
    private readonly offered: OfferedTools,
    private readonly limits: Limits,
    private readonly readsUnmarked: boolean,
    explains = false,
  ) {
    this.finder = new MarkupFinder(grammars, this.prose, readsUnmarked);
    this.recorder = new Recorder(this.findings, this.prose, explains);
    this.bystanders = explains ? new Bystanders(grammars, this.finder, this.prose) : undefined;
  }

  /** Returns the text that can be shown now. */
  push(chunk: string): string {
    if (this.isStopped) {
      this.findings.readProse(chunk);
      return chunk;
    }
    this.length += chunk.length;
    this.reopen();
    if (this.held.text === "" && !this.bystanders) return this.scan(chunk, 0, false);
    const next = this.held.add(chunk);
    const mayWait = this.held.text.length <= this.limits.heldText;
    if (next === "show" && mayWait) return chunk;
    if (this.bystanders || (next === "wait" && mayWait)) return "";
    const { text, shown } = this.held.take();
    return (next === "show" ? chunk : "") + this.scan(text, shown, false);
  }

  /** The response has a native call, so half an opener or orphan closers at the end of its text are debris. */
  sawNativeCall(): void {
    this.hasNativeCall = true;
  }

  /** Decides what is held as if the text ended here, as at the end of a block. More may still be pushed. */
  flush(): string {
    const { text, shown } = this.held.take();
    return this.scan(text, shown, true);
  }

  /** Gives up what is held, unchanged but for the closers of a call that was removed, and reads no further. */
  abort(): string {
    this.reopen();
    const { text, shown } = this.held.take();
    this.isStopped = true;
    return text.slice(Math.max(shown, this.finder.endOfClosers(this.sourceOf(text, true), this.recorder.gap)));
  }

  end(): ScanResult {
    const last = this.flush();
    const { findings, hasNativeCall, limit, error } = this;
    const { stray, unmarked } = this.recorder;
    if (stray) findings.readProse(stray.text);
    const { calls, passedOver: left } = findings.judge(hasNativeCall);
    const all = [...left, ...this.unknownUnmarked(), ...(this.bystanders?.found ?? [])];
    const passedOver = all.sort((a, b) => a.offset - b.offset).slice(0, MOST_PASSED_OVER);
    const debris = findings.debris ?? (hasNativeCall ? stray?.grammar : undefined);
    const text = stray && !hasNativeCall ? last + stray.text : last;
    return { text, calls, passedOver, unmarked, debris, limit, error };
  }

  /** The message went on, so what ended its last block is held again. */
  private reopen(): void {
    const text = this.recorder.takeUndecided();
    if (text !== undefined) this.held.hold(text);
  }

  private sourceOf(text: string, isFinal: boolean): Source {
    return { text, isFinal, offered: this.offered, maxDepth: this.limits.depth };
  }

  // biome-ignore lint/complexity/noExcessiveCognitiveComplexity: every character passes this loop, so its places stay in locals.
  private scan(text: string, shown: number, isFinal: boolean): string {
    const { prose, grammars, finder, findings, recorder, bystanders } = this;
    const source = this.sourceOf(text, isFinal);
    const offset = this.length - text.length;
    let visible = "";
    let visibleFrom = shown;
    let proseFrom = 0;
    for (let pos = 0; pos < text.length; ) {
      const code = text.charCodeAt(pos);
      const mayOpen = recorder.gap || (grammars.mayStart(code) && !finder.closedGate(code));
      const found = mayOpen ? this.find(source, pos) : NONE;
      if (found.miss && found.kind !== "broken" && recorder.wantsMiss(found.miss, offset + pos)) {
        findings.readProse(text.slice(proseFrom, pos));
        proseFrom = pos;
        recorder.miss(found.miss, { text, pos, offset, isCutOff: this.isCutOff(source, pos) });
      }
      if (found.kind === "none") {
        bystanders?.look(source, pos, offset + pos);
        pos++;
        recorder.gap = undefined;
        if (prose.read(code) && recorder.startMessage(offset + pos)) proseFrom = pos;
        continue;
      }

      findings.readProse(text.slice(proseFrom, pos));
      const end = "end" in found ? found.end : text.length;
      this.limit = this.limitReached(found, end - pos);
      if (this.limit || found.kind === "broken") {
        const miss = this.limit ? undefined : found.miss;
        recorder.stop(miss, { text, pos, offset, isCutOff: miss !== undefined && this.isCutOff(source, pos) });
        this.isStopped = true;
        return visible + text.slice(visibleFrom);
      }
      if (found.kind === "more") {
        // The last characters read may turn out to follow the call, so only text inside a value goes early.
        const isText = found.isText === true && found.wake !== undefined;
        const shownTo = isText ? text.length : Math.max(visibleFrom, pos);
        this.held.hold(text.slice(pos), found.wake, shownTo - pos, isText);
        return visible + text.slice(visibleFrom, shownTo);
      }
      if (recorder.markup(found, text.slice(pos, end), offset + pos)) {
        visible += text.slice(visibleFrom, pos);
        visibleFrom = Math.max(visibleFrom, end);
      }
      proseFrom = pos = end;
    }
    if (findings.readsProse) findings.readProse(text.slice(proseFrom));
    return visibleFrom === 0 ? text : visible + text.slice(visibleFrom);
  }

  private find(source: Source, start: number): Found {
    try {
      return this.finder.find(source, start, this.recorder.gap);
    } catch (error) {
      this.error = error;
      return { kind: "broken" };
    }
  }

  /** More text could have made the markup here whole. */
  private isCutOff(source: Source, start: number): boolean {
    return source.isFinal && this.find({ ...source, isFinal: false }, start).kind === "more";
  }

  private limitReached(found: Found, length: number): LimitName | undefined {
    if (found.kind === "broken") return found.limit;
    if (length > this.limits.heldText) return "heldText";
    return found.kind === "read" && this.findings.count + found.calls.length > this.limits.calls ? "calls" : undefined;
  }

  private unknownUnmarked(): PassedOver[] {
    const { head, isEmpty } = this.findings;
    const { messageStart } = this.recorder;
    const isWhole = isEmpty && !this.isStopped && head.length === this.length - messageStart;
    if (!this.readsUnmarked || !isWhole) return [];
    const found = unknownUnmarked(this.sourceOf(head, true), this.grammars, messageStart);
    return found ? [found] : [];
  }
}
