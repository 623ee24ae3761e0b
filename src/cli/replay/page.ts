import { dashboard } from "../stats/dashboard.js";
import type { Summary } from "../stats/summary.js";
import {
  askedAgainTable,
  figureNotices,
  type ReplayReport,
  readingNotices,
  turnFigures,
  validChangeTable,
} from "./report.js";
import type { ReplayRun } from "./run.js";

/** The dashboard of `stats`, as it would be after these calls in observe mode. */
export function replayPage(run: ReplayRun, report: ReplayReport, summary: Summary | null): string {
  const notices = [
    ...readingNotices(run),
    ...turnFigures(report),
    ...figureNotices(report, run),
    summary !== null && report.validChanges.length === 0 && "No valid call would change.",
    summary !== null && run.hasFileTimes && "Calls that were saved with no time are shown at the time of their file.",
  ].filter((notice) => notice !== false);
  const lines = { events: run.results.calls, unreadable: run.badLineCount, laterVersion: 0 };
  return dashboard({ version: 1, lines, notices, applied: null, observed: summary, advice: report.advice }, [
    validChangeTable(report),
    askedAgainTable(report),
  ]);
}
