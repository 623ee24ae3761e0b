import { adviceFor } from "../stats/advice.js";
import { count } from "../stats/figures.js";
import { type Table, table } from "../stats/layout.js";
import { type ModelRow, type Summary, summarize } from "../stats/summary.js";
import { type AskedAgain, placeText, type ValidChange } from "./results.js";
import { type BadLine, lineText, type ReplayRun } from "./run.js";

/** Saved calls often carry no time, so the figures have none. */
type UndatedSummary = Omit<Summary, "from" | "to" | "periodMinutes" | "models" | "unrepaired"> & {
  readonly models: readonly Omit<ModelRow, "periods">[];
  readonly unrepaired: readonly Omit<Summary["unrepaired"][number], "latest">[];
};

/** What `replay --json` prints. It holds no argument values and no message text. */
export interface ReplayReport {
  readonly version: 1;
  readonly files: { read: number; passedOver: number; skipped: readonly { file: string; cause: string }[] };
  readonly badLines: { count: number; first: readonly BadLine[] };
  /** Of the calls that were checked. */
  readonly summary: UndatedSummary | null;
  readonly validChanges: readonly ValidChange[];
  readonly unchecked: readonly { name: string; calls: number }[];
  readonly exempt: number;
  /** Of the clean calls, those with a fault that nothing would repair and that their tools let through. */
  readonly runAsSent: number;
  readonly lostTurns: number;
  readonly loops: number;
  readonly secondRequests: number;
  /** The first of those requests. */
  readonly askedAgain: readonly AskedAgain[];
  readonly advice: readonly string[];
}

const MAX_NAMED = 5;

export function summaryOf({ results: { tally } }: ReplayRun): Summary | null {
  return tally.models.size > 0 ? summarize(tally, true) : null;
}

export function reportOf(run: ReplayRun, summary: Summary | null, passedOver: number): ReplayReport {
  const { validChanges, unchecked, exempt, runAsSent, lostTurns, secondRequests, askedAgain } = run.results;
  return {
    version: 1,
    files: { read: run.files, passedOver, skipped: run.skipped.map(({ file, cause }) => ({ file, cause })) },
    badLines: { count: run.badLineCount, first: run.badLines },
    summary: summary && withoutTimes(summary),
    validChanges,
    unchecked: [...unchecked].map(([name, calls]) => ({ name, calls })).sort((a, b) => b.calls - a.calls),
    exempt,
    runAsSent,
    lostTurns,
    loops: summary?.loops.reduce((sum, row) => sum + row.count, 0) ?? 0,
    secondRequests,
    askedAgain,
    advice: adviceFor(summary ? [summary] : []),
  };
}

function withoutTimes({ from: _from, to: _to, periodMinutes: _minutes, ...figures }: Summary): UndatedSummary {
  return {
    ...figures,
    models: figures.models.map(({ periods: _, ...row }) => row),
    unrepaired: figures.unrepaired.map(({ latest: _, ...row }) => row),
  };
}

/** What could not be read. A file that the user named is always told of. */
export function readingNotices({ skipped, badLines, badLineCount }: ReplayRun): string[] {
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
export function figureNotices({ unchecked, exempt, runAsSent, summary }: ReplayReport, run: ReplayRun): string[] {
  const calls = unchecked.reduce((sum, tool) => sum + tool.calls, 0);
  const names = unchecked.slice(0, MAX_NAMED).map(({ name }) => name);
  const tools = names.join(", ") + (unchecked.length > names.length ? " and others" : "");
  const printed = summary?.printed.reduce((sum, row) => sum + row.count, 0) ?? 0;
  return [
    run.results.calls + printed === 0 && "No call was found, either in a format that replay reads or as text.",
    calls > 0 && `Calls not checked, for want of a schema: ${count(calls)} (${tools}). Give the schemas with --tools.`,
    exempt > 0 && `Calls not checked, because their tools are exempt: ${count(exempt)}.`,
    ...[...run.assumedTools].map((host) => `With none saved, the schemas of built-in tools are those of ${host}.`),
    runAsSent > 0 &&
      `Calls counted as clean that have a fault which their tool allows, such as an unknown key: ${count(runAsSent)}. They run as sent, and a log calls them declined.`,
    printed > 0 &&
      !run.recovers &&
      `Calls printed as text: ${count(printed)}. Add --leaked-calls recover to see which of them would run.`,
  ].filter((notice) => notice !== false);
}

/** The figures about whole turns, each with its label. */
export function turnFigures({ lostTurns, secondRequests, loops }: ReplayReport): string[] {
  const figures = [
    ["Lost turns", lostTurns],
    ["Requests that would have been asked again", secondRequests],
    ["Loops", loops],
  ] as const;
  return figures.filter(([, total]) => total > 0).map(([label, total]) => `${label}: ${count(total)}`);
}

export function askedAgainTable({ askedAgain, secondRequests }: ReplayReport): Table {
  const title = "Requests that would have been asked again";
  const shown = table(
    title,
    ["where", "model", "reason"],
    askedAgain,
    (row) => [placeText(row), row.model, row.reason],
    [0, 1, 2],
  );
  const more = secondRequests - shown.rows.length;
  return {
    ...shown,
    footer: more > 0 ? `${count(more)} more. --json lists the first ${count(askedAgain.length)}.` : undefined,
  };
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
