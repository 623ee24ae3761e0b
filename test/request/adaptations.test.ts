import { stepCountIs } from "ai";
import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { createRepairFetch } from "../../src/hosts/fetch/index.js";
import { refusalsIn } from "../../src/request/adaptations/refusals.js";
import { plainNames } from "../../src/request/plain-names.js";
import {
  appOn,
  CHAT_WAYS,
  call,
  EVERY_WAY,
  hasResult,
  historyOf,
  pastStep,
  refusal,
  toolsOf,
  USER,
} from "../support/every-api.js";
import { chunk, sse } from "../support/server.js";

afterEach(() => vi.useRealTimers());

const DONE = { text: "Done." };
const read = z.object({ path: z.string() });
const READ = call("read", { path: "a" });
const BAD_NAME = "Invalid 'tools[0].function.name': string does not match pattern.";
const FORCED = "Thinking mode does not support this tool_choice";
const ONE_STEP = { stopWhen: stepCountIs(1) };
const isForced = ({ tool_choice: choice = "auto" }) => (choice.type ?? choice) !== "auto";

/** It refuses any name with a dot, and otherwise calls its first tool once. */
const strictAboutNames =
  (reply = (name) => call(name, { path: "a" })) =>
  (body) => {
    if (/"name":"[^"]*\./.test(JSON.stringify(body))) return refusal(BAD_NAME);
    return hasResult(body) ? DONE : reply(toolsOf(body)[0].name);
  };

describe.each(EVERY_WAY)("$via, $api, $mode", (way) => {
  const dotted = { tools: { "files.read": read } };

  test("a name goes out plain in the tools, the choice and the history, and comes back as the app's own", async () => {
    const prepareStep = ({ stepNumber }) =>
      stepNumber === 0 ? { toolChoice: { type: "tool", toolName: "files.read" } } : {};
    const run = await appOn(way, strictAboutNames())({ ...dotted, prepareStep });
    expect(run).toMatchObject({ ran: [["files.read", { path: "a" }]], text: "Done.", error: undefined });
    expect(run.sent).toHaveLength(3);
    expect(JSON.stringify(run.sent[1].tool_choice)).toContain(toolsOf(run.sent[1])[0].name);
    expect(JSON.stringify(run.stored)).not.toContain("files_read");
    expect(run.events.map(({ outcome }) => outcome)).toEqual(["adapted", "adapted"]);
    expect(run.warnings.filter((warning) => warning?.includes('"tool-names"'))).toHaveLength(1);
  });

  test("a faulty call and a printed one are mapped back too", async () => {
    const faulty = (name) => call(name, { file_path: "a" });
    const printed = (name) => ({ text: `<tool_call>{"name":"${name}","arguments":{"path":"a"}}</tool_call>` });
    for (const reply of [faulty, printed]) {
      const { ran } = await appOn(way, strictAboutNames(reply), { leakedCalls: "recover" })(dotted);
      expect(ran).toEqual([["files.read", { path: "a" }]]);
    }
  });

  test("a loosened schema still binds the call", async () => {
    const tools = { save: { type: "object", properties: { text: { type: "string", maxLength: 2000 } } } };
    const server = (length) => (body, at) => {
      if (toolsOf(body)[0].schema.properties.text.maxLength)
        return refusal("Failed to initialize samplers: failed to parse grammar");
      return at === 1 ? call("save", { text: "x".repeat(length) }) : DONE;
    };
    expect((await appOn(way, server(2000))({ tools })).ran).toHaveLength(1);
    expect(await appOn(way, server(2001))({ tools })).toMatchObject({ ran: [], text: "Done." });
  });

  describe("a named choice that can't be sent", () => {
    const request = {
      tools: { read, wipe: z.object({}) },
      toolChoice: { type: "tool", toolName: "read" },
      ...ONE_STEP,
    };
    const replying =
      (...replies) =>
      (body, at) =>
        isForced(body) ? refusal(FORCED) : (replies[at - 1] ?? DONE);

    test("offers only that tool, and asks again for it", async () => {
      const { ran, sent } = await appOn(way, replying({ text: "" }, READ))(request);
      expect(ran).toEqual([["read", { path: "a" }]]);
      expect(sent.slice(1).map((body) => toolsOf(body).map(({ name }) => name))).toEqual([["read"], ["read"]]);
    });

    test.each(["wipe", "functions.Wipe"])("refuses a call to %s", async (name) => {
      const both = { calls: [...READ.calls, [name, "{}"]] };
      expect((await appOn(way, replying(both))(request)).ran).toEqual([["read", { path: "a" }]]);
    });
  });

  test.each([
    [
      "system-first",
      "System message must be at the beginning.",
      (text) => /"role":"user".*"role":"(system|developer)"/.test(text),
    ],
    [
      "short-call-ids",
      "Tool call id was x but must be a-z, A-Z, 0-9, with a length of 9.",
      (text) => /read.0/.test(text),
    ],
    [
      "blank-reasoning",
      "The `reasoning_content` in the thinking mode must be passed back to the API.",
      (text) => !/reasoning|thinking/.test(text),
    ],
    ["reply-after-results", "Unexpected role 'user' after role 'tool'", (text) => !text.includes("Noted.")],
  ])("%s changes the history in the same way on every later request", async (name, words, isRefused) => {
    const late = way.api === "messages" ? [] : [{ role: "system", content: "Be brief." }];
    if (name === "system-first" && late.length === 0) return;
    const messages = [USER, ...pastStep("read", { path: "b" }, "old", "functions.read:0"), USER, ...late];
    const server = (body) => {
      if (isRefused(JSON.stringify(historyOf(body)))) return refusal(words);
      return hasResult(body) ? DONE : READ;
    };
    const run = await appOn(way, server)({ tools: { read }, messages, allowSystemInMessages: true });
    expect(run).toMatchObject({ adapted: [name, name], text: "Done." });
    const [, first, later] = run.sent.map(historyOf);
    expect(later.slice(0, first.length)).toEqual(first);
  });

  test("when nothing helps, the client gets the first error", async () => {
    const server = (_, at) => refusal(at === 0 ? BAD_NAME : "Another fault.");
    const app = appOn(way, server);
    const { error, sent, events } = await app(dotted);
    expect(error.responseBody).toContain("does not match pattern");
    expect(sent).toHaveLength(2);
    expect(events).toMatchObject([{ outcome: "adapted", reason: "tool-names", result: "failed" }]);
    expect(toolsOf((await app(dotted)).sent[0])[0].name).toBe("files.read");
  });

  test.each([
    ["an unknown error", "The context is too long.", dotted, {}],
    ["words that would change nothing", BAD_NAME, { tools: { read } }, {}],
    ['adaptRequests: "off"', BAD_NAME, dotted, { adaptRequests: "off" }],
    ["observe mode", BAD_NAME, dotted, { observe: true }],
  ])("%s costs one request", async (_, words, request, options) => {
    const { error, sent, adapted } = await appOn(way, () => refusal(words), options)(request);
    expect(error.responseBody).toContain(words);
    expect(sent).toHaveLength(1);
    expect(adapted).toEqual(options.observe ? ["tool-names"] : []);
  });
});

describe.each(CHAT_WAYS)("$via, $mode", (way) => {
  const dotted = { tools: { "files.read": read }, ...ONE_STEP };

  test("an adaptation is remembered for one model and one set-up, for an hour", async () => {
    vi.useFakeTimers({ toFake: ["Date"] });
    const app = appOn(way, strictAboutNames());
    const cost = async (more) => (await app({ ...dotted, ...more })).sent.length;
    const otherSetUp =
      way.via === "fetch" ? { apiKey: "another" } : { providerOptions: { local: { thinking: false } } };
    expect([await cost(), await cost(), await cost({ modelId: "n" }), await cost(otherSetUp)]).toEqual([2, 1, 2, 2]);
    vi.advanceTimersByTime(3_600_001);
    expect(await cost()).toBe(2);
  });

  test.each([
    [
      "LiteLLM",
      () => refusal(`litellm.BadRequestError: OpenAIException - ${JSON.stringify({ error: { message: BAD_NAME } })}`),
    ],
    ["a flat body", () => Response.json({ object: "error", message: BAD_NAME }, { status: 400 })],
    [
      "an error inside a 200",
      ({ stream }) => {
        const body = { error: { code: 502, message: `Upstream error from OpenAI: ${BAD_NAME}` } };
        return stream ? sse(body) : Response.json(body);
      },
    ],
  ])("a refusal is known behind %s", async (_, refuse) => {
    const server = (body, at) => (at === 0 ? refuse(body) : strictAboutNames()(body));
    expect(await appOn(way, server)(dotted)).toMatchObject({ ran: [["files.read", { path: "a" }]], error: undefined });
  });

  test.each([
    [
      "placeholder-signature",
      "Function call is missing a thought_signature",
      ({ tool_calls }) => tool_calls[0].extra_content,
    ],
    ["empty-content", "content.str\n  Input should be a valid string", ({ content }) => content === ""],
  ])("%s", async (name, words, isSound) => {
    const server = ({ messages }) => (isSound(messages[1]) ? DONE : refusal(words));
    const run = await appOn(
      way,
      server,
    )({ tools: { read }, messages: [USER, ...pastStep("read", { path: "b" }, "old")] });
    expect(run).toMatchObject({ adapted: [name], text: "Done." });
  });

  describe("Ollama", () => {
    const tools = {
      act: z.discriminatedUnion("kind", [z.object({ kind: z.literal("a") }), z.object({ kind: z.literal("b") })]),
    };
    const fieldsIn = ({ sent }) => Object.keys(toolsOf(sent[0])[0].schema.properties ?? {});

    test("is known by its port", async () => {
      expect(fieldsIn(await appOn(way, () => DONE, {}, { baseURL: "http://127.0.0.1:11434/v1" })({ tools }))).toEqual([
        "kind",
      ]);
    });

    test.each([
      ["fp_ollama", ["kind"]],
      ["fp_other", []],
    ])("is known by a reply that says %s", async (system_fingerprint, fields) => {
      const server = ({ stream }) =>
        stream
          ? sse({ ...chunk({ content: "Done." }, "stop"), system_fingerprint })
          : Response.json({ system_fingerprint, choices: [{ message: { content: "Done." }, finish_reason: "stop" }] });
      const app = appOn(way, server);
      expect([fieldsIn(await app({ tools })), fieldsIn(await app({ tools }))]).toEqual([[], fields]);
    });
  });
});

test.each(CHAT_WAYS.filter(({ mode }) => mode === "stream"))(
  "$via: an error after the reply has begun is no refusal",
  async (way) => {
    const server = () => sse(chunk({ content: "Reading." }), { error: { message: BAD_NAME } });
    const { sent, error } = await appOn(way, server)({ tools: { "files.read": read } });
    expect([sent.length, Boolean(error)]).toEqual([1, true]);
  },
);

test.each([
  [false, 2],
  [true, 1],
])("a Responses stream that is refused after its id, with store: %s, takes %i requests", async (store, count) => {
  const head = { id: "resp_1", created_at: 1, model: "m", output: [] };
  const failed = { ...head, status: "failed", error: { code: "invalid", message: BAD_NAME } };
  const events = [
    { type: "response.created", response: head },
    { type: "response.failed", response: failed },
  ];
  const app = appOn({ via: "fetch", api: "responses", mode: "stream" }, (_, at) => (at === 0 ? sse(...events) : DONE));
  expect((await app({ tools: { "files.read": read }, providerOptions: { openai: { store } } })).sent).toHaveLength(
    count,
  );
});

test("an adapted request keeps all of its choices", async () => {
  const choices = [0, 1].map((index) => ({ index, message: { content: `Answer ${index}` }, finish_reason: "stop" }));
  const fetch = async (_, { body }) => (body.includes("files.read") ? refusal(BAD_NAME) : Response.json({ choices }));
  const body = JSON.stringify({
    model: "m",
    n: 2,
    messages: [USER],
    tools: [{ type: "function", function: { name: "files.read" } }],
  });
  const response = await createRepairFetch({ fetch })("http://127.0.0.1/v1/chat/completions", { method: "POST", body });
  expect(await response.json()).toEqual({ choices });
});

test("plain names are taken by every server, and map back one to one", () => {
  const name = fc.oneof(fc.string({ unit: "binary", maxLength: 90 }), fc.stringMatching(/^[a._]{1,3}$/));
  fc.assert(
    fc.property(fc.uniqueArray(name), (given) => {
      // A tool may even have the name that another would get.
      const names = [...new Set([...given, ...plainNames(given).values()])];
      const sent = [...plainNames(names).values()];
      expect(sent.filter((one) => !/^[a-z][\w-]{0,63}$/i.test(one))).toEqual([]);
      expect(new Set(sent).size).toBe(names.length);
      expect(sent.filter((one, at) => one !== names[at] && names.includes(one))).toEqual([]);
    }),
  );
});

test.each([
  ["prompted", "registry.ollama.ai/library/gemma3:4b does not support tools"],
  ["prompted", '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'],
  ["prompted", "tools param requires --jinja flag"],
  ["prompted", "Unsupported param: tools"],
  ["prompted", "No endpoints found that support tool use."],
  ["prompted", "Function calling is not enabled for models/gemma-3-27b-it"],
  ["tool-choice", "deepseek-reasoner does not support this tool_choice"],
  ["tool-choice", "The tool_choice parameter does not support being set to required or object in thinking mode"],
  ["tool-choice", "tool_choice 'specified' is incompatible with thinking enabled"],
  ["tool-choice", "Thinking may not be enabled when tool_choice forces tool use."],
  ["tool-choice", "Invalid tool_choice type: 'object'. Supported string values: none, auto, required"],
  ["tool-choice", "Tool choices other than 'auto' are not supported with model o3"],
  ["tool-names", "Invalid 'tools[0].function.name': string too long. Expected a string with maximum length 64."],
  ["tool-names", "tools.0.custom.name: String should match pattern '^[a-zA-Z0-9_-]{1,128}$'"],
  ["tool-names", "tools.3.custom.name: String should have at most 64 characters"],
  ["tool-names", "Function name was a.b but must be a-z, A-Z, 0-9, or contain underscores and dashes"],
  ["tool-names", "Invalid request: function name is invalid, must start with a letter"],
  ["tool-names", "Invalid function name. Must start with a letter or an underscore."],
  [
    "drop-additional-properties",
    String.raw`b'{"message": "Unknown name \\"additionalProperties\\" at \'tools[0].parameters\': Cannot find field."}'`,
  ],
  ["call-ids", "messages.1.content.0.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'"],
  ["blank-reasoning", "thinking is enabled but reasoning_content is missing in assistant tool call message at index 1"],
  ["empty-content", "content.str Input should be a valid string"],
])("%s follows from: %s", (name, words) => {
  expect(refusalsIn([words]).map(({ adaptations }) => adaptations[0])).toEqual([name]);
});
