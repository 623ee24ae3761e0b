// What the keywords of one schema object say, in every draft that tools use.
import { isRecord, type Json, own } from "../json/value.js";
import { testPattern } from "./pattern.js";
import { ANY, type Keywords, NULL, TYPES } from "./types.js";

/** What an undeclared key is: an error, data in a record, welcome, or a surprise to the tool. */
export type ExtraKeys = "closed" | "record" | "open" | "unmentioned";

export const recordIn = (value: unknown): Keywords => (isRecord(value) ? value : {});
export const textIn = (value: unknown): string => (typeof value === "string" ? value : "");
export const listIn = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);
export const namesIn = (value: unknown): string[] => listIn(value).filter((name) => typeof name === "string");

/** Maps an object's values, and returns the same object when none changed. */
export function mapValues(object: Keywords, change: (value: unknown, key: string) => unknown): Keywords {
  const entries = Object.entries(object).map(([key, value]) => [key, change(value, key)] as const);
  return entries.every(([key, value]) => value === object[key]) ? object : Object.fromEntries(entries);
}

export function typesIn(part: Keywords): number {
  // zod-to-json-schema writes `undefined` as "not anything".
  if (isRecord(part.not) && Object.keys(part.not).length === 0) return 0;
  if (part.type === undefined) return ANY;
  const types = [part.type]
    .flat()
    .reduce<number>((all, name) => all | (TYPES.get(textIn(name).toLowerCase()) ?? ANY), 0);
  return part.nullable === true ? types | NULL : types;
}

/** The values that every `enum` and `const` allows. */
export function optionsIn(parts: readonly Keywords[]): readonly Json[] | undefined {
  const lists = parts.map((part) => ("const" in part ? [part.const] : part.enum)).filter(Array.isArray);
  if (lists.length === 0) return undefined;
  return lists.reduce((earlier, options) => {
    const allowed = new Set(earlier.map((option) => JSON.stringify(option)));
    return options.filter((option) => allowed.has(JSON.stringify(option)));
  });
}

export function extraKeysIn(parts: readonly Keywords[], listsFields: boolean): ExtraKeys {
  if (parts.some((part) => isRecord(part.patternProperties))) return "record";
  if (parts.some((part) => part.additionalProperties === false)) return "closed";
  const rules = parts.flatMap((part) => part.additionalProperties || part.unevaluatedProperties || []);
  if (!listsFields || rules.some((rule) => Object.keys(recordIn(rule)).length > 0)) return "record";
  return rules.length > 0 ? "open" : "unmentioned";
}

/** Each key that makes demands when it is present, with the keys or the schema that it demands. */
export function dependenciesIn(part: Keywords): [string, unknown][] {
  const tables = [part.dependencies, part.dependentRequired, part.dependentSchemas];
  return tables.flatMap((table) => Object.entries(recordIn(table)));
}

/** `isNamed`: some part declares the key, so it is not "additional" to this one. */
export function schemasForKey(part: Keywords, key: string, isNamed = false): unknown[] {
  const schemas = Object.entries(recordIn(part.patternProperties))
    .filter(([pattern]) => testPattern(pattern, key, part) !== false)
    .map(([, schema]) => schema);
  const declared = own(recordIn(part.properties), key);
  if (declared !== undefined) return [declared, ...schemas];
  if (schemas.length > 0 || (isNamed && part.additionalProperties === false)) return schemas;
  return part.additionalProperties === undefined ? [] : [part.additionalProperties];
}

export function tupleIn(part: Keywords): readonly unknown[] {
  return listIn(part.prefixItems ?? part.items);
}

export function schemaForItem(part: Keywords, index: number): unknown {
  return tupleIn(part)[index] ?? (Array.isArray(part.items) ? part.additionalItems : part.items);
}
