import type { LimitName, Limits } from "../../base/limits.js";
import type { OfferedTools } from "../../markup/cursor.js";
import type { GrammarSet } from "../grammars/grammar-set.js";
import type { HeldReply } from "../held-reply.js";
import { Prose } from "../prose/prose.js";
import { type Attempt, type Miss, NONE, type ScanSource } from "./attempt.js";
import { FoundMarkup } from "./found-markup.js";
import { LostCallFinder, UNKNOWN_FORMAT } from "./lost-calls.js";
import { MarkupFinder, type Stray } from "./markup-finder.js";
import { MOST_PASSED_OVER, type PassedOver } from "./passed-over.js";
import { Recorder, type UnreadMarkup } from "./recorder.js";
import { firstTag, UNMISTAKABLE } from "./signs.js";
import { fateOfMarkers } from "./stray-markers.js";
import { type Surroundings, surroundingsOf } from "./surroundings.js";
import { UndecidedText } from "./undecided-text.js";
import { unknownUnmarked } from "./unknown-unmarked.js";

/** Reads the calls that the scan has no need to: those that are quoted, in mid-line or among text. */
export interface Explainer {
  readonly found: readonly PassedOver[];
  /** Looks at a place that the scan takes for prose. `offset` is its place in the message. */
  look(source: ScanSource, pos: number, offset: number): void;
}

export interface ScanSettings {
  /** Where to look for calls with no marker. `anywhere` also finds unknown formats, and needs a `reply`. */
  readonly unmarked?: "message" | "anywhere" | undefined;
  /** With one, all the text is held, and every call that stays in it is reported. */
  readonly explainer?: (new (grammars: GrammarSet, finder: MarkupFinder, prose: Prose) => Explainer) | undefined;
  /** Is given the text in order, with the markup that the scanner takes out. */
  readonly reply?: HeldReply;
}

export interface FullScan extends Surroundings {
  /** The last of the visible text. */
  readonly text: string;
  /** The calls with no marker that ended the message. Show them unless you run them. */
  readonly unmarked?: string | undefined;
  /** The grammar of a stray marker that was removed. */
  readonly debris?: string | undefined;
  /** The text had a marker with no call after it. */
  readonly hasLoneMarker: boolean;
  /** The limit that ended the scan early. Text after that point came through unread. */
  readonly limit?: LimitName | undefined;
  /** A fault that ended the scan early in the same way. */
  readonly error?: unknown;
}

/** Takes calls out of text as it streams. What it returns is the same however the text is split. */
export class Scanner {
  private readonly prose = new Prose();
  private readonly undecided = new UndecidedText();
  private readonly found = new FoundMarkup();
  private readonly finder: MarkupFinder;
  private readonly recorder: Recorder;
  private readonly skipped: Explainer | undefined;
  /** Characters pushed so far. */
  private length = 0;
  private hasNativeCall = false;
  private limit: LimitName | undefined;
  private error: unknown;
  private isStopped = false;

  constructor(
    private readonly grammars: GrammarSet,
    private readonly offered: OfferedTools,
    private readonly limits: Limits,
    private readonly settings: ScanSettings = {},
  ) {
    const { unmarked, explainer, reply } = settings;
    const lostCalls = unmarked === "anywhere" ? new LostCallFinder(grammars, this.prose, offered) : undefined;
    this.finder = new MarkupFinder(grammars, this.prose, unmarked !== undefined, lostCalls);
    this.recorder = new Recorder(this.found, this.prose, explainer !== undefined, reply);
    this.skipped = explainer && new explainer(grammars, this.finder, this.prose);
  }

  /** Returns the text that can be shown now. */
  push(chunk: string): string {
    if (this.isStopped) {
      this.found.readProse(chunk);
      return this.show(chunk);
    }
    this.length += chunk.length;
    this.reopen();
    if (this.undecided.text === "" && !this.skipped) return this.scan(chunk, 0, false);
    const next = this.undecided.add(chunk);
    const mayWait = this.undecided.text.length <= this.limits.heldText;
    if (next === "show" && mayWait) return this.show(chunk);
    if (this.skipped || (next === "wait" && mayWait)) return "";
    const { text, shown } = this.undecided.take();
    return (next === "show" ? this.show(chunk) : "") + this.scan(text, shown, false);
  }

  /** The response has a native call, so half an opener or orphan closers at the end of its text are debris. */
  sawNativeCall(): void {
    this.hasNativeCall = true;
  }

  /** Decides what is held as if the text ended here, as at the end of a block. More may still be pushed. */
  flush(): string {
    const { text, shown } = this.undecided.take();
    return this.scan(text, shown, true);
  }

  /** Gives up what is held, unchanged but for the closers of a call that was removed, and reads no further. */
  abort(): string {
    this.reopen();
    const { text, shown } = this.undecided.take();
    this.isStopped = true;
    const endOfClosers = this.finder.endOfClosers(this.sourceOf(text, true), this.recorder.gap);
    if (endOfClosers > 0) this.settings.reply?.addMarkup("marked", text.slice(0, endOfClosers));
    return this.show(text.slice(Math.max(shown, endOfClosers)));
  }

  end(): FullScan {
    const last = this.flush();
    const { found, recorder, limit, error } = this;
    const { stray, unmarked } = recorder;
    const { reply } = this.settings;
    const fateIfAlone = stray && (reply ? fateOfMarkers(stray, found) : "prose");
    const fate = stray && this.hasNativeCall ? "removed" : fateIfAlone;
    const held = fate === "held" ? stray?.text : unmarked;
    if (held !== undefined) reply?.addMarkup("unmarked", held);
    // A stray closer may show that the call before it ended too soon.
    if (stray && !found.isEmpty) found.readProse(stray.text);

    const surroundings = surroundingsOf(found, this.hasNativeCall);
    const left = [...surroundings.passedOver, ...this.unknownUnmarked(), ...(this.skipped?.found ?? [])];
    return {
      ...surroundings,
      text: stray && fate === "prose" ? last + this.show(stray.text) : last,
      passedOver: left.sort((a, b) => a.offset - b.offset).slice(0, MOST_PASSED_OVER),
      unmarked,
      debris: found.debris ?? (fate === "removed" ? stray?.grammar : undefined),
      hasLoneMarker: recorder.hasLoneOpener || fate === "removed" || fate === "held",
      limit,
      error,
    };
  }

  /** The message went on, so what ended its last block is held again. */
  private reopen(): void {
    const text = this.recorder.takeUndecided();
    if (text !== undefined) this.undecided.hold(text);
  }

  private show(text: string): string {
    if (text !== "") this.settings.reply?.addProse(text);
    return text;
  }

  private sourceOf(text: string, isFinal: boolean): ScanSource {
    return { text, isFinal, offered: this.offered, maxDepth: this.limits.depth };
  }

  // biome-ignore lint/complexity/noExcessiveCognitiveComplexity: every character passes this loop, so its places stay in locals.
  private scan(text: string, shown: number, isFinal: boolean): string {
    const { prose, finder, found, recorder, skipped } = this;
    const source = this.sourceOf(text, isFinal);
    const offset = this.length - text.length;
    let visible = "";
    let visibleFrom = shown;
    let proseFrom = 0;
    for (let pos = 0; pos < text.length; ) {
      const code = text.charCodeAt(pos);
      const next = recorder.gap || finder.mayStart(code) ? this.find(source, pos) : NONE;
      if (next.kind !== "none" || next.miss) {
        visible += this.show(text.slice(visibleFrom, pos));
        visibleFrom = Math.max(visibleFrom, pos);
        found.readProse(text.slice(proseFrom, pos));
        proseFrom = pos;
      }
      if (next.miss && next.kind !== "broken" && recorder.wantsMiss(next.miss, offset + pos)) {
        recorder.miss(next.miss, this.unread(source, pos, next.miss));
      }
      if (next.kind === "none") {
        if (next.isCloser) found.readLoneCloser();
        skipped?.look(source, pos, offset + pos);
        pos++;
        recorder.gap = undefined;
        if (prose.read(code) && recorder.startMessage(offset + pos)) proseFrom = pos;
        continue;
      }

      const end = "end" in next ? next.end : text.length;
      this.limit = this.limitReached(next, end - pos);
      if (this.limit || next.kind === "broken") {
        const miss = this.limit ? undefined : next.miss;
        recorder.stop(miss, this.unread(source, pos, miss));
        this.isStopped = true;
        return visible + this.show(text.slice(visibleFrom));
      }
      if (next.kind === "more") {
        // The last characters read may turn out to follow the call, so only text inside a value goes early.
        const isText = next.isText === true && next.wake !== undefined && !this.mayBeLostCall(text, pos);
        const shownTo = isText ? text.length : visibleFrom;
        this.undecided.hold(text.slice(pos), next.wake, shownTo - pos, isText);
        return visible + this.show(text.slice(visibleFrom, shownTo));
      }
      if (recorder.markup(next, text.slice(pos, end), offset + pos)) visibleFrom = Math.max(visibleFrom, end);
      proseFrom = pos = end;
    }
    found.readProse(text.slice(proseFrom));
    return visible + this.show(text.slice(visibleFrom));
  }

  private find(source: ScanSource, start: number): Attempt | Stray {
    try {
      return this.finder.find(source, start, this.recorder.gap);
    } catch (error) {
      this.error = error;
      return { kind: "broken" };
    }
  }

  /** A call to an unknown tool is ordinary text unless its marker says otherwise. Then a second reply may replace it. */
  private mayBeLostCall(text: string, start: number): boolean {
    return this.settings.reply !== undefined && UNMISTAKABLE.test(firstTag(text, start));
  }

  /** Markup is cut off if more text could have made it whole. */
  private unread(source: ScanSource, pos: number, miss: Miss | undefined): UnreadMarkup {
    const mayBeCutOff = source.isFinal && miss !== undefined && miss.grammar !== UNKNOWN_FORMAT;
    const isCutOff = mayBeCutOff && this.find({ ...source, isFinal: false }, pos).kind === "more";
    return { text: source.text, pos, offset: this.length - source.text.length, isCutOff };
  }

  private limitReached(next: Attempt | Stray, length: number): LimitName | undefined {
    if (next.kind === "broken") return next.limit;
    if (length > this.limits.heldText) return "heldText";
    return next.kind === "read" && this.found.count + next.calls.length > this.limits.calls ? "calls" : undefined;
  }

  private unknownUnmarked(): PassedOver[] {
    const { head, isEmpty } = this.found;
    const { messageStart } = this.recorder;
    const isWhole = isEmpty && !this.isStopped && head.length === this.length - messageStart;
    if (!this.settings.unmarked || !isWhole) return [];
    const left = unknownUnmarked(this.sourceOf(head, true), this.grammars, messageStart);
    return left ? [left] : [];
  }
}
