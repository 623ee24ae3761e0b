import type { Model } from "./shapes.js";

/**
 * A stream can only carry warnings in its first part, long before ours are known.
 * So they go straight to the SDK's logger, which the `AI_SDK_LOG_WARNINGS` global replaces or silences.
 */
export function logWarnings(messages: readonly string[], { provider, modelId, specificationVersion }: Model): void {
  const logger: unknown = Reflect.get(globalThis, "AI_SDK_LOG_WARNINGS");
  const warnings = messages.map((message) => ({ type: "other", message }));
  try {
    if (typeof logger === "function")
      logger(specificationVersion === "v2" ? warnings : { warnings, provider, model: modelId });
    else if (logger !== false)
      for (const message of messages) console.warn(`AI SDK Warning (${provider} / ${modelId}): ${message}`);
  } catch {
    // A broken logger must not fail the request, and the warnings are in the finish part's metadata as well.
  }
}
