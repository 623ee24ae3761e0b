import { MAX_ERROR_LENGTH, sanitize } from "../calls/messages/wording.js";
import { isRecord } from "../json/value.js";

const OUTCOMES = ["repaired", "recovered", "declined", "refused", "limit", "error"] as const;
const MAX_RULES = 64;
const ID = /^[\w.:/@-]{1,64}$/;

/** What happened to a call. It travels with the call and users store it, so every version must stay readable. */
export interface RepairRecord {
  readonly version: 1;
  readonly outcome: (typeof OUTCOMES)[number];
  readonly rules: readonly string[];
  readonly grammar?: string | undefined;
  /** For the model, with the tool's result. */
  readonly note?: string | undefined;
  /** For the model, if the call doesn't run. */
  readonly error?: string | undefined;
  /** The arguments of a refused call, whose own were replaced so that it can't run. */
  readonly sent?: string | undefined;
  /** What the model wrote for a recovered call, when that is to be replayed as text. */
  readonly text?: string | undefined;
  /** The response ended early, which the hook can't see for itself. */
  readonly cutOff?: true | undefined;
  /** The call was stopped on purpose, so no hook may repair it. */
  readonly final?: true | undefined;
}

/** A record with no `undefined` in it, since metadata must be JSON. */
export function makeRecord(fields: Omit<RepairRecord, "version">): RepairRecord {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined && value !== "");
  return { version: 1, ...Object.fromEntries(given), outcome: fields.outcome, rules: fields.rules };
}

/** Validates a record that has been stored, or has been to a browser and back. */
export function readRecord(value: unknown): RepairRecord | undefined {
  const outcome =
    isRecord(value) && value.version === 1 ? OUTCOMES.find((known) => known === value.outcome) : undefined;
  if (!isRecord(value) || !outcome) return undefined;
  const isId = (id: unknown): id is string => typeof id === "string" && ID.test(id);
  return makeRecord({
    outcome,
    rules: Array.isArray(value.rules) ? value.rules.slice(0, MAX_RULES).filter(isId) : [],
    grammar: isId(value.grammar) ? value.grammar : undefined,
    note: typeof value.note === "string" ? sanitize(value.note) : undefined,
    error: typeof value.error === "string" ? sanitize(value.error, MAX_ERROR_LENGTH) : undefined,
    sent: typeof value.sent === "string" ? value.sent : undefined,
    text: typeof value.text === "string" ? value.text : undefined,
    cutOff: value.cutOff === true || undefined,
    final: value.final === true || undefined,
  });
}

/** What the model reads beside a tool's result. */
export function noteAfter({ note, error }: RepairRecord, hasFailed: boolean): string | undefined {
  return (hasFailed && error) || note;
}

export function tagged(note: string): string {
  return `<repair_note>${note}</repair_note>`;
}
