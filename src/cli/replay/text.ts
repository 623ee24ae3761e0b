import { count, percent } from "../stats/figures.js";
import { tablesOf } from "../stats/layout.js";
import { CALL_KINDS } from "../stats/log-record.js";
import type { Summary } from "../stats/summary.js";
import { adviceText, tableText } from "../stats/text.js";
import { paint, printable } from "../terminal.js";
import type { Example } from "./examples.js";
import { askedAgainTable, figureNotices, type ReplayReport, turnFigures, validChangeTable } from "./report.js";
import type { ReplayRun } from "./run.js";

const LABEL_WIDTH = 8;

export function replayText(report: ReplayReport, summary: Summary | null, run: ReplayRun): string {
  const notices = [...figureNotices(report, run), ...(summary?.notices ?? [])];
  const heading = [
    paint("bold", `Checked ${counted(summary?.total.calls ?? 0, "call")} in ${counted(report.files.read, "file")}`),
    ...(summary ? outcomeLines(summary) : []),
    ...turnFigures(report),
    ...notices.map((notice) => paint("yellow", printable(notice))),
  ].join("\n");
  if (!summary) return heading;

  const tables = Object.values({ ...tablesOf(summary), asked: askedAgainTable(report) }).filter(
    ({ rows }) => rows.length > 0,
  );
  const examples = run.results.examples.all().map(exampleText);
  const changes = validChangeTable(report);
  return [
    heading,
    ...tables.map(tableText),
    ...(examples.length > 0 ? [[paint("bold", "Examples"), ...examples].join("\n")] : []),
    changes.rows.length > 0 ? tableText(changes) : paint("green", "No valid call would change."),
    run.results.validExamples.all().map(exampleText).join("\n"),
    adviceText(report.advice),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function counted(number: number, noun: string): string {
  return `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
}

function outcomeLines({ total }: Summary): string[] {
  const width = count(total.calls).length;
  return CALL_KINDS.filter((kind) => total[kind] > 0).map((kind) => {
    const share = percent(total[kind] / total.calls).padStart(6);
    return `  ${count(total[kind]).padStart(width)}  ${share}  ${kind === "clean" ? kind : `would be ${kind}`}`;
  });
}

function exampleText({ heading, lines }: Example): string {
  const shown = lines.map(([label, text]) => `  ${paint("dim", label.padEnd(LABEL_WIDTH))}${printable(text)}`);
  return [printable(heading), ...shown].join("\n");
}
