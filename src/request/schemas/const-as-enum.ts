import { omit } from "./edits.js";
import { everywhere } from "./everywhere.js";

export const constAsEnum = everywhere((node) =>
  "const" in node ? { ...omit(node, ["const"]), enum: [node.const] } : node,
);
