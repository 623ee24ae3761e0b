import { hash } from "../../base/hash.js";
import { isRecord } from "../../json/value.js";

// Clients move cache markers, drop old reasoning and switch between a string and a list of text parts.
const UNSTABLE_KEYS = /^(?:cache_control|reasoning.*|type)$/;
const MAX_READ_TWICE = 128;

let seeds: readonly number[] | undefined;

/** A running 64-bit fingerprint that holds within this process. It is synchronous, which `crypto.subtle` is not. */
class Digest {
  private low: number;
  private high: number;

  constructor() {
    // Made on first use: some edge runtimes allow no random numbers while a module loads.
    seeds ??= [...crypto.getRandomValues(new Uint32Array(2))];
    this.low = seeds[0] ?? 0;
    this.high = seeds[1] ?? 0;
  }

  add(text: string): this {
    // The length keeps "ab", "c" apart from "a", "bc".
    this.low = hash(text, this.low) + text.length;
    // Reading a long text twice would double the cost of a history.
    this.high = hash(text.slice(-MAX_READ_TWICE), this.high) ^ (this.low >>> 15);
    return this;
  }

  addStrings(value: unknown): void {
    if (typeof value === "string") this.add(value);
    else if (Array.isArray(value)) for (const item of value) this.addStrings(item);
    else if (isRecord(value)) {
      for (const key of Object.keys(value)) if (!UNSTABLE_KEYS.test(key)) this.addStrings(value[key]);
    }
  }

  toString(): string {
    return `${this.low.toString(36)}.${this.high.toString(36)}`;
  }
}

export function digest(text: string): string {
  return new Digest().add(text).toString();
}

/** Gives the fingerprint of the first so many messages, pictures included. It reads each message once, and only if asked. */
export function prefixDigests(messages: readonly unknown[]): (count: number) => string {
  const running = new Digest();
  const known = [running.toString()];
  return (count) => {
    while (known.length <= count) {
      running.addStrings(messages[known.length - 1]);
      known.push(running.toString());
    }
    return known[count] ?? "";
  };
}
