// Whole conversations, through the official client's own tool loop and through the AI SDK's provider package.
import { createAnthropic } from "@ai-sdk/anthropic";
import Anthropic from "@anthropic-ai/sdk";
import { betaTool } from "@anthropic-ai/sdk/helpers/beta/json-schema";
import { generateText, jsonSchema, stepCountIs, streamText, tool } from "ai";
import { describe, expect, test } from "vitest";
import { rejection } from "../../../examples/support/scripted-server.js";
import { createRepairFetch } from "../../../src/hosts/fetch/index.js";
import { call, eventsOf, messageOf, resultsIn, scripted, sseOf, streamOf, text, thinking } from "./server.js";
import { slowly } from "./support.js";

// Neither client checks arguments against these, so only we can stop a call.
const SCHEMAS = {
  write: {
    type: "object",
    properties: { path: { type: "string" }, content: { type: "string" }, lines: { type: "array" } },
    required: ["path"],
    additionalProperties: false,
  },
  restart: { type: "object", properties: {}, additionalProperties: false },
} as const;
const LEAK = '<tool_call>{"name": "write", "arguments": {"path": "a"}}</tool_call>';
const CONNECTION = { apiKey: "none", baseURL: "http://127.0.0.1", maxRetries: 0 };

async function official(fetch, stream, run) {
  const tools = Object.entries(SCHEMAS).map(([name, inputSchema]) =>
    betaTool({ name, description: name, inputSchema, run: (input) => run(name, input) }),
  );
  const request = { model: "m", max_tokens: 99, messages: [{ role: "user" as const, content: "Go." }], tools, stream };
  const client = new Anthropic({ ...CONNECTION, fetch });
  const steps = [];
  for await (const step of client.beta.messages.toolRunner({ ...request, thread: false }))
    steps.push(stream ? await step.finalMessage() : step);
  return {
    shown: steps.flatMap(({ content }) => content.map((block) => block.text ?? "")).join(""),
    tokens: [steps[0].usage.input_tokens, steps[0].usage.output_tokens],
  };
}

async function aiSdk(fetch, stream, run) {
  const tools = Object.entries(SCHEMAS).map(([name, schema]) => [
    name,
    tool({ inputSchema: jsonSchema(schema), execute: async (input) => run(name, input) }),
  ]);
  const model = createAnthropic({ ...CONNECTION, fetch })("m");
  const request = {
    model,
    prompt: "Go.",
    tools: Object.fromEntries(tools),
    stopWhen: stepCountIs(4),
    maxRetries: 0,
    maxOutputTokens: 99,
  };
  const errors = [];
  const result = stream
    ? streamText({ ...request, onError: ({ error }) => void errors.push(error) })
    : await generateText(request);
  const steps = await Promise.resolve(result.steps).finally(() => {
    if (errors.length > 0) throw errors[0];
  });
  return {
    shown: steps.map((step) => step.text).join(""),
    tokens: [steps[0].usage.inputTokens, steps[0].usage.outputTokens],
  };
}

describe.each([
  ["the official client", official, false],
  ["the official client, streamed", official, true],
  ["@ai-sdk/anthropic", aiSdk, false],
  ["@ai-sdk/anthropic, streamed", aiSdk, true],
])("%s", (_, client, stream) => {
  async function converse(replies, options = {}) {
    const { fetch, requests } = scripted(replies);
    const ran = [];
    const run = (name, input) => ran.push([name, input]) && "ok";
    const outcome = await client(createRepairFetch({ ...options, fetch }), stream, run);
    return {
      ...outcome,
      ran,
      requests,
      results: resultsIn(requests.at(-1)),
      said: requests.at(-1).messages[1]?.content,
    };
  }

  test("repairs a name and keys, keeps the signed thinking, and gives only that result a note", async () => {
    const calls = [call("functions.Write", '{"file": "a", "contents": 1.10}'), call("restart", "")];
    const { ran, results, said } = await converse([[thinking("Hm."), ...calls]]);
    expect(ran).toEqual([
      ["write", { path: "a", content: "1.10" }],
      ["restart", {}],
    ]);
    expect(results).toEqual([expect.stringMatching(/^<repair_note>.*path, content.*<\/repair_note>\nok$/s), "ok"]);
    expect(said[0]).toEqual(thinking("Hm."));
  });

  test("runs a leaked call only when asked to", async () => {
    const replies = [[text(`Saving.\n${LEAK}`)]];
    const stripped = await converse(replies, { leakedCalls: "strip", askAgain: "on-error" });
    expect([stripped.ran, stripped.shown.trim()]).toEqual([[], "Saving."]);
    const { ran, results } = await converse(replies, { leakedCalls: "recover" });
    expect(ran).toEqual([["write", { path: "a" }]]);
    expect(results).toEqual([expect.stringContaining("You wrote this call as text")]);
  });

  test("replays a recovered call as text", async () => {
    const { requests, said } = await converse([[text(LEAK)]], { leakedCalls: "recover", replayRecovered: "text" });
    expect(said).toEqual([text(LEAK)]);
    expect(requests[1].messages[2].content).toEqual([text(expect.stringMatching(/^<tool_response name="write">/))]);
  });

  test("a refusal stops the tool, and the model reads its own call and the short error", async () => {
    const calls = [call("write", '{"path": "a", "append": true}'), call("restart", '{"only": "web"}')];
    const { ran, results, said, requests } = await converse([calls], { strict: true });
    expect(ran).toEqual([]);
    expect(said).toMatchObject([
      { name: "write", input: { path: "a", append: true } },
      { name: "restart", input: { only: "web" } },
    ]);
    expect(results).toEqual([expect.stringContaining("append: no such field"), expect.stringContaining("only")]);
    expect(JSON.stringify(requests)).not.toContain("refused_");
  });

  test("runs no part of a cut-off call", async () => {
    const { ran, results } = await converse([[call("write", '{"path": "a", "lines": ["one", "tw')]]);
    expect(ran).toEqual([]);
    expect(results).toEqual([expect.stringContaining("cut off")]);
  });

  test("runs a call beside a normal stop", async () => {
    const { ran } = await converse([messageOf([call("write", '{"path": "a"}')], "end_turn")]);
    expect(ran).toEqual([["write", { path: "a" }]]);
  });

  test("asks again after a phantom call, shows the preamble once, and reports the last input and all the output", async () => {
    const phantom = messageOf([text("Saving.")], "tool_use");
    const { ran, shown, tokens, requests } = await converse([phantom, [text("Saving."), call("restart", "")]]);
    expect([ran, shown, tokens]).toEqual([[["restart", {}]], "Saving.Done.", [10, 10]]);
    expect(requests[1].messages).toHaveLength(1);
    expect(JSON.stringify(requests[1].messages)).toMatch(/Go\..*held no call/);
  });

  test("fails on a second empty phantom call", async () => {
    const phantom = messageOf([], "tool_use");
    await expect(converse([phantom, phantom])).rejects.toMatchObject({
      message: expect.stringMatching(/no tool call/),
    });
  });

  test("runs a call that the server rejected and quoted", async () => {
    const { ran, requests } = await converse([() => rejection(LEAK)]);
    expect([ran, requests.length]).toEqual([[["write", { path: "a" }]], 2]);
  });

  test.runIf(stream)("takes a call that was held for many minutes", async () => {
    const path = "a".repeat(70);
    const { ran, tokens } = await converse([() => slowly([call("write", `{"file": "${path}"}`)], 60_000)]);
    expect([ran, tokens]).toEqual([[["write", { path }]], [10, 5]]);
  });

  test.runIf(stream)("drops a call that the server rejects in mid-stream, and asks again", async () => {
    const error = { type: "error", error: { type: "api_error", message: "XML syntax error on line 3" } };
    const begun = eventsOf(messageOf([text("Saving."), call("write", '{"path": "wrong"}')])).slice(0, -3);
    const { ran } = await converse([() => streamOf(sseOf([...begun, error])), [call("write", '{"path": "a"}')]]);
    expect(ran).toEqual([["write", { path: "a" }]]);
  });
});
