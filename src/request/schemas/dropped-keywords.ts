// Loosenings that only move keywords into the description.
import { listIn } from "../../schema/keywords.js";
import { TYPES } from "../../schema/types.js";
import { describeInstead } from "./edits.js";
import { everywhere, type Loosening } from "./everywhere.js";

/** llama.cpp's grammars can't repeat anything this often. */
const LARGE_BOUND = 2000;

export function dropping(isRefused: (keyword: string, value: unknown) => boolean): Loosening {
  return everywhere((node) => {
    const refused = Object.keys(node).filter((keyword) => isRefused(keyword, node[keyword]));
    return describeInstead(node, refused);
  });
}

export const dropLargeBounds = dropping(
  (keyword, value) => /^(?:min|max)(?:Length|Items)$/.test(keyword) && Number(value) >= LARGE_BOUND,
);

export const dropUnanchoredPatterns = dropping(
  (keyword, value) => keyword === "pattern" && !/^\^.*\$$/s.test(String(value)),
);

export const dropNonStringEnums = dropping(
  (keyword, value) => keyword === "enum" && listIn(value).some((option) => typeof option !== "string"),
);

/** What drafts 3 and 4 allowed: `required: true`, `exclusiveMinimum: true`, `id`, and types such as `"any"`. */
export const dropOldForms = dropping((keyword, value) => {
  if (keyword === "type") return ![value].flat().every((type) => TYPES.has(type as string));
  return keyword === "id" || (/^(?:required|exclusiveM..imum)$/.test(keyword) && typeof value === "boolean");
});
