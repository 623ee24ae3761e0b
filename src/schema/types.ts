import { type Json, numberOf } from "../json/value.js";

/** One object in a JSON Schema. Tools send all sorts, so no keyword's value is trusted. */
export type Keywords = Readonly<Record<string, unknown>>;

// A set of JSON types is a set of bits.
export const STRING = 1;
const INTEGER = 2;
export const FRACTION = 4;
export const NUMBER = INTEGER | FRACTION;
const BOOLEAN = 8;
export const NULL = 16;
export const ARRAY = 32;
export const OBJECT = 64;
export const ANY = 127;
export const TYPES = new Map([
  ["string", STRING],
  ["number", NUMBER],
  ["integer", INTEGER],
  ["boolean", BOOLEAN],
  ["array", ARRAY],
  ["object", OBJECT],
  ["null", NULL],
]);

export function typeOf(value: Json): number {
  if (typeof value === "string") return STRING;
  if (typeof value === "boolean") return BOOLEAN;
  if (value === null) return NULL;
  if (Array.isArray(value)) return ARRAY;
  const number = numberOf(value);
  if (number === undefined) return OBJECT;
  return Number.isInteger(number) ? INTEGER : FRACTION;
}
