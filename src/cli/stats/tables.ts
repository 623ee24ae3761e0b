/** Stands for every name that came after a table was full. */
export const OTHER_NAMES = "(others)";
export const NO_NAME = "(unnamed)";

export function entry<Key, Value>(map: Map<Key, Value>, key: Key, create: () => Value): Value {
  let value = map.get(key);
  if (value === undefined) {
    value = create();
    map.set(key, value);
  }
  return value;
}

/** Admits names up to a limit. */
export class Names {
  isCapped = false;
  private readonly known = new Set<string>();

  constructor(readonly limit: number) {}

  admit(name: string): string {
    if (this.known.size < this.limit) this.known.add(name);
    if (this.known.has(name)) return name;
    this.isCapped = true;
    return OTHER_NAMES;
  }
}

/** Counts keys in bounded memory. When full it forgets the rarer half, so a common key that comes late still shows. */
export class Commonest<Item extends { count: number }> {
  isCapped = false;
  private items = new Map<string, Item>();

  constructor(readonly limit: number) {}

  count(key: string, create: () => Item): Item {
    if (this.items.size >= this.limit && !this.items.has(key)) {
      this.isCapped = true;
      this.items = new Map(this.ranked().slice(0, this.limit / 2));
    }
    const item = entry(this.items, key, create);
    item.count++;
    return item;
  }

  top(): Item[] {
    return this.ranked().map(([, item]) => item);
  }

  private ranked(): [string, Item][] {
    return [...this.items].sort(([keyA, a], [keyB, b]) => b.count - a.count || (keyA < keyB ? -1 : 1));
  }
}
