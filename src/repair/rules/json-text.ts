import { isEmpty, isObject, type Json, parseStrict } from "../../json/value.js";
import { fieldName } from "../../schema/place.js";
import { roleOf } from "../../schema/roles.js";
import { STRING, typeOf } from "../../schema/shape.js";
import { convert, type Rule, type Site } from "../rule.js";

const WRAPPER_KEY = /^(?:type|description|text|value|content|body)$/;
const SAYS_JSON = /json|payload|request body/i;
const URL_KEY = /^(?:url|uri|endpoint)$/i;
const JSON_FILE = /\.(?:\w*json\w?|ipynb|webmanifest|map|har)$/i;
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
    return parseStrict(source) === undefined ? undefined : convert(value, source);
  },
};

/** Whether the JSON is itself the file or the request's body. Anywhere else it may describe the text that was meant. */
function isDocument({ value, shape, place, holder }: Site): boolean {
  const beside = Object.entries(holder ?? {}).filter(
    (entry): entry is [string, string] => typeof entry[1] === "string",
  );
  const paths = beside
    .filter(([key]) => roleOf(key, place?.within.field(key) ?? shape) === "path")
    .map(([, path]) => path);
  const isRequest = beside.some(([key]) => URL_KEY.test(key) || key === "method") && fieldName(place) !== "content";
  const isSurelyJson =
    isRequest ||
    paths.some((path) => JSON_FILE.test(path)) ||
    SAYS_JSON.test(`${fieldName(place)} ${shape.description}`);
  if (Array.isArray(value)) return isSurelyJson && !value.every((item) => typeof item === "string" || wrapsText(item));
  return isSurelyJson || (paths.some((path) => !EXTENSION.test(path)) && !wrapsText(value));
}

/** `{"type": "text", "text": …}` may be a wrapper round the text that was meant, or a schema. */
function wrapsText(value: Json): boolean {
  return isObject(value) && Object.keys(value).every((key) => WRAPPER_KEY.test(key));
}
