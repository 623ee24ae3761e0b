import { BoundedCache } from "../../base/cache.js";
import { type Fields, readFields, writeFields } from "../http/fields.js";

/** Where the server's copy of a conversation really goes on from, for a response that the client knows by `id`. */
export interface Continuation {
  readonly id: string;
  /** The response to go on from instead. It is blank if there is none. */
  readonly previous: string;
  /** Items to put before the request's own. */
  readonly before: readonly unknown[];
}

/** What a request that holds one of our random ids needs from us. */
export interface Link {
  readonly continuation?: Continuation;
  /** The item that the id stands for, which the server lacks. */
  readonly item?: Fields;
  /** The client got a custom tool's call, and the server has a function call. */
  readonly isRetyped?: boolean;
}

/** In characters. */
const MAX_SIZE = 8_000_000;
const ENTRY_SIZE = 120;

/** Links hold a conversation's content, so each key must have something random of ours in it. */
export class Links {
  private readonly cache = new BoundedCache<string>({
    maxSize: MAX_SIZE,
    sizeOf: (text, key) => ENTRY_SIZE + key.length + text.length,
  });

  find(owner: string, id: unknown): Link | undefined {
    const text = this.cache.get(`${owner} ${id}`);
    return text === undefined ? undefined : readFields(text);
  }

  keep(owner: string, id: string, link: Link): void {
    this.cache.set(`${owner} ${id}`, writeFields({ ...link }));
  }
}
