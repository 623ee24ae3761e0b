// Which faulty JSON answers are worth a second request, and what it says.
import type { LostCall, Outcome } from "../driver/stage.js";
import { parseStrict } from "../json/value.js";
import { closerIn } from "../markup/leading-thought.js";
import { allowsCalls, demandsCall, type TurnRequest } from "../request/request.js";
import { fold } from "../schema/roles.js";
import { NULL, shapeOf } from "../schema/shape.js";
import type { AnswerCandidate } from "./candidate.js";

// A longer schema is left out, since part of one would mislead.
const LONGEST_SCHEMA = 32_000;
const MAX_SHAPES = 2000;

// These read the text and not a parsed value, so they find a null inside a wrapper, faulty syntax or words too.
const KEY = /["']([^"'\\\n]{1,100})\\?["']|(?<![^\s{,])([^\s"'{},:]{1,100})/;
const NULL_MEMBER = new RegExp(String.raw`(?:${KEY.source})\s{0,8}:\s{0,100}["']?(?:null|None)\b`, "gi");
const NULL_ITEM = /[[,]\s{0,100}(?:null|None)\s{0,100}[,\]]/;
const NULL_ALONE = /^\s*(?:```\w*\s+)?null[\s`]*$/;

/** `shownAnswer` is given when some of the text has gone out. A second reply can confirm whole JSON, but can't mend half. */
export function lostAnswer(
  { sent, faults, limit, reason }: AnswerCandidate,
  shownAnswer: LostCall["shownAnswer"],
  { finish }: Outcome,
  request: TurnRequest,
): LostCall | undefined {
  const schema = request.jsonAnswer?.schema;
  const isRejected = reason === "rejected";
  if (limit || (finish === "cut" && !isRejected) || hasNullForRequiredValue(sent, schema)) return undefined;
  if (shownAnswer && (faults || isRejected || parseStrict(shownAnswer.json) === undefined)) return undefined;
  // The JSON was a draft in a thought that the prompt opened, and `extractReasoningMiddleware` needs the rest.
  if (shownAnswer && closerIn(shownAnswer.signOff)) return undefined;
  const reminder = answerReminder(faults, schema, allowsCalls(request));
  if (isRejected || !demandsCall(request)) return { cause: "invalid-output", reminder, shownAnswer };
  // On this step it is a call that is missing, and the driver has the words for that.
  return shownAnswer ? undefined : { cause: "required", reminder };
}

/** It gives the schema, because some providers never send that to the model. */
function answerReminder(faults: string | undefined, schema: unknown, mayCall: boolean): string {
  const text = JSON.stringify(schema)?.replaceAll("<", "\\u003c");
  return [
    faults
      ? `Your last answer was dropped, because it did not match the schema:\n${faults}`
      : "Your last answer was dropped, because it was not valid JSON with nothing round it.",
    mayCall && "If you need a tool first, call it.",
    "Send the whole answer again, as JSON and nothing else: no words before or after it, and no comments.",
    "Do not make up values or leave any out. If you can't give the real answer, say so in words.",
    text && text.length <= LONGEST_SCHEMA && `The JSON must match this JSON Schema:\n${text}`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** With `"total": null`, the model has said that it doesn't know. Asked again, it would make a total up. */
function hasNullForRequiredValue(text: string, schema: unknown): boolean {
  if (NULL_ALONE.test(text) || NULL_ITEM.test(text)) return true;
  const required = fieldsThatNeedValue(schema);
  return [...text.matchAll(NULL_MEMBER)].some(([, quoted, bare = ""]) => required.has(fold(quoted ?? bare)));
}

/** The folded names of the fields, at any depth, that are required and can't be null. */
function fieldsThatNeedValue(schema: unknown): Set<string> {
  const names = new Set<string>();
  const shapes = new Set([shapeOf(schema)]);
  for (const shape of shapes) {
    for (const key of shape.required) {
      const field = shape.field(key);
      if (!field.nullable && !field.alternatives().some((one) => one.admits(NULL))) names.add(fold(key));
    }
    if (shape.isFree || shapes.size > MAX_SHAPES) continue;
    // The key "" stands for the entries of a record.
    const fields = [...shape.declared, ""].map((key) => shape.field(key));
    for (const inner of [...(shape.branches ?? []), ...fields, shape.item(0)]) shapes.add(inner);
  }
  return names;
}
