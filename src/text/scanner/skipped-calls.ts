// Calls that the scan itself has no need to read. Finding them changes nothing but `passedOver`.

import type { OfferedTools } from "../../markup/cursor.js";
import type { GrammarSet } from "../grammars/grammar-set.js";
import type { Prose } from "../prose/prose.js";
import { attempt, type ScanSource } from "./attempt.js";
import type { MarkupFinder } from "./markup-finder.js";
import { type PassedOver, passedOver } from "./passed-over.js";

/** Bounds the work on a reply that is full of false starts. */
const MOST_READINGS = 300;
// `{"name": "Ada", …}` is a record, and `print(end="")` is code.
const TOOL_LIKE_NAME = /^[a-z_][\w.-]*$/;
const JSON_OR_LIST = /^[{[]/;

/** A whole message with no marker that would be a call, if its tool had been offered. */
export function unknownUnmarked(source: ScanSource, grammars: GrammarSet, offset: number): PassedOver | undefined {
  const start = source.text.search(/\S/);
  if (!JSON_OR_LIST.test(source.text.charAt(start))) return undefined;
  const anyName: OfferedTools = { tools: [], find: (name) => ({ name, inputSchema: {} }) };
  const found = attempt({ ...source, offered: anyName }, start, grammars.unmarked);
  if (found.kind !== "read") return undefined;
  const names = found.calls.map(({ tool }) => tool?.name ?? "");
  const toolName = names.find((name) => !source.offered.find(name));
  if (toolName === undefined || !TOOL_LIKE_NAME.test(toolName)) return undefined;
  return passedOver("unknown-tool", { grammar: found.grammar, toolName }, offset + start);
}

/** Reads the calls that the scan skips: those in quotations and thoughts, in mid-line or among text. It needs the whole text. */
export class SkippedCalls {
  readonly found: PassedOver[] = [];
  private readings = 0;
  private readTo = 0;

  constructor(
    private readonly grammars: GrammarSet,
    private readonly finder: MarkupFinder,
    private readonly prose: Prose,
  ) {}

  /** Looks at a place that the scan takes for prose. `offset` is its place in the message. */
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
