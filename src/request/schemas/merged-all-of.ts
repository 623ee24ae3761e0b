import { recordIn } from "../../schema/keywords.js";
import type { Keywords } from "../../schema/types.js";
import { both } from "./edits.js";
import { everywhere } from "./everywhere.js";
import { withoutUnevaluated } from "./subschemas.js";

export function mergeMembers(node: Keywords): Keywords {
  const { allOf, ...rest } = node;
  if (!Array.isArray(allOf)) return node;
  return withoutUnevaluated(allOf.map((member) => mergeMembers(recordIn(member))).reduce(both, rest));
}

export const mergedAllOf = everywhere(mergeMembers);
