import { rename } from "../values/renames.js";
import type { Rule } from "../values/rule.js";

export const keySpelling: Rule = {
  id: "key-spelling",
  advice: "Spell keys exactly as the schema does.",
  class: "keeps",
  on: "strays",
  fix: (site) => rename(site, false),
};
