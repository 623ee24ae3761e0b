// What a second request for a JSON answer says, and the one kind of faulty answer that gets none.
import { fold } from "../schema/roles.js";
import { NULL, shapeOf } from "../schema/shape.js";

// A longer schema is left out, since part of one would mislead.
const LONGEST_SCHEMA = 32_000;
const MAX_SHAPES = 2000;

// These read the text and not a parsed value, so they find a null inside a wrapper, faulty syntax or words too.
const NULL_MEMBER = /(?<![^\s"'{,])([^\s"'{},:]{1,100})["']?\s{0,8}:\s{0,100}["']?(?:null|None)\b/gi;
const NULL_ITEM = /[[,]\s{0,100}(?:null|None)\s{0,100}[,\]]/;
const NULL_ALONE = /^\s*(?:```\w*\s+)?null[\s`]*$/;

/** It gives the schema, because some providers never send that to the model. */
export function answerReminder(faults: string | undefined, schema: unknown, mayCall: boolean): string {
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
export function hasNullForRequiredValue(text: string, schema: unknown): boolean {
  if (NULL_ALONE.test(text) || NULL_ITEM.test(text)) return true;
  const required = fieldsThatNeedValue(schema);
  return [...text.matchAll(NULL_MEMBER)].some(([, key = ""]) => required.has(fold(key)));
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
