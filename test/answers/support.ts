import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, Output, stepCountIs, streamText, tool, wrapLanguageModel } from "ai";
import { z } from "zod";
import { scriptedFetch } from "../../examples/support/scripted-server.js";
import { createRepairFetch } from "../../src/hosts/fetch/index.js";
import { toolRepair } from "../../src/index.js";

export const BOOK_SCHEMA = z.object({ title: z.string(), tags: z.array(z.string()), year: z.number().optional() });
export const BOOK = { title: "Tides", tags: ["sea"] };
export const JSON_BOOK = JSON.stringify(BOOK);
export const WAYS = ["middleware", "fetch"].flatMap((via) => ["generate", "stream"].map((mode) => ({ via, mode })));
export const fenced = (text) => `\`\`\`json\n${text}\n\`\`\``;

/** A model behind the middleware, the fetch wrapper or neither. A reply is its text, a scripted reply, or `{ respond }`. */
export function modelFor(via, replies, { options = {}, outer = [], chunkSize = 3, provider = compatible } = {}) {
  const events = [];
  const script = [replies].flat().map((reply) => (typeof reply === "string" ? { text: reply } : reply));
  const { fetch: scripted, requests } = scriptedFetch(script, chunkSize);
  const server = async (url, init) => {
    const response = await scripted(url, init);
    return (script[requests.length - 1] ?? script.at(-1)).respond?.(requests.at(-1)) ?? response;
  };
  const ours = { onRepair: (event) => events.push(event), ...options };
  const fetch = via === "fetch" ? createRepairFetch({ ...ours, fetch: server }) : server;
  const middleware = via === "middleware" ? [...outer, toolRepair(ours)] : outer;
  const model = provider({ baseURL: "http://127.0.0.1/v1", apiKey: "none", fetch })("any-model");
  return { model: wrapLanguageModel({ model, middleware }), events, requests };
}

const compatible = (settings) =>
  createOpenAICompatible({ ...settings, name: "scripted", supportsStructuredOutputs: true });

/** Asks for structured output, and says what the application saw. `output` is absent when it got an error. */
export async function ask({ via, mode }, replies, settings = {}) {
  const { schema = BOOK_SCHEMA, output = Output.object({ schema }), hasTools } = settings;
  const { model, events, requests } = modelFor(via, replies, settings);
  const seen = { events, requests, ran: [], deltas: [] };
  const read = tool({ inputSchema: z.object({ path: z.string() }), execute: (input) => seen.ran.push(input) });
  const tools = hasTools ? { read } : undefined;
  const request = {
    model,
    output,
    tools,
    prepareStep: settings.prepareStep,
    prompt: "Go on.",
    maxRetries: 0,
    stopWhen: stepCountIs(3),
  };
  const logger = globalThis.AI_SDK_LOG_WARNINGS;
  globalThis.AI_SDK_LOG_WARNINGS = false;
  try {
    const result = mode === "stream" ? streamText({ ...request, onError() {} }) : await generateText(request);
    for await (const delta of result.textStream ?? []) seen.deltas.push(delta);
    seen.steps = await result.steps;
    Object.assign(seen, { text: seen.steps.at(-1).text, reasoning: seen.steps.at(-1).reasoningText });
    seen.output = await result.output;
  } catch (error) {
    Object.assign(seen, { error, text: seen.text ?? error.text });
  } finally {
    globalThis.AI_SDK_LOG_WARNINGS = logger;
  }
  return seen;
}
