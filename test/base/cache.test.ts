import { expect, onTestFinished, test, vi } from "vitest";
import { BoundedCache } from "../../src/base/cache.js";

const held = (cache, keys) => [...keys].filter((key) => cache.get(key) !== undefined).join("");

test("what was used least recently goes first", () => {
  const cache = new BoundedCache({ maxSize: 2 });
  for (const key of "ab") cache.set(key, 1);
  cache.get("a");
  cache.set("c", 1);
  expect(held(cache, "abc")).toBe("ac");
});

test("a replaced value gives back its room, and one that is too large is not kept", () => {
  const cache = new BoundedCache<string>({ maxSize: 10, sizeOf: (value) => value.length });
  for (const key of "abbbc") cache.set(key, "123");
  cache.set("c", "123456");
  expect(held(cache, "abc")).toBe("ab");
});

test("an entry expires however often it is read", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const cache = new BoundedCache({ maxSize: 2, lifetime: 1000 });
  cache.set("a", 1);
  vi.advanceTimersByTime(999);
  expect(cache.get("a")).toBe(1);
  vi.advanceTimersByTime(1);
  expect(cache.get("a")).toBeUndefined();
});
