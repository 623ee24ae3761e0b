import type { RepairEvent } from "../pipeline/events.js";

/** Users keep their logs, so `tool-repair stats` must go on reading every version that was ever written. */
export const LOG_VERSION = 1;

const MAX_ISSUES = 20;
const MAX_NAME_LENGTH = 200;

/** Each field is named here, so that nothing added to events later reaches the disk by accident. */
export function logLine(event: RepairEvent, time: Date): string {
  const record = {
    version: LOG_VERSION,
    time: time.toISOString(),
    model: event.model.slice(0, MAX_NAME_LENGTH),
    tool: event.tool?.slice(0, MAX_NAME_LENGTH),
    outcome: event.outcome,
    rules: event.rules,
    grammar: event.grammar,
    reason: event.reason,
    issues: event.issues.slice(0, MAX_ISSUES).map(({ code, path, expected, received }) => {
      return { code, path: path?.slice(0, MAX_NAME_LENGTH), expected, received };
    }),
    fingerprint: event.fingerprint,
    observed: event.observed,
  };
  return `${JSON.stringify(record)}\n`;
}
