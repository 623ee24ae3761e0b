import type { RepairEvent, Tags } from "../events/event.js";

/** Users keep their logs, so `tool-repair stats` must go on reading every version that was ever written. */
export const LOG_VERSION = 1;

const MAX_ISSUES = 20;
const MAX_TAGS = 20;
const MAX_NAME_LENGTH = 200;

/** Each field is named here, so that nothing added to events later reaches the disk by accident. */
export function logLine(event: RepairEvent, time: Date): string {
  const record = {
    version: LOG_VERSION,
    time: time.toISOString(),
    model: short(event.model),
    tool: short(event.tool),
    answer: event.answer,
    outcome: event.outcome,
    rules: event.rules,
    grammar: event.grammar,
    reason: event.reason,
    effect: event.effect,
    result: event.result,
    usage: event.usage && { inputTokens: event.usage.inputTokens, outputTokens: event.usage.outputTokens },
    issues: event.issues.slice(0, MAX_ISSUES).map(({ code, path, expected, received }) => {
      return { code, path: short(path), expected, received };
    }),
    fingerprint: event.fingerprint,
    toolCallId: short(event.toolCallId),
    responseId: short(event.responseId),
    provider: short(event.provider),
    tags: event.tags && shortTags(event.tags),
    observed: event.observed,
  };
  return `${JSON.stringify(record)}\n`;
}

/** Servers choose ids, and may send anything as one. */
function short(value: unknown): unknown {
  if (typeof value === "string") return value.slice(0, MAX_NAME_LENGTH);
  return typeof value === "object" ? undefined : value;
}

function shortTags(tags: Tags): object {
  const entries = Object.entries(tags).slice(0, MAX_TAGS);
  return Object.fromEntries(entries.map((entry) => entry.map(short)));
}
