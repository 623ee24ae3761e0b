import type { GrammarSet } from "../../text/grammars/grammar-set.js";
import type { Prose } from "../../text/prose/prose.js";
import { attempt, type ScanSource } from "../../text/scanner/attempt.js";
import type { MarkupFinder } from "../../text/scanner/markup-finder.js";
import { type PassedOver, passedOver } from "../../text/scanner/passed-over.js";
import type { Explainer } from "../../text/scanner/scanner.js";
import { JSON_OR_LIST } from "../../text/scanner/unknown-unmarked.js";

/** Bounds the work on a reply that is full of false starts. */
const MOST_READINGS = 300;

/** Reads the calls that the scan skips: those in quotations and thoughts, in mid-line or among text. It needs the whole text. */
export class SkippedCalls implements Explainer {
  readonly found: PassedOver[] = [];
  private readings = 0;
  private readTo = 0;

  constructor(
    private readonly grammars: GrammarSet,
    private readonly finder: MarkupFinder,
    private readonly prose: Prose,
  ) {}

  look(source: ScanSource, pos: number, offset: number): void {
    if (offset < this.readTo || this.readings >= MOST_READINGS) return;
    const marked = this.finder.marked(source, pos);
    const mayBeUnmarked = this.prose.markdown.atLineStart || JSON_OR_LIST.test(source.text.charAt(pos));
    const found = marked.kind === "none" && mayBeUnmarked ? attempt(source, pos, this.grammars.unmarked) : marked;
    if (found.kind !== "none") this.readings++;
    if (!("calls" in found) || found.calls.length === 0) return;
    this.readTo = offset + found.end - pos;
    const gate = this.prose.aside ?? "mid-line";
    this.found.push(passedOver(found === marked || gate === "drafted" ? gate : "among-text", found, offset));
  }
}
