import type { ToolDefinition } from "../../base/tool.js";
import { readWhole } from "../../json/reader.js";
import { Digits, hasDigits, type Json } from "../../json/value.js";
import { meets } from "../../schema/bounds.js";
import { ANY, type Shape, STRING, shapeOf } from "../../schema/shape.js";

export function rootShapes(tool: ToolDefinition | undefined): readonly Shape[] {
  return tool ? shapeOf(tool.inputSchema).alternatives() : [];
}

export function declares(tool: ToolDefinition | undefined, key: string | undefined): boolean {
  if (!tool || key === undefined) return false;
  const shape = shapeOf(tool.inputSchema);
  return shape.branches ? rootShapes(tool).some((root) => root.declared.has(key)) : shape.declared.has(key);
}

/** What a key's value may be. For a key that the tool doesn't know there is nothing, and its text stays text. */
export function fieldShapes(objects: readonly Shape[], key: string): readonly Shape[] {
  return objects
    .filter((object) => object.declared.has(key) || object.extraKeys === "record")
    .flatMap((object) => object.field(key).alternatives());
}

/** Gives raw text the type that its schema asks for. Text that won't take it stays text, for the repair to judge. */
export function typed(text: string, shapes: readonly Shape[], maxDepth: number): Json {
  if (!shapes.some((shape) => shape.admits(ANY & ~STRING))) return text;
  const value = parsed(text, maxDepth);
  if (typeof value === "string") return text;
  if (!shapes.some((shape) => meets(text, shape))) return value;
  // Where a string would do too, the other type wins only if nothing is lost.
  const isExact = !(value instanceof Digits) && text === text.trim();
  return isExact && shapes.some((shape) => meets(value, shape)) ? value : text;
}

/** The JSON or Python literal that the text is, or else the text. */
export function parsed(text: string, maxDepth: number): Json {
  for (const python of [false, true]) {
    const { value, reader } = readWhole(text, maxDepth, { python, quoted: true });
    // A comment or a loose key may change what was meant, and the repair can judge that only from the text.
    if (reader.isInferred || reader.sawLooseKey) return text;
    if (value !== undefined && !hasDigits(value, (digits) => digits.lossy)) return value;
  }
  return text;
}
