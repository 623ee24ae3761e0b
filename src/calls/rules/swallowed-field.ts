import { clashes, type JsonObject, valuesInBoth, without } from "../../json/value.js";
import { roleOf } from "../../schema/roles.js";
import { quote } from "../messages/wording.js";
import type { Fix, Rule, Site } from "../values/rule.js";

const NAME = String.raw`[\w-]{1,64}`;
const GAP = String.raw`\s{0,16}`;
const CALL_CLOSER = `</(?:parameter|invoke|function|function_calls|tool_call)>${GAP}`;
const END_OF_VALUE = `(?:${CALL_CLOSER}){0,3}$`;
const NEXT_PARAMETER = `<parameter(?: name="|=)(?<parameter>${NAME})"?>`;
const NEXT_PAIR = `<arg_key>(?<pair>${NAME})</arg_key>${GAP}<arg_value>`;
// A closing tag, and after it either the end of the value or the opener of the next field.
const BOUNDARY = new RegExp(`</(?<closer>${NAME})>${GAP}(?:${END_OF_VALUE}|${NEXT_PARAMETER}|${NEXT_PAIR})`, "g");
const GENERIC_CLOSER = /<\/(?:parameter|arg_value)>/;

export const swallowedField: Rule = {
  id: "swallowed-field",
  advice: "Send each field as its own JSON key, with no tags.",
  class: "keeps",
  on: "object",
  fix(site) {
    for (const key of site.keys) {
      const text = site.value[key];
      const fix = typeof text === "string" && text.includes("</") ? unswallow(key, text, site) : undefined;
      if (fix) return fix;
    }
    return undefined;
  },
};

function unswallow(key: string, text: string, site: Site<JsonObject>): Fix | undefined {
  const { value: object, shape } = site;
  if (!shape.declared.has(key) || !(text.includes(`</${key}>`) || GENERIC_CLOSER.test(text))) return undefined;
  const fields = split(key, text);
  if (!fields || fields[key] === "" || fields[key] === text) return undefined;
  const swallowed = without(fields, [key]);
  const names = Object.keys(swallowed);
  if (!(names.length > 0 ? completesCall(swallowed, site) : isStrayCloser(key, text, site))) return undefined;
  const ran = names.length > 0 ? `with ${names.map(quote).join(", ")} split out of it` : "without the tag";
  return {
    value: { ...object, ...fields },
    converts: { from: [text], to: Object.values(fields) },
    copies: valuesInBoth(object, swallowed),
    changes: [`sent ${quote(key)} with a closing tag in it, ran ${ran}`],
  };
}

/** The fields that a value's text holds, its own first. Nothing comes back when the tags are markup. */
function split(key: string, text: string): JsonObject | undefined {
  const fields = new Map<string, string>();
  let current = key;
  let start = 0;
  for (const { 0: boundary, index, groups = {} } of text.matchAll(BOUNDARY)) {
    const next = groups.parameter ?? groups.pair;
    const isGeneric = GENERIC_CLOSER.test(`</${groups.closer}>`) && (next !== undefined || start > 0);
    if (groups.closer !== current && !isGeneric) continue;
    const value = text.slice(start, index);
    if (value.includes(`<${groups.closer}`)) return undefined;
    fields.set(current, value);
    if (next === undefined) return Object.fromEntries(fields);
    if (fields.has(next)) return undefined;
    current = next;
    start = index + boundary.length;
  }
  return Object.fromEntries(fields.set(current, text.slice(start)));
}

/** In a valid call, text inside one value never sets another field. So one of these must be required and absent. */
function completesCall(swallowed: JsonObject, { value: object, shape }: Site<JsonObject>): boolean {
  const entries = Object.entries(swallowed);
  if (entries.some(([field, value]) => !shape.declared.has(field) || clashes(object, field, value))) return false;
  return entries.some(([field]) => shape.required.has(field) && !Object.hasOwn(object, field));
}

/** Whether a value's own closing tag is the call's markup. `Escape the stray </title>` is a title. */
function isStrayCloser(key: string, text: string, { shape, call }: Site<JsonObject>): boolean {
  const role = roleOf(key, shape.field(key));
  if (role === "query") return false;
  const hasCallClosers = !text.trimEnd().endsWith(`</${key}>`);
  return hasCallClosers || role === "path" || role === "id" || !call.accepts(text, shape.field(key));
}
