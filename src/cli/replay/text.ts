import { count, percent, tablesOf } from "../stats/layout.js";
import { CALL_KINDS } from "../stats/log-record.js";
import type { Summary } from "../stats/summary.js";
import { tableText } from "../stats/text.js";
import { paint, printable } from "../terminal.js";
import type { Example } from "./examples.js";
import type { Findings } from "./findings.js";
import { figureNotices, type ReplayReport, validChangeTable } from "./report.js";

const LABEL_WIDTH = 8;

export function replayText(report: ReplayReport, summary: Summary | null, findings: Findings): string {
  const notices = [...figureNotices(report, findings), ...(summary?.notices ?? [])];
  const heading = [
    paint("bold", `Checked ${counted(summary?.total.calls ?? 0, "call")} in ${counted(report.files.read, "file")}`),
    ...(summary ? outcomeLines(summary) : []),
    ...notices.map((notice) => paint("yellow", printable(notice))),
  ].join("\n");
  if (!summary) return heading;

  const tables = Object.values(tablesOf(summary)).filter(({ rows }) => rows.length > 0);
  const examples = findings.examples.all().map(exampleText);
  const changes = validChangeTable(report);
  return [
    heading,
    ...tables.map(tableText),
    ...(examples.length > 0 ? [[paint("bold", "Examples"), ...examples].join("\n")] : []),
    changes.rows.length > 0 ? tableText(changes) : paint("green", "No valid call would change."),
    findings.validExamples.all().map(exampleText).join("\n"),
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
