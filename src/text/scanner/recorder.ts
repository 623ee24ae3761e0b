import type { Prose } from "../prose/prose.js";
import type { Miss, Reading } from "./attempt.js";
import type { Findings } from "./findings.js";
import type { Gap, Stray } from "./markup-finder.js";
import { type Lead, meansUnknownTool, type PassedOver, passedOver, wasTried } from "./passed-over.js";

/** Markup at `pos` in `text` that could not be read. `offset` is where that text starts in the message. */
interface Unread {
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
  stray: { readonly text: string; readonly grammar: string } | undefined;
  /** Where the opener of the last false start ended. One may be met at its outer tag and again at its inner one. */
  private missedTo = 0;

  constructor(
    private readonly findings: Findings,
    private readonly prose: Prose,
    private readonly explains: boolean,
  ) {}

  /** Calls with no marker must be the whole message, which a leading thought is no part of. Says whether one can be. */
  startMessage(offset: number): boolean {
    if (!this.findings.isEmpty) return false;
    this.findings.clear();
    this.gap = "message";
    this.messageStart = offset;
    return true;
  }

  /** Forgets the text that ended the last block, and returns it to be read again. */
  takeUndecided(): string | undefined {
    const text = this.unmarked ?? this.stray?.text;
    if (this.unmarked !== undefined) {
      this.findings.clear();
      this.gap = "message";
    }
    this.unmarked = this.stray = undefined;
    return text;
  }

  wantsMiss(miss: Miss, offset: number): boolean {
    return !this.findings.isFull && offset >= this.missedTo && !miss.isLookalike && this.lead !== "word";
  }

  /** An opener with no readable body, after which the scan goes on. */
  miss(miss: Miss, unread: Unread): void {
    const left = this.reportOf(miss, unread);
    this.missedTo = unread.offset + miss.bodyStart;
    this.findings.leave({ report: () => left });
  }

  /** The scan ends here: at a broken call, or with no `miss`, at a limit or a fault. */
  stop(miss: Miss | undefined, unread: Unread): void {
    const left = miss && this.reportOf(miss, unread);
    this.findings.leave({ rest: miss ? "damaged" : "unread", report: () => left });
    this.findings.readProse(unread.text.slice(unread.pos));
  }

  /** Takes note of what was read, and says whether its text is removed. */
  markup(found: Reading | Stray, text: string, offset: number): boolean {
    if (found.kind === "stray") {
      this.stray = { text, grammar: found.grammar.id };
      return true;
    }
    if (found.calls.length === 0) return this.marker(found, text);
    const { kind, grammar, calls } = found;
    const isVisible = kind === "text" || calls.some((call) => !call.tool);
    if (isVisible) this.visibleCall(found, text, offset + text.search(/\S/));
    else this.findings.add(calls, grammar, text, this.prose.hasQuotationMarks);
    this.prose.skipCall();
    this.gap = kind === "read" ? { grammar, isVisible } : undefined;
    if (kind === "read" && grammar.at === "message") this.unmarked = text;
    return !isVisible;
  }

  private get lead(): Lead {
    if (this.gap) return "nothing";
    return this.prose.markdown.afterWord ? "word" : "break";
  }

  private reportOf(miss: Miss, { text, pos, offset, isCutOff }: Unread): PassedOver | undefined {
    const isWorthIt = this.explains || wasTried(miss, isCutOff, this.lead);
    if (!isWorthIt || offset + pos < this.missedTo) return undefined;
    const indent = Math.max(text.slice(pos, pos + LONGEST_INDENT).search(/\S/), 0);
    return passedOver(isCutOff ? "cut-off" : "damaged", miss, offset + pos + indent);
  }

  private marker({ grammar }: Reading, text: string): boolean {
    const { gap, findings } = this;
    if (typeof gap === "object") {
      findings.readCloser(text);
      return !gap.isVisible;
    }
    findings.debris ??= grammar.id;
    findings.readProse(text);
    return true;
  }

  private visibleCall(found: Reading, text: string, offset: number): void {
    const { lead, explains } = this;
    const isUnknown = found.kind === "read";
    const left = passedOver(isUnknown ? "unknown-tool" : "among-text", found, offset);
    const isMeant = (isLast: boolean): boolean =>
      isUnknown && meansUnknownTool(text, found.toolName ?? "", lead, isLast);
    this.findings.leave({ report: (isLast) => (explains || isMeant(isLast) ? left : undefined) });
  }
}
