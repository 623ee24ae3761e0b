export type JsonValue = null | boolean | number | string | JsonValue[] | { [key: string]: JsonValue };

/** A number that `String()` would not print as it was written, such as `1.10` or a 19-digit id. */
export class Digits {
  constructor(
    readonly text: string,
    /** It came out of a string, and reading it as a number would round it. */
    readonly lossy = false,
  ) {}
}

export type Json = null | boolean | number | string | Digits | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isObject(value: unknown): value is JsonObject {
  return isRecord(value) && !(value instanceof Digits);
}

export function own<T>(object: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

export function numberOf(value: unknown): number | undefined {
  if (value instanceof Digits) return Number(value.text);
  return typeof value === "number" ? value : undefined;
}

export function isEmpty(value: Json | undefined): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return value === null || value === "" || (isObject(value) && Object.keys(value).length === 0);
}

export function without(object: JsonObject, keys: Iterable<string>): JsonObject {
  const dropped = new Set(keys);
  return Object.fromEntries(Object.entries(object).filter(([key]) => !dropped.has(key)));
}

/** Maps a list, and returns the same list when no item changed. */
export function mapChanged<Items extends readonly unknown[]>(items: Items, change: (item: unknown) => unknown): Items {
  let copy: unknown[] | undefined;
  for (let at = 0; at < items.length; at++) {
    const item = change(items[at]);
    if (item === items[at]) continue;
    copy ??= [...items];
    copy[at] = item;
  }
  return (copy ?? items) as Items;
}

/** Both objects in one, or nothing when they give one key two values. */
export function merge(first: JsonObject, second: JsonObject): JsonObject | undefined {
  return Object.entries(second).some(([key, value]) => clashes(first, key, value))
    ? undefined
    : { ...first, ...second };
}

/** The values of the keys that both objects have, which `merge` keeps once. */
export function valuesInBoth(first: JsonObject, second: JsonObject): Json[] {
  return Object.keys(second).flatMap((key) => (Object.hasOwn(first, key) ? [second[key] ?? null] : []));
}

/** The object already gives this key another value. */
export function clashes(object: JsonObject, key: string, value: Json): boolean {
  return Object.hasOwn(object, key) && !equal(object[key] ?? null, value);
}

export function equal(a: Json, b: Json): boolean {
  if (a === b) return true;
  return (typeof a === "object" || typeof b === "object") && canonical(a) === canonical(b);
}

/** A text that is the same for equal values. */
export function canonical(value: Json): string {
  if (value instanceof Digits) return isUnsafeInteger(value.text) ? value.text : String(Number(value.text));
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const entries = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${canonical(item)}`);
  return `{${entries.sort()}}`;
}

export function isUnsafeInteger(text: string): boolean {
  return text.length > 15 && /^-?\d+(\.0+)?$/.test(text) && !Number.isSafeInteger(Number(text));
}

/** `JSON.stringify`, with every number's digits as they were written. */
export function write(value: Json): string {
  if (!hasDigits(value)) return JSON.stringify(value);
  if (value instanceof Digits) return value.text;
  if (Array.isArray(value)) return `[${value.map(write)}]`;
  return `{${Object.entries(value as JsonObject).map(([key, item]) => `${JSON.stringify(key)}:${write(item)}`)}}`;
}

/** `write`, exact only up to `length` characters, so that a large value costs no more than a small one. */
export function writeStart(value: Json, length: number): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, Math.max(length, 0)));
  if (!Array.isArray(value) && !isObject(value)) return write(value);
  const [opener, closer] = Array.isArray(value) ? "[]" : "{}";
  let text = "";
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    if (text.length >= length) return `${opener}${text}`;
    if (text !== "") text += ",";
    if (typeof key === "string") text += `${writeStart(key, length)}:`;
    text += writeStart((value as JsonObject)[key] ?? null, length - text.length - 1);
  }
  return `${opener}${text}${closer}`;
}

export function hasDigits(value: Json | undefined, test?: (digits: Digits) => boolean): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (value instanceof Digits) return test?.(value) ?? true;
  if (Array.isArray(value)) return value.some((item) => hasDigits(item, test));
  for (const key in value) if (hasDigits(value[key], test)) return true;
  return false;
}

/** The value that `JSON.parse` would give. */
export function plain(value: Json): JsonValue {
  return typeof value === "object" ? JSON.parse(write(value)) : value;
}

/** `JSON.parse` that answers `undefined` for text that isn't JSON. */
export function parseStrict(text: string): JsonValue | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Whether a value is too deep to walk, or has one of the two prototype keys that the AI SDK also rejects. */
export function isHazardous(value: Json, depthLeft: number): boolean {
  if (typeof value !== "object" || value === null || value instanceof Digits) return false;
  if (depthLeft === 0) return true;
  if (Array.isArray(value)) return value.some((item) => isHazardous(item, depthLeft - 1));
  for (const key of Object.keys(value)) {
    const item = value[key] ?? null;
    if (key === "__proto__" || (key === "constructor" && isObject(item) && Object.hasOwn(item, "prototype")))
      return true;
    if (isHazardous(item, depthLeft - 1)) return true;
  }
  return false;
}

/** Assigns an own property, even one named `__proto__`. */
export function setOwn(object: JsonObject, key: string, value: Json): void {
  if (key !== "__proto__") object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}
