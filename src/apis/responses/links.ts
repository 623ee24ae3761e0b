import { type Fields, writeFields } from "../http/fields.js";

/** What a request that refers to one response, or to one item, needs from us. */
export interface Link {
  /** The response to go on from instead. */
  readonly previous?: string | undefined;
  /** Items to put before the request's own. */
  readonly before: readonly unknown[];
  /** Calls that the server lacks, to put before their results. */
  readonly added: readonly Fields[];
  /** Calls that the server has. They stand before their results only until those have their notes. */
  readonly noted: readonly Fields[];
}

/** In characters. */
const MAX_SIZE = 8_000_000;

/** The most recently used links, up to a fixed size. */
export class Links {
  private readonly entries = new Map<string, { readonly link: Link; readonly size: number }>();
  private size = 0;

  find(key: string): Link | undefined {
    const entry = this.entries.get(key);
    if (entry && this.entries.delete(key)) this.entries.set(key, entry);
    return entry?.link;
  }

  keep(key: string, link: Link): void {
    const size = key.length + writeFields({ ...link, previous: link.previous ?? "" }).length;
    if (size > MAX_SIZE / 2) return;
    this.forget(key);
    this.entries.set(key, { link, size });
    this.size += size;
    for (const oldest of this.entries.keys()) {
      if (this.size <= MAX_SIZE) break;
      this.forget(oldest);
    }
  }

  forget(key: string): void {
    this.size -= this.entries.get(key)?.size ?? 0;
    this.entries.delete(key);
  }
}
