import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { APICallError, generateText, jsonSchema, tool, wrapLanguageModel } from "ai";
import { createRepairFetch } from "../../../src/hosts/fetch/index.js";
import { toolRepair } from "../../../src/index.js";
import type { RealServer } from "./servers.js";

export type SetUp = "plain" | "middleware" | "fetch";
export const WITH_LIBRARY: SetUp[] = ["middleware", "fetch"];

/** Offers one tool, `read_file`, for one step and with no options. */
export async function offer(server: RealServer, setUp: SetUp, schema: object, modelId = "tiny") {
  const sent: Record<string, unknown>[] = [];
  const adaptations: unknown[] = [];
  const ran: unknown[] = [];
  const onRepair = ({ outcome, reason }) => void (outcome === "adapted" && adaptations.push(reason));
  const recording: typeof fetch = (url, init) => {
    sent.push(JSON.parse(String(init?.body)));
    return fetch(url, init);
  };
  const model = createOpenAICompatible({
    name: server.name,
    baseURL: server.url,
    fetch: setUp === "fetch" ? createRepairFetch({ fetch: recording, onRepair }) : recording,
  })(modelId);
  const seen = { sent, adaptations, ran };
  try {
    const { text } = await generateText({
      model: setUp === "middleware" ? wrapLanguageModel({ model, middleware: toolRepair({ onRepair }) }) : model,
      prompt: "Go on.",
      tools: { read_file: tool({ inputSchema: jsonSchema(schema), execute: (input) => ran.push(input) }) },
      maxOutputTokens: 8,
      maxRetries: 0,
    });
    return { ...seen, text, refusal: undefined };
  } catch (error) {
    if (!APICallError.isInstance(error)) throw error;
    return { ...seen, text: undefined, refusal: error.message };
  }
}

/** The prompt that Ollama shows the model for a request. */
export async function renderedPrompt(ollama: RealServer, request: unknown): Promise<string> {
  const body = JSON.stringify({ ...(request as object), _debug_render_only: true });
  const response = await fetch(`${ollama.url}/chat/completions`, {
    method: "POST",
    body,
    signal: AbortSignal.timeout(60_000),
  });
  return (await response.json())._debug_info.rendered_template;
}
