import { isEmpty, type Json, type JsonObject } from "../../json/value.js";
import { fieldName } from "../../schema/place.js";
import { roleOf } from "../../schema/roles.js";
import { ARRAY, STRING } from "../../schema/shape.js";
import { convert, type Rule } from "../values/rule.js";

export const lines: Rule = {
  id: "lines",
  advice: "Send text as one string, with \\n between its lines.",
  class: "keeps",
  on: "mismatch",
  fix({ value, shape, place, holder }) {
    if (!Array.isArray(value) || isEmpty(value) || !shape.admits(STRING) || shape.admits(ARRAY) || shape.options) {
      return undefined;
    }
    const name = fieldName(place);
    const role = roleOf(name, shape);
    const isText =
      role === "text" ||
      (role === "edit" && /text|str|content/i.test(name)) ||
      (role === "content" && !/json|data|payload/i.test(name) && !expectsJson(holder));
    // A plural may be a list of texts, and lines that bring their own newline may want no other.
    if (!isText || /(?<!content)s$/i.test(name)) return undefined;
    if (mayBeRow(value, holder)) return undefined;
    // One word on every line is a list of codes or files, and no program.
    if (
      role === "text" &&
      value.length > 1 &&
      value.every((line) => typeof line === "string" && /^[\w./@-]+$/.test(line))
    )
      return undefined;
    return value.every((line) => typeof line === "string" && !line.endsWith("\n"))
      ? convert(value, value.join("\n"))
      : undefined;
  },
};

/** Beside a `.csv` path, items with no separator in them may be the cells of one row. */
function mayBeRow(items: readonly Json[], holder: JsonObject | undefined): boolean {
  const isTable = Object.values(holder ?? {}).some((value) => typeof value === "string" && /\.[ct]sv$/i.test(value));
  return isTable && items.length > 1 && !items.some((item) => /[,;\t]/.test(String(item)));
}

/** Beside a `.json` or `.jsonl` path or a URL, the items may be values and not lines. */
function expectsJson(holder: JsonObject | undefined): boolean {
  return Object.values(holder ?? {}).some(
    (value) => typeof value === "string" && /^https?:|\.\w*json\w*$/i.test(value),
  );
}
