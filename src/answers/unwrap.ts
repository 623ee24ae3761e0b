// Finds the answer in a whole text: inside a fence or pleasantries, after a thought, or as a bare option.
import type { Asking } from "../calls/validator/question.js";
import { isObject, type Json, parseStrict, write } from "../json/value.js";
import { shapeOf } from "../schema/shape.js";
import {
  type AnswerStandard,
  BARE_OPTION,
  isValidAnswer,
  type JudgedAnswer,
  judgeJson,
  noAnswer,
  UNWRAPPED,
} from "./judge.js";
import { type Outline, outlineOf, splitAtCloser } from "./outline.js";

export function* answerInText(text: string, standard: AnswerStandard): Asking<JudgedAnswer> {
  const value = parseStrict(text);
  if (isValidAnswer(value, text, standard)) return { answer: text };
  const whole = yield* answerInOutline(outlineOf(text), standard);
  // What is sound as it stands keeps its white space too.
  if (whole.answer !== undefined) return whole.repairs?.length ? whole : { ...whole, answer: text };
  const split = value === undefined && !standard.disabled.has(UNWRAPPED.rule) && splitAtCloser(text);
  if (!split) return whole;
  const [thought, rest] = split;
  const outline = outlineOf(rest);
  return { ...(yield* answerInOutline(outline && { ...outline, isWrapped: true }, standard)), thought };
}

/** Reasoning is the answer only if it is nothing but the JSON. */
export function* answerInReasoning(text: string, standard: AnswerStandard): Asking<JudgedAnswer | undefined> {
  const outline = outlineOf(text);
  const isOnlyJson = outline && /^[{[]/.test(outline.body) && !outline.hasWords;
  return isOnlyJson ? yield* answerInOutline(outline, standard) : undefined;
}

function* answerInOutline(outline: Outline | undefined, standard: AnswerStandard): Asking<JudgedAnswer> {
  if (!outline || (outline.isWrapped && standard.disabled.has(UNWRAPPED.rule))) return noAnswer("syntax");
  const { body, hasJson, hasWords, isWrapped } = outline;
  const option = chosenOption(body, standard);
  if (!option && !hasJson && parseStrict(body) === undefined) return noAnswer("syntax");
  const isAsSent = standard.isAsSent && !isWrapped;
  const judged = option ?? (yield* judgeJson(body, { ...standard, isAsSent, mayBeCut: standard.mayBeCut || hasWords }));
  const { answer, repairs = [] } = judged;
  if (answer === undefined || (isAsSent && repairs.length === 0)) return judged;
  if (isAboutSomethingElse(parseStrict(answer), standard.schema)) return noAnswer("unknown-key");
  return isWrapped ? { ...judged, repairs: [UNWRAPPED, ...repairs] } : judged;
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
