import { fieldName } from "../../schema/place.js";
import { roleOf } from "../../schema/roles.js";
import { convert, type Rule } from "../values/rule.js";

const CHARACTERS: Record<string, string> = {
  amp: "&",
  lt: "<",
  gt: ">",
  quot: '"',
  apos: "'",
  "#39": "'",
  "#x27": "'",
};
const ENTITY = /&(amp|lt|gt|quot|apos|#39|#x27);/g;
// An encoder would have left none of these as they are.
const UNENCODED = /[&<>"]/;
// What the shell takes literally.
const QUOTED = /\\.|'[^']*'/gs;

export const htmlEntities: Rule = {
  id: "html-entities",
  advice: "Write &, <, > and quotes in a command as they are, not as HTML entities.",
  class: "keeps",
  on: "string",
  fix({ value, shape, place, call }) {
    if (!value.includes("&") || !call.hasQuirk("html-entities")) return undefined;
    const name = fieldName(place);
    // An item of `command` is an argument, which no shell reads. An item of `commands` is a command.
    const isArgument = typeof place?.key === "number" && !name.endsWith("s");
    if (isArgument || roleOf(name, shape) !== "command" || UNENCODED.test(value.replace(ENTITY, ""))) return undefined;
    // Outside quotes, an entity would send the command to the background and run `amp` or `gt`.
    if (!value.replace(QUOTED, "").includes("&")) return undefined;
    const command = value.replace(ENTITY, (entity: string, code: string) => CHARACTERS[code] ?? entity);
    // The rule would act on such a result again, and text that was encoded twice has two readings.
    return command.search(ENTITY) < 0 ? convert(value, command) : undefined;
  },
};
