import { rename } from "../values/renames.js";
import type { Rule } from "../values/rule.js";

export const alias: Rule = {
  id: "alias",
  advice: "Use the field names in the tool's schema.",
  class: "keeps",
  on: "strays",
  fix: (site) => rename(site, true),
};
