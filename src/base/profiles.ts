export const QUIRKS = ["anchors", "arg-tags", "quote-tokens", "html-entities"] as const;

/**
 * - `anchors`: copies the `^` and `$` of schema patterns into values.
 * - `arg-tags`: leaves `<arg_key>` and `<arg_value>` in values.
 * - `quote-tokens`: leaves `<|"|>` in values.
 * - `html-entities`: writes `&amp;`, `&lt;`, `&gt;` and `&quot;` in shell commands.
 */
export type Quirk = (typeof QUIRKS)[number];

export interface ModelProfile {
  /** Tested against the model id. Every profile that matches applies. */
  readonly model: RegExp;
  readonly quirks: readonly Quirk[];
  /** The default of the option `replayRecovered` for these models. */
  readonly replayRecovered?: "call" | "text";
}

export const modelProfiles: readonly ModelProfile[] = [
  { model: /kimi[-_ ]?k2/i, quirks: ["anchors"] },
  { model: /minimax/i, quirks: ["anchors"] },
  { model: /(?:^|[^a-z]|chat)glm/i, quirks: ["anchors", "arg-tags"] },
  { model: /gemma/i, quirks: ["quote-tokens"] },
  { model: /grok/i, quirks: ["html-entities"] },
  // Their stock chat templates leave past calls out, so the model wouldn't see what it did.
  { model: /granite[-_ ]?3\.3|smollm3/i, quirks: [], replayRecovered: "text" },
];

export function hasQuirk(profiles: readonly ModelProfile[], modelId: string, quirk: Quirk): boolean {
  // `search` ignores the position that a user's global expression keeps between calls.
  return profiles.some(({ model, quirks }) => quirks.includes(quirk) && modelId.search(model) >= 0);
}
