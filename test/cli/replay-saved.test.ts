import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { CLEAN, called, FAULTY, jsonl, replaying, request, user } from "./replay-support.js";
import { inRepository, run, TOOLS } from "./support.js";

const { counts, file, report } = replaying();
const saved = (name) => readFileSync(inRepository(`test/cli/saved/${name}`), "utf8");
const lines = (name) =>
  saved(name)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const SDK_RUN = { clean: 3, repaired: 2, declined: 1 };
const HOST_RUN = { ...SDK_RUN, clean: 4 };

async function expectRun(content, expected = SDK_RUN, ...flags) {
  expect(await counts(content, ...flags, "--leaked-calls", "recover")).toEqual({ ...expected, recovered: 1 });
  const { lostTurns, secondRequests, askedAgain, loops, summary } = await report(content, ...flags);
  expect({ lostTurns, secondRequests, loops }).toEqual({ lostTurns: 1, secondRequests: 1, loops: 1 });
  expect(askedAgain).toMatchObject([{ model: "qwen3-coder", reason: "lost-call" }]);
  expect(summary.models).toMatchObject([{ name: "qwen3-coder" }]);
}

describe("as its program wrote it", () => {
  it.each(["devtools-generate.json", "devtools-stream.json", "otlp.jsonl", "otlp-ai6.jsonl", "zipkin.jsonl"])(
    "%s",
    (name) => expectRun(saved(name)),
  );

  it("devtools-telemetry.json, which has only the names of the tools", async () => {
    expect(await counts(saved("devtools-telemetry.json"))).toEqual({ unchecked: 6 });
    await expectRun(saved("devtools-telemetry.json"), SDK_RUN, "--tools", TOOLS);
  });

  it("claude-code.jsonl", () => expectRun(saved("claude-code.jsonl"), HOST_RUN));

  it("claude-code-stream.jsonl, which has no schemas", async () => {
    const { tools } = lines("claude-code.jsonl").find(({ shape }) => shape).shape;
    await expectRun(saved("claude-code-stream.jsonl"), HOST_RUN, "--tools", file(JSON.stringify(tools)));
  });

  it("codex.jsonl", async () => {
    const content = saved("codex.jsonl");
    expect(await counts(content, "--leaked-calls", "recover")).toEqual({ ...HOST_RUN, recovered: 1, unchecked: 2 });
    expect((await report(content)).askedAgain).toMatchObject([{ model: "gpt-5.5", reason: "lost-call" }]);
    expect((await run("replay", file(content))).out).toContain("built-in tools are those of Codex");
  });

  it("and several of them in one file, of which one is there twice", async () => {
    const names = ["claude-code.jsonl", "codex.jsonl", "otlp.jsonl", "otlp.jsonl", "claude-code.jsonl"];
    expect(await counts(names.map(saved).join(""))).toEqual({ clean: 11, repaired: 6, declined: 3, unchecked: 2 });
  });

  it("in the hidden folder of devtools", async () => {
    const project = file();
    mkdirSync(join(project, ".devtools"), { recursive: true });
    writeFileSync(join(project, ".devtools", "generations.json"), saved("devtools-stream.json"));
    expect((await run("replay", project)).out).toContain("Checked 6 calls in 1 file");
  });
});

// These shapes follow each store's docs or source. The spans in them are the real ones.
describe("spans as a store keeps them", () => {
  const plain = ({ stringValue, arrayValue, ...other }) =>
    stringValue ?? arrayValue?.values.map(plain) ?? Object.values(other)[0];
  const spansOf = (name) =>
    lines(name)
      .flatMap(({ resourceSpans }) => resourceSpans[0].scopeSpans[0].spans)
      .map((span) => ({
        ...span,
        attributes: Object.fromEntries(span.attributes.map((a) => [a.key, plain(a.value)])),
      }));
  const spans = spansOf("otlp.jsonl");
  const parsed = (text) => (text === undefined ? null : JSON.parse(text));
  const startTime = "2026-01-01 00:00:00.000000";

  const observations = spans.map(({ spanId: id, traceId, name, attributes }) => {
    const { "gen_ai.input.messages": input, "gen_ai.output.messages": output, ...rest } = attributes;
    const type = { chat: "GENERATION", invoke_agent: "AGENT" }[rest["gen_ai.operation.name"]] ?? "SPAN";
    return { id, traceId, name, type, startTime, input, output, metadata: { attributes: rest } };
  });
  const olderObservations = spansOf("otlp-ai6.jsonl").map(({ spanId: id, traceId, attributes }) => {
    const {
      "ai.prompt.messages": input,
      "ai.response.text": content,
      "ai.response.toolCalls": calls,
      ...rest
    } = attributes;
    const output =
      content && calls ? JSON.stringify({ role: "assistant", content, tool_calls: calls }) : content || calls;
    const metadata = { tools: rest["ai.prompt.tools"], attributes: rest };
    return { id, traceId, type: input ? "GENERATION" : "SPAN", input, output, metadata };
  });
  const nested = (attributes) => {
    const root = {};
    for (const [name, value] of Object.entries(attributes)) {
      const keys = name.split(".");
      const holder = keys
        .slice(0, -1)
        .reduce((outer, key) => Object.assign(outer, { [key]: outer[key] ?? {} })[key], root);
      holder[keys.at(-1)] = value;
    }
    return root;
  };

  it.each(
    Object.entries({
      "Langfuse's API, newest first": [{ data: observations.toReversed(), meta: { page: 1 } }],
      "Langfuse's download of a trace": [
        {
          trace: { id: "t" },
          observations: observations.map((one) => ({ ...one, input: parsed(one.input), output: parsed(one.output) })),
        },
      ],
      "Langfuse's scheduled export, with the tools in the input": observations.map(({ traceId, metadata, ...one }) => ({
        ...one,
        trace_id: traceId,
        provided_model_name: "qwen3-coder",
        input: JSON.stringify({
          messages: parsed(one.input),
          tools: parsed(metadata.attributes["gen_ai.tool.definitions"]),
        }),
      })),
      "Langfuse's export with JSON in JSON": [
        observations.map((one) => ({
          ...one,
          input: JSON.stringify(one.input),
          metadata: JSON.stringify(one.metadata),
        })),
      ],
      "Langfuse, for ai 6": olderObservations,
      Jaeger: [
        {
          data: [
            {
              spans: spans.map(({ traceId: traceID, spanId: spanID, name: operationName, attributes }) => {
                const tags = Object.entries(attributes).map(([key, value]) => ({ key, type: "string", value }));
                return { traceID, spanID, operationName, tags };
              }),
            },
          ],
        },
      ],
      "rows with nested attributes": spans.map(({ traceId, spanId, name, attributes }) => {
        return { name, context: { trace_id: traceId, span_id: spanId }, attributes: nested(attributes) };
      }),
      "rows with a column for each attribute": spans.map(({ attributes, spanId: id }) => ({ id, ...attributes })),
    }),
  )("%s", (_, records) => expectRun(records));

  it("counts two runs that are the same as two", async () => {
    const again = spans.map((span) => ({ ...span, spanId: `${span.spanId}-2` }));
    const { summary, loops } = await report([...spans, ...again]);
    expect([summary.total.calls, loops]).toEqual([12, 2]);
  });

  it.each([
    ["record inputs and outputs", () => undefined],
    ["cut off or masked", (text) => text?.slice(0, 30)],
  ])("says why it can't use them: %s", async (message, change) => {
    const keys = ["gen_ai.input.messages", "gen_ai.output.messages"];
    const changed = spans.map(({ attributes, ...span }) => {
      return {
        ...span,
        attributes: { ...attributes, ...Object.fromEntries(keys.map((key) => [key, change(attributes[key])])) },
      };
    });
    expect(await run("replay", file(jsonl(changed)))).toMatchObject({ code: 2, err: expect.stringContaining(message) });
  });
});

it.each([
  { type: "request", sessionId: "s", uuid: "u" },
  { type: "LLM", traceId: "t", tags: ["beta"] },
  { type: "request", payload: { at: 1 }, steps: [{ name: "one" }] },
])("a request that a logger has marked with %j is still a request", async (marks) => {
  expect(await counts([{ ...marks, request: request([user(), called("c", FAULTY)]) }])).toEqual({ repaired: 1 });
});

describe("a step of devtools", () => {
  const [step] = JSON.parse(saved("devtools-generate.json")).steps;
  const changed = (field, more) => ({ ...step, [field]: JSON.stringify({ ...JSON.parse(step[field]), ...more }) });

  it("keeps its finish reason", async () => {
    expect(await counts([changed("output", { finishReason: { unified: "length" } })])).toEqual({ declined: 3 });
  });

  it("is bound by its tool choice", async () => {
    const output = JSON.stringify({ content: [{ type: "text", text: "No." }], finishReason: "stop" });
    const required = { ...changed("input", { toolChoice: { type: "required" } }), output };
    expect((await report([required, { ...step, id: "2", output }])).askedAgain).toMatchObject([
      { line: 1, reason: "required" },
    ]);
  });

  it.each([null, "Request aborted"])("with no output and the error %j is no lost turn", async (error) => {
    expect(await report([{ ...step, output: null, error }])).toMatchObject({ lostTurns: 0, secondRequests: 0 });
  });
});

describe("a session of Claude Code", () => {
  const session = lines("claude-code.jsonl");
  const start = session.slice(
    0,
    session.findIndex(({ type }) => type === "assistant"),
  );
  const line = (message, more = {}) => ({ type: message.role, sessionId: "s", parentUuid: null, message, ...more });
  const said = (id, block, stop_reason = "tool_use") => ({
    id,
    role: "assistant",
    model: "m",
    content: [block],
    stop_reason,
  });
  const use = (id, name, input) => ({ type: "tool_use", id, name, input });
  const result = (id) => line(user([{ type: "tool_result", tool_use_id: id, content: "ok" }]));
  const words = { type: "text", text: "Reading." };

  it("joins the blocks of a reply across results and the lines of another agent", async () => {
    const { lostTurns, summary } = await report([
      ...start,
      line(said("a", words)),
      line(said("b", words, "end_turn"), { isSidechain: true }),
      line(said("a", use("1", "Bash", { command: "ls" }))),
      result("1"),
      line(said("a", words)),
    ]);
    expect([lostTurns, summary.total.clean]).toEqual([0, 1]);
  });

  it.each([
    ["a claimed call that never came", said("a", words), 1],
    ["a thought that was the whole reply", said("a", { type: "thinking", thinking: "Hm." }, "end_turn"), 1],
    ["a thought that the user stopped", said("a", { type: "thinking", thinking: "Hm." }, null), 0],
    ["its own error", { ...said("a", { type: "text", text: "" }, "stop_sequence"), model: "<synthetic>" }, 0],
  ])("counts %s as lost or not", async (_, message, lostTurns) => {
    expect(await report([...start, line(message)])).toMatchObject({ lostTurns });
  });

  it("takes a tool that ran for one that it doesn't list, and not for a misspelling", async () => {
    expect(await counts([...start, line(said("a", use("1", "bash", { command: "ls" }))), result("1")])).toEqual({
      unchecked: 1,
    });
  });
});

describe("a session of Codex", () => {
  const item = (payload, type = "response_item") => ({ timestamp: "2026-01-01T00:00:00Z", type, payload });
  const step = (name, input, more = {}) => [
    item({ type: "function_call", call_id: "c", name, arguments: JSON.stringify(input), ...more }),
    item({ type: "function_call_output", call_id: "c", output: "ok" }),
  ];

  it("doesn't take an older version's tool for one of ours", async () => {
    expect(await counts(step("shell", { command: ["ls"] }))).toEqual({ unchecked: 1 });
  });

  it("has the tools of --tools beside the built-in ones, and in their place", async () => {
    expect(await counts(step("read_file", FAULTY), "--tools", TOOLS)).toEqual({ repaired: 1 });
    const own = file(readFileSync(TOOLS, "utf8").replace("read_file", "view_image"));
    expect(await counts(step("view_image", { ...CLEAN, limit: 1 }), "--tools", own)).toEqual({ clean: 1 });
  });

  it("has the tools that a search found", async () => {
    const tools = [{ type: "namespace", name: "fs", tools: [{ type: "function", ...request([]).tools[0].function }] }];
    const found = item({ type: "tool_search_output", call_id: "s", tools });
    expect(await counts([found, ...step("read_file", FAULTY, { namespace: "fs" })])).toEqual({ repaired: 1 });
  });

  it("counts a reply of nothing but reasoning as lost, unless the user stopped it", async () => {
    const thought = [item(user("Go.")), item({ type: "reasoning", summary: [] })];
    expect((await report(thought)).lostTurns).toBe(1);
    expect((await report([...thought, item({ type: "turn_aborted" }, "event_msg")])).lostTurns).toBe(0);
  });
});
