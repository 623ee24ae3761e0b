import { UsageError } from "../command.js";
import { nameOf, readLines } from "../read-text.js";
import { type LogRecord, readLogRecord } from "./log-record.js";
import { type Summary, summarize } from "./summary.js";
import { Tally } from "./tally.js";

/** What `stats --json` prints. */
export interface Report {
  readonly version: 1;
  readonly lines: { events: number; unreadable: number; laterVersion: number };
  /** What was skipped, and where. */
  readonly notices: readonly string[];
  /** Events from normal operation, and from observe mode. They are never added together. */
  readonly applied: Summary | null;
  readonly observed: Summary | null;
}

/** Far above what `fileLog` writes. */
const MAX_LINE_LENGTH = 262_144;
const RECORD_START = '{"version":';

export async function readReport(paths: readonly string[]): Promise<Report> {
  const [applied, observed] = [new Tally(), new Tally()];
  const lines = { events: 0, unreadable: 0, laterVersion: 0 };
  const count = (record: LogRecord | "later-version"): void => {
    if (record === "later-version") {
      lines.laterVersion++;
      return;
    }
    lines.events++;
    (record.observed ? observed : applied).add(record);
  };
  let firstFault: string | undefined;
  for (const path of paths) {
    let lineNumber = 0;
    let isLog = false;
    let fault: string | undefined;
    await readLines(path, MAX_LINE_LENGTH, (raw) => {
      lineNumber++;
      // This also takes off the byte-order marks of files that were joined.
      const line = raw.trim();
      if (line === "") return;
      const record = readLogRecord(line);
      if (record !== "later-version" && "fault" in record) {
        lines.unreadable++;
        fault ??= `line ${lineNumber} of ${nameOf(path)} ${record.fault}`;
        // A log may hold nothing but a torn line.
        isLog ||= lineNumber === 1 && isTornRecord(line);
        return;
      }
      isLog = true;
      count(record);
    });
    if (fault && !isLog)
      throw new UsageError(`Expected a log from fileLog, with one record on each line, but ${fault}.`);
    firstFault ??= fault;
  }

  const notices = [
    firstFault && `Unreadable lines skipped: ${lines.unreadable}. For example, ${firstFault}.`,
    lines.laterVersion > 0 && `Lines in a later log version skipped: ${lines.laterVersion}. Upgrade to read them.`,
  ].filter((notice) => typeof notice === "string");
  const summary = (tally: Tally): Summary | null => (tally.models.size > 0 ? summarize(tally) : null);
  return { version: 1, lines, notices, applied: summary(applied), observed: summary(observed) };
}

function isTornRecord(line: string): boolean {
  return !line.endsWith("}") && RECORD_START.startsWith(line.slice(0, RECORD_START.length));
}
