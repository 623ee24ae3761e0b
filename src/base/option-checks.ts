import { isRecord } from "../json/value.js";
import { DEFAULT_LIMITS, type Limits, MAX_DEPTH } from "./limits.js";

/** What an option must be, in words, and the test for it. */
export type Check = readonly [expected: string, test: (value: unknown) => boolean];

export const isString = (value: unknown): value is string => typeof value === "string";
export const BOOLEAN: Check = ["true or false", (value) => typeof value === "boolean"];
export const FUNCTION: Check = ["a function", (value) => typeof value === "function"];
export const TOOL_NAMES: Check = listOf("tool names", isString);

export function oneOf(values: readonly string[]): Check {
  return [`one of ${values.map((value) => `"${value}"`).join(", ")}`, (value) => values.includes(value as string)];
}

export function listOf(items: string, test: (item: unknown) => boolean): Check {
  return [`a list of ${items}`, (value) => Array.isArray(value) && value.every(test)];
}

export const LIMITS: Check = [
  `an object with positive numbers for ${Object.keys(DEFAULT_LIMITS).join(", ")} (depth at most ${MAX_DEPTH}, and asks may be 0)`,
  (value) =>
    isRecord(value) &&
    Object.entries(value).every(([name, limit = 1]) => {
      const isInRange =
        typeof limit === "number" && limit >= (name === "asks" ? 0 : 1) && (name !== "depth" || limit <= MAX_DEPTH);
      return Object.hasOwn(DEFAULT_LIMITS, name) && isInRange;
    }),
];

export function resolveLimits(limits: Partial<Limits> = {}): Limits {
  const given = Object.entries(limits).filter(([, limit]) => limit !== undefined);
  return { ...DEFAULT_LIMITS, ...Object.fromEntries(given) };
}

/** Throws for an option that is unknown or wrong, and names the valid ones. */
export function checkOptions(options: unknown, checks: Readonly<Record<string, Check>>): void {
  if (!isRecord(options)) throw optionError("the options must be an object");
  for (const [name, value] of Object.entries(options)) {
    const check = Object.hasOwn(checks, name) ? checks[name] : undefined;
    if (!check) throw optionError(`there is no option "${name}". The options are ${Object.keys(checks).join(", ")}`);
    if (value !== undefined && !check[1](value)) throw optionError(`${name} must be ${check[0]}`);
  }
}

export function optionError(message: string): TypeError {
  return new TypeError(`ai-sdk-tool-repair: ${message}.`);
}
