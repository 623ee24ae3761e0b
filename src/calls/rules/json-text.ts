import { isEmpty, isObject, type Json, parseStrict } from "../../json/value.js";
import { fieldName } from "../../schema/place.js";
import { roleOf } from "../../schema/roles.js";
import { STRING, typeOf } from "../../schema/shape.js";
import { convert, type Rule, type Site } from "../values/rule.js";

const WRAPPER_KEY = /^(?:type|description|text|value|content|body)$/;
const FORMAT_KEY = /^(?:html|markdown|md|plain|format|encoding|mime_?type|content_?type)$/i;
const SAYS_JSON = /json|request body/i;
const SENDS_REQUESTS = /http|request|fetch|curl|api|webhook/i;
const URL_KEY = /^(?:url|uri|endpoint)$/i;
const JSON_FILE = /\.(?:\w*json\w?|ipynb|webmanifest|map|har)$/i;
// One value to a line, so neither a list nor an object on several lines is such a file's text.
const JSON_LINES_FILE = /\.(?:jsonl|jsonlines|[nl]djson)$/i;
// A name with no extension, such as `.prettierrc`, may be a JSON file too.
const EXTENSION = /[^/\\.]\.\w+$/;

export const jsonText: Rule = {
  id: "json-text",
  advice: "Send a JSON document as a string when the field is a string.",
  class: "keeps",
  on: "mismatch",
  fix(site) {
    const { value, shape, place, call } = site;
    const source = call.sources.get(value);
    if (source === undefined || isEmpty(value) || !shape.admits(STRING) || shape.admits(typeOf(value)))
      return undefined;
    if (roleOf(fieldName(place), shape) !== "content" || !isDocument(site)) return undefined;
    const isOneLine = !Array.isArray(value) && !source.includes("\n");
    if (!isOneLine && pathsBeside(site).some((path) => JSON_LINES_FILE.test(path))) return undefined;
    return parseStrict(source) === undefined ? undefined : convert(value, source);
  },
};

/** Whether the JSON is itself the file or the request's body. Anywhere else it may describe the text that was meant. */
function isDocument(site: Site): boolean {
  const { value } = site;
  const likelihood = expectsJson(site);
  if (!Array.isArray(value)) return likelihood === "surely" || (likelihood === "likely" && !describesText(value));
  return likelihood !== undefined && !value.every((item) => typeof item === "string" || describesText(item));
}

function expectsJson(site: Site): "surely" | "likely" | undefined {
  const { shape, place, holder = {}, call } = site;
  const name = fieldName(place);
  // A path beside a `body` is an attachment, and a URL beside a `content` is a page.
  const paths = name === "body" ? [] : pathsBeside(site);
  const hasUrl = name !== "content" && Object.keys(holder).some((key) => URL_KEY.test(key));
  const isRequest =
    (hasUrl && SENDS_REQUESTS.test(call.toolName)) || (name === "body" && Object.hasOwn(holder, "method"));
  if (isRequest || paths.some((path) => JSON_FILE.test(path)) || SAYS_JSON.test(`${name} ${shape.description}`)) {
    return "surely";
  }
  return hasUrl || /payload/i.test(name) || paths.some((path) => !EXTENSION.test(path)) ? "likely" : undefined;
}

function pathsBeside({ place, holder = {} }: Site): string[] {
  return Object.entries(holder).flatMap(([key, value]) =>
    typeof value === "string" && place && roleOf(key, place.within.field(key)) === "path" ? [value] : [],
  );
}

/** `{"type": "text", "text": …}` and `{"html": …}` may be wrappers round the text that was meant. */
function describesText(value: Json): boolean {
  const keys = isObject(value) ? Object.keys(value) : [];
  return keys.length > 0 && (keys.every((key) => WRAPPER_KEY.test(key)) || keys.some((key) => FORMAT_KEY.test(key)));
}
