import { afterEach, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { createRepairFetch } from "../../src/hosts/fetch/index.js";
import { converse, WAYS } from "../support/server.js";

afterEach(() => vi.restoreAllMocks());

const USER = { role: "user", content: "Go." };
const DONE = { text: "Done." };
const LEAK = '<tool_call>{"name": "read", "arguments": {"path": "a"}}</tool_call>';
const RECOVER = { leakedCalls: "recover" };

describe("on the wire", () => {
  const calling = (...calls) => ({
    role: "assistant",
    content: null,
    tool_calls: calls.map(([id, name, input]) => ({ id, type: "function", function: { name, arguments: input } })),
  });
  const result = (id, content = "ok") => ({ role: "tool", tool_call_id: id, content });
  async function sent(messages, options = {}, model = "m") {
    const fetch = vi.fn(async () => Response.json({}));
    const body = JSON.stringify({ model, messages }, null, 1);
    await createRepairFetch({ ...options, fetch })("http://127.0.0.1/v1/chat/completions", { method: "POST", body });
    const text = fetch.mock.calls[0][1].body;
    return { messages: JSON.parse(text).messages, isSame: text === body };
  }

  test.each([
    ['{"path":"a.', { arguments: '{"path":"a.' }],
    ["[1]", { arguments: "[1]" }],
    ["", {}],
  ])("the arguments %j go out as an object that still shows them", async (input, expected) => {
    const { messages } = await sent([USER, calling(["a", "read", input]), result("a")]);
    expect(messages).toEqual([USER, calling(["a", "read", JSON.stringify(expected)]), result("a")]);
  });

  test.each([
    ["m", "a", /^[a-z\d]{9}$/],
    ["kimi-k2", "functions.read:0", /^functions\.read:\d$/],
  ])(
    "a repeated id on %s gets another, with its own result, and the same on each request",
    async (model, id, style) => {
      const call = [id, "read", "{}"];
      const history = [USER, calling(call, call), result(id, "1"), result(id, "2"), calling(call), result(id, "3")];
      const { messages } = await sent(history, {}, model);
      const ids = messages.flatMap(({ tool_calls = [] }) => tool_calls.map((one) => one.id));
      expect(ids).toEqual([id, expect.stringMatching(style), expect.stringMatching(style)]);
      expect(new Set(ids).size).toBe(3);
      expect(messages.filter(({ role }) => role === "tool")).toEqual(ids.map((one, at) => result(one, `${at + 1}`)));
      const later = await sent([...history, calling([ids[1], "read", "{}"]), result(ids[1])], {}, model);
      expect(later.messages.slice(0, history.length)).toEqual(messages);
      expect(ids).not.toContain(later.messages.at(-1).tool_call_id);
    },
  );

  test("a blank name and an empty reply are filled, and the roles keep their order", async () => {
    const { messages } = await sent([
      USER,
      calling(["a", "", "{}"]),
      result("a"),
      { role: "assistant", content: "" },
      USER,
    ]);
    expect(messages).toEqual([
      USER,
      calling(["a", "unnamed_tool", "{}"]),
      result("a"),
      { role: "assistant", content: "(no reply)" },
      USER,
    ]);
  });

  test("a sound history keeps its bytes, and so does any under off or in observe mode", async () => {
    expect((await sent([USER, calling(["a", "read", '{ "n": 1.0 }']), result("a")])).isSame).toBe(true);
    for (const options of [{ history: "off" }, { observe: true }])
      expect((await sent([USER, calling(["a", "", "["]), result("a")], options)).isSame).toBe(true);
  });
});

describe.each(WAYS)("$via, $mode", (way) => {
  const pastCall = (request) => request.messages.find(({ tool_calls }) => tool_calls).tool_calls[0];

  test.each([
    ["mistral-small", /^[A-Za-z\d]{9}$/],
    ["moonshotai/Kimi-K2", /^functions\.read:0$/],
  ])("a recovered call on %s has an id in its style", async (modelId, style) => {
    const { requests } = await converse(way, [{ text: LEAK }, DONE], { options: RECOVER, modelId });
    expect(pastCall(requests[1]).id).toMatch(style);
  });

  test.each([
    ["gemini-3-flash", { google: { thought_signature: "skip_thought_signature_validator" } }],
    ["qwen3", undefined],
  ])("a recovered call on %s has the signature %j", async (modelId, signature) => {
    const { requests } = await converse(way, [{ text: LEAK }, DONE], { options: RECOVER, modelId });
    expect(pastCall(requests[1]).extra_content).toEqual(signature);
  });

  test.each([{ replayRecovered: "text" }, { profiles: [{ model: /qwen/, quirks: [], replayRecovered: "text" }] }])(
    "under %o a recovered call goes back as the text that the model wrote",
    async (options) => {
      const { requests, stored } = await converse(way, [{ text: `Reading.\n${LEAK}` }, DONE], {
        options: { ...RECOVER, ...options },
      });
      expect(requests[1].messages).toEqual([
        USER,
        { role: "assistant", content: `Reading.\n${LEAK}` },
        {
          role: "user",
          content: expect.stringMatching(/^<tool_response name="read">\n<repair_note>.*\nok\n<\/tool_response>$/),
        },
      ]);
      expect(stored[0].content.at(-1)).toMatchObject({ type: "tool-call" });
    },
  );

  test.each([
    ["granite3.3:2b", {}, "user"],
    ["HuggingFaceTB/SmolLM3-3B", {}, "user"],
    ["granite3.3:2b", { replayRecovered: "call" }, "tool"],
    ["granite-4.0-micro", {}, "tool"],
  ])("%s under %o reads a recovered call's result from the %s", async (modelId, options, role) => {
    const { requests } = await converse(way, [{ text: LEAK }, DONE], { options: { ...RECOVER, ...options }, modelId });
    const advice = role === "user" ? "make the next tool call now" : "Use the tool-calling interface";
    expect(requests[1].messages.at(-1)).toMatchObject({ role, content: expect.stringContaining(advice) });
  });

  test("a note is given once, unless it is about another tool or a fault that wasn't repaired", async () => {
    const schema = z.object({ path: z.string() });
    const call = (name, input) => ({ name, input: JSON.stringify(input) });
    const alias = (name) => call(name, { file_path: "a" });
    const stray = call("read", { path: "a", preview: true });
    const leak = (name) => ({ text: LEAK.replace("read", name) });
    const replies = [
      { calls: [alias("read"), alias("read"), alias("view"), stray, stray] },
      leak("read"),
      leak("view"),
    ];
    const { requests } = await converse(way, [...replies, DONE], {
      options: RECOVER,
      schemas: { read: schema, view: schema },
    });
    const results = (request) => request.messages.filter(({ role }) => role === "tool");
    const hasNote = results(requests[3]).map(({ content }) => content.startsWith("<repair_note>"));
    // The client strips the stray key, so the fetch wrapper can't be sure of those two calls.
    const isStrayTold = way.via === "middleware";
    expect(hasNote).toEqual([true, false, true, isStrayTold, isStrayTold, true, false]);
    expect(results(requests[3]).slice(0, 6)).toEqual(results(requests[2]));
  });

  test("a recovered call beside a native one stays a call", async () => {
    const first = { text: LEAK, calls: [{ name: "read", input: '{"path":"b"}' }] };
    const { requests } = await converse(way, [first, DONE], { options: { ...RECOVER, replayRecovered: "text" } });
    expect(requests[1].messages.map(({ role }) => role)).toEqual(["user", "assistant", "tool", "tool"]);
  });

  test("a tool that takes a list keeps its past arguments", async () => {
    const replies = [{ calls: [{ name: "sum", input: "[1,2]" }] }, DONE];
    const { requests } = await converse(way, replies, { schemas: { sum: z.array(z.number()) } });
    expect(pastCall(requests[1]).function.arguments).toBe("[1,2]");
  });

  describe("a tool that has been switched off", () => {
    const schemas = {
      create_issue: z.object({ title: z.string() }),
      github__create_issue: z.object({ title: z.string() }),
    };
    const create = (name) => ({ calls: [{ name, input: '{"title":"T"}' }] });
    const only =
      (activeTools) =>
      ({ stepNumber }) =>
        stepNumber > 0 ? { activeTools } : undefined;

    test.each([
      create("create_issue"),
      create("functions.create_issue"),
      { text: '<tool_call>{"name":"create_issue","arguments":{"title":"T"}}</tool_call>' },
    ])("is not taken for another in %j", async (second) => {
      const settings = { schemas, options: RECOVER, prepareStep: only(["github__create_issue"]) };
      const { ran } = await converse(way, [create("create_issue"), second, DONE], settings);
      expect(ran.map(([name]) => name)).toEqual(["create_issue"]);
    });

    test("is not one whose name the model only got wrong before", async () => {
      const first = { calls: [{ name: "create_issue", input: '{"ti' }] };
      const { ran } = await converse(way, [first, create("create_issue"), DONE], {
        schemas,
        activeTools: ["github__create_issue"],
      });
      expect(ran.map(([name]) => name)).toEqual(["github__create_issue"]);
    });

    test("has its call in text replaced by an answer on a last step with no tools", async () => {
      vi.spyOn(console, "warn").mockImplementation(() => {});
      vi.spyOn(process, "emitWarning").mockImplementation(() => {});
      const last = { text: '<tool_call>{"name":"create_issue","arguments":{"title":"U"}}</tool_call>' };
      const { ran, text, events } = await converse(way, [create("create_issue"), last, DONE], {
        schemas,
        options: RECOVER,
        prepareStep: only([]),
      });
      expect({ ran: ran.length, text, events }).toMatchObject({
        ran: 1,
        text: "Done.",
        events: [{ reason: "tool-choice" }, { outcome: "asked", result: "answer" }],
      });
    });
  });
});
