import { isRecord } from "../json/value.js";
import type { HostNeeds } from "./parts.js";

const COST = /cost/i;
const INPUT = /^(?:input|prompt|cache)/;

/** The usage of a turn, from that of its earlier requests and that of its last, in any one shape. */
export function totalUsage(earlier: unknown, last: unknown, { inputTokens }: HostNeeds): unknown {
  const sum = added(earlier, last, false);
  if (inputTokens !== "last" || !isRecord(earlier) || !isRecord(last) || !isRecord(sum)) return sum;
  const entries = Object.entries(sum).filter(([key]) => !INPUT.test(key) || Object.hasOwn(last, key));
  const usage = Object.fromEntries(entries.map(([key, value]) => [key, INPUT.test(key) ? last[key] : value]));
  const earlierInput = earlier.prompt_tokens ?? earlier.input_tokens;
  if (typeof usage.total_tokens === "number" && typeof earlierInput === "number") usage.total_tokens -= earlierInput;
  return usage;
}

/** Adds number by number. The Vercel gateway writes its costs as strings. */
function added(first: unknown, second: unknown, isCost: boolean): unknown {
  if (typeof first === "number" && typeof second === "number") return first + second;
  if (isCost && isDecimal(first) && isDecimal(second))
    return (Number(first) + Number(second)).toFixed(12).replace(/\.?0+$/, "");
  if (!isRecord(first) || !isRecord(second)) return second ?? first;
  return Object.fromEntries(
    Object.keys({ ...first, ...second }).map((key) => [key, added(first[key], second[key], COST.test(key))]),
  );
}

function isDecimal(value: unknown): value is string {
  return typeof value === "string" && /^\d+(?:\.\d+)?$/.test(value);
}
