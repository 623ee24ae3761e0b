import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, stepCountIs, streamText, tool, wrapLanguageModel } from "ai";
import { z } from "zod";
import { scriptedFetch } from "../../examples/support/scripted-server.js";
import { createRepairFetch } from "../../src/hosts/fetch/index.js";
import { repairToolCall, toolRepair } from "../../src/index.js";

export const WAYS = ["middleware", "fetch"].flatMap((via) => ["generate", "stream"].map((mode) => ({ via, mode })));

/**
 * An agent loop through a real provider package, behind the middleware or the fetch wrapper. A reply is one of the
 * scripted server's, or a function that returns the HTTP response. The last is repeated.
 */
export async function converse({ via, mode }, replies, settings = {}) {
  const { options, modelId = "qwen3", provider, schemas, ...rest } = settings;
  const [ran, events, requests] = [[], [], []];
  const scripted = scriptedFetch(() => replies[requests.length - 1] ?? replies.at(-1), 5);
  const server = async (url, init) => {
    const body = JSON.parse(init.body);
    const reply = replies[requests.push(body) - 1] ?? replies.at(-1);
    return typeof reply === "function" ? reply(body) : scripted.fetch(url, init);
  };
  const ours = { onRepair: (event) => events.push(event), ...options };
  const fetch = via === "fetch" ? createRepairFetch({ ...ours, fetch: server }) : server;
  const create = provider ?? ((given) => createOpenAICompatible({ name: "google", includeUsage: true, ...given }));
  const model = create({ apiKey: "none", baseURL: "http://127.0.0.1/v1", fetch })(modelId);
  const inputSchemas = schemas ?? { read: z.object({ path: z.string(), limit: z.number().optional() }) };
  const toTool = (name, inputSchema) =>
    tool({
      inputSchema,
      execute: async (input) => {
        ran.push([name, input]);
        return "ok";
      },
      onInputStart: () => void rest.onInputStart?.(name),
    });
  const request = {
    ...(via === "fetch"
      ? { model }
      : {
          model: wrapLanguageModel({ model, middleware: toolRepair(ours) }),
          experimental_repairToolCall: repairToolCall,
        }),
    tools: Object.fromEntries(Object.entries(inputSchemas).map(([name, schema]) => [name, toTool(name, schema)])),
    ...(!rest.messages && { prompt: "Go." }),
    maxRetries: 0,
    stopWhen: stepCountIs(4),
    ...rest,
  };
  let [error, steps, stored] = [undefined, [], []];
  try {
    const onError = (event) => {
      error ??= event.error;
    };
    const result = mode === "stream" ? streamText({ ...request, onError }) : await generateText(request);
    steps = await result.steps;
    stored = await result.responseMessages;
  } catch (thrown) {
    error ??= thrown;
  }
  return { ran, events, requests, error, steps, stored, text: steps.map((step) => step.text).join("") };
}

export const sse = (...events) =>
  new Response(
    events.map((event) => `data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`).join(""),
    {
      headers: { "content-type": "text/event-stream" },
    },
  );

export const chunk = (delta, finish_reason = null, more = {}) => ({
  id: "r",
  choices: [{ index: 0, delta, finish_reason, ...more }],
});
