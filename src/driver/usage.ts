import { isRecord } from "../json/value.js";

/** Adds two usage reports of any one shape, number by number. */
export function addUsage(first: unknown, second: unknown): unknown {
  if (typeof first === "number" && typeof second === "number") return first + second;
  if (!isRecord(first) || !isRecord(second)) return second ?? first;
  return Object.fromEntries(
    Object.keys({ ...first, ...second }).map((key) => [key, addUsage(first[key], second[key])]),
  );
}
