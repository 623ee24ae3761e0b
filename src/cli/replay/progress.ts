import { basename } from "node:path";
import { count } from "../stats/figures.js";
import { printable } from "../terminal.js";
import type { FilePlace } from "./results.js";

const INTERVAL_MS = 100;
const CLEAR_LINE = "\r\u001b[K";

/** One line on standard error that is written over as the run goes on. It shows only on a terminal. */
export class Progress {
  private readonly isShown = process.stderr.isTTY === true && process.env.TERM !== "dumb";
  private due = 0;

  show({ file, line }: FilePlace, calls: number): void {
    if (!this.isShown || performance.now() < this.due) return;
    this.due = performance.now() + INTERVAL_MS;
    const text = `${count(calls)} calls, line ${count(line)} of ${printable(basename(file))}`;
    // A line that wraps can't be written over.
    process.stderr.write(CLEAR_LINE + text.slice(0, (process.stderr.columns || 80) - 1));
  }

  end(): void {
    if (this.isShown) process.stderr.write(CLEAR_LINE);
  }
}
