import { canonical, type Json, numberOf } from "../json/value.js";
import { testPattern } from "./pattern.js";
import { ARRAY, type Keywords, NUMBER, OBJECT, STRING } from "./types.js";

/** What one keyword, such as `minimum`, asks of a value. */
export interface Bound {
  /** The types that it applies to. */
  readonly types: number;
  /** For the model: "at most 5". */
  readonly words: string;
  /** `undefined` when it can't be checked. */
  holds(value: Json): boolean | undefined;
}

type NumericKeyword = readonly [types: number, words: string, test: (measure: number, limit: number) => boolean];

const atLeast = (measure: number, limit: number): boolean => measure >= limit;
const atMost = (measure: number, limit: number): boolean => measure <= limit;
const NUMERIC = new Map<string, NumericKeyword>([
  ["minimum", [NUMBER, "at least #", atLeast]],
  ["maximum", [NUMBER, "at most #", atMost]],
  ["exclusiveMinimum", [NUMBER, "more than #", (value, limit) => value > limit]],
  ["exclusiveMaximum", [NUMBER, "less than #", (value, limit) => value < limit]],
  ["multipleOf", [NUMBER, "a multiple of #", isMultiple]],
  ["minLength", [STRING, "at least # characters", atLeast]],
  ["maxLength", [STRING, "at most # characters", atMost]],
  ["minItems", [ARRAY, "at least # items", atLeast]],
  ["maxItems", [ARRAY, "at most # items", atMost]],
  ["minProperties", [OBJECT, "at least # keys", atLeast]],
  ["maxProperties", [OBJECT, "at most # keys", atMost]],
]);

// Formats aren't checked, since validators disagree on them. None of these is ever blank or a word for nothing.
const STRUCTURED_FORMAT = /^(?:date|time|date-time|duration|email|uuid|uri|url|ipv4|ipv6)$/;
const PLACEHOLDER = /^(?:|null|None)$/;
// zod also calls these formats, but only their pattern says what they ask for.
const PATTERN_ONLY_FORMAT = /^(?:regex|includes|starts_with|ends_with)$/;
const FORMAT_EXAMPLES = new Map([
  ["date", "2030-01-31"],
  ["time", "09:30:00"],
  ["date-time", "2030-01-31T09:30:00Z"],
  ["duration", "PT90M"],
]);
const LONGEST_PATTERN_BESIDE_FORMAT = 40;

export function boundsIn(parts: readonly Keywords[]): Bound[] {
  const format = parts.map((part) => part.format).find((name) => typeof name === "string");
  const named = format === undefined || PATTERN_ONLY_FORMAT.test(format) ? undefined : formatBound(format);
  const bounds = named ? [named] : [];
  for (const part of parts) {
    for (const keyword of Object.keys(part)) bounds.push(...numericBound(part, keyword));
    if (typeof part.pattern === "string") bounds.push(patternBound(part.pattern, part, named));
    if (part.uniqueItems === true) bounds.push({ types: ARRAY, words: "no repeated items", holds: hasNoRepeats });
  }
  return bounds;
}

function numericBound(part: Keywords, keyword: string): Bound[] {
  const limit = part[keyword];
  // Draft 4 and OpenAPI 3.0 write `exclusiveMinimum: true` beside `minimum`.
  const exclusive = keyword.replace(/^m/, "exclusiveM");
  const numeric = NUMERIC.get(part[exclusive] === true ? exclusive : keyword);
  if (!numeric || typeof limit !== "number") return [];
  const [types, words, test] = numeric;
  return [{ types, words: words.replace("#", String(limit)), holds: (value) => test(measureOf(value), limit) }];
}

function formatBound(format: string): Bound {
  const example = FORMAT_EXAMPLES.get(format);
  const isStructured = STRUCTURED_FORMAT.test(format);
  return {
    types: STRING,
    words: `the ${format} format${example ? `, such as ${example}` : ""}`,
    holds: (value) => !(isStructured && PLACEHOLDER.test(value as string)),
  };
}

/** A long pattern beside a format spells that format out, and its name tells the model more. */
function patternBound(pattern: string, part: Keywords, format: Bound | undefined): Bound {
  const words =
    format && pattern.length > LONGEST_PATTERN_BESIDE_FORMAT ? format.words : `a string matching ${pattern}`;
  return { types: STRING, words, holds: (value) => testPattern(pattern, value as string, part) };
}

/** A number itself, and the size of anything else. */
function measureOf(value: Json): number {
  if (typeof value === "string") return value.length - (value.match(/[\uD800-\uDBFF][\uDC00-\uDFFF]/g)?.length ?? 0);
  return Array.isArray(value) ? value.length : (numberOf(value) ?? Object.keys(value as object).length);
}

function isMultiple(value: number, step: number): boolean {
  const steps = value / step;
  // The error of the division grows with its result: 1234567.89 / 0.01 is 123456788.99999999.
  return step <= 0 || Math.abs(steps - Math.round(steps)) <= Math.max(1e-9, 4 * Number.EPSILON * Math.abs(steps));
}

function hasNoRepeats(value: Json): boolean {
  const items = value as Json[];
  return new Set(items.map(canonical)).size === items.length;
}
