import { isEmpty, isObject, type Json, type JsonObject, merge, valuesInBoth, without } from "../../json/value.js";
import { fold } from "../../schema/roles.js";
import { quote } from "../messages/wording.js";
import { isNameOf } from "../names/names.js";
import { meaningOf } from "../values/aliases.js";
import { convert, hasWrongKeys, type Rule, type Site } from "../values/rule.js";
import { parseContainer } from "./stringified.js";

const ENVELOPE = /^(?:(?:tool)?(?:arguments|args|input)|parameters|params|kwargs|properties|function)$/;
const NAME_KEY = /^(?:name|tool|toolname|function|recipientname)$/;
const SCHEMA_KEY = /^(?:required|additionalProperties|\$schema)$/;
const SCHEMA_TYPE = /^(?:string|number|integer|boolean|array|object)$/;

export const envelope: Rule = {
  id: "envelope",
  advice: "Send the fields themselves, with no wrapper.",
  class: "keeps",
  on: "strays",
  fix(site) {
    const { value, place, call } = site;
    if (place) return undefined;
    const [key, rival] = site.strays.filter(
      (stray) => isWrapperName(stray, call.toolName) && opened(value[stray], site),
    );
    const inner = key === undefined ? undefined : opened(value[key], site);
    if (key === undefined || rival !== undefined || !inner) return undefined;
    if (key === "properties" && Object.values(inner).some(isSchema)) return undefined;

    const labelKeys = Object.keys(value).filter((other) => other !== key && isLabel(other, inner, site));
    const beside = without(value, [key, ...labelKeys]);
    if (!holdsArguments(inner, beside, site)) return undefined;
    // An envelope that names another tool is not a call to this one.
    if (site.strays.some((other) => Object.hasOwn(beside, other) && NAME_KEY.test(fold(other)))) return undefined;
    const merged = merge(beside, inner);
    if (!merged) return undefined;
    const labels = labelKeys.map((label) => value[label] ?? null);
    return {
      ...convert(value[key] ?? null, inner),
      value: merged,
      labels: isEmpty(inner) ? [...labels, inner] : labels,
      copies: valuesInBoth(beside, inner),
      changes: [`sent the arguments inside ${quote(key)}, ran with them unwrapped`],
    };
  },
};

function isWrapperName(key: string, toolName: string): boolean {
  return key === toolName || ENVELOPE.test(fold(key));
}

function opened(value: Json | undefined, { call }: Site): JsonObject | undefined {
  const inner = typeof value === "string" ? parseContainer(value, call) : value;
  return isObject(inner) ? inner : undefined;
}

function holdsArguments(inner: JsonObject, beside: JsonObject, site: Site<JsonObject>): boolean {
  const { shape, call } = site;
  if (hasWrongKeys(site)) return true;
  if (shape.extraKeys === "record") return false;
  const isArgument = (key: string): boolean =>
    shape.declared.has(key) ||
    meaningOf(key, shape, call.aliases).fields.length > 0 ||
    (isWrapperName(key, call.toolName) && isObject(inner[key]));
  const keys = Object.keys(inner);
  if (isEmpty(beside)) return keys.some(isArgument);
  // Beside other arguments in a valid call it may be data, and it is where the schema welcomes more keys.
  return shape.extraKeys !== "open" && keys.length > 0 && keys.every(isArgument);
}

/** A key that describes the envelope and is no argument. */
function isLabel(key: string, inner: JsonObject, { value, shape, call }: Site<JsonObject>): boolean {
  const sent = value[key];
  if (NAME_KEY.test(fold(key)) && typeof sent === "string") return isNameOf(sent, call.toolName);
  const isFree = !shape.declared.has(key) || Object.hasOwn(inner, key);
  if (key === "type") return isFree && (sent === "function" || sent === "object");
  return !shape.declared.has(key) && SCHEMA_KEY.test(key) && Object.hasOwn(value, "properties");
}

function isSchema(value: Json): boolean {
  return isObject(value) && typeof value.type === "string" && SCHEMA_TYPE.test(value.type);
}
