import { fieldName } from "../../schema/place.js";
import { roleOf } from "../../schema/roles.js";
import { convert, type Rule } from "../values/rule.js";

// A host that normalises the path first leaves one slash after the protocol.
const LINK = /\[([^[\]\n]{1,255})\]\(https?:\/\/?([^()\s]{1,255})\)/g;

export const autoLink: Rule = {
  id: "auto-link",
  advice: "Write paths as plain text, not as Markdown links.",
  class: "keeps",
  on: "string",
  fix({ value, shape, place }) {
    if (value.length > 4096 || !value.includes("](") || roleOf(fieldName(place), shape) !== "path") return undefined;
    const path = value.replace(LINK, (link: string, text: string, url: string) => (text === url ? text : link));
    return path === value ? undefined : convert(value, path);
  },
};
