// Edits to one schema object. Each result accepts every value that its input accepts.
import { listIn, recordIn, textIn } from "../../schema/keywords.js";
import type { Keywords } from "../../schema/types.js";

/** The most characters that one loss adds to a description. */
const MAX_NOTE = 4000;

/** Without the first keyword, the others would forbid more than they did. */
const DEPENDENTS = new Map([
  ["if", ["then", "else"]],
  ["patternProperties", ["additionalProperties"]],
  ["prefixItems", ["items"]],
  ["minContains", ["contains", "maxContains"]],
]);

/** Keywords with the same match here change each other's meaning, so two schemas can't each give some of them. */
const FAMILIES = [/Properties$/, /items$/i, /contains$/i, /^(?:if|then|else)$/, /^(?:type|nullable)$/];

export const matching = (node: Keywords, pattern: RegExp): string[] =>
  Object.keys(node).filter((keyword) => pattern.test(keyword));

export const pick = (node: Keywords, keywords: readonly string[]): Keywords =>
  Object.fromEntries(Object.entries(node).filter(([keyword]) => keywords.includes(keyword)));

export const omit = (node: Keywords, keywords: readonly string[]): Keywords =>
  Object.fromEntries(Object.entries(node).filter(([keyword]) => !keywords.includes(keyword)));

export const hasType = (node: Keywords, type: string): boolean => [node.type].flat().includes(type);

/** Adds keywords to the description, where the model can still read them. */
export function describe(node: Keywords, lost: Keywords): Keywords {
  const told = omit(lost, ["$schema", "$id", "$anchor"]);
  if (Object.keys(told).length === 0) return node;
  const note = `(JSON Schema: ${JSON.stringify(told).slice(0, MAX_NOTE)})`;
  return { ...node, description: `${textIn(node.description)} ${note}`.trim() };
}

/** Moves keywords into the description, with the values that they have in `source`. */
export function describeInstead(node: Keywords, keywords: readonly string[], source = node): Keywords {
  const present = keywords.filter((keyword) => node[keyword] !== undefined);
  if (present.length === 0) return node;
  const lost = present.flatMap((keyword) => [keyword, ...(DEPENDENTS.get(keyword) ?? [])]);
  return describe(omit(node, lost), pick(source, lost));
}

/** One schema for a value that meets any of these. */
export function either(schemas: readonly unknown[]): unknown {
  const distinct = [...new Map(schemas.map((schema) => [JSON.stringify(schema), schema])).values()];
  return distinct.length > 1 ? { anyOf: distinct } : (distinct[0] ?? {});
}

/** One schema for a value that meets both. Where they clash the first wins, and the second goes into the description. */
export function both(first: Keywords, second: Keywords): Keywords {
  const { properties, required, description, ...rest } = second;
  const clashes = Object.keys(rest).filter(
    (keyword) =>
      keyword in first || FAMILIES.some((family) => family.test(keyword) && matching(first, family).length > 0),
  );
  const merged: Record<string, unknown> = { ...omit(rest, clashes), ...first };
  if (properties) merged.properties = { ...recordIn(properties), ...recordIn(first.properties) };
  if (required) merged.required = [...new Set([...listIn(first.required), ...listIn(required)])];
  if (description) merged.description = `${textIn(first.description)} ${description}`.trim();
  const differing = clashes.filter((keyword) => first[keyword] !== rest[keyword]);
  return describe(merged, pick(rest, differing));
}
