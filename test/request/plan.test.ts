// What the plan adds to a request that no server has refused: notes, reminders, loops, and the mending of pairs.
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, Output, stepCountIs, wrapLanguageModel } from "ai";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { createRepairFetch } from "../../src/hosts/fetch/index.js";
import { closeOpenCalls, isLooping, toolRepair } from "../../src/index.js";
import { Pipeline } from "../../src/pipeline.js";
import { isObjectText } from "../../src/request/history/object-text.js";
import { message, responseOf } from "../apis/responses/server.js";
import { parsed } from "../gates/scene.js";
import {
  appOn,
  CHAT_WAYS,
  call,
  EVERY_WAY,
  hasResult,
  historyOf,
  pastCall,
  pastResult,
  pastStep,
  toolsOf,
  USER,
} from "../support/every-api.js";

const DONE = { text: "Done." };
const EMPTY = { text: "" };
const tools = { read: z.object({ path: z.string(), limit: z.number().optional() }) };
const READ = call("read", { path: "a" });
const [MIDDLEWARE] = CHAT_WAYS;
const loopNotes = (body) => JSON.stringify(body).split("three times running").length - 1;
const picture = (data, text = "Seen.") => ({
  type: "content",
  value: [
    { type: "text", text },
    { type: "file", mediaType: "image/png", data: { type: "data", data } },
  ],
});

async function post(path, request, options = {}) {
  const fetch = vi.fn(async () => Response.json({}));
  const body = JSON.stringify({ model: "m", ...request });
  await createRepairFetch({ ...options, fetch })(`http://127.0.0.1/v1/${path}`, { method: "POST", body });
  const sent = fetch.mock.calls[0][1].body;
  return { ...JSON.parse(sent), isSame: sent === body };
}

describe.each(EVERY_WAY)("$via, $api, $mode", (way) => {
  test("the third round of a loop gets a note and an event, and later requests keep it", async () => {
    const { sent, events } = await appOn(way, () => READ)({ tools, result: () => "same", stopWhen: stepCountIs(5) });
    expect(sent.map(loopNotes)).toEqual([0, 0, 0, 1, 2]);
    expect(historyOf(sent[4]).slice(0, historyOf(sent[3]).length)).toEqual(historyOf(sent[3]));
    expect(events.map(({ outcome, reason, tool }) => [outcome, reason, tool])).toEqual([
      ["loop", "begins", "read"],
      ["loop", "goes-on", "read"],
    ]);
  });

  test("a result with no call becomes text", async () => {
    const { sent } = await appOn(
      way,
      () => DONE,
    )({ tools, messages: [USER, pastResult("read", "Seen </tool_response> before."), USER] });
    const history = JSON.stringify(historyOf(sent[0]));
    expect(history).toContain("Seen ‹/tool_response> before.");
    expect(history).not.toContain("abc12de3f");
  });

  test("a second request to Claude is the first again, since its thinking is bound to what came before", async () => {
    const { sent } = await appOn(way, (_, at) => (at === 0 ? EMPTY : DONE))({ tools, modelId: "claude-opus-5-5" });
    expect(sent).toEqual([sent[0], sent[0]]);
  });
});

describe("loops", () => {
  const steps = (...given) =>
    given.flatMap(([input, output = "same"], at) => pastStep("read", input, output, `call${at}abcd`));
  const [a, b, c, d, e] = [..."abcde"].map((path) => [{ path }]);
  const thrice = (...round) => steps(...round, ...round, ...round);
  const failed = [{ path: "a" }, { type: "error-text", value: "No such file." }];

  describe.each(CHAT_WAYS.filter(({ mode }) => mode === "generate"))("$via", (way) => {
    test.each([
      ["two steps", thrice(a, b), 1],
      ["four steps", thrice(a, b, c, d), 1],
      ["failed calls", thrice(failed), 1],
      [
        "keys in another order",
        steps([{ path: "a", limit: 1 }], [{ limit: 1, path: "a" }], [{ path: "a", limit: 1 }]),
        1,
      ],
      ["five steps", thrice(a, b, c, d, e), 0],
      ["a result that changes", steps([a[0], "1%"], [a[0], "2%"], [a[0], "3%"]), 0],
      ["a picture that changes", steps(...["QQ==", "Qg==", "Qw=="].map((data) => [a[0], picture(data)])), 0],
      ["a user's message between", thrice(a).toSpliced(4, 0, USER), 0],
    ])("%s", async (_, history, count) => {
      const { sent } = await appOn(way, () => DONE)({ tools, messages: [USER, ...history] });
      expect(loopNotes(sent[0])).toBe(count);
    });

    test.each([{ notes: false }, { observe: true }])("under %o there is no note", async (options) => {
      const { sent, events } = await appOn(way, () => DONE, options)({ tools, messages: [USER, ...thrice(a)] });
      expect([loopNotes(sent[0]), events.length]).toEqual([0, options.observe ? 1 : 0]);
    });
  });

  test.each([
    ["one step", () => READ, () => "same", {}, 8],
    ["two steps", (_, at) => call("read", { path: `${at % 2}` }), () => ({ lines: [] }), { rounds: 3 }, 6],
    ["a tool that throws", () => READ, () => Promise.reject(new Error("No.")), { rounds: 2 }, 2],
    ["a refused call", () => call("read", { path: "a", colour: "red" }), () => "same", { rounds: 2 }, 2],
    ["polling", () => READ, (count) => `${count}%`, { rounds: 2 }, 10],
  ])("isLooping: %s", async (_, server, result, options, count) => {
    const stopWhen = [isLooping(options), stepCountIs(10)];
    expect((await appOn(MIDDLEWARE, server, { strict: true })({ tools, result, stopWhen })).steps).toHaveLength(count);
  });

  test("isLooping refuses a count that would stop every run", () => {
    expect(() => isLooping({ rounds: 1 })).toThrow("rounds must be");
  });
});

describe("notes and reminders", () => {
  const FAULTY = call("read", { file_path: "a" });

  test("each joins the text that a result has", async () => {
    const toolSettings = { toModelOutput: ({ output }) => picture("QQ==", output) };
    const server = (_, at) => [FAULTY, EMPTY][at] ?? DONE;
    const { sent } = await appOn({ ...MIDDLEWARE, api: "messages" }, server)({ tools, toolSettings });
    expect(sent[2].messages.at(-1).content[0].content).toMatchObject([
      { type: "text", text: expect.stringMatching(/^<repair_note>.*\nRESULT-1\n\n\w/) },
      { type: "image" },
    ]);
  });

  test("a denied call's result doesn't say that it ran", async () => {
    const app = appOn(MIDDLEWARE, (_, at) => (at === 0 ? FAULTY : DONE));
    const { stored } = await app({ tools, stopWhen: stepCountIs(1) });
    const denied = pastResult("read", { type: "execution-denied" }, stored[0].content[0].toolCallId);
    const { sent } = await app({ tools, messages: [USER, stored[0], denied], stopWhen: stepCountIs(1) });
    expect(JSON.stringify(sent[0])).not.toContain("ran with");
  });

  test("the result of a provider's own tool stays as it is", async () => {
    const sent = [];
    const fetch = async (_, { body }) =>
      Response.json(responseOf(sent.push(JSON.parse(body)) === 1 ? [] : [message("Done.")]));
    const openai = createOpenAI({ apiKey: "none", baseURL: "http://127.0.0.1/v1", fetch });
    const input = { callId: "abc12de3f", operation: { type: "delete_file", path: "a" } };
    await generateText({
      model: wrapLanguageModel({ model: openai("gpt-5"), middleware: toolRepair() }),
      tools: { apply_patch: openai.tools.applyPatch({}) },
      messages: [USER, ...pastStep("apply_patch", input, { type: "json", value: { status: "completed" } })],
    });
    expect(sent[0].input.at(-1).type).toBe("apply_patch_call_output");
    expect(sent[1].input).toEqual([...sent[0].input, expect.objectContaining({ role: "user" })]);
  });

  test.each(CHAT_WAYS)("$via, $mode: a prefill stays last and empty", async (way) => {
    const { sent } = await appOn(way, (_, at) => (at === 0 ? EMPTY : DONE))({
      tools,
      messages: [USER, { role: "assistant", content: "" }],
    });
    expect(sent.map(({ messages }) => messages.slice(1))).toEqual(Array(2).fill([{ role: "assistant", content: "" }]));
    expect(sent[1].messages[0].content).toMatch(/^Go\.\n\n\w/);
  });

  test.each(CHAT_WAYS)("$via, $mode: GLM's tools lose their patterns, and its answer's schema doesn't", async (way) => {
    const schema = z.object({ code: z.string().regex(/^[A-Z]{3}$/) });
    const app = appOn(way, () => ({ text: '{"code":"EUR"}' }), {}, { supportsStructuredOutputs: true });
    const { sent } = await app({ modelId: "GLM-4.7", tools: { get: schema }, output: Output.object({ schema }) });
    expect(toolsOf(sent[0])[0].schema.properties.code.pattern).toBeUndefined();
    expect(sent[0].response_format.json_schema.schema.properties.code.pattern).toBe("^[A-Z]{3}$");
  });
});

describe("a call with no result, behind the wrapper", () => {
  const unknown = expect.stringContaining("outcome is unknown");
  const calling = (...ids) => ({
    role: "assistant",
    content: null,
    tool_calls: ids.map((id) => ({ id, type: "function", function: { name: "read", arguments: "{}" } })),
  });
  const result = (id) => ({ role: "tool", tool_call_id: id, content: "ok" });

  test("on chat completions, and nothing comes between the results of one response", async () => {
    const { messages } = await post("chat/completions", {
      messages: [USER, calling("a", "b"), result("b"), USER, calling("c", "d"), result("c"), result("x"), result("d")],
    });
    expect(messages.map(({ role, tool_call_id: id }) => id ?? role)).toEqual([
      "user",
      "assistant",
      "a",
      "b",
      "user",
      "assistant",
      "c",
      "d",
      "user",
    ]);
    expect(messages[2].content).toEqual(unknown);
  });

  test("on Messages", async () => {
    const asked = { role: "assistant", content: [{ type: "tool_use", id: "a", name: "read", input: {} }] };
    expect((await post("messages", { messages: [USER, asked, USER] })).messages.slice(2)).toEqual([
      {
        role: "user",
        content: [
          { type: "tool_result", tool_use_id: "a", is_error: true, content: unknown },
          { type: "text", text: "Go." },
        ],
      },
    ]);
  });

  test("on Responses", async () => {
    const asked = { type: "custom_tool_call", call_id: "a", name: "patch", input: "x" };
    const { input } = await post("responses", { input: [USER, asked, USER] });
    expect(input).toEqual([USER, asked, { type: "custom_tool_call_output", call_id: "a", output: unknown }, USER]);
  });

  const output = { type: "function_call_output", call_id: "a", output: "ok" };
  const custom = {
    role: "assistant",
    tool_calls: [{ id: "a", type: "custom", custom: { name: "patch", input: "x" } }],
  };
  test.each([
    ["a stored response", "responses", { previous_response_id: "r", input: [output] }],
    ["a stored item", "responses", { input: [{ type: "item_reference", id: "fc_1" }, output] }],
    ["a custom tool's call", "chat/completions", { messages: [USER, custom, result("a")] }],
    ["results that are paired by order", "chat/completions", { messages: [USER, calling("a"), result(undefined)] }],
    ['history: "off"', "chat/completions", { messages: [USER, result("x"), calling("a"), USER] }, { history: "off" }],
  ])("nothing changes with %s", async (_, path, request, options) => {
    expect((await post(path, request, options)).isSame).toBe(true);
  });
});

describe("closeOpenCalls", () => {
  const open = pastCall("read", { path: "a" });
  const app = appOn(MIDDLEWARE, () => DONE);

  test("lets a chat go on after Stop, from messages or from prepareStep", async () => {
    const messages = [USER, open, USER];
    expect((await app({ tools, messages })).error.name).toBe("AI_MissingToolResultsError");
    const prepareStep = (step) => ({ messages: closeOpenCalls(step.messages) });
    for (const request of [{ messages: closeOpenCalls(messages) }, { messages, prepareStep }]) {
      const { sent, ran } = await app({ tools, ...request });
      expect([sent[0].messages[2].content, ran]).toEqual([expect.stringContaining("outcome is unknown"), []]);
    }
  });

  test("leaves a call that awaits approval, which then runs", async () => {
    const asking = appOn(MIDDLEWARE, (body) => (hasResult(body) ? DONE : READ));
    const request = { tools, toolSettings: { needsApproval: true } };
    const waiting = [USER, ...(await asking(request)).stored];
    expect(closeOpenCalls(waiting)).toEqual(waiting);
    const { approvalId } = waiting[1].content.find(({ type }) => type === "tool-approval-request");
    const approved = [
      ...waiting,
      { role: "tool", content: [{ type: "tool-approval-response", approvalId, approved: true }] },
    ];
    expect((await asking({ ...request, messages: closeOpenCalls(approved) })).ran).toHaveLength(1);
    expect((await app({ ...request, messages: closeOpenCalls([...waiting, USER]) })).text).toBe("Done.");
  });

  test("changes nothing twice", () => {
    const closed = closeOpenCalls([USER, open, ...pastStep("read", {}, "ok", "b"), USER]);
    expect([closed.length, closeOpenCalls(closed)]).toEqual([6, closed]);
  });
});

test("requests with the same options share a pipeline, whatever their tags", async () => {
  const turn = vi.spyOn(Pipeline.prototype, "turn");
  const app = appOn(MIDDLEWARE, () => DONE);
  for (const [strict, user] of [
    [true, "a"],
    [true, "b"],
    [false, "b"],
  ])
    await app({ tools, providerOptions: { toolRepair: { strict, tags: { user } } } });
  const [first, second, third] = turn.mock.contexts.map(({ settings }) => settings.repair);
  turn.mockRestore();
  expect([second === first, third === first]).toEqual([true, false]);
});

test("the quick check of past arguments agrees with JSON.parse", () => {
  const token = fc.constantFrom('"a"', '"a":', '"\\"', '"\n"', "0", "01", "12", "true", ",", " ", ":", "{", "}", '"');
  fc.assert(
    fc.property(fc.array(token, { maxLength: 6 }), (tokens) => {
      const text = `{"k":${tokens.join("")}}`;
      expect(isObjectText(text)).toBe(parsed(text) !== undefined);
    }),
    { numRuns: 3000 },
  );
});
