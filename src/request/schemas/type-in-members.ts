import { recordIn } from "../../schema/keywords.js";
import { omit, pick } from "./edits.js";
import { everywhere } from "./everywhere.js";

const TYPE = ["type", "nullable"];

/** Moves a `type` that stands beside `anyOf` into the members that have none. */
export const typeInMembers = everywhere((node) => {
  if (!node.type || !Array.isArray(node.anyOf)) return node;
  const anyOf = node.anyOf
    .map(recordIn)
    .map((member) => (member.type || member.$ref ? member : { ...member, ...pick(node, TYPE) }));
  return { ...omit(node, TYPE), anyOf };
});
