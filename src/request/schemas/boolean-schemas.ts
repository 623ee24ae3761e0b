import { describe } from "./edits.js";
import { everywhere } from "./everywhere.js";
import { loosenSubschemas } from "./subschemas.js";

const TAKES_A_BOOLEAN = /^(?:additional|unevaluated)/;

/** Writes `true` and `false` as schema objects, except where every draft allows a boolean. */
export const booleansAsObjects = everywhere((node) =>
  loosenSubschemas(node, (subschema, keyword) => {
    if (typeof subschema !== "boolean" || TAKES_A_BOOLEAN.test(keyword)) return subschema;
    return subschema ? {} : describe({}, { not: {} });
  }),
);
