import { clip } from "../../calls/messages/wording.js";
import { isRecord, parseStrict } from "../../json/value.js";
import { LOG_VERSION } from "../../node/log-line.js";

/** What can become of a call. Each call has one of these, so they add up to the number of calls. */
export const CALL_KINDS = ["clean", "repaired", "recovered", "declined", "refused", "stripped"] as const;
/** Events about a request, with no call, with a call that is counted elsewhere, or with one that was never judged. */
export const OTHER_KINDS = [
  "phantom",
  "debris",
  "copy",
  "limit",
  "error",
  "ignored",
  "asked",
  "adapted",
  "loop",
] as const;
export type CallKind = (typeof CALL_KINDS)[number];
export type OtherKind = (typeof OTHER_KINDS)[number];

export interface LogRecord {
  readonly time: number;
  readonly model: string;
  readonly tool: string | undefined;
  readonly kind: CallKind | OtherKind;
  /** It is about a JSON answer, and not about a call. */
  readonly isAnswer: boolean;
  readonly rules: readonly string[];
  readonly grammar: string | undefined;
  readonly reason: string | undefined;
  readonly effect: string | undefined;
  readonly result: string | undefined;
  readonly issues: readonly LoggedIssue[];
  /** Of the request that was lost, before a second one. */
  readonly usage: { readonly inputTokens: number; readonly outputTokens: number } | undefined;
  readonly fingerprint: string;
  readonly ids: TraceIds;
  /** Each as `name=value`. */
  readonly tags: readonly string[];
  readonly observed: boolean;
}

interface LoggedIssue {
  readonly code: string;
  readonly path: string;
  readonly expected: string | undefined;
  readonly received: string | undefined;
}

/** What finds a call in a trace or at its provider. Logs from 1.0.0 have none of it. */
export interface TraceIds {
  readonly toolCallId: string | undefined;
  readonly responseId: string | undefined;
  readonly provider: string | undefined;
}

const KINDS = [...CALL_KINDS, ...OTHER_KINDS];
const MAX_TEXT_LENGTH = 200;
const MAX_RULES = 64;
const MAX_ISSUES = 20;
const ISSUES_DESCRIBED = 3;
const MAX_TAGS = 20;
// With no zone, a time would be read as local, and the report would depend on where it was made.
const ZONED_TIME = /^\d{4}-\d\d-\d\d[T ][\d:.]+(?:Z|[+-]\d\d:?\d\d)$/;

export function isCall(kind: LogRecord["kind"]): kind is CallKind {
  return CALL_KINDS.includes(kind as CallKind);
}

/** Reads one line of a log. For a line that is no record, it says what is wrong. */
export function readLogRecord(line: string): LogRecord | "later-version" | { readonly fault: string } {
  const value: unknown = parseStrict(line);
  if (!isRecord(value)) return { fault: "is not a whole JSON object" };
  if (typeof value.version === "number" && value.version > LOG_VERSION) return "later-version";
  const bad = (field: string): { fault: string } => ({ fault: `has no valid "${field}"` });
  if (value.version !== LOG_VERSION) return bad("version");

  const time = timeOf(value.time);
  const [model, fingerprint, reason] = [text(value.model), text(value.fingerprint), text(value.reason)];
  const kind = kindOf(value.outcome, reason);
  const { rules, issues, observed = false } = value;
  if (Number.isNaN(time)) return bad("time");
  if (model === undefined) return bad("model");
  if (kind === undefined) return bad("outcome");
  if (fingerprint === undefined) return bad("fingerprint");
  if (!Array.isArray(rules)) return bad("rules");
  if (!Array.isArray(issues)) return bad("issues");
  if (typeof observed !== "boolean" && observed !== null) return bad("observed");
  return {
    time,
    model,
    tool: text(value.tool),
    kind,
    isAnswer: value.answer === true,
    rules: rules.slice(0, MAX_RULES).flatMap((rule) => text(rule) ?? []),
    grammar: text(value.grammar),
    reason,
    effect: text(value.effect),
    result: text(value.result),
    issues: issues.slice(0, MAX_ISSUES).filter(isRecord).map(readIssue),
    usage: readUsage(value.usage),
    fingerprint,
    ids: { toolCallId: text(value.toolCallId), responseId: text(value.responseId), provider: text(value.provider) },
    tags: isRecord(value.tags) ? describeTags(value.tags) : [],
    observed: observed === true,
  };
}

function timeOf(written: unknown): number {
  return typeof written === "string" && ZONED_TIME.test(written) ? Date.parse(written) : Number.NaN;
}

function kindOf(outcome: unknown, reason: string | undefined): LogRecord["kind"] | undefined {
  const isLeftover = outcome === "stripped" && (reason === "debris" || reason === "copy");
  return isLeftover ? reason : KINDS.find((known) => known === outcome);
}

/** A fault in one line, with no values. */
export function describeFault({ rules, issues, grammar, reason, effect }: LogRecord): string {
  const why = reason && !effect ? `(${reason})` : undefined;
  const origin = [grammar && `${grammar} call in text`, why].filter(Boolean).join(" ");
  const described = issues.slice(0, ISSUES_DESCRIBED).map(describeIssue);
  const parts = [origin, ...rules.slice(0, 5), ...described, effect && `not repaired on a ${effect} tool`];
  return parts.filter(Boolean).join("; ") || "no detail";
}

function describeTags(tags: Record<string, unknown>): string[] {
  const plain = Object.entries(tags).filter(([, value]) => typeof value !== "object");
  return plain.slice(0, MAX_TAGS).flatMap(([name, value]) => text(`${name}=${value}`) ?? []);
}

function readUsage(usage: unknown): LogRecord["usage"] {
  const tokens = (value: unknown): number => (Number.isSafeInteger(value) ? Math.max(Number(value), 0) : 0);
  if (!isRecord(usage)) return undefined;
  return { inputTokens: tokens(usage.inputTokens), outputTokens: tokens(usage.outputTokens) };
}

function readIssue({ code, path, expected, received }: Record<string, unknown>): LoggedIssue {
  return { code: text(code) ?? "issue", path: text(path) ?? "", expected: text(expected), received: text(received) };
}

function describeIssue({ code, path, expected, received }: LoggedIssue): string {
  const types = code === "wrong" && expected && received ? `: expected ${expected}, got ${received}` : "";
  return `${code}${path ? ` ${path}` : ""}${types}`;
}

function text(value: unknown): string | undefined {
  if (typeof value !== "string") return undefined;
  // The copy matters: a slice would keep the whole of a long string in memory.
  return value.length > MAX_TEXT_LENGTH ? Buffer.from(clip(value, MAX_TEXT_LENGTH)).toString() : value;
}
