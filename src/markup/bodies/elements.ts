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
  if (element?.text.trim() !== "") return undefined;
  const object = objectOf(element, rootShapes(tool), cursor.maxDepth);
  return object && write(object);
}

function readElement(cursor: Cursor, name: string, token: string, depth: number): Element | undefined {
  cursor.tooDeep ||= depth > cursor.maxDepth;
  const children: Element[] = [];
  while (!cursor.tooDeep) {
    const text = cursor.until(token, false);
    const { slash, key } = cursor.match(TAG)?.groups ?? {};
    if (text === undefined || key === undefined) break;
    const isLeaf = slash === "/" && children.length === 0;
    if (!isLeaf && text.trim() !== "") break;
    if (slash && key === name) return { name, text, children };
    const child = !slash && readElement(cursor, key, token, depth + 1);
    if (!child) break;
    children.push(child);
  }
  return undefined;
}

const admits = (shapes: readonly Shape[], types: number): boolean => shapes.some((shape) => shape.admits(types));
const itemShapes = (shapes: readonly Shape[], index: number): Shape[] =>
  shapes.flatMap((shape) => shape.item(index).alternatives());

function typedValue(element: Element, shapes: readonly Shape[], maxDepth: number): Json | undefined {
  const { text, children } = element;
  const isEmptyContainer = text === "" && !admits(shapes, STRING) && admits(shapes, ARRAY | OBJECT);
  if (children.length === 0 && !isEmptyContainer) return typed(text, shapes, maxDepth);
  if (areItems(children, shapes)) return listOf(children, shapes, maxDepth);
  const isOnlyItem = admits(shapes, ARRAY) && !admits(shapes, OBJECT);
  return isOnlyItem ? listOf([element], shapes, maxDepth) : objectOf(element, shapes, maxDepth);
}

/** Items are named `item`, or all alike where only a list will do and its items can have no such field. */
function areItems(children: readonly Element[], shapes: readonly Shape[]): boolean {
  const name = children[0]?.name ?? "item";
  if (children.some((child) => child.name !== name)) return false;
  if (name === "item") return admits(shapes, ARRAY) || !admits(shapes, OBJECT);
  const mayBeField = itemShapes(shapes, 0).some(
    (item) => item.admits(OBJECT) && (item.declared.has(name) || item.declared.size === 0),
  );
  return admits(shapes, ARRAY) && !admits(shapes, OBJECT) && !mayBeField;
}

function listOf(elements: readonly Element[], shapes: readonly Shape[], maxDepth: number): Json | undefined {
  const items = elements.map((element, index) => {
    const ofItem = itemShapes(shapes, index);
    // Read as an object at once, or a list of lists would take its one item for the list again.
    const isObject = element.children.length > 0 && !areItems(element.children, ofItem);
    return isObject ? objectOf(element, ofItem, maxDepth) : typedValue(element, ofItem, maxDepth);
  });
  return items.every((item) => item !== undefined) ? items : undefined;
}

function objectOf({ children }: Element, shapes: readonly Shape[], maxDepth: number): JsonObject | undefined {
  const byName = new Map<string, Element[]>();
  for (const child of children) {
    if (!byName.has(child.name)) byName.set(child.name, []);
    byName.get(child.name)?.push(child);
  }
  const object: JsonObject = {};
  for (const [name, elements] of byName) {
    const value = fieldValue(elements, [...new Set(fieldShapes(shapes, name))], maxDepth);
    if (value === undefined) return undefined;
    setOwn(object, name, value);
  }
  return object;
}

/** A repeated element is a list. Where the field takes none, it is two values for one key. */
function fieldValue(elements: readonly Element[], shapes: readonly Shape[], maxDepth: number): Json | undefined {
  const [first, second] = elements;
  if (first && !second) return typedValue(first, shapes, maxDepth);
  return shapes.length === 0 || admits(shapes, ARRAY) ? listOf(elements, shapes, maxDepth) : undefined;
}
