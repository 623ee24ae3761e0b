import { isObject, type Json, type JsonObject, own } from "../../json/value.js";
import { fold } from "../../schema/roles.js";
import type { Key, ValidatorIssue } from "./validator-issues.js";

type Schema = Record<string, unknown>;

/**
 * A JSON Schema that says only what a validator's issues say about types, choices and keys.
 * A refinement or a bound adds nothing, so no rule can get round it by dropping the value.
 */
export function schemaFrom(issues: readonly ValidatorIssue[], value: Json | undefined, depth = 0): Schema {
  const schema: Schema = {};
  const deeper = new Map<Key, ValidatorIssue[]>();
  for (const issue of issues) {
    const key = issue.path[depth];
    if (key === undefined) Object.assign(schema, keywordsFor(issue, value, depth));
    else if (!deeper.get(key)?.push(issue)) deeper.set(key, [issue]);
  }
  if (deeper.size === 0) return schema;
  if (isObject(value)) return { ...schema, ...objectSchema(deeper, value, depth) };
  if (!Array.isArray(value)) return schema;
  return { ...schema, prefixItems: value.map((item, index) => schemaFrom(deeper.get(index) ?? [], item, depth + 1)) };
}

function keywordsFor({ branches, options, type }: ValidatorIssue, value: Json | undefined, depth: number): Schema {
  if (branches?.length) return { anyOf: branches.map((branch) => schemaFrom(branch, value, depth)) };
  if (options) return { enum: options };
  return type ? { type } : {};
}

function objectSchema(byKey: ReadonlyMap<Key, readonly ValidatorIssue[]>, value: JsonObject, depth: number): Schema {
  const isUnknown = (key: string): boolean =>
    byKey.get(key)?.some((issue) => issue.isUnknownKey && issue.path.length === depth + 1) === true;
  const isAskedFor = (key: Key): boolean => byKey.get(key)?.some((issue) => !issue.isRefinement) === true;
  const missing = [...byKey.keys()].filter((key) => !Object.hasOwn(value, key) && isAskedFor(key)).map(String);
  const foldedMissing = new Set(missing.map(fold));
  // A key that the validator didn't complain of may be declared, so only a respelling of a missing one is a stray.
  const declared = Object.keys(value).filter((key) => !isUnknown(key) && !foldedMissing.has(fold(key)));
  const fieldSchema = (key: string): Schema => schemaFrom(byKey.get(key) ?? [], own(value, key), depth + 1);
  const properties = Object.fromEntries([...declared, ...missing].map((key) => [key, fieldSchema(key)]));
  return { properties, required: missing, additionalProperties: false };
}
