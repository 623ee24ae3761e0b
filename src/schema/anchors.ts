import { isRecord, mapChanged } from "../json/value.js";
import { mapValues, textIn } from "./keywords.js";
import { regexTokens } from "./pattern.js";
import type { Keywords } from "./types.js";

// Their keys are names or patterns, and no keywords.
const SCHEMA_MAPS = /^(?:properties|\$defs|definitions|dependentSchemas|dependencies)$/;
const SCHEMAS =
  /^(?:items|prefixItems|additional\w+|unevaluated\w+|anyOf|allOf|oneOf|contains|contentSchema|propertyNames|then|else)$/;
const MAX_SCHEMA_DEPTH = 200;

/**
 * A copy of a schema for a model that copies `^` and `$` into its values, or the same object if it has no pattern.
 * llama.cpp refuses a pattern without them, so each pattern moves into its description and loses them there.
 * The copy accepts whatever the original does.
 */
export function withoutAnchors(schema: unknown, depth = 0): unknown {
  if (depth > MAX_SCHEMA_DEPTH) return schema;
  const strip = (child: unknown): unknown => withoutAnchors(child, depth + 1);
  if (Array.isArray(schema)) return mapChanged(schema, strip);
  if (!isRecord(schema)) return schema;
  const stripped = mapValues(withPatternsInWords(schema), (value, keyword) => {
    if (SCHEMA_MAPS.test(keyword)) return isRecord(value) ? mapValues(value, strip) : value;
    return SCHEMAS.test(keyword) ? strip(value) : value;
  });
  return loosened(stripped, schema, strip);
}

function withPatternsInWords(schema: Keywords): Keywords {
  const { pattern, patternProperties, ...rest }: Record<string, unknown> = schema;
  if (typeof pattern !== "string" && !isRecord(patternProperties)) return schema;
  const sentences = [textIn(schema.description)];
  if (typeof pattern === "string") sentences.push(`Must match the pattern: ${unanchored(pattern)}`);
  const keyed = Object.entries(isRecord(patternProperties) ? patternProperties : {});
  if (keyed.length > 0) {
    sentences.push(`Keys may match: ${keyed.map(([keys]) => unanchored(keys)).join(" or ")}`);
    // The keys that matched a pattern are now among the additional ones.
    const { additionalProperties: others = true } = schema;
    const values = [...keyed.map(([, value]) => value), ...(others === false ? [] : [others])];
    rest.additionalProperties = values.includes(true) || (values.length > 1 ? { anyOf: values } : values[0]);
  }
  return { ...rest, description: sentences.filter(Boolean).join("\n") };
}

/** Under `not`, `if` and `oneOf`, a subschema that matches more would forbid values that are valid. */
function loosened(stripped: Keywords, original: Keywords, strip: (schema: unknown) => unknown): Keywords {
  const hasPattern = (keyword: string): boolean => strip(original[keyword]) !== original[keyword];
  const dropped = [...(hasPattern("not") ? ["not"] : []), ...(hasPattern("if") ? ["if", "then", "else"] : [])];
  const widensOneOf = stripped.oneOf !== original.oneOf;
  if (dropped.length === 0 && !widensOneOf) return stripped;
  const entries = Object.entries(stripped).filter(([keyword]) => !dropped.includes(keyword));
  const renamesOneOf = widensOneOf && !("anyOf" in stripped);
  return Object.fromEntries(entries.map(([key, value]) => [key === "oneOf" && renamesOneOf ? "anyOf" : key, value]));
}

/** The same object when no value changed. */

/** A `^` or `$` that is escaped or in a class is no anchor, and stays. */
function unanchored(pattern: string): string {
  return regexTokens(pattern)
    .filter((token) => token !== "^" && token !== "$")
    .join("");
}
