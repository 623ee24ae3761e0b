import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, jsonSchema, Output, streamText, tool, wrapLanguageModel } from "ai";
import { z } from "zod";
import { createRepairToolCall, repairToolCall, toolRepair } from "../../../src/index.js";
import { type Call, type Host, modelOf, type Outcome, type Scene } from "../scene.js";
import { TOOLS } from "../tools.js";
import { chat } from "../wires/chat.js";
import { BASE_URL } from "./http.js";

const UNCHECKED = TOOLS.map(({ name, parameters }) => ({ name, inputSchema: jsonSchema(parameters) }));
const CHECKED = TOOLS.map(({ name, parameters }) => {
  // Zod's own JSON Schema for this would declare the objects open.
  const { safeParse } = z.fromJSONSchema(parameters);
  const validate = (value: unknown) => ({ ...safeParse(value), value });
  return { name, inputSchema: jsonSchema(parameters, { validate }) };
});

/** One step through the real SDK. `isChecked` gives the tools validators. */
export async function step(scene: Scene, stream: boolean, { isChecked, middleware = [], hook }): Promise<Outcome> {
  const server = modelOf(scene);
  const fetch = async (_, { body }) => chat.respond(server.reply(), JSON.parse(body).stream);
  const model = createOpenAICompatible({ name: "scripted", baseURL: BASE_URL, fetch })("m");
  const calls: Call[] = [];
  // Older releases run every call that gets this far, whatever the finish reason.
  const tools = (isChecked ? CHECKED : UNCHECKED).map(({ name, inputSchema }) => [
    name,
    tool({ inputSchema, onInputAvailable: ({ input }) => void calls.push([name, input]) }),
  ]);
  const { toolChoice, schema } = scene;
  const output = schema ? Output.object({ schema: jsonSchema(schema) }) : Output.json();
  const request = {
    model: wrapLanguageModel({ model, middleware }),
    tools: Object.fromEntries(tools),
    toolChoice: typeof toolChoice === "object" ? { type: "tool", ...toolChoice } : toolChoice,
    output: scene.json ? output : undefined,
    experimental_repairToolCall: hook,
    messages: [{ role: "user", content: "Go on." }, ...(scene.ranBefore ? exchangeOf(scene.ranBefore) : [])],
    maxRetries: 0,
  };
  let text = "";
  if (stream) for await (const piece of streamText({ ...request, onError() {} }).textStream) text += piece;
  else await generateText({ ...request, onStepFinish: (done) => (text = done.text) }).catch(ifExpected);
  return { calls, text, requests: server.requests };
}

function exchangeOf([toolName, input]: Call): object[] {
  const call = { toolCallId: "earlier", toolName };
  return [
    { role: "assistant", content: [{ type: "tool-call", ...call, input }] },
    { role: "tool", content: [{ type: "tool-result", ...call, output: { type: "text", value: "Done." } }] },
  ];
}

/** The SDK's own errors end a scene. Any other is a fault. */
function ifExpected(error: Error): void {
  if (!error.name.startsWith("AI_")) throw error;
}

export const aiSdk = [false, true].flatMap((stream): Host[] => {
  const mode = stream ? "streamText" : "generateText";
  return [
    {
      name: `the middleware, ${mode}`,
      can: chat.can(stream),
      play: (scene) => step(scene, stream, { middleware: toolRepair(scene.options) }),
    },
    {
      name: `the middleware and the hook, ${mode}`,
      can: chat.can(stream),
      play: (scene) =>
        step(scene, stream, { isChecked: true, middleware: toolRepair(scene.options), hook: repairToolCall }),
    },
    {
      name: `the hook, ${mode}`,
      can: ["invalid calls", "history"],
      play: (scene) => step(scene, stream, { isChecked: true, hook: createRepairToolCall(scene.options) }),
    },
  ];
});
