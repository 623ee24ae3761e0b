import { meets } from "../../schema/bounds.js";
import { fieldName } from "../../schema/place.js";
import { roleOf } from "../../schema/roles.js";
import { convert, type Rule } from "../values/rule.js";

// With any of these inside, the value may really be an expression.
const REGEX_SYNTAX = /[*+?|^$]|\\[.dsw]\b|\\\.|\[[^\]]{0,40}-/;

export const anchors: Rule = {
  id: "anchors",
  advice: "Don't put ^ and $ round a value.",
  class: "keeps",
  on: "string",
  fix({ value, shape, place, call }) {
    if (!value.startsWith("^") || !value.endsWith("$") || !call.hasQuirk("anchors")) return undefined;
    const inner = value.replace(/^\^{1,4}/, "").replace(/\${1,4}$/, "");
    if (inner === "" || REGEX_SYNTAX.test(inner)) return undefined;
    const role = roleOf(fieldName(place), shape);
    const isValid = meets(value, shape);
    if (isValid && !meets(inner, shape)) return undefined;
    return role === "path" || role === "id" || (role === "other" && !isValid) ? convert(value, inner) : undefined;
  },
};
