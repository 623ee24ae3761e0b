// Tool names that every server takes: a letter, and then up to 63 letters, digits, underscores and dashes.
import { hash } from "../base/hash.js";

const PLAIN = /^[a-z][\w-]{0,63}$/i;
const KEPT_START = 16;
const KEPT_END = 39;

/** It depends on nothing but the name, so it is the same on every request. A plain name stays as it is. */
export function plainName(name: string): string {
  if (PLAIN.test(name)) return name;
  const safe = name.replace(/[^\w-]/g, "_").replace(/^(?![a-z])/i, "tool_");
  const checksum = hash(name, 0).toString(36).padStart(7, "0");
  if (safe.length <= KEPT_START + KEPT_END) return `${safe}_${checksum}`;
  // The end of a long name holds the tool's own, which tells the model most.
  return `${safe.slice(0, KEPT_START)}_${checksum}_${safe.slice(-KEPT_END)}`;
}

/** A plain name for each of `names`. No two share one, and none gets another's own name or one that is `reserved`. */
export function plainNames(names: Iterable<string>, reserved: Iterable<string> = []): Map<string, string> {
  const all = new Set(names);
  const taken = new Set([...all, ...reserved]);
  const plain = new Map<string, string>();
  for (const name of all) {
    let sent = plainName(name);
    for (let count = 2; sent !== name && taken.has(sent); count++) sent = plainName(`${name}.${count}`);
    taken.add(sent);
    plain.set(name, sent);
  }
  return plain;
}
