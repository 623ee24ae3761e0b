import { isObject, type Json } from "../../json/value.js";
import { fold } from "../../schema/roles.js";
import type { Shape } from "../../schema/shape.js";

/**
 * Whether each string that had no quotes runs as one of its field's options, and nowhere else.
 * In `{"state": closed}` the word is a value. In `{"content": code}` it may be a variable.
 */
export function areOptions(bareWords: readonly string[], ran: Json, root: Shape): boolean {
  const [options, texts] = [new Set<string>(), new Set<string>()];
  const visit = (value: Json, shapes: readonly Shape[]): void => {
    const alternatives = [...new Set(shapes.flatMap((shape) => shape.alternatives()))];
    if (typeof value === "string") {
      (alternatives.some((shape) => shape.options?.includes(value)) ? options : texts).add(fold(value));
    } else if (Array.isArray(value) || isObject(value)) {
      for (const [key, item] of Object.entries(value)) {
        const child = (shape: Shape): Shape => (Array.isArray(value) ? shape.item(Number(key)) : shape.field(key));
        visit(item, alternatives.map(child));
      }
    }
  };
  visit(ran, [root]);
  return bareWords.map(fold).every((word) => options.has(word) && !texts.has(word));
}
