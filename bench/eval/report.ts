import { paired, type Share, type Summary } from "./stats.js";

const percent = (fraction: number) => `${Math.round(fraction * 100)}%`;
const share = ({ count, of }: Share) => (of === 0 ? "–" : `${count}/${of} (${percent(count / of)})`);

const ROWS: Record<string, (summary: Summary) => string | number> = {
  "Tasks solved": (s) => share(s.solved),
  "95% interval": (s) => (s.solved.of === 0 ? "–" : s.interval.map(percent).join(" to ")),
  "Rightly no call": (s) => share(s.rightlyNoCall),
  Requests: (s) => s.requests,
  "Input tokens": (s) => s.inputTokens,
  "Output tokens": (s) => s.outputTokens,
  "Wrong executions, untouched calls": (s) => share(s.wrong.untouched),
  "Wrong executions, changed calls": (s) => share(s.wrong.changed),
  "Wrong executions, calls read from text": (s) => share(s.wrong.recovered),
  "Fault recurrence": (s) => share(s.recurrence),
  "Tasks in which a note was copied": (s) => share(s.notesCopied),
  "Second requests that brought a call": (s) => share(s.asksAnswered),
  "Tasks ended by a server error": (s) => s.serverErrors,
};

function against(summary: Summary, other: Summary): string {
  if (summary === other) return "–";
  const { won, lost, p } = paired(summary.solvedTasks, other.solvedTasks);
  return `${won}, ${lost} (p ${p < 0.001 ? "< 0.001" : `= ${p.toPrecision(2)}`})`;
}

/** A Markdown table with one column for each arm. */
export function report(label: string, arms: Record<string, Summary>): string {
  const header = [label, ...Object.keys(arms)];
  const rows = Object.entries(ROWS).map(([name, cell]) => [name, ...Object.values(arms).map(cell)]);
  const pairs = Object.entries(arms).map(([name, other]) => [
    `Won, lost against ${name}`,
    ...Object.values(arms).map((summary) => against(summary, other)),
  ]);
  return [header, header.map(() => "---"), ...rows, ...pairs].map((cells) => `| ${cells.join(" | ")} |\n`).join("");
}
