import { MAX_DEPTH } from "../../base/limits.js";
import { isRecord } from "../../json/value.js";
import { recordIn } from "../../schema/keywords.js";
import { References } from "../../schema/references.js";
import { both, describe, matching, omit, pick } from "./edits.js";
import { loosenSubschemas, withoutUnevaluated } from "./subschemas.js";

/** The most characters of definitions that are written out in one schema. */
export const MAX_INLINED = 100_000;

export const REFERENCE = /^\$(?:ref|dynamicRef|recursiveRef)$/;
const DEFINITIONS = /^(?:\$defs|definitions)$/;
// Two copies of a definition can't have the same id.
const NAMES = ["$id", "$anchor", "$dynamicAnchor"];

/**
 * Writes out each reference. One that leads back into itself, to nothing or past the limit keeps only its target's
 * type, and is named in the description.
 */
export function inlineReferences(schema: unknown): unknown {
  const references = new References(recordIn(schema));
  let room = MAX_INLINED;

  const inline = (node: unknown, outer: readonly unknown[]): unknown => {
    if (!isRecord(node)) return node;
    if (outer.length > MAX_DEPTH) return {};
    const path = [...outer, node];
    const pointers = matching(node, REFERENCE);
    const spent = [...pointers, ...matching(node, DEFINITIONS)];
    const own = loosenSubschemas(spent.length > 0 ? omit(node, spent) : node, (child) => inline(child, path));
    if (pointers.length === 0) return own;

    const target = references.target(node);
    const isOpen = isRecord(target) && !path.includes(target) && room > 0;
    if (isOpen) room -= JSON.stringify(target).length;
    const written =
      isOpen && room >= 0
        ? omit(recordIn(inline(target, path)), NAMES)
        : describe(pick(recordIn(target), ["type", "nullable"]), pick(node, pointers));
    return both(withoutUnevaluated(own), withoutUnevaluated(written));
  };
  return inline(schema, []);
}
