import { Digits, type Json } from "../json/value.js";
import { boundsThatSay, isOfKind } from "./bounds.js";
import type { Bound } from "./keyword-bounds.js";
import type { Shape } from "./shape.js";
import { OBJECT, TYPES } from "./types.js";

const MAX_CHOICES_IN_BRIEF = 12;
// zod gives every integer these bounds.
const SAYS_NOTHING = String(Number.MAX_SAFE_INTEGER);

export function inBrief(choices: readonly string[]): string {
  const listed = choices.slice(0, MAX_CHOICES_IN_BRIEF).join(" or ");
  return choices.length > MAX_CHOICES_IN_BRIEF ? `${listed} or …` : listed;
}

/** The bounds that the value breaks, or else everything that the shape would take. */
export function choicesInsteadOf(value: Json, shape: Shape): string[] {
  if (value instanceof Digits && value.lossy) return ["a number that fits in 53 bits"];
  const broken = !shape.branches && isOfKind(value, shape) ? boundsThatSay(false, value, shape) : [];
  return broken.length > 0 ? [wordsFor(broken)] : choicesIn([shape]);
}

/** Each option and each type that the shapes take, in words. */
export function choicesIn(shapes: readonly Shape[]): string[] {
  const alternatives = shapes.flatMap((shape) => shape.alternatives());
  const hasSeveralObjects = alternatives.filter((shape) => shape.admits(OBJECT)).length > 1;
  const choices = new Set(alternatives.flatMap((shape) => kindsOf(shape, hasSeveralObjects)));
  return choices.size > 0 ? [...choices] : ["nothing"];
}

function kindsOf(shape: Shape, showsFields: boolean): string[] {
  if (shape.isFree) return ["a value"];
  if (shape.options) return shape.options.map((option) => JSON.stringify(option));
  if (showsFields && shape.required.size > 0 && shape.admits(OBJECT)) return [outline(shape)];
  const kinds: string[] = [];
  let left = shape.types;
  for (const [name, types] of TYPES) {
    if ((left & types) !== types) continue;
    left &= ~types;
    const bounds = wordsFor(shape.bounds.filter((bound) => bound.types & types && !bound.words.endsWith(SAYS_NOTHING)));
    kinds.push(bounds ? `${name} (${bounds})` : name);
  }
  return kinds;
}

/** An object by its required fields, and the value of those that have only one: `{kind: "click", x}`. */
function outline(shape: Shape): string {
  const fields = [...shape.required].map((key) => {
    const { options } = shape.field(key);
    return options?.length === 1 ? `${key}: ${JSON.stringify(options[0])}` : key;
  });
  return `{${fields.join(", ")}}`;
}

function wordsFor(bounds: readonly Bound[]): string {
  return [...new Set(bounds.map(({ words }) => words))].join(" and ");
}
