import { Digits, isObject, type Json } from "../../json/value.js";
import type { Account } from "../values/rule.js";

/** Stands for `{}` and `[]`. */
const EMPTY = Symbol("empty");
type Counted = Json | typeof EMPTY;

/**
 * Whether the leaf values that run are exactly those that were sent, once the fixes' accounts are entered:
 * nothing else lost, and nothing invented. It knows nothing about any rule.
 */
export function balances(sent: Json, ran: Json, accounts: readonly Account[]): boolean {
  const ledger = new Ledger().add(partsNotIn(sent, ran), 1).add(partsNotIn(ran, sent), -1);
  for (const { converts, copies, labels, drops } of accounts) {
    ledger.add(converts?.from, -1).add(converts?.to, 1).add(copies, -1).add(labels, -1);
    for (const { value } of drops ?? []) ledger.add([value], -1);
  }
  // Dropping an object's last field leaves an empty one that nobody sent.
  for (const [leaf, count] of ledger.leaves()) if (leaf !== EMPTY || count > 0) return false;
  return haveOriginals(ran, accounts);
}

/** Each value that was left out as a copy also runs, or has an account of its own. */
function haveOriginals(ran: Json, accounts: readonly Account[]): boolean {
  if (!accounts.some(({ copies }) => copies?.length)) return true;
  const [copied, originals] = [new Ledger(), new Ledger().add([ran], 1)];
  for (const { converts, copies, drops } of accounts) {
    copied.add(copies, 1);
    originals.add(converts?.from, 1).add(
      drops?.map(({ value }) => value),
      1,
    );
  }
  const kept = originals.leaves();
  return [...copied.leaves().keys()].every((leaf) => leaf === EMPTY || kept.has(leaf));
}

export function countLeaves(values: readonly Json[]): number {
  let count = 0;
  for (const value of values) count += hasParts(value) ? Math.max(countLeaves(Object.values(value)), 1) : 1;
  return count;
}

const hasParts = (value: Counted): value is Json[] | Record<string, Json> =>
  typeof value === "object" && value !== null && !(value instanceof Digits);

/** Most fields of a call are the same before and after, and needn't be counted. */
function partsNotIn(value: Json, other: Json): Json[] {
  if (!isObject(value) || !isObject(other)) return [value];
  const parts: Json[] = [];
  for (const key of Object.keys(value)) if (value[key] !== other[key]) parts.push(value[key] ?? null);
  return parts;
}

/** Counts values up and down. An object or a list that is counted both ways cancels out without being opened. */
class Ledger {
  readonly #counts = new Map<Counted, number>();

  add(values: readonly Counted[] | undefined, times: number): this {
    if (!values) return this;
    for (const value of values) {
      const entry = value instanceof Digits ? Number(value.text) : value;
      const count = (this.#counts.get(entry) ?? 0) + times;
      if (count === 0) this.#counts.delete(entry);
      else this.#counts.set(entry, count);
    }
    return this;
  }

  /** The leaves whose count is not zero. */
  leaves(): ReadonlyMap<Counted, number> {
    // The loop goes on to the entries that it adds.
    for (const [entry, times] of this.#counts) {
      if (!hasParts(entry)) continue;
      this.#counts.delete(entry);
      const parts = Object.values(entry);
      this.add(parts.length > 0 ? parts : [EMPTY], times);
    }
    return this.#counts;
  }
}
