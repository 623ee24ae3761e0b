// A second chance must not run what the model didn't ask for, do a thing twice, or spoil what the first reply gave.
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { Output } from "ai";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { createRepairFetch } from "../../src/hosts/fetch/index.js";
import { quietly } from "../gates/quiet.js";
import { chunk, converse, sse, WAYS } from "../support/server.js";

beforeEach(quietly);

const DONE = { text: "Done." };
const printed = (path) => `<tool_call>{"name":"read","arguments":{"path":"${path}"}}</tool_call>`;
const unparsed = (text) => ({ message: `Failed to parse input at pos 40: ${text}` });
const failing = (status, error) => () => Response.json({ error }, { status });
const begun = (input) => ({
  tool_calls: [{ index: 0, id: "x", type: "function", function: { name: "read", arguments: input } }],
});

describe.each(WAYS)("$via, $mode", (way) => {
  if (way.mode === "stream")
    test.each([
      ["prose", { content: "Reading it.\n" }, true],
      ["its own start", begun('{"path":"a'), true],
      ["an open fence", { content: "A call looks like this:\n```xml\n" }, false],
      ["an open thought", { content: "<think>I could try " }, false],
      ["another call", begun('{"path":"first"}'), false],
      ["a printed call and a made-up result", { content: `${printed("first")}\nResult: empty\n` }, false],
    ])("a rejected call after %s", async (_, delta, runs) => {
      const rejected = () => sse(chunk({ role: "assistant", ...delta }), { error: unparsed(printed("a")) });
      const { ran, error } = await converse(way, [rejected, DONE]);
      expect({ ran, error }).toEqual({ ran: runs ? [["read", { path: "a" }]] : [] });
    });

  test.each([
    ["If you confirm, I'll run:\nCALL", false],
    ["I won't run this:\nCALL", false],
    ["Earlier I called:\nCALL\nand it worked.", false],
    ["For example:\nCALL", false],
    ["CALL\nWait, that's the wrong file.", false],
    ["CALL\nScratch that.", false],
    ["CALL\n\nDo you want me to proceed?", false],
    ["You confirmed, so I'll run it:\nCALL", true],
    ["Wait, that was the wrong file. Let me fix it:\nCALL", true],
    ["CALL\nActually, I'll also check the log afterwards.", false],
    ["CALL\nLet me know if you want me to do more.", false],
  ])("in %j a call that writes runs: %s", async (words, runs) => {
    const schema = z.object({ path: z.string() });
    const settings = { options: { leakedCalls: "recover" }, schemas: { read: schema, save: schema } };
    const ranIn = async (call) => (await converse(way, [{ text: words.replace("CALL", call) }, DONE], settings)).ran;
    expect(await ranIn(printed("a").replace("read", "save"))).toHaveLength(runs ? 1 : 0);
    expect(await ranIn(printed("a"))).toHaveLength(1);
  });

  test("rejected calls that go round in a loop are asked for again", async () => {
    const loop = ["a", "b", "a", "b"].map(printed).join("\n");
    const { ran, text } = await converse(way, [failing(500, unparsed(loop)), DONE]);
    expect({ ran, text }).toEqual({ ran: [], text: "Done." });
  });

  test("a phantom call's text stands when the second request fails", async () => {
    const replies = [{ text: "It is 4.", finish: "tool_calls" }, failing(429, { message: "Slow down." })];
    const { text, error, steps } = await converse(way, replies);
    expect({ text, error, finish: steps[0].finishReason }).toEqual({ text: "It is 4.", finish: "stop" });
  });

  test("nothing is added to a JSON answer that has gone out", async () => {
    const second = { text: '{"ok":false}', calls: [{ name: "read", input: '{"path":"a"}' }] };
    const settings = { toolChoice: "required", output: Output.object({ schema: z.object({ ok: z.boolean() }) }) };
    const { steps } = await converse(way, [{ text: '{"ok":true}' }, second], settings);
    expect(steps[0].text).toBe('{"ok":true}');
  });

  const openai = (settings) => createOpenAI(settings).responses;
  const mcp = createOpenAI().tools.mcp({ serverLabel: "mail", serverUrl: "http://127.0.0.1/mcp" });
  const mcpServers = [{ type: "url", name: "mail", url: "http://127.0.0.1/mcp" }];
  test.each([
    ["an ordinary request", 2, { provider: openai }],
    ["a stored conversation", 1, { provider: openai, providerOptions: { openai: { conversation: "conv_1" } } }],
    ["a hosted MCP tool", 1, { provider: openai, tools: { mcp } }],
    ["an MCP server on Messages", 1, { provider: createAnthropic, providerOptions: { anthropic: { mcpServers } } }],
  ])("after a rejection, %s is sent %i times", async (_, times, settings) => {
    const { requests } = await converse(way, [failing(400, { message: "Failed to call a function." })], settings);
    expect(requests).toHaveLength(times);
  });
});

test("a chat request with a hosted MCP tool is sent once", async () => {
  const server = vi.fn(async () => failing(400, { message: "Failed to call a function." })());
  const tools = [{ type: "mcp" }, { type: "function", function: { name: "read" } }];
  const body = JSON.stringify({ model: "m", messages: [{ role: "user", content: "Go." }], tools });
  await createRepairFetch({ fetch: server })("http://127.0.0.1/v1/chat/completions", { method: "POST", body });
  expect(server).toHaveBeenCalledOnce();
});
