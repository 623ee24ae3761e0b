import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { type Reply, scriptedServer } from "./scripted-server.js";

const PROVIDER = { name: "endpoint", supportsStructuredOutputs: true };

/** The model at EXAMPLE_BASE_URL if that is set, and otherwise a local server that plays `script`. */
export async function connect(script: Reply[]) {
  const { EXAMPLE_BASE_URL: baseURL, EXAMPLE_MODEL: modelId, EXAMPLE_API_KEY: apiKey } = process.env;
  if (baseURL) {
    if (!modelId) throw new Error("EXAMPLE_BASE_URL is set, so EXAMPLE_MODEL must name a model there.");
    return { model: createOpenAICompatible({ ...PROVIDER, baseURL, apiKey })(modelId), scripted: undefined };
  }
  const { url, requests, close } = await scriptedServer(script);
  /** Every tool result in the latest request, as the model reads it. */
  const toolResults = (): string =>
    (requests.at(-1)?.messages ?? []).flatMap(({ role, content }) => (role === "tool" ? [content] : [])).join("\n");
  return {
    model: createOpenAICompatible({ ...PROVIDER, name: "scripted", baseURL: url })("scripted-model"),
    scripted: { toolResults, close },
  };
}
