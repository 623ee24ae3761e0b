import { paint, printable } from "../terminal.js";
import { ADVICE_TITLE } from "./advice.js";
import { count, percent } from "./figures.js";
import { sectionsOf, spanOf, type Table, tablesOf } from "./layout.js";
import type { StatsReport } from "./report.js";

export function reportText(report: StatsReport): string {
  const sections = sectionsOf(report).map(({ title, summary }) => {
    const { calls, repairRate, unrepairedRate } = summary.total;
    const rates = `, ${percent(repairRate)} repaired or recovered, ${percent(unrepairedRate)} unrepaired`;
    const heading = [
      paint("bold", title),
      spanOf(summary),
      `${count(calls)} ${calls === 1 ? "call" : "calls"}${repairRate === null ? "" : rates}`,
      ...summary.notices.map((notice) => paint("yellow", printable(notice))),
    ];
    const tables = Object.values(tablesOf(summary)).filter(({ rows }) => rows.length > 0);
    return [heading.join("\n"), ...tables.map(tableText)].join("\n\n");
  });
  return [sections.join("\n\n\n") || "No events.", adviceText(report.advice)].filter(Boolean).join("\n\n");
}

export function adviceText(advice: readonly string[]): string {
  return advice.length === 0 ? "" : [paint("bold", ADVICE_TITLE), ...advice.map(printable)].join("\n");
}

export function tableText({ title, head, textColumns, rows, footer }: Table): string {
  const cells = [head, ...rows].map((row) => row.map((cell) => printable(cell).normalize()));
  const widths = head.map((_, column) => cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  const pad = (cell: string, column: number): string =>
    textColumns.includes(column) ? cell.padEnd(widths[column] ?? 0) : cell.padStart(widths[column] ?? 0);
  const [heading = "", ...lines] = cells.map((row) => row.map(pad).join("  ").trimEnd());
  return [paint("bold", title), paint("dim", heading), ...lines, ...(footer ? [footer] : [])].join("\n");
}
