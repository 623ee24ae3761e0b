// An agent loop through the real provider package of each API, against a server that may refuse a request.
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, jsonSchema, stepCountIs, streamText, tool, wrapLanguageModel } from "ai";
import { vi } from "vitest";
import { createRepairFetch } from "../../src/hosts/fetch/index.js";
import { toolRepair } from "../../src/index.js";
import { chat } from "../gates/wires/chat.js";
import { messages } from "../gates/wires/messages.js";
import { responses } from "../gates/wires/responses.js";

const APIS = {
  chat: { wire: chat, provider: (settings) => createOpenAICompatible({ name: "local", ...settings }) },
  messages: { wire: messages, provider: createAnthropic },
  responses: { wire: responses, provider: (settings) => createOpenAI(settings).responses },
};

const MODES = ["generate", "stream"];
export const CHAT_WAYS = ["middleware", "fetch"].flatMap((via) => MODES.map((mode) => ({ via, api: "chat", mode })));
export const EVERY_WAY = [
  ...CHAT_WAYS,
  ...["messages", "responses"].flatMap((api) => MODES.map((mode) => ({ via: "fetch", api, mode }))),
];

export const refusal = (message, status = 400) => Response.json({ error: { message, type: "refused" } }, { status });
export const call = (name, input) => ({ calls: [[name, JSON.stringify(input)]] });
export const historyOf = (body) => body.messages ?? body.input;
export const toolsOf = ({ tools = [] }) =>
  tools
    .map((one) => one.function ?? one)
    .map((one) => ({ name: one.name, schema: one.parameters ?? one.input_schema }));
export const formatOf = (body) =>
  body.response_format?.json_schema?.schema ?? (body.output_config ?? body.text)?.format?.schema;
export const hasResult = (body) => JSON.stringify(historyOf(body)).includes("RESULT-");

/** One middleware or wrapper, for any number of runs. `server` turns a request into a reply or a `Response`. */
export function appOn({ via, api, mode }, server, options = {}, providerSettings = {}) {
  const { wire, provider } = APIS[api];
  let seen;
  const serve = async (_url, init) => {
    const body = JSON.parse(init.body);
    const reply = server(body, seen.sent.push(body) - 1);
    return reply instanceof Response ? reply : wire.respond(reply, body.stream === true);
  };
  const ours = { onRepair: (event) => seen.events.push(event), ...options };
  const fetch = via === "fetch" ? createRepairFetch({ ...ours, fetch: serve }) : serve;
  const middleware = via === "fetch" ? [] : toolRepair(ours);

  return async ({
    tools: schemas = {},
    modelId = "m",
    apiKey = "none",
    toolSettings,
    providerTools,
    result,
    ...rest
  } = {}) => {
    seen = { sent: [], events: [], ran: [], warnings: [], pieces: [] };
    const run = seen;
    const model = provider({ apiKey, baseURL: "http://127.0.0.1/v1", fetch, ...providerSettings })(modelId);
    const toTool = (name, schema) =>
      tool({
        inputSchema: schema["~standard"] ? schema : jsonSchema(schema),
        execute: async (input) => (result ?? ((count) => `RESULT-${count}`))(run.ran.push([name, input])),
        ...toolSettings,
      });
    const request = {
      model: wrapLanguageModel({ model, middleware }),
      tools: {
        ...Object.fromEntries(Object.entries(schemas).map(([name, schema]) => [name, toTool(name, schema)])),
        ...providerTools,
      },
      ...(!rest.messages && { prompt: "Go." }),
      ...(api === "responses" && { providerOptions: { openai: { store: false } } }),
      maxOutputTokens: 500,
      maxRetries: 0,
      stopWhen: stepCountIs(4),
      ...rest,
    };
    vi.stubGlobal("AI_SDK_LOG_WARNINGS", ({ warnings }) => run.warnings.push(...warnings.map((one) => one.message)));
    const warn = vi.spyOn(console, "warn").mockImplementation((message) => run.warnings.push(message));
    try {
      const onError = ({ error }) => Object.assign(run, { error: run.error ?? error });
      const done = mode === "stream" ? streamText({ ...request, onError }) : await generateText(request);
      for await (const piece of done.textStream ?? []) run.pieces.push(piece);
      run.steps = await done.steps;
      run.stored = await done.responseMessages;
      if (rest.output) run.output = await done.output;
    } catch (error) {
      run.error ??= error;
    } finally {
      warn.mockRestore();
      vi.unstubAllGlobals();
    }
    const adapted = run.events.filter(({ outcome }) => outcome === "adapted").map(({ reason }) => reason);
    return { ...run, error: run.error, adapted, text: run.steps?.map((step) => step.text).join("") };
  };
}

export const USER = { role: "user", content: "Go." };
export const pastCall = (toolName, input, toolCallId = "abc12de3f") => ({
  role: "assistant",
  content: [{ type: "tool-call", toolCallId, toolName, input }],
});
export const pastResult = (toolName, output, toolCallId = "abc12de3f") => ({
  role: "tool",
  content: [
    {
      type: "tool-result",
      toolCallId,
      toolName,
      output: typeof output === "string" ? { type: "text", value: output } : output,
    },
  ],
});
export const pastStep = (toolName, input, output, id) => [
  pastCall(toolName, input, id),
  pastResult(toolName, output, id),
];
