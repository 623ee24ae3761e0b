import type { LimitName, Limits } from "../base/limits.js";
import { type Attempt, type Miss, NONE, type Reading, type Source } from "./attempt.js";
import { Bystanders, unknownUnmarked } from "./bystanders.js";
import type { OfferedTools } from "./cursor.js";
import { Findings, type LeakedCall } from "./findings.js";
import type { GrammarSet } from "./grammar-set.js";
import { HeldText } from "./held-text.js";
import { type Gap, MarkupFinder, type Stray } from "./markup-finder.js";
import { type Lead, MOST_PASSED_OVER, meansUnknownTool, type PassedOver, passedOver, wasTried } from "./passed-over.js";
import { Prose } from "./prose/prose.js";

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
  private readonly bystanders: Bystanders | undefined;
  private gap: Gap | undefined = "message";
  /** Text that ended a block, and whose fate only the end of the response decides. */
  private unmarked: string | undefined;
  private stray: { readonly text: string; readonly grammar: string } | undefined;
  /** Places in the message: its end so far, the start of the message proper, and the end of the last false start. */
  private length = 0;
  private messageStart = 0;
  private missedTo = 0;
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
    this.bystanders = explains ? new Bystanders(grammars, this.finder, this.prose) : undefined;
  }

  /** Returns the text that can be shown now. */
  push(chunk: string): string {
    if (this.isStopped) {
      this.findings.readProse(chunk);
      return chunk;
    }
    this.length += chunk.length;
    if (this.unmarked !== undefined || this.stray) this.reopen();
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
    return text.slice(Math.max(shown, this.finder.endOfClosers(this.sourceOf(text, true), this.gap)));
  }

  end(): ScanResult {
    const last = this.flush();
    const { findings, stray, hasNativeCall, unmarked, limit, error } = this;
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
    const { unmarked, stray } = this;
    if (unmarked !== undefined) {
      this.findings.clear();
      this.gap = "message";
    }
    const text = unmarked ?? stray?.text;
    if (text !== undefined) this.held.hold(text);
    this.unmarked = this.stray = undefined;
  }

  private sourceOf(text: string, isFinal: boolean): Source {
    return { text, isFinal, offered: this.offered, maxDepth: this.limits.depth };
  }

  private offsetOf({ text }: Source, pos: number): number {
    return this.length - text.length + pos;
  }

  // Every character of every response passes this loop, so it keeps its places in locals.
  private scan(text: string, shown: number, isFinal: boolean): string {
    const { prose, grammars, finder, findings, bystanders } = this;
    const source = this.sourceOf(text, isFinal);
    let visible = "";
    let visibleFrom = shown;
    let proseFrom = 0;
    for (let pos = 0; pos < text.length; ) {
      const code = text.charCodeAt(pos);
      const mayOpen = this.gap || (grammars.mayStart(code) && !finder.closedGate(code));
      const found = mayOpen ? this.find(source, pos) : NONE;
      if (found.miss && found.kind !== "broken" && !findings.isFull) {
        findings.readProse(text.slice(proseFrom, pos));
        proseFrom = pos;
        this.recordMiss(source, pos, found.miss, false);
      }
      if (found.kind === "none") {
        bystanders?.look(source, pos, this.offsetOf(source, pos));
        pos++;
        // Calls with no marker must be the whole message, which a leading thought is no part of.
        this.gap = prose.read(code) && findings.isEmpty ? "message" : undefined;
        if (this.gap) {
          findings.clear();
          proseFrom = pos;
          this.messageStart = this.offsetOf(source, pos);
        }
        continue;
      }

      findings.readProse(text.slice(proseFrom, pos));
      const end = "end" in found ? found.end : text.length;
      this.limit = this.limitReached(found, end - pos);
      if (this.limit || found.kind === "broken") {
        this.stop(source, pos, found);
        return visible + text.slice(visibleFrom);
      }
      if (found.kind === "more") {
        // The last characters read may turn out to follow the call, so only text inside a value goes early.
        const isText = found.isText === true && found.wake !== undefined;
        const shownTo = isText ? text.length : Math.max(visibleFrom, pos);
        this.held.hold(text.slice(pos), found.wake, shownTo - pos, isText);
        return visible + text.slice(visibleFrom, shownTo);
      }
      if (this.record(found, text.slice(pos, end), this.offsetOf(source, pos))) {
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
      return this.finder.find(source, start, this.gap);
    } catch (error) {
      this.error = error;
      return { kind: "broken" };
    }
  }

  private limitReached(found: Found, length: number): LimitName | undefined {
    if (found.kind === "broken") return found.limit;
    if (length > this.limits.heldText) return "heldText";
    return found.kind === "read" && this.findings.count + found.calls.length > this.limits.calls ? "calls" : undefined;
  }

  private get lead(): Lead {
    if (this.gap) return "nothing";
    return this.prose.markdown.afterWord ? "word" : "break";
  }

  private stop(source: Source, pos: number, found: Found): void {
    if (found.kind === "broken" && found.miss) this.recordMiss(source, pos, found.miss, true);
    else this.findings.leave({ rest: "unread" });
    this.findings.readProse(source.text.slice(pos));
    this.isStopped = true;
  }

  private recordMiss(source: Source, pos: number, miss: Miss, isBroken: boolean): void {
    // One false start may be met at its outer tag and again at its inner one.
    const isKnown = this.offsetOf(source, pos) < this.missedTo;
    this.missedTo = this.offsetOf(source, miss.bodyStart);
    if (!isBroken && (isKnown || this.lead === "word" || miss.isLookalike)) return;
    const isCutOff = source.isFinal && this.find({ ...source, isFinal: false }, pos).kind === "more";
    const isReported = !isKnown && (wasTried(miss, isCutOff, this.lead) || this.bystanders !== undefined);
    const left = passedOver(isCutOff ? "cut-off" : "damaged", miss, this.offsetOf(source, pos) + indentAt(source, pos));
    this.findings.leave({ rest: isBroken ? "damaged" : undefined, report: isReported ? () => left : undefined });
  }

  /** Takes note of what was read, and says whether its text is removed. */
  private record(found: Reading | Stray, markup: string, offset: number): boolean {
    if (found.kind === "stray") {
      this.stray = { text: markup, grammar: found.grammar.id };
      return true;
    }
    if (found.calls.length === 0) return this.recordMarker(found, markup);
    const { kind, grammar, calls } = found;
    const isVisible = kind === "text" || calls.some((call) => !call.tool);
    if (isVisible) this.recordVisible(found, markup, offset + markup.search(/\S/));
    else this.findings.add(calls, grammar, markup, this.prose.hasQuotationMarks);
    this.prose.skipCall();
    this.gap = kind === "read" ? { grammar, isVisible } : undefined;
    if (kind === "read" && grammar.at === "message") this.unmarked = markup;
    return !isVisible;
  }

  private recordMarker({ grammar }: Reading, markup: string): boolean {
    const { gap, findings } = this;
    if (typeof gap === "object") {
      findings.readCloser(markup);
      return !gap.isVisible;
    }
    findings.debris ??= grammar.id;
    findings.readProse(markup);
    return true;
  }

  private recordVisible(found: Reading, markup: string, offset: number): void {
    const { lead } = this;
    const explains = this.bystanders !== undefined;
    const isUnknown = found.kind === "read";
    const left = passedOver(isUnknown ? "unknown-tool" : "among-text", found, offset);
    const isMeant = (isLast: boolean): boolean =>
      isUnknown && meansUnknownTool(markup, found.toolName ?? "", lead, isLast);
    this.findings.leave({ report: (isLast) => (explains || isMeant(isLast) ? left : undefined) });
  }

  private unknownUnmarked(): PassedOver[] {
    const { head, isEmpty } = this.findings;
    const isWhole = isEmpty && !this.isStopped && head.length === this.length - this.messageStart;
    if (!this.readsUnmarked || !isWhole) return [];
    const found = unknownUnmarked(this.sourceOf(head, true), this.grammars, this.messageStart);
    return found ? [found] : [];
  }
}

/** The white space between a gap's start and its markup. */
const indentAt = ({ text }: Source, pos: number): number => Math.max(text.slice(pos, pos + 66).search(/\S/), 0);
