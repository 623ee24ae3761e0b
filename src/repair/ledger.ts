import { Digits, isEmpty, type Json } from "../json/value.js";
import type { Account } from "./rule.js";

/** Stands for `{}` and `[]`. */
const EMPTY = Symbol("empty");
type Leaf = string | number | boolean | null | typeof EMPTY;

/** Counts the leaf values of a call while its fixes say what became of them. It knows nothing about any rule. */
export class Ledger {
  private readonly counts = new Map<Leaf, number>();

  constructor(sent: Json) {
    this.add(leavesOf([sent]));
  }

  /** Enters a fix's account. False when the account can't be true. */
  enter({ converts, copies, labels, drops }: Account): boolean {
    if (converts) {
      if (!this.take(leavesOf(converts.from))) return false;
      this.add(leavesOf(converts.to));
    }
    if (labels && !this.take(leavesOf(labels))) return false;
    if (drops && !this.take(leavesOf(drops.map(({ value }) => value)))) return false;
    if (!copies) return true;
    const copied = leavesOf(copies);
    return this.take(copied) && copied.every((leaf) => leaf === EMPTY || this.counts.has(leaf));
  }

  /** Whether what runs is exactly what is left: nothing lost, and nothing invented. */
  balances(ran: Json): boolean {
    return this.take(leavesOf([ran])) && this.counts.size === 0;
  }

  private add(leaves: readonly Leaf[]): void {
    for (const leaf of leaves) this.counts.set(leaf, (this.counts.get(leaf) ?? 0) + 1);
  }

  private take(leaves: readonly Leaf[]): boolean {
    for (const leaf of leaves) {
      const count = this.counts.get(leaf) ?? 0;
      // Dropping an object's last field leaves an empty one that nobody sent.
      if (count === 0 && leaf !== EMPTY) return false;
      if (count > 1) this.counts.set(leaf, count - 1);
      else this.counts.delete(leaf);
    }
    return true;
  }
}

export function leavesOf(values: readonly Json[], leaves: Leaf[] = []): Leaf[] {
  for (const value of values) {
    if (typeof value !== "object" || value === null) leaves.push(value);
    else if (value instanceof Digits) leaves.push(Number(value.text));
    else if (isEmpty(value)) leaves.push(EMPTY);
    else leavesOf(Object.values(value), leaves);
  }
  return leaves;
}
