import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, stepCountIs, streamText, tool } from "ai";
import type OpenAI from "openai";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { type Reply, scriptedFetch } from "../../../examples/support/scripted-server.js";
import { createRepairFetch, type RepairFetchOptions } from "../../../src/hosts/fetch/index.js";
import { clientFor, complete, scripted } from "./support.js";

const NOTE = /^<repair_note>.*path.*<\/repair_note>\nok$/s;

/** A server that numbers every call `call_0_0`, and a user of it. */
function setup(stream: boolean, options: RepairFetchOptions = {}) {
  let reply: Reply = {};
  let last: { content?: unknown; tool_calls?: OpenAI.ChatCompletionMessageFunctionToolCall[] }[] = [];
  const fetch = createRepairFetch({
    ...options,
    fetch: (url, init) => {
      last = JSON.parse(String(init?.body)).messages;
      return scriptedFetch([reply]).fetch(url, init);
    },
  });
  const ask = async (prompt: string, input: string) => {
    reply = { calls: [{ name: "read", input }] };
    const messages = [{ role: "user" as const, content: prompt }];
    return (await complete(clientFor(fetch), stream, { messages })).calls[0]?.function.arguments ?? "";
  };
  const answer = async (
    prompt: string,
    input: string,
    { content = "ok" as unknown, key = "key", name = "read" } = {},
  ) => {
    reply = { text: "Done." };
    const messages = [
      { role: "user", content: prompt },
      { role: "assistant", tool_calls: [{ id: "call_0_0", type: "function", function: { name, arguments: input } }] },
      { role: "tool", tool_call_id: "call_0_0", content },
    ] as OpenAI.ChatCompletionMessageParam[];
    await complete(clientFor(fetch, key), stream, { messages });
    return { result: last[2]?.content, input: last[1]?.tool_calls?.[0]?.function.arguments };
  };
  return { ask, answer };
}

describe.each([false, true])("notes, stream: %s", (stream) => {
  test("are the same on every later request, however the client rewrites the history", async () => {
    const { ask, answer } = setup(stream);
    const ran = await ask("A", '{"file":"é","limit":1}');
    const { result } = await answer("A", ran);
    expect(result).toMatch(NOTE);
    await ask("B", '{"file_path":"b"}');
    expect((await answer("A", '{"limit": 1.0, "path": "\\u00e9"}')).result).toBe(result);
    expect((await answer("A", ran, { content: result })).result).toBe(result);
    const part = { type: "text", text: "ok" };
    const parts = [{ type: "text", text: result }];
    expect((await answer("A", ran, { content: [part] })).result).toEqual(parts);
  });

  test("never go to another call with the same id", async () => {
    const { ask, answer } = setup(stream);
    const ran = await ask("A", '{"file":"a"}');
    expect((await answer("A", '{"limit":1}')).result).toBe("ok");
    expect((await answer("A", ran, { name: "list" })).result).toBe("ok");
    expect((await answer("A, but another", ran)).result).toBe("ok");
    expect((await answer("A", ran, { key: "another user's" })).result).toBe("ok");
    expect(await ask("B", ran)).toBe(ran);
    expect((await answer("B", ran)).result).toBe("ok");
    expect((await answer("A", ran)).result).toMatch(NOTE);
  });

  test("can be switched off", async () => {
    const { ask, answer } = setup(stream, { notes: false });
    expect((await answer("A", await ask("A", '{"file":"a"}'))).result).toBe("ok");
  });

  test("a refused call can't be parsed, and has its own arguments back in its own history only", async () => {
    const { ask, answer } = setup(stream, { strict: true });
    const sent = '{"path": "secret", "mode": 1}';
    const ran = await ask("A", sent);
    expect(() => JSON.parse(ran)).toThrow();
    const restored = { input: sent, result: expect.stringContaining("mode: no such field") };
    for (const echo of [ran, JSON.stringify(ran)]) expect(await answer("A", echo)).toEqual(restored);
    expect(await answer("A", "{}", { content: `Can't parse: ${ran}` })).toEqual(restored);
    expect(await answer("A", "{}")).toEqual({ input: "{}", result: "ok" });
    expect((await setup(stream).answer("A", ran)).input).toBe("{}");
  });

  test("a declined call gets the short error only if its result is one", async () => {
    const { ask, answer } = setup(stream);
    const ran = await ask("A", '{"limit":1}');
    const content = '{"error": "KeyError"}';
    expect((await answer("A", ran, { content })).result).toMatch(/^<repair_note>Invalid arguments for read.*KeyError/s);
    for (const content of ["ok", '{"error": null}']) expect((await answer("A", ran, { content })).result).toBe(content);
  });

  test("reach the model through the AI SDK, which stores defaults and drops bad JSON", async () => {
    const calls = ['{"file":"a"}', '{"path":"cut'].map((input) => ({ name: "read", input }));
    const { fetch, requests } = scripted([{ calls }, { text: "Done." }]);
    const inputSchema = z.object({ path: z.string(), limit: z.number().default(5) });
    const request = {
      model: createOpenAICompatible({ name: "scripted", baseURL: "http://127.0.0.1/v1", fetch })("m"),
      tools: { read: tool({ inputSchema, execute: async () => "ok" }) },
      prompt: "Go.",
      stopWhen: stepCountIs(2),
    };
    await (stream ? streamText(request).text : generateText(request));
    const results = requests[1]?.messages.filter(({ role }) => role === "tool").map(({ content }) => content);
    expect(results).toEqual([expect.stringMatching(NOTE), expect.stringMatching(/^The arguments for read were cut/)]);
  });
});
