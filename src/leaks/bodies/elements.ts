import type { ToolDefinition } from "../../base/tool.js";
import { type Json, type JsonObject, setOwn, write } from "../../json/value.js";
import { ARRAY, OBJECT, type Shape, STRING } from "../../schema/shape.js";
import type { Cursor } from "../cursor.js";
import { fieldShapes, rootShapes, typed } from "./typed.js";

interface Element {
  readonly name: string;
  readonly text: string;
  readonly children: readonly Element[];
}

const TAG = /<(?<slash>\/?)(?<key>[^<>\n]{1,128})>/;

/** Reads nested elements in which every real tag follows a token. Any other tag is data. */
export function readElements(
  cursor: Cursor,
  tool: ToolDefinition | undefined,
  token: string,
  root: string,
): string | undefined {
  cursor.commit();
  const element = readElement(cursor, root, token, 0);
  const object =
    element && element.text.trim() === "" ? objectOf(element, rootShapes(tool), cursor.maxDepth) : undefined;
  return object && write(object);
}

function readElement(cursor: Cursor, name: string, token: string, depth: number): Element | undefined {
  const children: Element[] = [];
  cursor.tooDeep ||= depth > cursor.maxDepth;
  while (!cursor.tooDeep) {
    const text = cursor.until(token, false);
    const { slash, key } = cursor.match(TAG)?.groups ?? {};
    if (text === undefined || key === undefined) break;
    if ((children.length > 0 || !slash) && text.trim() !== "") break;
    if (slash) return key === name ? { name, text, children } : undefined;
    const child = readElement(cursor, key, token, depth + 1);
    if (!child) break;
    children.push(child);
  }
  return undefined;
}

function typedValue(element: Element, shapes: readonly Shape[], maxDepth: number): Json | undefined {
  const { text, children } = element;
  const admits = (type: number): boolean => shapes.some((shape) => shape.admits(type));
  if (children.length === 0 && (text !== "" || admits(STRING) || !admits(ARRAY | OBJECT)))
    return typed(text, shapes, maxDepth);
  const isList = children.every((child) => child.name === "item") && (admits(ARRAY) || !admits(OBJECT));
  if (!isList) return objectOf(element, shapes, maxDepth);
  const itemShapes = (index: number): Shape[] => shapes.flatMap((shape) => shape.item(index).alternatives());
  const items = children.map((child, index) => typedValue(child, itemShapes(index), maxDepth));
  return items.every((item) => item !== undefined) ? items : undefined;
}

function objectOf({ children }: Element, shapes: readonly Shape[], maxDepth: number): JsonObject | undefined {
  const object: JsonObject = {};
  for (const child of children) {
    const value = typedValue(child, [...new Set(fieldShapes(shapes, child.name))], maxDepth);
    if (value === undefined || Object.hasOwn(object, child.name)) return undefined;
    setOwn(object, child.name, value);
  }
  return object;
}
