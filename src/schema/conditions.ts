// The keywords that hold a further schema for the same value.
import { isObject, isRecord, type Json, type JsonObject, numberOf } from "../json/value.js";
import { dependenciesIn, listIn, namesIn, schemaForItem, schemasForKey } from "./keywords.js";
import type { Shape } from "./shape.js";
import type { Keywords } from "./types.js";

/** Whether a value meets a subschema. */
export type Holds = (value: Json, schema: unknown) => boolean;

export interface Unmet {
  readonly keyword: string;
  /** A schema that the same value must meet and doesn't, which can say why. */
  readonly schema?: unknown;
}

// A schema that we can't see may evaluate anything.
const UNKNOWN: Keywords = { unevaluatedItems: true, unevaluatedProperties: true };

export function unmetIn(part: Keywords, value: Json, shape: Shape, holds: Holds): Unmet | undefined {
  if (part.not !== undefined && holds(value, part.not)) return { keyword: "not" };
  if (part.if !== undefined) {
    const schema = holds(value, part.if) ? part.then : part.else;
    if (!holds(value, schema)) return { keyword: "if", schema };
  }
  if (Array.isArray(value)) return unmetByList(part, value, shape, holds);
  return isObject(value) ? unmetByObject(part, value, shape, holds) : undefined;
}

function unmetByList(part: Keywords, items: Json[], shape: Shape, holds: Holds): Unmet | undefined {
  const { contains, minContains, maxContains, unevaluatedItems } = part;
  if (contains !== undefined) {
    const count = items.filter((item) => holds(item, contains)).length;
    if (count < (numberOf(minContains) ?? 1) || count > (numberOf(maxContains) ?? Infinity))
      return { keyword: "contains" };
  }
  if (unevaluatedItems === undefined) return undefined;
  const applied = appliedParts(part, items, shape, holds);
  const evaluates = (other: Keywords, item: Json, index: number): boolean =>
    schemaForItem(other, index) !== undefined ||
    (other !== part && other.unevaluatedItems !== undefined) ||
    (other.contains !== undefined && holds(item, other.contains));
  const passes = (item: Json, index: number): boolean =>
    applied.some((other) => evaluates(other, item, index)) || holds(item, unevaluatedItems);
  return items.every(passes) ? undefined : { keyword: "unevaluatedItems" };
}

function unmetByObject(part: Keywords, object: JsonObject, shape: Shape, holds: Holds): Unmet | undefined {
  const { propertyNames, unevaluatedProperties } = part;
  if (propertyNames !== undefined && !Object.keys(object).every((key) => holds(key, propertyNames))) {
    return { keyword: "propertyNames" };
  }
  for (const needs of demandsOn(object, part)) {
    if (!Array.isArray(needs) && !holds(object, needs)) return { keyword: "dependencies", schema: needs };
    if (namesIn(needs).some((key) => !Object.hasOwn(object, key))) return { keyword: "dependencies" };
  }
  if (unevaluatedProperties === undefined) return undefined;
  const applied = appliedParts(part, object, shape, holds);
  const evaluates = (other: Keywords, key: string): boolean =>
    schemasForKey(other, key).length > 0 || (other !== part && other.unevaluatedProperties !== undefined);
  const passes = ([key, item]: [string, Json]): boolean =>
    applied.some((other) => evaluates(other, key)) || holds(item, unevaluatedProperties);
  return Object.entries(object).every(passes) ? undefined : { keyword: "unevaluatedProperties" };
}

/** The keys and schemas that the value's own keys make necessary. */
export function demandsOn(value: Json, part: Keywords): unknown[] {
  if (!isObject(value)) return [];
  return dependenciesIn(part)
    .filter(([key]) => Object.hasOwn(value, key))
    .map(([, needs]) => needs);
}

/** A part, and every subschema in it that applies to the same value. */
function appliedParts(root: Keywords, value: Json, shape: Shape, holds: Holds): Keywords[] {
  const applied = new Set([root]);
  for (const part of applied) {
    const members = [part.anyOf, part.oneOf].flatMap(listIn).filter((member) => holds(value, member));
    const target = shape.target(part) ?? ((part.$ref ?? part.$dynamicRef) && UNKNOWN);
    const inner = [target, ...listIn(part.allOf), ...members, ...demandsOn(value, part)];
    if (part.if !== undefined) inner.push(...(holds(value, part.if) ? [part.if, part.then] : [part.else]));
    for (const schema of inner.filter(isRecord)) applied.add(schema);
  }
  return [...applied];
}
