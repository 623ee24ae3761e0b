import { createRequire } from "node:module";

export const isVersion5: boolean = createRequire(import.meta.url)("ai/package.json").version.startsWith("5.");
