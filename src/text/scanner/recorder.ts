import type { HeldReply } from "../held-reply.js";
import type { Prose } from "../prose/prose.js";
import type { MarkupReading, Miss } from "./attempt.js";
import type { FoundMarkup } from "./found-markup.js";
import type { Gap, Stray } from "./markup-finder.js";
import { type Lead, meansUnknownTool, type PassedOver, passedOver, wasTried } from "./passed-over.js";
import { CLOSER, firstTag, UNMISTAKABLE } from "./signs.js";
import { placeOfMarkers, type StrayMarkers } from "./stray-markers.js";

/** Markup at `pos` in `text` that could not be read. `offset` is where that text starts in the message. */
export interface UnreadMarkup {
  readonly text: string;
  readonly pos: number;
  readonly offset: number;
  readonly isCutOff: boolean;
}

const LONGEST_INDENT = 66;

/** Takes note of what the scan meets, and keeps its place between one piece of markup and the next. */
export class Recorder {
  gap: Gap | undefined = "message";
  /** Where the message proper starts, after any leading thought. */
  messageStart = 0;
  /** Text that ended a block, and whose fate only the end of the response decides. */
  unmarked: string | undefined;
  stray: StrayMarkers | undefined;
  /** A marker that opens a call was removed, although no call was read from it. */
  hasLoneOpener = false;
  private gapBeforeUnmarked: Gap | undefined;
  /** Where the opener of the last false start ended. One may be met at its outer tag and again at its inner one. */
  private missedTo = 0;

  constructor(
    private readonly found: FoundMarkup,
    private readonly prose: Prose,
    private readonly explains: boolean,
    private readonly reply: HeldReply | undefined,
  ) {}

  /** A leading thought has ended. The message starts anew here, unless the thought held markup. Says whether it does. */
  startMessage(offset: number): boolean {
    if (!this.found.isEmpty) return false;
    this.found.restart();
    this.gap = "message";
    this.messageStart = offset;
    return true;
  }

  /** Forgets the text that ended the last block, and returns it to be read again. */
  takeUndecided(): string | undefined {
    const text = this.unmarked ?? this.stray?.text;
    if (this.unmarked !== undefined) {
      this.found.forgetLast();
      this.gap = this.gapBeforeUnmarked;
    }
    this.unmarked = this.stray = undefined;
    return text;
  }

  wantsMiss(miss: Miss, offset: number): boolean {
    return !this.found.isFull && offset >= this.missedTo && !miss.isLookalike && this.lead !== "word";
  }

  /** An opener with no readable body, after which the scan goes on. */
  miss(miss: Miss, unread: UnreadMarkup): void {
    this.leaveUnread(miss, unread, false);
    this.missedTo = unread.offset + miss.bodyStart;
  }

  /** The scan ends here: at a broken call, or with no `miss`, at a limit or a fault. */
  stop(miss: Miss | undefined, unread: UnreadMarkup): void {
    this.leaveUnread(miss, unread, true);
    this.found.readProse(unread.text.slice(unread.pos));
  }

  /** Takes note of what was read, and says whether its text is removed. */
  markup(reading: MarkupReading | Stray, text: string, offset: number): boolean {
    if (reading.kind === "stray") {
      this.stray = { text, grammar: reading.grammar.id, place: placeOfMarkers(this.prose.markdown) };
      return true;
    }
    if (reading.calls.length === 0) return this.marker(reading, text);
    const { kind, grammar, calls } = reading;
    const isVisible = kind === "text" || calls.some((call) => !call.tool);
    if (isVisible) this.visibleCall(reading, text, offset + text.search(/\S/));
    else this.removedCall(reading, text);
    this.prose.skipCall();
    this.gap = kind === "read" ? { grammar, isVisible } : undefined;
    return !isVisible;
  }

  private get lead(): Lead {
    if (this.gap) return "nothing";
    return this.prose.markdown.afterWord ? "word" : "break";
  }

  private leaveUnread(miss: Miss | undefined, unread: UnreadMarkup, endsScan: boolean): void {
    const left = miss && this.reportOf(miss, unread);
    if (left && (miss.isOffered || UNMISTAKABLE.test(firstTag(unread.text, unread.pos)))) this.reply?.hold();
    this.found.leave({ isUnread: true, endsScan, report: () => left });
  }

  private reportOf(miss: Miss, { text, pos, offset, isCutOff }: UnreadMarkup): PassedOver | undefined {
    const isWorthIt = this.explains || wasTried(miss, isCutOff, this.lead);
    if (!isWorthIt || offset + pos < this.missedTo) return undefined;
    const indent = Math.max(text.slice(pos, pos + LONGEST_INDENT).search(/\S/), 0);
    return passedOver(isCutOff ? "cut-off" : "damaged", miss, offset + pos + indent);
  }

  private marker({ grammar: { id, body } }: MarkupReading, text: string): boolean {
    const { gap, found } = this;
    if (typeof gap === "object") {
      found.readCloser(text);
      if (!gap.isVisible) this.reply?.addMarkup("marked", text);
      return !gap.isVisible;
    }
    found.debris ??= id;
    this.hasLoneOpener ||= body.type === "none" && body.place === "last" && !CLOSER.test(firstTag(text));
    if (!text.includes("</")) return true;
    found.readLoneCloser();
    found.readProse(text);
    return true;
  }

  private removedCall({ calls, grammar }: MarkupReading, text: string): void {
    this.found.add(calls, grammar, text, this.prose.hasQuotationMarks);
    if (grammar.at !== "message") {
      this.reply?.addMarkup("marked", text);
      return;
    }
    this.unmarked = text;
    this.gapBeforeUnmarked = this.gap;
  }

  /** A whole call that stays in the text, since it names an unknown tool, or has no marker and is not the whole message. */
  private visibleCall(reading: MarkupReading, text: string, offset: number): void {
    const { lead, explains, reply } = this;
    const isUnknown = reading.kind === "read";
    const left = passedOver(isUnknown ? "unknown-tool" : "among-text", reading, offset);
    const isMeant = (isLast: boolean): boolean =>
      isUnknown
        ? meansUnknownTool(text, reading.toolName ?? "", lead, isLast)
        : reply !== undefined && !reading.isMention;
    if (isMeant(true) && (!isUnknown || UNMISTAKABLE.test(firstTag(text)))) reply?.hold();
    this.found.leave({ report: (isLast) => (explains || isMeant(isLast) ? left : undefined) });
  }
}
