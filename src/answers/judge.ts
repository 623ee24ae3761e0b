import { judge } from "../calls/judge.js";
import { answerFaults } from "../calls/messages/answer-faults.js";
import { type RepairOptions, type RepairSettings, repairSettings } from "../calls/options.js";
import { type Asking, askerFor, type ValidatorReply, validatorOf } from "../calls/validator/question.js";
import type { Issue, Verdict } from "../calls/verdict.js";
import { readWhole } from "../json/reader.js";
import { isHazardous, isObject, type Json, parseStrict, write } from "../json/value.js";
import { Checker } from "../schema/checker.js";
import { findProblems } from "../schema/problems.js";
import { shapeOf } from "../schema/shape.js";
import { type Outline, outlineOf, splitAtCloser } from "./outline.js";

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
const BARE_OPTION = { rule: "bare-string", path: "" };

/** Words and `null` are no answer, and the text round the JSON has stricter rules here than in a call. */
export function answerSettings(options: RepairOptions): RepairSettings {
  const disableRules = [...(options.disableRules ?? []), BARE_OPTION.rule, "no-arguments", UNWRAPPED.rule];
  return repairSettings({ ...options, disableRules, strict: false, exemptTools: [], toolAliases: {}, toolEffects: {} });
}

export const noAnswer = (code: Issue["code"]): JudgedAnswer => ({ issues: [{ code }] });

export function* judgeText(text: string, standard: AnswerStandard): Asking<JudgedAnswer> {
  const value = parseStrict(text);
  if (value !== undefined && isValid(value, text, standard)) return { answer: text };
  const whole = yield* judgeOutline(outlineOf(text), standard);
  // What is sound as it stands keeps its white space too.
  if (whole.answer !== undefined) return whole.repairs?.length ? whole : { ...whole, answer: text };
  const split = value === undefined && !standard.disabled.has(UNWRAPPED.rule) && splitAtCloser(text);
  if (!split) return whole;
  const outline = outlineOf(split[1]);
  return { ...(yield* judgeOutline(outline && { ...outline, isWrapped: true }, standard)), thought: split[0] };
}

/** Reasoning is the answer only if it is nothing but the JSON. */
export function* judgeReasoning(text: string, standard: AnswerStandard): Asking<JudgedAnswer | undefined> {
  const outline = outlineOf(text);
  return outline && /^[{[]/.test(outline.body) && !outline.hasWords
    ? yield* judgeOutline(outline, standard)
    : undefined;
}

function* judgeOutline(outline: Outline | undefined, standard: AnswerStandard): Asking<JudgedAnswer> {
  if (!outline || (outline.isWrapped && standard.disabled.has(UNWRAPPED.rule))) return noAnswer("syntax");
  const judged = chosenOption(outline.body, standard) ?? (yield* judgeJson(outline, standard));
  const isChanged = outline.isWrapped || !standard.isAsSent || Boolean(judged.repairs?.length);
  if (isChanged && isAboutSomethingElse(parseStrict(judged.answer ?? ""), standard.schema))
    return noAnswer("unknown-key");
  if (!outline.isWrapped || judged.answer === undefined) return judged;
  return { ...judged, repairs: [UNWRAPPED, ...(judged.repairs ?? [])] };
}

/**
 * `{"error": "not found"}` and a copy of the schema both pass where every field is optional and unknown keys are
 * dropped. The application would take what is left for an answer.
 */
function isAboutSomethingElse(value: Json | undefined, schema: unknown): boolean {
  const { declared, extraKeys } = shapeOf(schema);
  if (!isObject(value) || declared.size === 0 || extraKeys === "open" || extraKeys === "record") return false;
  const keys = Object.keys(value);
  const isSchema = value.type === "object" && isObject(value.properties) && !declared.has("properties");
  return isSchema || (keys.length > 0 && !keys.some((key) => declared.has(key)));
}

/** Text that is exactly one of a choice's options. A choice is a list of strings, or an object with one such field. */
function chosenOption(text: string, { schema, disabled }: AnswerStandard): JudgedAnswer | undefined {
  const root = shapeOf(schema);
  const [field, another] = root.declared;
  const { options = [] } = field === undefined ? root : root.field(field);
  const option = [text, parseStrict(text)].find((one) => typeof one === "string" && options.includes(one));
  if (!option || another !== undefined || disabled.has(BARE_OPTION.rule)) return undefined;
  return { answer: write(field === undefined ? option : { [field]: option }), repairs: [BARE_OPTION] };
}

function* judgeJson(outline: Outline, standard: AnswerStandard): Asking<JudgedAnswer> {
  const { body, hasJson, hasWords } = outline;
  const { schema, modelId, settings } = standard;
  const value = parseStrict(body);
  if (value !== undefined && isValid(value, body, standard)) return { answer: body };
  if (value === undefined && !hasJson) return noAnswer("syntax");

  const call = { toolName: ANSWER, input: body };
  const tools = [{ name: ANSWER, inputSchema: schema, isAnswer: true }];
  const request = { tools, modelId, cutOff: standard.mayBeCut || hasWords };
  const { outcome, calls, repairs, issues, limit } = yield* judge({ call, request, settings });
  if (limit) return { limit };
  if (calls.length > 1) return noAnswer("ambiguous");
  if (outcome === "clean") return { answer: body };
  if (outcome !== "repaired") return yield* judgeAsSent(outline, standard, issues);
  const repaired = { answer: calls[0]?.input ?? "", repairs, issues };
  const onlyDropsKeys = repairs.every(({ rule }) => rule === "junk-key");
  const validator = onlyDropsKeys && value !== undefined ? validatorOf(schema) : undefined;
  const objections = validator && isPlainData(value, settings) && (yield* askerFor(schema)(value));
  return objections && objections.length === 0 ? { answer: body } : repaired;
}

/** JSON that we couldn't repair stands if the user's validator takes it. Otherwise its faults are worth telling. */
function* judgeAsSent(
  { body, isWrapped }: Outline,
  standard: AnswerStandard,
  issues: readonly Issue[],
): Asking<JudgedAnswer> {
  const { schema, settings } = standard;
  const value = parseStrict(body);
  const sent = value ?? readWhole(body, settings.limits.depth, { bareStrings: true }).value;
  if (!isPlainData(sent, settings)) return { issues };
  const objections = validatorOf(schema) && (yield* askerFor(schema)(sent));
  if (value !== undefined && objections?.length === 0) return { answer: body };
  const isUntouched = value !== undefined && standard.isAsSent && !isWrapped;
  if (isUntouched && !objections && hasOnlyExtraKeys(value, body, standard)) return { answer: body, issues };
  return { issues, faults: faultsIn(sent, schema, objections) };
}

function isPlainData(value: Json | undefined, { limits }: AnswerStandard["settings"]): value is Json {
  return typeof value === "object" && value !== null && !isHazardous(value, limits.depth);
}

function isValid(value: Json, text: string, { schema, settings }: AnswerStandard): boolean {
  return !isHazardous(value, settings.limits.depth) && new Checker(text.length).accepts(value, shapeOf(schema));
}

/** The SDK closes every object's schema, but most validators just drop an unknown key, so such an answer may stand. */
function hasOnlyExtraKeys(value: Json, text: string, { schema }: AnswerStandard): boolean {
  const problems = findProblems(value, shapeOf(schema), new Checker(text.length), Number.POSITIVE_INFINITY);
  return problems.length > 0 && problems.every(({ kind }) => kind === "unknown-key");
}

function faultsIn(value: Json, schema: unknown, objections: ValidatorReply): string | undefined {
  return answerFaults(value, schema, objections || undefined) || undefined;
}
