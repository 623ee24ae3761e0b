/** A release of `ai`, with the release of `@ai-sdk/openai-compatible` from its own time. */
export interface Sdk {
  readonly ai: string;
  readonly provider: string;
}

/** For each major, the oldest release that we support and the newest that there is. */
export const MAJORS: readonly { readonly oldest: Sdk; readonly newest: Sdk }[] = [
  { oldest: { ai: "5.0.105", provider: "1.0.28" }, newest: { ai: "5.0.299", provider: "1.0.61" } },
  { oldest: { ai: "6.0.0", provider: "2.0.0" }, newest: { ai: "6.0.347", provider: "2.0.92" } },
  { oldest: { ai: "7.0.0", provider: "3.0.0" }, newest: { ai: "7.1.5", provider: "3.0.103" } },
];

/** The newest provider packages for each major. */
export const PROVIDERS: Record<string, readonly string[]> = {
  5: ["@ai-sdk/groq@2.0.61", "@ai-sdk/google@2.0.108", "@openrouter/ai-sdk-provider@1.5.4"],
  6: ["@ai-sdk/groq@3.0.82", "@ai-sdk/google@3.0.152", "@openrouter/ai-sdk-provider@2.10.0"],
  7: ["@ai-sdk/groq@4.0.89", "@ai-sdk/google@4.0.137", "@openrouter/ai-sdk-provider@3.1.0"],
};

export const NEWEST = MAJORS.at(-1)?.newest as Sdk;
/** ai 7 has no CommonJS build of its own. */
export const WITH_COMMONJS = MAJORS.slice(0, 2).map(({ newest }) => newest);

/** Bun and Deno come from conda-forge, and the rest from npm. */
export const TOOLS = { jest: "30.5.2", pnpm: "12.30.1", mastra: "1.85.0", bun: "1.3.11", deno: "2.8.0" };

export const ZOD_VERSIONS = ["3.25.76", "4.6.7"];
/** 20.19.5 is one of the releases with the fault that `slow-body.test.ts` describes. */
export const NODE_VERSIONS = ["20.19.5", "24.16.0"];
export const NODE_TYPES = "@types/node@20.19.43";

/** The parts of a peer range that start anywhere but at an oldest release above. */
export function untestedClaims(range: string): string[] {
  const tested = MAJORS.map(({ oldest }) => `^${oldest.ai}`);
  return range
    .split("||")
    .map((claim) => claim.trim())
    .filter((claim) => !tested.includes(claim));
}
