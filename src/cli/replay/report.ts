import { count, type Table } from "../stats/layout.js";
import { type ModelRow, type Summary, summarize } from "../stats/summary.js";
import { type Findings, placeText, type ValidChange } from "./findings.js";
import { type BadLine, lineText, type Run } from "./run.js";

/** Saved calls often carry no time, so the figures have none. */
type Figures = Omit<Summary, "from" | "to" | "periodMinutes" | "models" | "unrepaired"> & {
  readonly models: readonly Omit<ModelRow, "periods">[];
  readonly unrepaired: readonly Omit<Summary["unrepaired"][number], "latest">[];
};

/** What `replay --json` prints. It holds no argument values and no message text. */
export interface ReplayReport {
  readonly version: 1;
  readonly files: { read: number; passedOver: number; skipped: readonly { file: string; cause: string }[] };
  readonly badLines: { count: number; first: readonly BadLine[] };
  /** Of the calls that were checked. */
  readonly summary: Figures | null;
  readonly validChanges: readonly ValidChange[];
  readonly unchecked: readonly { name: string; calls: number }[];
  readonly exempt: number;
  readonly secondRequests: number;
}

const MAX_NAMED = 5;

export function summaryOf({ findings: { tally } }: Run): Summary | null {
  return tally.models.size > 0 ? summarize(tally, true) : null;
}

export function reportOf(run: Run, summary: Summary | null, passedOver: number): ReplayReport {
  const { validChanges, unchecked, exempt, secondRequests } = run.findings;
  return {
    version: 1,
    files: { read: run.files, passedOver, skipped: run.skipped.map(({ file, cause }) => ({ file, cause })) },
    badLines: { count: run.badLineCount, first: run.badLines },
    summary: summary && withoutTimes(summary),
    validChanges,
    unchecked: [...unchecked].map(([name, calls]) => ({ name, calls })).sort((a, b) => b.calls - a.calls),
    exempt,
    secondRequests,
  };
}

function withoutTimes({ from: _from, to: _to, periodMinutes: _minutes, ...figures }: Summary): Figures {
  return {
    ...figures,
    models: figures.models.map(({ periods: _, ...row }) => row),
    unrepaired: figures.unrepaired.map(({ latest: _, ...row }) => row),
  };
}

/** What could not be read. A file that the user named is always told of. */
export function readingNotices({ skipped, badLines, badLineCount }: Run): string[] {
  const found = skipped.filter(({ isNamed }) => !isNamed);
  const told = [...skipped.filter(({ isNamed }) => isNamed), ...found.slice(0, MAX_NAMED)];
  const named = badLines.slice(0, MAX_NAMED);
  return [
    ...told.map(({ cause }) => cause),
    found.length > MAX_NAMED && `Other files in folders that can't be used: ${count(found.length - MAX_NAMED)}.`,
    ...named.map((bad) => `Skipped in ${bad.file}: ${lineText(bad)} ${bad.fault}.`),
    badLineCount > 0 && `Lines skipped in all: ${count(badLineCount)}.`,
  ].filter((notice) => notice !== false);
}

/** What the figures leave out, and what to do about it. */
export function figureNotices({ unchecked, exempt, secondRequests }: ReplayReport, findings: Findings): string[] {
  const { recoverable } = findings;
  const calls = unchecked.reduce((sum, tool) => sum + tool.calls, 0);
  const names = unchecked.slice(0, MAX_NAMED).map(({ name }) => name);
  const tools = names.join(", ") + (unchecked.length > names.length ? " and others" : "");
  return [
    findings.calls === 0 &&
      "No call was found in the format of chat completions, Messages, Responses, the AI SDK or pi, or as text.",
    calls > 0 && `Calls not checked, for want of a schema: ${count(calls)} (${tools}). Give the schemas with --tools.`,
    exempt > 0 && `Calls not checked, because their tools are exempt: ${count(exempt)}.`,
    recoverable > 0 &&
      `Calls printed as text: ${count(recoverable)}. Add --leaked-calls recover to see which of them would run.`,
    secondRequests > 0 && `Replies after which the model would be asked again: ${count(secondRequests)}.`,
  ].filter((notice) => notice !== false);
}

/** It is never shortened: this is the risk that a team wants to see. */
export function validChangeTable({ validChanges }: ReplayReport): Table {
  return {
    title: `Valid calls that would change: ${count(validChanges.length)}`,
    head: ["where", "call", "model", "tool", "outcome", "rules"],
    textColumns: [0, 1, 2, 3, 4, 5],
    rows: validChanges.map((change) => {
      const { toolCallId = "", model, tool = "", outcome, rules } = change;
      return [placeText(change), toolCallId, model, tool, outcome, rules.join(", ")];
    }),
    footer: undefined,
  };
}
