// The one place that knows which keywords hold schemas. A field's name and a value under `default`, `enum`, `const`
// or `examples` are never visited, so they are never taken for keywords.

import { isRecord, mapChanged } from "../../json/value.js";
import { mapValues } from "../../schema/keywords.js";
import type { Keywords } from "../../schema/types.js";
import { describeInstead, matching } from "./edits.js";

const HOLDS_NAMED_SCHEMAS = /^(?:properties|patternProperties|\$defs|definitions|dependentSchemas|dependencies)$/;
const HOLDS_SCHEMAS =
  /^(?:items|prefixItems|(?:additional|unevaluated)(?:Items|Properties)|(?:any|all|one)Of|contains|propertyNames|not|if|then|else)$/;

type Visit = (subschema: unknown, keyword: string) => unknown;

/**
 * Loosens each direct subschema, and gives the same object if none changed. Where a looser subschema would make its
 * parent stricter, as under `not`, that keyword goes into the description.
 */
export function loosenSubschemas(node: Keywords, visit: Visit): Keywords {
  const next = mapValues(node, (value, keyword) => {
    const visitOne = (subschema: unknown): unknown => visit(subschema, keyword);
    if (HOLDS_NAMED_SCHEMAS.test(keyword)) return isRecord(value) ? mapValues(value, visitOne) : value;
    if (!HOLDS_SCHEMAS.test(keyword)) return value;
    return Array.isArray(value) ? mapChanged(value, visitOne) : visitOne(value);
  });
  if (next === node) return node;
  const changed = (keyword: string): boolean => next[keyword] !== node[keyword];
  const lost = ["not", "if"].filter(changed);
  if (changed("contains")) lost.push("maxContains");
  const loosened = withoutUnevaluated(describeInstead(next, lost, node));
  return changed("oneOf") ? oneOfAsAnyOf(loosened) : loosened;
}

/** These keywords forbid whatever the rest of the schema doesn't mention, so they can't outlast a change to it. */
export function withoutUnevaluated(node: Keywords): Keywords {
  return describeInstead(node, matching(node, /^unevaluated/));
}

export function oneOfAsAnyOf(node: Keywords): Keywords {
  const { oneOf, ...rest } = node;
  if (!oneOf) return node;
  return node.anyOf ? describeInstead(node, ["oneOf"]) : { ...rest, anyOf: oneOf };
}
