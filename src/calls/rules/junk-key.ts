import { equal, isEmpty, type Json, type JsonObject, own, without } from "../../json/value.js";
import { fold } from "../../schema/roles.js";
import type { Shape } from "../../schema/shape.js";
import { quote } from "../messages/wording.js";
import { meaningOf } from "../values/aliases.js";
import type { Rule, Site } from "../values/rule.js";

type JunkKind = "placeholder" | "label" | "copy";

const MAX_COPIES_COMPARED = 16;

export const junkKey: Rule = {
  id: "junk-key",
  advice: "Send only the fields in the tool's schema.",
  class: "keeps",
  on: "strays",
  fix(site) {
    const { value: object, shape, place } = site;
    // Where the schema lets the key through, the input is valid as it is.
    const forbidden = site.strays.filter((key) => shape.field(key).types === 0);
    const junk = forbidden.flatMap((key) => {
      const kind = junkKind(key, site);
      return kind ? [{ key, kind, value: object[key] ?? null }] : [];
    });
    if (junk.length === 0) return undefined;
    const of = (kind: JunkKind): typeof junk => junk.filter((entry) => entry.kind === kind);
    const drops = of("placeholder").map(({ key, value }) => ({ place: { parent: place, key, within: shape }, value }));
    return {
      value: without(
        object,
        junk.map(({ key }) => key),
      ),
      class: drops.length > 0 ? "drops" : "keeps",
      drops,
      labels: of("label").map(({ value }) => value),
      copies: of("copy").map(({ value }) => value),
      changes: junk.map(({ key }) => `sent the key ${quote(key)}, ran without it`),
    };
  },
};

function junkKind(key: string, { value: object, shape, place, strays, call }: Site<JsonObject>): JunkKind | undefined {
  const value = object[key] ?? null;
  if (!place && value === call.toolName && /^(?:name|tool|toolname|function)$/.test(fold(key))) return "label";
  if (echoesSchema(key, value, shape)) return "label";
  const { fields } = meaningOf(key, shape, call.aliases);
  // An empty string for an absent field, such as `new_string`, is a value.
  if (value === "" && !fields.every((field) => Object.hasOwn(object, field))) return undefined;
  if (isEmpty(value)) return "placeholder";
  if (strays.length > MAX_COPIES_COMPARED) return undefined;
  // A copy has the field's name too. `dry_run: true` doesn't repeat `force: true`.
  const stem = fold(key).replace(/(?:\d{1,2}|copy|dup|duplicate)$/, "");
  const named = [...shape.declared].filter((field) => fields.includes(field) || fold(field) === stem);
  return named.some((field) => equal(own(object, field) ?? null, value)) ? "copy" : undefined;
}

/** A keyword that the model copied from the schema, with the schema's own value. */
function echoesSchema(key: string, value: Json, { required, extraKeys }: Shape): boolean {
  if (key === "$schema") return typeof value === "string" && /^https?:\/\/json-schema\.org\//.test(value);
  if (key === "additionalProperties") return value === false && extraKeys === "closed";
  return key === "required" && equal(value, [...required]);
}
