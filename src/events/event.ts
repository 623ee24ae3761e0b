import { hash } from "../base/hash.js";
import type { LimitName } from "../base/limits.js";
import type { ToolEffect } from "../base/tool.js";
import type { Issue, Verdict } from "../calls/verdict.js";

/** Why a leaked call was removed and not run. */
export type StripReason =
  "not-enabled" | "finish-reason" | "tool-choice" | "not-allowed" | "copy" | "doubtful" | "debris";

/** Why a call that the model tried to make was left where it is. */
export type IgnoreReason = "damaged" | "cut-off" | "unknown-tool" | "in-reasoning" | "no-marker" | "rejected";

/** Why a second request was sent. */
export type AskCause = "phantom" | "rejected" | "required" | "lost-call" | "no-call" | "invalid-output";

type PhantomFate = "retried" | "ended" | "failed";

type LoopStage = "begins" | "goes-on";

/** Such as `tool-names` or `prompted`. It is any string, written so that editors still offer the other reasons. */
type AdaptationId = string & {};

export type Tags = Readonly<Record<string, string | number | boolean>>;

/** What became of one call. It never holds argument values or message text. */
export interface RepairEvent {
  /**
   * - `clean`: nothing was wrong. Sent only with `reportClean`.
   * - `repaired`: a native call was fixed.
   * - `declined`: it couldn't be fixed, and went on as it came.
   * - `refused`: it couldn't be fixed, and was stopped.
   * - `recovered`: a call in text was made a real one.
   * - `stripped`: a call in text was removed and not run.
   * - `ignored`: a call in text was left where it is.
   * - `phantom`: the response claimed a call and had none.
   * - `asked`: a second request was sent.
   * - `adapted`: the request was changed so that its server takes it, or its tools were put in the prompt.
   * - `loop`: the model has repeated the same calls with the same results, and was told so.
   * - `limit`: a limit was reached, and the output went on as it came.
   * - `error`: a rule or this library threw, and the output went on as it came.
   */
  readonly outcome:
    | Verdict["outcome"]
    | "recovered"
    | "stripped"
    | "ignored"
    | "phantom"
    | "asked"
    | "adapted"
    | "loop"
    | "error";
  readonly model: string;
  /** Absent when there was no call, or when its name is not an identifier. */
  readonly tool?: string;
  /** It is about a JSON answer, and not about a call. */
  readonly answer?: true;
  readonly rules: readonly string[];
  readonly grammar?: string;
  /** What is still wrong with the call. */
  readonly issues: readonly Issue[];
  /** Why a call was stopped, stripped or ignored, why the model was asked again, or the name of an adaptation or a limit. */
  readonly reason?:
    | StripReason
    | IgnoreReason
    | AskCause
    | PhantomFate
    | LoopStage
    | "tool-effect"
    | "already-sent"
    | LimitName
    | AdaptationId;
  /** With the reason `tool-effect`: what the tool is taken to do. Set `toolEffects` if that is wrong. */
  readonly effect?: ToolEffect;
  /** With `asked`: what the second request brought. With `adapted`: `failed` if the server still refused. */
  readonly result?: "call" | "answer" | "failed";
  /** When the model is asked again: the tokens that the request before it used, if the server said. */
  readonly usage?: { readonly inputTokens: number; readonly outputTokens: number };
  /** The same for every fault of the same shape in the same tool, whatever the values or the model. */
  readonly fingerprint: string;
  /** The id of the call as it goes on. Of a call that became several, the first. */
  readonly toolCallId?: string;
  readonly responseId?: string;
  readonly provider?: string;
  /** A copy of the option `tags`. */
  readonly tags?: Tags;
  /** Observe mode: this is what would have been done. */
  readonly observed?: true;
}

type Details = Omit<RepairEvent, "outcome" | "model" | "rules" | "fingerprint">;

export type EventFacts = Pick<RepairEvent, "outcome" | "model"> & {
  readonly [Key in keyof Details]?: Details[Key] | undefined;
} & { readonly repairs?: Verdict["repairs"] };

export function toEvent({ repairs = [], issues = [], outcome, model, ...details }: EventFacts): RepairEvent {
  const faults = [
    ...repairs.map(({ rule, path }) => `${rule} ${path}`),
    ...issues.map(({ code, path, received }) => `${code} ${path} ${received}`),
  ];
  const { tool, grammar, reason } = details;
  return {
    outcome,
    model,
    rules: [...new Set(repairs.map(({ rule }) => rule))],
    issues,
    fingerprint: hash([tool, grammar, reason, ...[...new Set(faults)].sort()].join("\n"))
      .toString(16)
      .padStart(8, "0"),
    ...Object.fromEntries(Object.entries(details).filter(([, value]) => value !== undefined)),
  };
}

/** A name that the model made up may hold its arguments. */
export function reportableName(name: string): string | undefined {
  return /^[a-zA-Z_][\w.-]{0,63}$/.test(name) ? name : undefined;
}
