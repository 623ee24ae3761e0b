import { LimitError, type LimitName } from "../base/limits.js";
import { offeredName, type ToolCall, type ToolDefinition, type ToolEffect } from "../base/tool.js";
import { anonymousPath } from "../schema/place.js";
import type { Problem } from "../schema/problems.js";
import { errorFor, errorForName } from "./messages/errors.js";
import { clip, kindOf, noteFor, sanitize } from "./messages/wording.js";
import type { Repair } from "./values/rule.js";

/** Why a call could not be repaired. It holds no argument values. */
export interface Issue {
  readonly code: "unknown-tool" | "cut-off" | "syntax" | "forbidden-key" | "ambiguous" | Problem["kind"];
  /** Such as `edits[].oldText`. A key that may be data is `*`. */
  readonly path?: string;
  readonly expected?: string;
  /** The type of what came. */
  readonly received?: string;
}

export interface CheckedCall extends ToolCall {
  /** The ids of the rules that changed it. */
  readonly rules: readonly string[];
  /** For the model to read with the tool's result. */
  readonly note?: string;
}

export interface Verdict {
  /**
   * - `clean`: nothing was wrong.
   * - `repaired`: the calls are fixed, and valid.
   * - `declined`: the call is as it came, and its tool's validator decides.
   * - `refused`: under `strict`, there is nothing to run.
   * - `limit`: the call is as it came, because a limit was reached.
   */
  readonly outcome: "clean" | "repaired" | "declined" | "refused" | "limit";
  /** What to run. One faulty call may become several. */
  readonly calls: readonly CheckedCall[];
  readonly issues: readonly Issue[];
  /** For the model to read if the call doesn't run. */
  readonly error?: string;
  readonly limit?: LimitName;
  /** Set when a repair was found, and would lose more than a tool with this effect allows. */
  readonly effect?: ToolEffect;
  /** Set when a repair would have got round a check in the tool's own validator. No later repair may run it. */
  readonly final?: true;
  /** The offered tool that the call was for, when that is known. */
  readonly tool?: string;
  /** The rules that applied, each with the path where it did. */
  readonly repairs: readonly { readonly rule: string; readonly path: string }[];
}

export interface FixedCall extends ToolCall {
  readonly repairs: readonly Repair[];
  /** Unknown keys that the schema lets through. */
  readonly problems: readonly Problem[];
}

export type CallFault = Exclude<Issue["code"], Problem["kind"] | "unknown-tool">;

const NOTHING: readonly never[] = Object.freeze([]);
const MAX_REPAIRS_LISTED = 50;
const FAULT_ERRORS: Record<CallFault, string> = {
  "cut-off":
    "were cut off before their end, so nothing ran. Send the whole call again, in smaller parts if it is long.",
  syntax: "are not valid JSON, so nothing ran. Send one JSON object, with quotes and backslashes escaped in strings.",
  "forbidden-key": "hold a key that is not allowed (__proto__ or constructor.prototype), so nothing ran.",
  ambiguous: "have more than one reading, so nothing ran. Send one call at a time, each as one JSON object.",
};
const PAST_LIMIT: Record<LimitName, string> = {
  inputLength: "too long",
  heldText: "too long",
  depth: "nested too deeply",
  calls: "one of too many",
  work: "too complex",
};

export function unchanged({ toolName, input }: ToolCall, outcome: "clean" | "limit", limit?: LimitName): Verdict {
  const verdict = { outcome, calls: [{ toolName, input, rules: NOTHING }], issues: NOTHING, repairs: NOTHING };
  return limit ? { ...verdict, limit } : verdict;
}

export function repaired(fixed: readonly FixedCall[]): Verdict {
  const repairs: Verdict["repairs"][number][] = [];
  const issues: Issue[] = [];
  const calls = fixed.map((call): CheckedCall => {
    const rules: string[] = [];
    for (const { rule, place } of call.repairs) {
      const isNew = !rules.includes(rule);
      if (isNew) rules.push(rule);
      if (isNew || repairs.length < MAX_REPAIRS_LISTED) repairs.push({ rule, path: anonymousPath(place) });
    }
    for (const problem of call.problems) issues.push(issueOf(problem));
    return { toolName: call.toolName, input: call.input, rules, note: noteFor(call.repairs, call.problems) };
  });
  return { outcome: "repaired", calls, issues, repairs, tool: fixed[0]?.toolName };
}

/** Why a call can't be repaired, before `strict` decides what becomes of it. */
export interface Decline {
  readonly tool?: string;
  readonly issues: readonly Issue[];
  readonly error: string;
  /** For when the tool accepts the call all the same. */
  readonly note?: string;
  readonly effect?: ToolEffect;
  readonly final?: true;
}

export function failed({ toolName, input }: ToolCall, { note, ...decline }: Decline, strict: boolean): Verdict {
  const call = { toolName, input, rules: NOTHING, ...(note && { note }) };
  return { ...decline, outcome: strict ? "refused" : "declined", calls: strict ? [] : [call], repairs: NOTHING };
}

export function unknownTool(name: string, tools: readonly ToolDefinition[]): Decline {
  const offered = tools.map(offeredName);
  return { issues: [{ code: "unknown-tool" }], error: errorForName(name, offered) };
}

export function faultIn(tool: ToolDefinition, code: CallFault, words: string = FAULT_ERRORS[code]): Decline {
  return { tool: tool.name, issues: [{ code }], error: sanitize(`The arguments for ${offeredName(tool)} ${words}`) };
}

export function secondReading(tool: ToolDefinition, advice: string): Decline {
  return faultIn(tool, "ambiguous", `have more than one reading, so nothing ran. ${advice}`);
}

/** The verdict for an error that means a limit was reached. Any other is thrown on. */
export function limitVerdict(call: ToolCall, error: unknown, strict: boolean): Verdict {
  if (!(error instanceof LimitError)) throw error;
  const { limit } = error;
  // What couldn't be checked must not run under `strict`.
  if (!strict) return unchanged(call, "limit", limit);
  const words = `The call is ${PAST_LIMIT[limit]} to check, so nothing ran. Send less at a time.`;
  return { ...failed(call, { issues: [], error: words }, true), limit };
}

/** `blocking` is what no rule could fix. `sent` is what is wrong with the call as it goes on. */
export function invalid(
  tool: ToolDefinition,
  blocking: readonly Problem[],
  sent: readonly Problem[] = blocking,
): Decline {
  const places = new Set(blocking.map((problem) => anonymousPath(problem.place)));
  const others = sent.filter((problem) => !places.has(anonymousPath(problem.place)));
  return {
    tool: tool.name,
    issues: blocking.map(issueOf),
    error: errorFor(offeredName(tool), [...blocking, ...others], tool.isAnswer),
    note: noteFor([], sent),
  };
}

function issueOf({ kind, place, expected, value }: Problem): Issue {
  return { code: kind, path: anonymousPath(place), expected: clip(expected, 100), received: kindOf(value) };
}
