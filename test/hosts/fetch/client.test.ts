import { afterEach, describe, expect, test, vi } from "vitest";
import { scriptedFetch } from "../../../examples/support/scripted-server.js";
import { createRepairFetch } from "../../../src/hosts/fetch/index.js";
import { ASK, clientFor, complete, LEAK, scripted, TOOLS } from "./support.js";

afterEach(() => vi.restoreAllMocks());

const read = (input: string, name = "read") => ({ name, input });
const PARALLEL = JSON.stringify({
  tool_uses: ["a", "b"].map((path) => ({ recipient_name: "functions.read", parameters: { path } })),
});

describe.each([false, true])("the openai client, stream: %s", (stream) => {
  test.each([
    ["a name and arguments", [read("{'file_path': 'a', limit: '2',}", "functions.Read")], ['{"path":"a","limit":2}']],
    ["objects back to back", [read('{"path":"a"}{"path":"b"}'), read('{"path":"c"}')], ["a", "b", "c"]],
    ["a parallel wrapper", [read(PARALLEL, "multi_tool_use.parallel"), read('{"path":"c"}')], ["a", "b", "c"]],
    [
      "a fault between clean calls",
      ["path", "file", "path"].map((key, at) => read(`{"${key}":"${at}"}`)),
      ["0", "1", "2"],
    ],
  ])("repairs %s", async (_title, sent, expected) => {
    const { client, events } = scripted([{ calls: sent }]);
    const { ran, calls } = await complete(client, stream);
    expect(ran).toEqual(expected.map((one) => `read ${one.startsWith("{") ? one : `{"path":"${one}"}`}`));
    expect(new Set(calls.map(({ id }) => id)).size).toBe(expected.length);
    expect(events.map(({ outcome }) => outcome)).toEqual(["repaired"]);
  });

  test.each([
    ["arguments in its name that can't be read", read("", "read(path=some.variable)"), "tool_calls"],
    ["a response that was cut", read('{"path":"a"}', "functions.read"), "length"],
  ])("a corrected name doesn't let a call run after %s", async (_title, call, finish) => {
    const { ran } = await complete(scripted([{ calls: [call], finish }]).client, stream);
    expect(ran).toEqual([stream ? expect.stringMatching(/^read Refused\. /) : `${call.name} ${call.input}`]);
  });

  test("strips a leaked call and warns once", async () => {
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    const { client } = scripted([{ text: `Reading.${LEAK}` }], { leakedCalls: "strip", askAgain: "off" });
    await complete(client, stream);
    expect(await complete(client, stream)).toMatchObject({ text: "Reading.", ran: [], finish: "stop" });
    expect(warn.mock.calls).toEqual([[expect.stringContaining('leakedCalls: "recover"')]]);
  });

  test.each([{ text: LEAK }, { reasoning: `Hm.\n${LEAK}` }])("recovers a call from %o", async (reply) => {
    const { client } = scripted([reply], { leakedCalls: "recover" }, 1);
    const expected = { text: "", ran: ['read {"path":"é.txt"}'], finish: "tool_calls" };
    expect(await complete(client, stream)).toMatchObject(expected);
  });

  test.each<[string, object, string?]>([
    ["tool_choice none", { tool_choice: "none" }],
    ["another forced tool", { tool_choice: { type: "function", function: { name: "list" } } }],
    ["allowed_tools", { tool_choice: { type: "allowed_tools", allowed_tools: { mode: "auto", tools: [TOOLS[1]] } } }],
    ["a token limit", {}, "length"],
  ])("recovers nothing under %s", async (_title, params, finish) => {
    vi.spyOn(console, "warn").mockImplementation(() => {});
    const { client } = scripted([{ text: LEAK, finish }], { leakedCalls: "recover" });
    expect((await complete(client, stream, params)).ran).toEqual([]);
  });

  const phantom = { text: "Let me look.", finish: "tool_calls" };

  test("retries a phantom call with a reminder, one preamble, the last input and all the output", async () => {
    const { client, requests } = scripted([phantom, { text: "Let me look. Now.", calls: [read('{"file":"a"}')] }]);
    expect(await complete(client, stream)).toMatchObject({
      text: "Let me look. Now.",
      ran: ['read {"path":"a"}'],
      usage: { prompt_tokens: 10, completion_tokens: 10, total_tokens: 20 },
    });
    const reminded = [{ role: "user", content: expect.stringMatching(/^Go\.\n\n.*held no call/) }];
    expect(requests).toEqual([requests[0], { ...requests[0], messages: reminded }]);
  });

  test("takes the text of a second phantom as the answer", async () => {
    vi.spyOn(console, "warn").mockImplementation(() => {});
    expect(await complete(scripted([phantom]).client, stream)).toMatchObject({ text: "Let me look.", finish: "stop" });
  });

  test.each([
    ["retry", 2, 422],
    ["error", 1, 502],
  ] as const)("fails an empty phantom under %s", async (phantomCalls, count, status) => {
    const { client, requests } = scripted([{ finish: "tool_calls" }], { phantomCalls });
    await expect(complete(client, stream)).rejects.toMatchObject({
      code: "phantom_tool_call",
      ...(!stream && { status }),
    });
    expect(requests).toHaveLength(count);
  });

  test("passes on the error that a retry gets, unless the phantom had text", async () => {
    const afterFailedRetry = (first) => {
      const { fetch, requests } = scriptedFetch([first]);
      const limited = Response.json({ error: { message: "Slow down." } }, { status: 429 });
      const wrapped = createRepairFetch({ fetch: async (...args) => (requests.length > 0 ? limited : fetch(...args)) });
      return complete(clientFor(wrapped), stream);
    };
    await expect(afterFailedRetry({ finish: "tool_calls" })).rejects.toThrow("Slow down.");
    expect(await afterFailedRetry(phantom)).toMatchObject({ text: "Let me look.", finish: "stop" });
  });

  test("does not retry once aborted", async () => {
    const stop = new AbortController();
    const { client, requests } = scripted([phantom], { onRepair: () => stop.abort() });
    await expect(complete(client, stream, {}, stop.signal)).rejects.toThrow(/abort/i);
    expect(requests).toHaveLength(1);
  });

  test("sends a model with the anchors quirk schemas without them, and checks against the original", async () => {
    const schema = { type: "string", pattern: "^a$" };
    const tools = [{ type: "function" as const, function: { name: "f", parameters: { properties: { id: schema } } } }];
    const response_format = { type: "json_schema" as const, json_schema: { name: "r", schema } };
    const { client, requests, events } = scripted([{ calls: [read('{"id":"xax"}', "f")] }]);
    for (const model of ["kimi-k2", "other"]) await complete(client, stream, { model, tools, response_format });
    const patterns = requests.map((request) => JSON.stringify(request).match(/(?<="pattern":")[^"]*/g));
    expect(patterns).toEqual([["^a$"], ["^a$", "^a$"]]);
    expect(events[0]?.outcome).toBe("declined");
  });

  test("observe mode reports, and changes nothing", async () => {
    const reply = { text: LEAK, calls: [read('{"glob":"a",}', "List")] };
    const { client, events, requests } = scripted([reply], { observe: true });
    const result = await complete(client, stream, { model: "kimi-k2" });
    expect(result).toMatchObject({ text: LEAK, ran: ['List {"glob":"a",}'] });
    expect(requests[0]?.tools).toEqual(ASK.tools);
    expect(events).toMatchObject(["repaired", "stripped"].map((outcome) => ({ outcome, observed: true })));
  });
});

test("rejects a wrong option at construction", () => {
  expect(() => createRepairFetch({ fetch: "no" as never })).toThrow("fetch must be a function");
});
