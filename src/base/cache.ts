interface CacheOptions<Value> {
  /** The most that it holds: entries, or the sum of `sizeOf`. */
  readonly maxSize: number;
  readonly sizeOf?: (value: Value, key: string) => number;
  /** How long an entry lasts after it was set, in milliseconds. Reading it doesn't make it last longer. */
  readonly lifetime?: number;
}

/** A map with a bound. The entries that were used least recently go first. */
export class BoundedCache<Value> {
  private readonly entries = new Map<string, { value: Value; size: number; expiry: number }>();
  private size = 0;

  constructor(private readonly options: CacheOptions<Value>) {}

  get(key: string): Value | undefined {
    const entry = this.entries.get(key);
    if (!entry) return undefined;
    if (entry.expiry <= Date.now()) return void this.delete(key);
    // A Map keeps the order of insertion, so this makes it the last to go.
    this.entries.delete(key);
    this.entries.set(key, entry);
    return entry.value;
  }

  /** A value that would take over half of the room is not kept, so that it can't push out all the others. */
  set(key: string, value: Value): void {
    const { maxSize, sizeOf, lifetime = Infinity } = this.options;
    const size = sizeOf?.(value, key) ?? 1;
    this.delete(key);
    if (size > Math.ceil(maxSize / 2)) return;
    this.entries.set(key, { value, size, expiry: Date.now() + lifetime });
    this.size += size;
    for (const oldest of this.entries.keys()) {
      if (this.size <= maxSize) break;
      this.delete(oldest);
    }
  }

  delete(key: string): void {
    this.size -= this.entries.get(key)?.size ?? 0;
    this.entries.delete(key);
  }
}
