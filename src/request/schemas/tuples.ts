import { schemaForItem, tupleIn } from "../../schema/keywords.js";
import { describeInstead, either } from "./edits.js";
import { everywhere } from "./everywhere.js";

/** Writes a tuple, of any draft, as a list whose items may be any of its members. */
export const tuplesAsLists = everywhere((node) => {
  if (!Array.isArray(node.prefixItems ?? node.items)) return node;
  const members = tupleIn(node);
  const further = schemaForItem(node, members.length) ?? {};
  const isClosed = further === false || Number(node.maxItems) <= members.length;
  const items = either(isClosed ? members : [...members, further]);
  return { ...describeInstead(node, ["prefixItems", "items", "additionalItems"]), items };
});
