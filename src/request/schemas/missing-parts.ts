// Keywords that JSON Schema lets a schema leave out, and that some servers demand.
import { optionsIn } from "../../schema/keywords.js";
import { describeInstead, hasType, matching, omit } from "./edits.js";
import { everywhere } from "./everywhere.js";

const EVERY_TYPE = ["string", "number", "boolean", "object", "array", "null"];
const GIVES_A_TYPE = /^(?:type|\$ref|(?:any|one|all)Of)$/;

export const suppliedItems = everywhere((node) =>
  hasType(node, "array") && !node.items ? { ...node, items: {} } : node,
);

/** For a server to which `items: {}` is still missing. Any type for the items would be a guess. */
export const untypedLists = everywhere((node) =>
  hasType(node, "array") && JSON.stringify(node.items) === "{}"
    ? describeInstead(omit(node, ["items"]), ["type", "nullable"])
    : node,
);

export const suppliedProperties = everywhere((node) =>
  hasType(node, "object") && !node.properties ? { ...node, properties: {} } : node,
);

/** A schema with no type takes every type, or those of its options. */
export const suppliedTypes = everywhere((node) => {
  if (matching(node, GIVES_A_TYPE).length > 0) return node;
  const types = [...new Set(optionsIn([node])?.map(typeName))];
  if (types.length === 0) return { ...node, type: EVERY_TYPE };
  return { ...node, type: types.length > 1 ? types : types[0] };
});

function typeName(value: unknown): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}
