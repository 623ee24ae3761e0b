import { clashes, type Json, type JsonObject, valuesInBoth, without } from "../../json/value.js";
import { quote } from "../messages/wording.js";
import type { Fix, Rule, Site } from "../values/rule.js";

/** A field's name inside a key, and the text of its value. The last name may have none, and owns the JSON value. */
interface Pair {
  readonly field: string | undefined;
  readonly text: string | undefined;
}

const TAGGED_PAIR = /^(?<field>[\w-]+)(?:<\/arg_key>\s*)?(?:<arg_value>(?<text>[\s\S]*)<\/arg_value>)?$/;
const FIELD = String.raw`["']?(?<field>[\w-]+)["']?`;
const VALUE = String.raw`(?<quote>["']|<\|"\|>|)(?<text>[^\s"'=<>[\]{}\\]+)\k<quote>`;
const ASSIGNMENT = new RegExp(`^${FIELD}(?: ?[=:] ?${VALUE})?$`);

export const gluedPairs: Rule = {
  id: "glued-pairs",
  advice: "Send each field as its own JSON key, with nothing else in the key.",
  class: "keeps",
  on: "strays",
  fix(site) {
    for (const key of site.strays) {
      const pairs = taggedPairs(key, site.call.toolName) ?? assignments(key);
      const fix = pairs && separate(key, pairs, site);
      if (fix) return fix;
    }
    return undefined;
  },
};

/** Reads `a</arg_key><arg_value>1</arg_value><arg_key>b`. */
function taggedPairs(key: string, toolName: string): Pair[] | undefined {
  if (key.split(/<arg_key>|<arg_value>/).filter(Boolean).length < 2) return undefined;
  const segments = key.split("<arg_key>").filter((segment, at) => at > 0 || !["", toolName].includes(segment.trim()));
  return segments.map((segment) => pairIn(segment.trimEnd(), TAGGED_PAIR));
}

/** Reads `offset=120,path`, where the model wrote `=` for `:` and a parser ran on to the next colon. */
function assignments(key: string): Pair[] | undefined {
  return /^[\w-]+ ?[=:]./.test(key) ? key.split(",").map((segment) => pairIn(segment.trim(), ASSIGNMENT)) : undefined;
}

function pairIn(segment: string, pattern: RegExp): Pair {
  const { field, text } = pattern.exec(segment)?.groups ?? {};
  return { field, text };
}

function separate(key: string, pairs: readonly Pair[], { value: object, shape }: Site<JsonObject>): Fix | undefined {
  const last = object[key] ?? null;
  const texts = pairs.flatMap(({ text }) => text ?? []);
  // Each pair has one value: its own text, or for the last one the JSON value.
  const usesLast = pairs.at(-1)?.text === undefined;
  if (texts.length !== pairs.length - (usesLast ? 1 : 0)) return undefined;
  if (!usesLast && last !== "" && last !== null) return undefined;

  const fields: JsonObject = {};
  for (const { field, text } of pairs) {
    const item: Json = text ?? last;
    if (field === undefined || !shape.declared.has(field) || Object.hasOwn(fields, field)) return undefined;
    if (clashes(object, field, item)) return undefined;
    fields[field] = item;
  }
  return {
    value: { ...without(object, [key]), ...fields },
    converts: { from: usesLast ? [] : [last], to: texts },
    copies: valuesInBoth(object, fields),
    changes: [`sent the key ${quote(key)}, ran with ${Object.keys(fields).map(quote).join(", ")} as fields`],
  };
}
