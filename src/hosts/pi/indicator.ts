import { type Mark, outcomeText, type RepairEntry } from "./entry.js";
import type { Component, Theme } from "./host.js";
import type { Preferences } from "./settings-file.js";

type Line = readonly [color: Parameters<Theme["fg"]>[0], text: string];

const INDENT = "   ";

/** The lines under a turn's calls. Warnings show even with the indicator off, since text was taken away. */
export function indicator(
  { marks, warnings }: RepairEntry,
  { indicator: isOn, showNotes }: Pick<Preferences, "indicator" | "showNotes">,
  theme: Theme,
): Component | undefined {
  const lines = [
    ...(isOn ? marks.flatMap((mark) => linesFor(mark, showNotes)) : []),
    ...warnings.map((warning): Line => ["warning", `! ${warning}`]),
  ];
  if (lines.length === 0) return undefined;
  return {
    render: (width) => lines.flatMap(([color, text]) => wrap(` ${text}`, width).map((row) => theme.fg(color, row))),
    invalidate() {},
  };
}

function linesFor(mark: Mark, showNotes: boolean): Line[] {
  const { outcome, tool, position, causes, note, result } = mark;
  const isFixed = outcome === "repaired" || outcome === "recovered" || result === "call";
  const isAboutCall = !tool && outcome !== "asked";
  const what = [tool, position && `(call ${position})`, outcomeText(mark), isAboutCall && "call"]
    .filter(Boolean)
    .join(" ");
  const heading = `${what}${causes.length > 0 ? `: ${causes.join(", ")}` : ""}`;
  const notes = showNotes && note ? note.split("\n").map((line): Line => ["dim", `  ${line}`]) : [];
  return [isFixed ? ["accent", `✓ ${heading}`] : ["warning", `! ${heading}`], ...notes];
}

/** pi stops on a row that is too wide, so every character outside ASCII counts as two columns. */
function wrap(text: string, width: number): string[] {
  const columns = (part: string): number => part.length + part.replace(/[ -~]/g, "").length;
  const indent = width > 4 * INDENT.length ? INDENT : "";
  const rows: string[] = [];
  let row = "";
  // Notes quote the model, which must not reach the terminal with control codes.
  for (const word of text.replace(/\p{Cc}/gu, " ").split(/(?= )/)) {
    for (const piece of columns(indent + word) > width ? word : [word]) {
      if (columns(row + piece) <= width) row += piece;
      else {
        rows.push(row);
        row = columns(piece) > width - indent.length ? "" : indent + piece.trimStart();
      }
    }
  }
  return [...rows, row];
}
