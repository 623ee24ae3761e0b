import { describeInstead, matching, omit, pick } from "./edits.js";
import { everywhere } from "./everywhere.js";

const OF_NUMBERS = /^(?:m..imum|exclusiveM..imum|multipleOf|enum)$/;
const KEYWORDS_OF = new Map<unknown, RegExp>([
  ["string", /^(?:m..Length|pattern|format|enum)$/],
  ["number", OF_NUMBERS],
  ["integer", OF_NUMBERS],
  ["array", /^(?:items|(?:prefix|additional|min|max|unique)Items)$/],
  ["object", /^(?:properties|(?:pattern|additional)Properties|required)$/],
]);

/** Writes a list of types as a union, in which each member has the keywords of its type. */
export const typeListsAsUnions = everywhere((node) => {
  if (!Array.isArray(node.type)) return node;
  if (node.anyOf) return describeInstead(node, ["type", "nullable"]);
  const types = new Set(node.nullable ? [...node.type, "null"] : node.type);
  const members = [...types].map((type) => ({ type, ...pick(node, matching(node, KEYWORDS_OF.get(type) ?? /^$/)) }));
  const rest = omit(node, ["nullable", ...members.flatMap(Object.keys)]);
  return members.length === 1 ? { ...rest, ...members[0] } : { ...rest, anyOf: members };
});
