import { UsageError } from "../command.js";
import { nameOf, PLAIN_TEXT, readLines } from "../read-text.js";
import { adviceFor } from "./advice.js";
import { readLogRecord } from "./log-record.js";
import { type Summary, summarize } from "./summary.js";
import { Tally } from "./tally.js";

/** What `stats --json` prints. */
export interface StatsReport {
  readonly version: 1;
  readonly lines: { events: number; unreadable: number; laterVersion: number };
  /** What was skipped, and where. */
  readonly notices: readonly string[];
  /** Events from normal operation, and from observe mode. They are never added together. */
  readonly applied: Summary | null;
  readonly observed: Summary | null;
  /** What to do next, in at most three lines. */
  readonly advice: readonly string[];
}

/** Far above what `fileLog` writes. */
const MAX_LINE_LENGTH = 262_144;
const RECORD_START = '{"version":';

export async function readReport(paths: readonly string[]): Promise<StatsReport> {
  const logs = new Logs();
  for (const path of paths) await logs.read(path);
  const { lines, firstFault } = logs;
  const notices = [
    firstFault && `Unreadable lines skipped: ${lines.unreadable}. For example, ${firstFault}.`,
    lines.laterVersion > 0 && `Lines in a later log version skipped: ${lines.laterVersion}. Upgrade to read them.`,
  ].filter((notice) => typeof notice === "string");
  const summary = (tally: Tally): Summary | null => (tally.models.size > 0 ? summarize(tally) : null);
  const [applied, observed] = [summary(logs.applied), summary(logs.observed)];
  const advice = adviceFor([applied, observed].filter((one) => one !== null));
  return { version: 1, lines, notices, applied, observed, advice };
}

class Logs {
  readonly applied = new Tally();
  readonly observed = new Tally();
  readonly lines = { events: 0, unreadable: 0, laterVersion: 0 };
  firstFault: string | undefined;

  async read(path: string): Promise<void> {
    const file = { line: 0, isLog: false, fault: undefined as string | undefined };
    const readLine = (line: string): void => {
      file.line++;
      if (line === "") return;
      const fault = this.add(line);
      // A log may hold nothing but a torn line.
      file.isLog ||= !fault || (file.line === 1 && isTornRecord(line));
      file.fault ??= fault && `line ${file.line} of ${nameOf(path)} ${fault}`;
    };
    // Trimming also takes off the byte-order marks of files that were joined.
    for await (const lines of readLines(path, MAX_LINE_LENGTH)) for (const line of lines) readLine(line.trim());
    if (file.fault && !file.isLog) {
      const expected = "Expected a log from fileLog, with one record on each line";
      throw new UsageError(`${expected}, but ${file.fault}. ${PLAIN_TEXT}.`);
    }
    this.firstFault ??= file.fault;
  }

  /** Counts one line. For one that is no record, it says what is wrong. */
  private add(line: string): string | undefined {
    const record = readLogRecord(line);
    if (record === "later-version") this.lines.laterVersion++;
    else if ("fault" in record) {
      this.lines.unreadable++;
      return record.fault;
    } else {
      this.lines.events++;
      (record.observed ? this.observed : this.applied).add(record);
    }
    return undefined;
  }
}

function isTornRecord(line: string): boolean {
  return !line.endsWith("}") && RECORD_START.startsWith(line.slice(0, RECORD_START.length));
}
