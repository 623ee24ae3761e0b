import { isString } from "../../base/option-checks.js";
import { type RepairEvent, reportableName } from "../../events/event.js";
import { isRecord } from "../../json/value.js";
import type { Encoded } from "./codec.js";
import type { SessionEntry } from "./host.js";

export const ENTRY_TYPE = "tool-repair";
// No call in the message carries a record of these.
const NO_CALL = new Set(["stripped", "ignored", "phantom", "asked"]);

/** One thing that happened in a turn. */
export interface Mark {
  readonly outcome: string;
  /** The rules that applied, the grammar, and the reason. */
  readonly causes: readonly string[];
  readonly tool?: string | undefined;
  /** Which call it was, counted from 1, when the turn had several. */
  readonly position?: number | undefined;
  readonly note?: string | undefined;
  /** What a second request brought. */
  readonly result?: string | undefined;
  readonly observed?: true | undefined;
}

/** What the indicator and `/repair-stats` read. pi stores it in the session, so every version must stay readable. */
export interface RepairEntry {
  readonly version: 1;
  readonly model: string;
  readonly marks: readonly Mark[];
  readonly warnings: readonly string[];
}

export function makeEntry({ message, calls, warnings }: Encoded, events: readonly RepairEvent[]): RepairEntry {
  const onCalls = calls.flatMap(({ block, record }, at): Mark[] => {
    if (!record) return [];
    const { outcome, grammar, rules, note, error } = record;
    const position = calls.length > 1 ? at + 1 : undefined;
    const causes = [grammar, ...rules].filter(isString);
    return [{ outcome, causes, tool: reportableName(block.name), position, note: error ?? note }];
  });
  const others = events
    .filter((event) => event.observed || NO_CALL.has(event.outcome))
    .map(({ outcome, grammar, rules, reason, result, tool, observed }): Mark => {
      return { outcome, causes: [grammar, ...rules, reason].filter(isString), tool, result, observed };
    });
  return { version: 1, model: message.model, marks: [...onCalls, ...others], warnings };
}

/** Nothing comes back for another extension's entry, or for one that is damaged or of a later version. */
export function readEntry({ customType, data }: SessionEntry): RepairEntry | undefined {
  if (customType !== ENTRY_TYPE || !isRecord(data) || data.version !== 1) return undefined;
  const { model, marks, warnings } = data;
  const isValid = isString(model) && Array.isArray(marks) && marks.every(isMark) && isStrings(warnings);
  return isValid ? { version: 1, model, marks, warnings } : undefined;
}

function isStrings(value: unknown): value is string[] {
  return Array.isArray(value) && value.every(isString);
}

function isMark(mark: unknown): mark is Mark {
  return isRecord(mark) && isString(mark.outcome) && isStrings(mark.causes) && isString(mark.note ?? "");
}

export function outcomeText({ outcome, observed }: Mark): string {
  const text = outcome === "asked" ? "asked again" : outcome;
  return observed ? `would be ${text}` : text;
}
