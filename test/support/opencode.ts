import { vi } from "vitest";

/** 1.x wraps the global `fetch` once for each copy of the module, so this gives a copy that no other test shares. */
export async function freshOpenCodePlugin() {
  vi.resetModules();
  const loaded = await import("../../src/hosts/opencode/index.js");
  vi.resetModules();
  return loaded.default;
}
