import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, readUIMessageStream, streamText, tool } from "ai";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import {
  CLEAN,
  called,
  completion,
  FAULTY,
  HOPELESS,
  jsonl,
  LEAK,
  replaying,
  request,
  result,
  schema,
  tools,
  user,
} from "./replay-support.js";
import { TOOLS } from "./support.js";

const { counts, report } = replaying();
const name = "read_file";
const INPUTS = [CLEAN, FAULTY, HOPELESS];
const EACH = { clean: 1, repaired: 1, declined: 1, recovered: 1 };
const RECOVER = ["--leaked-calls", "recover"];
const text = { type: "text", text: LEAK };

const chat = [
  user(),
  ...INPUTS.flatMap((input, at) => [called(`call_${at}`, input), result(`call_${at}`)]),
  { role: "assistant", content: LEAK },
];
const inBlocks = (call, answer) => [
  user(),
  ...INPUTS.flatMap((input, at) => [{ role: "assistant", content: [call(`c${at}`, input)] }, answer(`c${at}`)]),
  { role: "assistant", content: [text] },
];
const anthropic = inBlocks(
  (id, input) => ({ type: "tool_use", id, name, input }),
  (id) => user([{ type: "tool_result", tool_use_id: id, content: "ok" }]),
);
const modelMessages = inBlocks(
  (toolCallId, input) => ({ type: "tool-call", toolCallId, toolName: name, input }),
  (toolCallId) => ({
    role: "tool",
    content: [{ type: "tool-result", toolCallId, output: { type: "text", value: "" } }],
  }),
);
const piMessages = inBlocks(
  (id, input) => ({ type: "toolCall", id, name, arguments: input }),
  (toolCallId) => ({ role: "toolResult", toolCallId, content: [], isError: false }),
);
const step = { type: "step-start" };
const uiMessages = [
  { id: "1", role: "user", parts: [{ type: "text", text: "Go." }] },
  {
    id: "2",
    role: "assistant",
    parts: [
      ...[step, { type: `tool-${name}`, toolCallId: "a", state: "output-available", input: CLEAN, output: "" }],
      ...[
        step,
        { type: `tool-${name}`, toolCallId: "b", state: "output-error", rawInput: "{path: 'b'}", errorText: "" },
      ],
      ...[step, { type: "dynamic-tool", toolName: name, toolCallId: "c", state: "input-available", input: HOPELESS }],
      ...[step, text],
      ...[step, { type: `tool-${name}`, toolCallId: "d", state: "input-streaming", input: {} }],
    ],
  },
];
const items = [
  user(),
  ...INPUTS.flatMap((input, at) => [
    { type: "function_call", call_id: `c${at}`, name, arguments: JSON.stringify(input) },
    { type: "function_call_output", call_id: `c${at}`, output: "ok" },
  ]),
  { type: "message", role: "assistant", content: [{ type: "output_text", text: LEAK }] },
];
const withObjects = JSON.parse(JSON.stringify(chat), (key, value) => (key === "arguments" ? JSON.parse(value) : value));
const entry = (id, parentId, message) => ({
  type: "message",
  id,
  parentId,
  timestamp: "2026-01-01T00:00:00Z",
  message,
});
const HEADER = { type: "session", version: 3, id: "s" };
const OFFER = { role: "system", content: "", toolsAdded: [{ name, parameters: schema }] };
const session = [
  HEADER,
  ...[OFFER, ...piMessages].map((message, at) => entry(`e${at}`, at ? `e${at - 1}` : null, message)),
];

describe("one conversation gives one result", () => {
  it.each(
    Object.entries({
      "a chat request": [request(chat)],
      "chat with other names for the roles": [
        request(chat.map((one) => ({ ...one, role: one.tool_calls ? "bot" : one.role.toUpperCase() }))),
      ],
      "chat with another spelling of a tool's type": [request(chat, { tools: [{ ...tools[0], type: "Function" }] })],
      "chat with parsed arguments": [request(withObjects)],
      "a Messages request": [request(anthropic, { tools: [{ name, input_schema: schema }] })],
      "a Responses request": [{ model: "m", input: items, tools: [{ type: "function", name, parameters: schema }] }],
      "the AI SDK's call options": [
        { prompt: modelMessages, tools: [{ type: "function", name, inputSchema: schema }] },
      ],
      "a pi session": session,
      "a pi session and its fork": [...session, ...session],
      "a body in a wrapper": [{ custom_id: "1", body: request(chat) }],
      "a body as text, two wrappers down": [{ result: { request: { body: JSON.stringify(request(chat)) } } }],
      "columns of JSON text": [{ messages: JSON.stringify(chat), tools: JSON.stringify(tools) }],
      "a list of requests": [[request(chat.slice(0, 3)), request(chat)]],
      "a request and the messages that it added": [
        { request: request([user()]), response: { messages: chat.slice(1) } },
      ],
    }),
  )("as %s", async (_, records) => expect(await counts(records, ...RECOVER)).toEqual(EACH));

  describe.each(Object.entries({ chat, anthropic, modelMessages, uiMessages, piMessages }))("%s", (_, messages) => {
    it.each([
      ["as a list", JSON.stringify(messages)],
      ["pretty-printed", JSON.stringify({ messages }, null, 2)],
      ["with one item on each line", `[\n${messages.map((one) => JSON.stringify(one)).join(",\n")}\n]`],
      ["with one message on each line", jsonl(messages)],
    ])("%s, with --tools", async (_, content) => {
      expect(await counts(content, "--tools", TOOLS, ...RECOVER)).toEqual(EACH);
    });

    it("has no call checked without them", async () => expect(await counts([messages])).toEqual({ unchecked: 3 }));
  });
});

describe("a logged response", () => {
  const input = JSON.stringify(FAULTY);
  const chunk = (delta, reason = null) => ({ id: "r", choices: [{ index: 0, delta, finish_reason: reason }] });
  const chunks = [
    chunk({ tool_calls: [{ index: 0, id: "c", function: { name, arguments: input.slice(0, 5) } }] }),
    chunk({ tool_calls: [{ index: 0, function: { arguments: input.slice(5) } }] }),
    chunk({}, "tool_calls"),
  ];
  const block = { type: "tool_use", id: "c", name, input: FAULTY };
  const events = [
    { type: "message_start", message: { id: "r", content: [] } },
    { type: "content_block_start", index: 0, content_block: { ...block, input: {} } },
    { type: "content_block_delta", index: 0, delta: { type: "input_json_delta", partial_json: input } },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "tool_use" } },
    { type: "message_stop" },
  ];
  const sse = (list) => list.map((data) => `data: ${JSON.stringify(data)}\n\n`).join("");
  const whole = completion(called("c", FAULTY));

  it.each(
    Object.entries({
      "a completion": whole,
      "a body as text": { status: 200, body: JSON.stringify(whole) },
      "a message": called("c", FAULTY),
      "a Messages response": { type: "message", role: "assistant", content: [block], stop_reason: "tool_use" },
      "a list of chunks": chunks,
      "a chat stream": `${sse(chunks)}data: [DONE]`,
      "a Messages stream": sse(events),
    }),
  )("is read as %s", async (_, response) => {
    expect(await counts([{ request: request([user()]), response }])).toEqual({ repaired: 1 });
  });

  it("is read on the Responses API, after text alone", async () => {
    const body = { model: "m", input: "Go.", tools: [{ type: "function", name, parameters: schema }] };
    const response = { object: "response", status: "completed", output: [items[3]] };
    expect(await counts([{ request: body, response }])).toEqual({ repaired: 1 });
  });

  it("may have a line of its own", async () => {
    expect(await counts([{ body: request([user()]) }, { body: whole }])).toEqual({ repaired: 1 });
  });

  it("keeps its finish reason, so nothing is repaired after an early end", async () => {
    const response = completion(called("c", FAULTY), "r", "length");
    expect(await counts([{ request: request([user()]), response }])).toEqual({ declined: 1 });
  });

  it("may be the server's rejection of a call", async () => {
    const response = { error: { code: "tool_use_failed", message: "Failed.", failed_generation: LEAK } };
    expect(await counts([{ request: request([user()]), response }])).toEqual({ recovered: 1 });
  });

  it("may be a refusal of the request, which would be adapted and sent again", async () => {
    const records = [{ request: request([user()]), response: { error: { message: "m does not support tools" } } }];
    expect(await report(records)).toMatchObject({ lostTurns: 0, askedAgain: [{ line: 1, reason: "adapted" }] });
    expect((await report(records, "--prompted-tools", "off")).askedAgain).toEqual([]);
  });

  it("is not asked for again if the server would then do something twice", async () => {
    const body = { model: "m", input: "Go.", tools: [{ type: "function", name, parameters: schema }] };
    const response = { object: "response", status: "completed", output: [items.at(-1)] };
    const records = [body, { ...body, input: "Go on.", conversation: "c" }].map((request) => ({ request, response }));
    expect(await report(records)).toMatchObject({ lostTurns: 2, askedAgain: [{ line: 1, reason: "lost-call" }] });
  });

  it("alone is bound by tool_choice", async () => {
    const said = { role: "assistant", content: LEAK };
    const record = { request: request([user(), said, user()], { tool_choice: "none" }), response: completion(said) };
    const { summary } = await report([record], ...RECOVER);
    expect(summary).toMatchObject({ total: { calls: 1, recovered: 1 }, ignored: [{ reason: "tool-choice" }] });
  });

  it("would be asked for again if it claims a call and has none", async () => {
    const response = completion({ role: "assistant", content: null }, "r", "tool_calls");
    expect((await report([{ request: request([user()]), response }])).secondRequests).toBe(1);
  });

  describe("as the real SDK saves it", () => {
    const options = (body) => ({
      model: createOpenAICompatible({ name: "p", baseURL: "http://localhost", fetch: async () => new Response(body) })(
        "m",
      ),
      tools: { [name]: tool({ inputSchema: z.object({ path: z.string(), limit: z.int().optional() }) }) },
      prompt: "Go.",
    });

    it("in model messages", async () => {
      const { response } = await generateText(options(JSON.stringify(whole)));
      expect(await counts([response.messages], "--tools", TOOLS)).toEqual({ repaired: 1 });
    });

    it("in UI messages", async () => {
      let last;
      const stream = streamText(options(sse(chunks))).toUIMessageStream();
      for await (const message of readUIMessageStream({ stream })) last = message;
      expect(await counts([[last]], "--tools", TOOLS)).toEqual({ repaired: 1 });
    });
  });
});

describe("a loop", () => {
  const round = (at, answer = "same") => [called(`call_${at}`, CLEAN), result(`call_${at}`, answer)];
  const rounds = (count, answer = () => "same") =>
    Array.from({ length: count }, (_, at) => round(at, answer(at))).flat();
  const loopsIn = async (records) => (await report(records, "--tools", TOOLS)).loops;
  const history = [user(), ...rounds(5)];
  const log = [1, 3, 5, 7, 9].map((at) => ({
    request: request(history.slice(0, at)),
    response: completion(history[at], `r${at}`),
  }));

  it.each([
    ["once in a conversation", [history], 1],
    ["once in a log whose requests all repeat it", log, 1],
    ["once with a message on each line", history, 1],
    ["not for two rounds", [user(), ...rounds(2)], 0],
    ["not for polling whose result changes", [user(), ...rounds(5, String)], 0],
    ["not across a user's message", [user(), ...rounds(2), user("Again."), ...rounds(2)], 0],
    ["again after a user's message", [...history, user("Again."), ...rounds(3)], 2],
  ])("counts %s", async (_, records, loops) => expect(await loopsIn(records)).toBe(loops));

  it.each(Object.entries({ anthropic, modelMessages, piMessages, items }))(
    "is found among %s",
    async (_, [first, call, answer]) => {
      const other = JSON.parse(JSON.stringify(answer).replace(/"ok"|"value":""|"content":\[\]/, (old) => CHANGED[old]));
      expect(await loopsIn([[first, call, answer, call, answer, call, answer]])).toBe(1);
      expect(await loopsIn([[first, call, answer, call, answer, call, other]])).toBe(0);
    },
  );
  const CHANGED = {
    '"ok"': '"no"',
    '"value":""': '"value":"no"',
    '"content":[]': '"content":[{"type":"text","text":"no"}]',
  };
});

describe("a pi session", () => {
  const said = (block, stopReason = "toolUse") => ({ role: "assistant", model: "kimi", stopReason, content: [block] });
  const call = { type: "toolCall", id: "call_0", name, arguments: FAULTY };

  it("has the tools of each entry's own branch", async () => {
    const { summary, unchecked } = await report([
      HEADER,
      entry("a", null, OFFER),
      entry("b", "a", { role: "system", toolsRemoved: [{ name }] }),
      entry("c", "b", said(call)),
      { type: "label", id: "d", parentId: "a" },
      entry("e", "d", said(call)),
    ]);
    expect(summary.models).toMatchObject([{ name: "kimi", calls: 1, repaired: 1 }]);
    expect(unchecked).toEqual([{ name, calls: 1 }]);
  });

  it("gives the text of arguments that pi could not parse, and no call from a failed response", async () => {
    const broken = { ...call, arguments: {}, argumentsError: "Bad JSON.\n\nReceived arguments:\n{path: 'a'}" };
    const entries = [entry("a", null, OFFER), entry("b", "a", said(broken)), entry("c", "b", said(call, "aborted"))];
    expect(await counts([HEADER, ...entries])).toEqual({ repaired: 1 });
  });
});

describe("a call with no schema", () => {
  it.each([
    ["ok", { unchecked: 1 }],
    ["Error: unknown tool deploy", { declined: 1 }],
  ])("to a tool that is not offered, with the result %j", async (answer, expected) => {
    expect(await counts([request([user(), called("c", {}, "deploy"), result("c", answer)])])).toEqual(expected);
  });

  it("is not one whose misspelt name the agent put right itself", async () => {
    const steps = ["a", "b"].flatMap((id) => [called(id, CLEAN, "Read_File"), result(id)]);
    expect(await counts([request([user(), ...steps])])).toEqual({ repaired: 2 });
  });

  it("to a provider's own tool is not counted as clean", async () => {
    const offered = [
      { name, input_schema: schema },
      { type: "bash_20250124", name: "bash" },
    ];
    const said = { role: "assistant", content: [{ type: "tool_use", id: "c", name: "bash", input: {} }] };
    expect(await counts([request([user(), said], { tools: offered })])).toEqual({ unchecked: 1 });
  });

  it("is never checked against --tools when the request has its own", async () => {
    const own = [{ type: "function", function: { name, parameters: { type: "object", additionalProperties: true } } }];
    expect(await counts([request([called("c", FAULTY)], { tools: own })], "--tools", TOOLS)).toEqual({ clean: 1 });
  });
});
