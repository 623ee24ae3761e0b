import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, stepCountIs, streamText, tool, wrapLanguageModel } from "ai";
import { type RepairEvent, repairNotes, repairToolCall, type ToolRepairOptions, toolRepair } from "ai-sdk-tool-repair";
import { z } from "zod";
import { type Reply, scriptedFetch } from "../../../examples/support/scripted-server.js";

export const DONE: Reply = { text: "Done." };
export const leaked = (input: object): string =>
  `<tool_call>${JSON.stringify({ name: "read_file", arguments: input })}</tool_call>`;

export interface Setup {
  /** `false` leaves the middleware out. */
  middleware?: ToolRepairOptions | false;
  hook?: boolean;
  /** Stands between the provider and the scripted endpoint. */
  through?: (response: Response) => Response;
}

/** The options of one agent loop against a script, and what came of them. */
export function createAgent(script: Reply[], { middleware = {}, hook = true, through }: Setup = {}) {
  const endpoint = scriptedFetch(script);
  const ran: unknown[] = [];
  const events: RepairEvent[] = [];
  const provider = createOpenAICompatible({
    name: "scripted",
    baseURL: "http://127.0.0.1/v1",
    fetch: (input, init) => endpoint.fetch(input, init).then(through),
  });
  const base = provider("small-model");
  const onRepair = (event: RepairEvent): number => events.push(event);
  const options = {
    model: middleware ? wrapLanguageModel({ model: base, middleware: toolRepair({ ...middleware, onRepair }) }) : base,
    tools: {
      read_file: tool({
        inputSchema: z.object({ path: z.string(), limit: z.number().optional(), tags: z.array(z.string()).optional() }),
        execute: async (input) => {
          ran.push(input);
          return { lines: 3 };
        },
      }),
    },
    stopWhen: stepCountIs(3),
    experimental_repairToolCall: hook ? repairToolCall : undefined,
    prepareStep: hook && !middleware ? repairNotes : undefined,
  };
  /** The tool results in the latest request, as the model reads them. */
  const results = (): string[] =>
    (endpoint.requests.at(-1)?.messages ?? []).flatMap(({ role, content }) => (role === "tool" ? [`${content}`] : []));
  return { options, ran, events, results, requests: endpoint.requests };
}

type Options = ReturnType<typeof createAgent>["options"] & {
  topK?: number;
  providerOptions?: Parameters<typeof generateText>[0]["providerOptions"];
};

export const MODES = {
  generate: async (options: Options) => (await generateText({ ...options, prompt: "Go." })).steps,
  stream: async (options: Options) => {
    const result = streamText({ ...options, prompt: "Go." });
    for await (const part of result.fullStream) if (part.type === "error") throw part.error;
    return result.steps;
  },
};
