import { vi } from "vitest";

/** Silences the SDK's warnings and ours. It returns the function that undoes this, as `beforeAll` expects. */
export function quietly(): () => void {
  const logger = globalThis.AI_SDK_LOG_WARNINGS;
  globalThis.AI_SDK_LOG_WARNINGS = false;
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  return () => {
    globalThis.AI_SDK_LOG_WARNINGS = logger;
    warn.mockRestore();
  };
}
