import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  root: fileURLToPath(new URL("..", import.meta.url)),
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["**/node_modules/**", "test/real-hosts/**", "test/servers/**", "test/compat/**"],
    // Loading the SDK again for each file would take most of the run.
    isolate: false,
    silent: "passed-only",
    testTimeout: 30_000,
  },
});
