import { type JsonObject, numberOf, without } from "../../json/value.js";
import { wordsOf } from "../../schema/roles.js";
import type { Shape } from "../../schema/shape.js";
import { quote } from "../messages/wording.js";
import { convert, type Fix, hasWrongKeys, type Rule, type Site } from "../values/rule.js";
import { classOfNumberText, exactNumber } from "./quoted-scalar.js";

const MAX_STRAYS = 100;
const MILLISECONDS: readonly (readonly [RegExp, number])[] = [
  [/^(?:ms|msecs?|millis|milliseconds?)$/, 1],
  [/^(?:s|secs?|seconds?)$/, 1000],
  [/^(?:mins|minutes?)$/, 60_000],
  [/^(?:hrs?|hours?)$/, 3_600_000],
  [/^days?$/, 86_400_000],
];
// "in seconds" states the unit. "may take hours" and "a couple of minutes" don't.
const STATED_UNIT = /(?<=^|\b(?:in|number of) |[(,:] ?)(?:ms|milliseconds|secs|seconds|minutes|hours|days)\b/i;
// Any unit that the description may mean. One after a number, as in "at most 10 minutes", only gives an amount.
const MENTIONED_UNIT =
  /(?<!\d[ -]?)\b(?:ms|(?:(?:milli|micro|nano)?second|sec|minute|hour|day|week|month|year|tick|frame)s?)\b/gi;

export const keyUnit: Rule = {
  id: "key-unit",
  advice: "Use the field and the unit that the schema gives.",
  class: "keeps",
  on: "strays",
  fix(site) {
    const { shape, strays } = site;
    if (strays.length > MAX_STRAYS || (shape.extraKeys === "record" && !hasWrongKeys(site))) return undefined;
    for (const key of strays) {
      const fix = inFieldsUnit(key, site);
      if (fix) return fix;
    }
    return undefined;
  },
};

function inFieldsUnit(key: string, { value: object, keys, shape, call }: Site<JsonObject>): Fix | undefined {
  const { quantity, unit } = splitUnit(key);
  if (unit === undefined) return undefined;
  const isSameQuantity = (name: string): boolean => splitUnit(name).quantity === quantity;
  const [field, rival] = [...shape.declared].filter(isSameQuantity);
  if (field === undefined || rival !== undefined) return undefined;
  if (keys.filter(isSameQuantity).length > 1) return undefined;

  const sent = object[key] ?? null;
  const amount = typeof sent === "string" ? exactNumber(sent) : numberOf(sent);
  const wanted = splitUnit(field).unit ?? statedUnit(shape.field(field));
  if (amount === undefined || wanted === undefined) return undefined;
  // Fifteen digits shed float noise. A result that needs more than twelve, such as a third, would be rounded.
  const converted = Number(((amount * unit) / wanted).toPrecision(15));
  if (converted !== Number(converted.toPrecision(12)) || !call.accepts(converted, shape.field(field))) return undefined;
  return {
    ...convert(sent, converted, typeof sent === "string" ? classOfNumberText(sent, shape.field(field)) : "keeps"),
    value: { ...without(object, [key]), [field]: converted },
    changes: [`sent ${quote(key)}: ${amount}, ran with ${quote(field)}: ${converted}`],
  };
}

/** The milliseconds in the unit that a word names. */
function unitOf(word: string): number | undefined {
  return MILLISECONDS.find(([spelling]) => spelling.test(word.toLowerCase()))?.[1];
}

function splitUnit(name: string): { quantity: string; unit: number | undefined } {
  const words = wordsOf(name);
  const unit = words.length > 1 ? unitOf(words.at(-1) as string) : undefined;
  if (unit === undefined) return { quantity: words.join(""), unit };
  return { quantity: words.slice(0, words.at(-2) === "in" ? -2 : -1).join(""), unit };
}

function statedUnit({ description }: Shape): number | undefined {
  const unit = unitOf(STATED_UNIT.exec(description)?.[0] ?? "");
  return description.match(MENTIONED_UNIT)?.every((word) => unitOf(word) === unit) ? unit : undefined;
}
