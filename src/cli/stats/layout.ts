import { count, percent } from "./figures.js";
import { CALL_KINDS, OTHER_KINDS } from "./log-record.js";
import type { StatsReport } from "./report.js";
import type { NamedFigures, ShareRow, Summary } from "./summary.js";

/** A table that the terminal and the dashboard both show. */
export interface Table {
  readonly title: string;
  readonly head: readonly string[];
  /** The columns that hold text. The rest hold figures. */
  readonly textColumns: readonly number[];
  readonly rows: readonly (readonly string[])[];
  /** Says how many rows were left out. */
  readonly footer: string | undefined;
}

const MAX_ROWS = 20;

export function sectionsOf({ applied, observed }: StatsReport): { title: string; summary: Summary }[] {
  return [
    ...(applied ? [{ title: "Applied: what was done", summary: applied }] : []),
    ...(observed ? [{ title: "Observed: what would have been done", summary: observed }] : []),
  ];
}

export function tablesOf(summary: Summary) {
  const withCalls = summary.models.filter(({ calls }) => calls > 0);
  const withOthers = summary.models.filter(({ otherEvents }) => Object.values(otherEvents).some(Boolean));
  return {
    models: outcomeTable("By model", "model", withCalls),
    tools: outcomeTable("By tool", "tool", summary.tools),
    tags: outcomeTable("By tag", "tag", summary.tags),
    rules: shareTable("By rule", "rule", summary.rules),
    grammars: shareTable("By grammar", "grammar", summary.grammars),
    unrepaired: unrepairedTable(summary),
    ...breakdownTables(summary),
    others: table("Events that are not counted as calls", ["model", ...OTHER_KINDS], withOthers, (row) => [
      row.name,
      ...OTHER_KINDS.map((kind) => count(row.otherEvents[kind])),
    ]),
  } satisfies Record<string, Table>;
}

function outcomeTable(title: string, label: string, rows: readonly NamedFigures[]): Table {
  return table(title, [label, "calls", ...CALL_KINDS, "repair rate", "unrepaired"], rows, (row) => [
    row.name,
    ...[row.calls, ...CALL_KINDS.map((kind) => row[kind])].map(count),
    ...[row.repairRate, row.unrepairedRate].map(percent),
  ]);
}

function shareTable(title: string, label: string, rows: readonly ShareRow[]): Table {
  return table(title, [label, "calls", "of all calls"], rows, (row) => [row.name, count(row.calls), percent(row.rate)]);
}

function unrepairedTable({ unrepaired }: Summary): Table {
  const hasIds = unrepaired.some(({ latest }) => latest.toolCallId !== undefined);
  return table(
    "Commonest faults that could not be repaired",
    ["fingerprint", "calls", "tool", "outcome", "fault", "models", ...(hasIds ? ["latest call"] : [])],
    unrepaired,
    (row) => [
      row.fingerprint,
      count(row.count),
      row.tool,
      row.outcome,
      row.description,
      row.models.join(", "),
      ...(hasIds ? [row.latest.toolCallId ?? ""] : []),
    ],
    [0, 2, 3, 4, 5, 6],
  );
}

function breakdownTables(summary: Summary) {
  const { effects, unknownKeys, asked, lostTokens, adapted, loops, rejected, ignored, answers, answerFaults } = summary;
  return {
    unknownKeys: table(
      "Unknown keys",
      ["tool", "key", "missing beside it", "calls"],
      unknownKeys,
      (row) => [row.tool, row.key, row.missing, count(row.count)],
      [0, 1, 2],
    ),
    effects: table(
      "Repairs that a tool's effect stopped",
      ["tool", "effect", "calls"],
      effects,
      (row) => [row.tool, row.effect, count(row.count)],
      [0, 1],
    ),
    asked: table(
      "Second requests",
      ["model", "reason", "requests", "brought a call", "brought an answer", "failed"],
      asked,
      (row) => [row.model, row.reason, ...[row.count, row.call, row.answer, row.failed].map(count)],
      [0, 1],
    ),
    lostTokens: table(
      "Tokens of the requests that were asked again",
      ["model", "requests", "input", "output"],
      lostTokens,
      (row) => [row.model, ...[row.count, row.inputTokens, row.outputTokens].map(count)],
    ),
    adapted: table(
      "Requests that were adapted",
      ["model", "adaptation", "requests", "did not help"],
      adapted,
      (row) => [row.model, row.reason, count(row.count), count(row.failed)],
      [0, 1],
    ),
    loops: table("Loops", ["model", "tool", "loops"], loops, (row) => [row.model, row.tool, count(row.count)], [0, 1]),
    rejected: table(
      "Rejected by the server",
      ["model", "recovered", "asked again", "error passed on"],
      rejected,
      (row) => [row.model, ...[row.recovered, row.asked, row.passedOn].map(count)],
    ),
    ignored: table(
      "Ignored calls in text or reasoning",
      ["model", "reason", "calls"],
      ignored,
      (row) => [row.model, row.reason, count(row.count)],
      [0, 1],
    ),
    answers: table("JSON answers", ["model", "answers", "clean", "repaired", "declined"], answers, (row) => [
      row.model,
      ...[row.count, row.clean, row.repaired, row.declined].map(count),
    ]),
    answerFaults: table(
      "Faults in JSON answers",
      ["outcome", "fault", "answers"],
      answerFaults,
      (row) => [row.outcome, row.description, count(row.count)],
      [0, 1],
    ),
  };
}

export function minuteOf(time: string): string {
  return time.slice(0, 16).replace("T", " ");
}

export function spanOf({ from, to }: Summary): string {
  return `${minuteOf(from)} to ${minuteOf(to)} UTC`;
}

export function table<Row>(
  title: string,
  head: readonly string[],
  rows: readonly Row[],
  cells: (row: Row) => string[],
  textColumns = [0],
): Table {
  const footer = rows.length > MAX_ROWS ? `${count(rows.length - MAX_ROWS)} more are listed by --json.` : undefined;
  return { title, head, textColumns, rows: rows.slice(0, MAX_ROWS).map(cells), footer };
}
