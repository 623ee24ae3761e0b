/** The most steps in one round of a loop. */
const LONGEST_ROUND = 4;

/** Follows a conversation step by step, and counts how often its last steps have come running. */
export class RoundCounter<Step> {
  private recent: Step[] = [];
  /** By a round's length less one: how many steps in a row were the same as the step one round before. */
  private readonly repeats: number[] = Array(LONGEST_ROUND).fill(0);

  constructor(private readonly isSame: (step: Step, other: Step) => boolean) {}

  /** Returns the number of rounds that end with this step. It is 1 when nothing repeats. */
  add(step: Step): number {
    const { recent, repeats } = this;
    let rounds = 1;
    for (let back = 0; back < LONGEST_ROUND; back++) {
      const earlier = recent[back];
      const count = earlier !== undefined && this.isSame(step, earlier) ? (repeats[back] ?? 0) + 1 : 0;
      repeats[back] = count;
      rounds = Math.max(rounds, 1 + Math.floor(count / (back + 1)));
    }
    if (recent.unshift(step) > LONGEST_ROUND) recent.pop();
    return rounds;
  }

  restart(): void {
    this.recent = [];
  }
}

/** Whether two values hold the same data, in any order of keys. */
export function isSameData(value: unknown, other: unknown): boolean {
  if (value === other) return true;
  if (typeof value !== "object" || typeof other !== "object" || !value || !other) return false;
  // A date or a URL has its data outside its keys, and a map or a stream has it where we can't compare it.
  if ("toJSON" in value) return JSON.stringify(value) === JSON.stringify(other);
  const isPlain = Array.isArray(value) || Object.prototype.toString.call(value) === "[object Object]";
  if (!isPlain && !ArrayBuffer.isView(value)) return false;
  const entries = Object.entries(value);
  return (
    entries.length === Object.keys(other).length &&
    entries.every(([key, item]) => isSameData(item, Reflect.get(other, key)))
  );
}

/** Calls that are made together may come in any order. */
export function isSameSet<Item>(
  items: readonly Item[],
  others: readonly Item[],
  isSame: (a: Item, b: Item) => boolean,
): boolean {
  if (items.length !== others.length) return false;
  if (items.length === 1) return isSame(items[0] as Item, others[0] as Item);
  const isIn = (list: readonly Item[]) => (item: Item) => list.some((other) => isSame(item, other));
  return items.every(isIn(others)) && others.every(isIn(items));
}
