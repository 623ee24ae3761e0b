import { isRecord, type Json, type JsonValue, write } from "../../json/value.js";
import type { ValidatorIssue } from "./validator-issues.js";

/** Does the validator that this schema carries accept this value? A validator may be async, so the host asks it. */
export interface Question {
  readonly schema: unknown;
  readonly value: JsonValue;
}

/** No issues means that the value is accepted. `undefined` means that the validator threw or can't be asked. */
export type ValidatorReply = readonly ValidatorIssue[] | undefined;

export type Asking<Result> = Generator<Question, Result, ValidatorReply>;

export type AskValidator = (value: Json) => Asking<ValidatorReply>;

interface StandardValidator {
  validate(value: unknown): { readonly issues?: unknown } | PromiseLike<{ readonly issues?: unknown }>;
}

/** The Standard Schema validator that a JSON Schema carries, as those from zod 4 do. */
export function validatorOf(schema: unknown): StandardValidator | undefined {
  const standard = isRecord(schema) ? schema["~standard"] : undefined;
  const canValidate = isRecord(standard) && typeof standard.validate === "function";
  return canValidate ? (standard as unknown as StandardValidator) : undefined;
}

/** Runs a judgement or a driver to its end, and awaits for it the reply to each question. */
export async function answered<Result>(
  asking: Asking<Result>,
  validate?: (question: Question) => Promise<ValidatorReply>,
): Promise<Result> {
  let step = asking.next();
  while (!step.done) step = asking.next(await validate?.(step.value));
  return step.value;
}

/** Asks about each value once, since a refinement may be slow or have effects. */
export function askerFor(schema: unknown): AskValidator {
  const answers = new Map<string, ValidatorReply>();
  return function* (value) {
    const text = write(value);
    if (!answers.has(text)) answers.set(text, yield { schema, value: JSON.parse(text) });
    return answers.get(text);
  };
}
