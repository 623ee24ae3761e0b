import { canonical, Digits, equal, isObject, type Json, numberOf } from "../json/value.js";
import { matchesPattern } from "./pattern.js";
import { type Shape, TYPES, typeOf } from "./shape.js";

type Keywords = Readonly<Record<string, unknown>>;

// Formats aren't checked, since validators disagree on them. None of these is ever blank or a word for nothing.
const STRUCTURED_FORMAT = /^(?:date|time|date-time|duration|email|uuid|uri|url|ipv4|ipv6)$/;
const PLACEHOLDER = /^(?:|null|None)$/;
const MAX_OPTIONS_LISTED = 12;

/** Whether the value itself is right. Its fields and items are not looked at. */
export function meets(value: Json, shape: Shape): boolean {
  if (shape.excuses(value)) return true;
  return isOfKind(value, shape) && (shape.bounds.length === 0 || unmetBound(value, shape) === undefined);
}

/** What the shape asks for and the value is not. */
export function expectation(value: Json, shape: Shape): string {
  if (value instanceof Digits && value.lossy) return "a number that fits in 53 bits";
  return (isOfKind(value, shape) && unmetBound(value, shape)) || describe(shape);
}

export function describe(shape: Shape): string {
  const kinds = new Set<string>();
  for (const { options, types } of shape.alternatives()) {
    for (const option of options ?? []) kinds.add(JSON.stringify(option));
    let left = options ? 0 : types;
    for (const [name, bits] of TYPES) {
      if ((left & bits) !== bits) continue;
      kinds.add(name);
      left &= ~bits;
    }
  }
  if (shape.isFree) return "a value";
  const listed = [...kinds].slice(0, MAX_OPTIONS_LISTED).join(" or ");
  return kinds.size > MAX_OPTIONS_LISTED ? `${listed} or …` : listed || "nothing";
}

function isOfKind(value: Json, shape: Shape): boolean {
  if (!shape.admits(typeOf(value)) || (value instanceof Digits && value.lossy)) return false;
  if (!shape.options) return true;
  return typeof value === "object"
    ? shape.options.some((option) => equal(option, value))
    : shape.options.includes(value);
}

function unmetBound(value: Json, shape: Shape): string | undefined {
  for (const part of shape.bounds) {
    const number = numberOf(value);
    let unmet: string | undefined;
    if (number !== undefined) unmet = unmetByNumber(number, part);
    else if (typeof value === "string") unmet = unmetByString(value, part);
    else if (Array.isArray(value)) unmet = unmetByArray(value, part);
    else if (isObject(value))
      unmet = unmetSize(Object.keys(value).length, part.minProperties, part.maxProperties, "keys");
    if (unmet) return unmet;
  }
  return undefined;
}

function unmetByNumber(value: number, part: Keywords): string | undefined {
  const { minimum, maximum, exclusiveMinimum: above, exclusiveMaximum: below, multipleOf: step } = part;
  if (typeof minimum === "number" && value < minimum) return `at least ${minimum}`;
  if (typeof maximum === "number" && value > maximum) return `at most ${maximum}`;
  if (typeof above === "number" && value <= above) return `more than ${above}`;
  if (typeof below === "number" && value >= below) return `less than ${below}`;
  if (typeof step === "number" && Math.abs(value / step - Math.round(value / step)) > 1e-9) {
    return `a multiple of ${step}`;
  }
  return undefined;
}

function unmetByString(value: string, { minLength, maxLength, pattern, format }: Keywords): string | undefined {
  if (typeof format === "string" && PLACEHOLDER.test(value) && STRUCTURED_FORMAT.test(format)) return `a ${format}`;
  if (typeof pattern === "string" && !matchesPattern(pattern, value)) return `a string matching ${pattern}`;
  if (minLength === undefined && maxLength === undefined) return undefined;
  const surrogatePairs = value.match(/[\uD800-\uDBFF][\uDC00-\uDFFF]/g)?.length ?? 0;
  return unmetSize(value.length - surrogatePairs, minLength, maxLength, "characters");
}

function unmetByArray(value: Json[], { minItems, maxItems, uniqueItems }: Keywords): string | undefined {
  if (uniqueItems === true && new Set(value.map(canonical)).size < value.length) return "no repeated items";
  return unmetSize(value.length, minItems, maxItems, "items");
}

function unmetSize(size: number, min: unknown, max: unknown, unit: string): string | undefined {
  if (typeof min === "number" && size < min) return `at least ${min} ${unit}`;
  return typeof max === "number" && size > max ? `at most ${max} ${unit}` : undefined;
}
