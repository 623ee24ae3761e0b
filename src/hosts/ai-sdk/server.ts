// What the middleware can tell of the server behind a model.
import { hash } from "../../base/hash.js";
import { isRecord } from "../../json/value.js";
import type { AdaptationMemory } from "../../request/adaptations/memory.js";
import type { Attempts, Server } from "../../request/attempts.js";
import type { Model, Params } from "./shapes.js";

/** In a stream, only the raw chunks of these provider packages hold all that the server said of a call. */
const LOSES_FAULTS = /^(?:groq|openrouter|google)/;

/** What a server refuses can depend on provider options, as when they turn thinking on. */
export function serverOf({ providerOptions = {} }: Params, model: Model, memory: AdaptationMemory): Server {
  const { toolRepair: _ours, ...options } = providerOptions;
  const name = `${model.provider} ${addressOf(model)}`;
  return { name, memory: memory.of(() => `${model.modelId} ${hash(name)} ${hash(JSON.stringify(options))}`) };
}

export function needsRawChunks({ tools, responseFormat }: Params, model: Model, attempts: Attempts): boolean {
  const mayBeFaulty = tools !== undefined || responseFormat?.type === "json";
  if (mayBeFaulty && LOSES_FAULTS.test(model.provider)) return true;
  // Only its raw chunks show that a server of chat completions is Ollama.
  return model.provider.endsWith(".chat") && attempts.wouldAdaptToOllama;
}

/** The address that a provider package sends to, if it keeps that where `@ai-sdk/openai-compatible` does. */
function addressOf(model: Model): string {
  const config: unknown = Reflect.get(model, "config");
  try {
    return isRecord(config) && typeof config.url === "function" ? config.url({ path: "", modelId: model.modelId }) : "";
  } catch {
    // Some packages read their settings only now, and will give the same error for the request itself.
    return "";
  }
}
