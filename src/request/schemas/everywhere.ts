import { MAX_DEPTH } from "../../base/limits.js";
import { isRecord } from "../../json/value.js";
import type { Keywords } from "../../schema/types.js";
import { matching } from "./edits.js";
import { inlineReferences, REFERENCE } from "./inline-references.js";
import { loosenSubschemas, withoutUnevaluated } from "./subschemas.js";

/** Gives a schema that accepts all that this one does. It gives the same object if it changes nothing. */
export type Loosening = (schema: unknown) => unknown;

/** The root or a whole definition. Any other target, such as `#/anyOf/0`, may have moved. */
const STAYS_PUT = /^#(?:\/(?:\$defs|definitions)\/[^/]+)?$/;

/** Applies a change to every schema object in a schema, from the root down. */
export function everywhere(change: (node: Keywords) => Keywords): Loosening {
  const walk = (schema: unknown, onReference: (node: Keywords) => Keywords, depth = 0): unknown => {
    if (!isRecord(schema) || depth > MAX_DEPTH) return schema;
    const changed = change(matching(schema, REFERENCE).length > 0 ? onReference(schema) : schema);
    const node = changed === schema ? schema : withoutUnevaluated(changed);
    return loosenSubschemas(node, (child) => walk(child, onReference, depth + 1));
  };
  const same = (node: Keywords): Keywords => node;

  return (schema) => {
    if (walk(schema, same) === schema) return schema;
    // What a reference leads to may be looser now, so a copy marks it as changed for a `not` or `oneOf` above it.
    let targetsStay = true;
    const loosened = walk(schema, (node) => {
      targetsStay &&= STAYS_PUT.test(String(node.$ref));
      return { ...node };
    });
    return targetsStay ? loosened : walk(inlineReferences(schema), same);
  };
}
