// Hands the JSON of an answer to the judge of calls, as the arguments of a tool that stands for its schema.
import { judge } from "../calls/judge.js";
import { type RepairOptions, type RepairSettings, repairSettings } from "../calls/options.js";
import { type Asking, askerFor, validatorOf } from "../calls/validator/question.js";
import type { Issue, Verdict } from "../calls/verdict.js";
import { isHazardous, type Json, parseStrict } from "../json/value.js";
import { Checker } from "../schema/checker.js";
import { findProblems } from "../schema/problems.js";
import { shapeOf } from "../schema/shape.js";

/** What an answer is held to. */
export interface AnswerStandard {
  /** `{}` when JSON was asked for with no schema. */
  readonly schema: unknown;
  readonly modelId: string;
  readonly settings: RepairSettings;
  /** The user's own `disableRules`. */
  readonly disabled: ReadonlySet<string>;
  /** Nothing shows that the text is whole. */
  readonly mayBeCut?: boolean;
  /** The text is all that the application would have got without us. */
  readonly isAsSent?: boolean;
}

export interface JudgedAnswer extends Partial<Pick<Verdict, "repairs" | "issues" | "limit">> {
  /** The JSON to hand on. Absent when there is no answer. */
  readonly answer?: string | undefined;
  /** For the model: how whole JSON breaks its schema. */
  readonly faults?: string | undefined;
  /** A thought that was taken off. */
  readonly thought?: string;
}

/** The name under which the rules know an answer. */
export const ANSWER = "answer";
export const UNWRAPPED = { rule: "surrounding-text", path: "" };
export const BARE_OPTION = { rule: "bare-string", path: "" };

/** Words and `null` are no answer, and the text round the JSON has stricter rules here than in a call. */
export function answerSettings(options: RepairOptions): RepairSettings {
  const disableRules = [...(options.disableRules ?? []), BARE_OPTION.rule, "no-arguments", UNWRAPPED.rule];
  return repairSettings({ ...options, disableRules, strict: false, exemptTools: [], toolAliases: {} });
}

export const noAnswer = (code: Issue["code"]): JudgedAnswer => ({ issues: [{ code }] });

/** A valid answer is never changed, although the rules take debris off a valid call. */
export function isValidAnswer(value: Json | undefined, text: string, { schema, settings }: AnswerStandard): boolean {
  if (value === undefined || isHazardous(value, settings.limits.depth)) return false;
  return new Checker(text.length).accepts(value, shapeOf(schema));
}

export function* judgeJson(json: string, standard: AnswerStandard): Asking<JudgedAnswer> {
  const { schema, modelId, settings, mayBeCut, isAsSent } = standard;
  const value = parseStrict(json);
  if (isValidAnswer(value, json, standard)) return { answer: json };

  const request = { tools: [{ name: ANSWER, inputSchema: schema, isAnswer: true }], modelId, cutOff: mayBeCut };
  const call = { toolName: ANSWER, input: json };
  const { outcome, calls, repairs, issues, limit, error = "" } = yield* judge({ call, request, settings });
  if (limit) return { limit };
  if (calls.length > 1) return noAnswer("ambiguous");
  if (outcome === "clean") return { answer: json };

  const isRepaired = outcome === "repaired";
  const isPlain = value !== undefined && !isHazardous(value, settings.limits.depth);
  const mayStand = isPlain && (!isRepaired || repairs.every(({ rule }) => rule === "junk-key"));
  const objections = mayStand && validatorOf(schema) ? yield* askerFor(schema)(value) : undefined;
  if (objections?.length === 0) return { answer: json };
  if (isRepaired) return { answer: calls[0]?.input, repairs, issues };
  if (mayStand && isAsSent && !objections && hasOnlyUnknownKeys(value, json, schema)) return { answer: json, issues };
  // The other lines of the error speak of a tool.
  return { issues, faults: error.match(/^- .*/gm)?.join("\n") };
}

/** The SDK closes every object's schema, but most validators just drop an unknown key, so such an answer may stand. */
function hasOnlyUnknownKeys(value: Json, text: string, schema: unknown): boolean {
  const problems = findProblems(value, shapeOf(schema), new Checker(text.length), Number.POSITIVE_INFINITY);
  return problems.length > 0 && problems.every(({ kind }) => kind === "unknown-key");
}
