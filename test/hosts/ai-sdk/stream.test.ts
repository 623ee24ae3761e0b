import { wrapLanguageModel } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { expect, test, vi } from "vitest";
import { toolRepair } from "../../../src/index.js";
import { call, DONE, runAgent } from "../../support/agent.js";
import { TOOLS } from "../../support/schemas.js";

const CALL = '<tool_call>{"name": "read", "arguments": {"path": "/a"}}</tool_call>';
const START = { type: "text-start", id: "t" };
const END = { type: "text-end", id: "t" };
const delta = (text) => ({ type: "text-delta", id: "t", delta: text });
const finish = (unified = "stop") => ({ type: "finish", finishReason: { unified, raw: unified }, usage: {} });
const settle = () => new Promise((resolve) => setImmediate(resolve));

/** A provider's stream that the test feeds part by part. `send` resolves to what came out in response. */
async function openStream(options = { leakedCalls: "recover" }) {
  let source;
  const hooks = { pull: vi.fn(), cancel: vi.fn() };
  const stream = new ReadableStream({ start: (controller) => (source = controller), ...hooks }, { highWaterMark: 0 });
  const model = wrapLanguageModel({
    model: new MockLanguageModelV4({ doStream: { stream } }),
    middleware: toolRepair(options),
  });
  const tools = TOOLS.map((tool) => ({ type: "function", ...tool }));
  const output = (await model.doStream({ prompt: [], tools })).stream;
  const seen = [];
  let done;
  const send = async (...parts) => {
    done ??= output.pipeTo(new WritableStream({ write: (part) => void seen.push(part) })).catch((error) => error);
    for (const part of parts) source.enqueue(part);
    await settle();
    return seen.splice(0);
  };
  return { send, source, output, hooks, done: () => done };
}

test("prose goes through at once, as the same parts", async () => {
  const { send } = await openStream();
  await send(START, delta("Hello"));
  for (const part of [" a", " to", " call", ": 1 < 2", " [x] {y}", "\n"].map(delta))
    expect((await send(part))[0]).toBe(part);
});

test("only what may be a marker is held, until the moment it isn't", async () => {
  const { send } = await openStream();
  expect(await send(START, delta("See <tool"))).toEqual([START, delta("See ")]);
  expect(await send(delta("_call>"))).toEqual([]);
  expect(await send(delta(" in the docs"))).toEqual([delta("<tool_call> in the docs")]);
  expect(await send(delta(`. ${CALL} Then`))).toEqual([delta(". ")]);
});

test.each(['{"users": [1,', '{"name": "Ada",', "[1, 2", "Reading ", "<div>A"])(
  "a message that starts %j is not held",
  async (text) => {
    expect(await (await openStream()).send(START, delta(text))).toEqual([START, delta(text)]);
  },
);

test("long XML that looks like a call to an unknown tool streams as text", async () => {
  const { send } = await openStream();
  const head = '<invoke name="erase"><parameter name="content">a';
  expect(await send(START, delta(head), delta("b"))).toEqual([START, delta(head), delta("b")]);
});

test("text after a long call that is stripped is not delayed", async () => {
  const { send } = await openStream({ leakedCalls: "strip" });
  await send(
    START,
    delta('<tool_call>{"name":"write","arguments":{"content":"'),
    ...Array(300).fill(delta('\\"'.repeat(500))),
  );
  expect(await send(delta('"}}</tool_call>'), delta("Next"))).toEqual([START, delta("Next")]);
});

test("a message that is all markup opens no text block", async () => {
  const parts = await (await openStream()).send(START, delta("\n\n"), delta(CALL), delta("\n"), END, finish());
  expect(parts.map((part) => part.type)).toEqual([
    "tool-input-start",
    "tool-input-delta",
    "tool-input-end",
    "tool-call",
    "finish",
  ]);
});

test.each([
  ["an error part", CALL.slice(0, 40), { type: "error", error: "boom" }],
  ["the end of the block, if it is no call", "<tool_ca", END],
])("held text is released before %s", async (_, text, part) => {
  const { send } = await openStream();
  await send(START, delta(text));
  expect(await send(part)).toEqual([START, delta(text), part]);
});

test("nothing is recovered after an error part", async () => {
  vi.spyOn(console, "warn").mockImplementation(() => {});
  const parts = await (await openStream()).send(START, delta(CALL), END, { type: "error" }, finish("tool-calls"));
  vi.restoreAllMocks();
  expect(parts.map((part) => part.type)).toEqual(["text-start", "text-delta", "text-end", "error", "finish"]);
});

test.each(["close", "error"])("held text is released when the source ends by %s with no finish", async (how) => {
  const { send, source, done } = await openStream();
  await send(START, delta("<tool_ca"));
  source[how]("boom");
  expect(await send()).toEqual([START, delta("<tool_ca")]);
  expect(await done()).toBe(how === "error" ? "boom" : undefined);
});

test("parts that aren't ours are forwarded, and a clean call doesn't wait", async () => {
  const parts = [
    { type: "from-the-future", value: 1 },
    { type: "tool-input-start", id: "p", toolName: "Read", providerExecuted: true },
    { type: "tool-call", toolCallId: "p", toolName: "Read", input: '{"file":1', providerExecuted: true },
    { type: "tool-result", toolCallId: "p", toolName: "Read", result: 1 },
    { type: "tool-call", toolCallId: "c", toolName: "read", input: '{ "path" : "/a" }' },
    finish("tool-calls"),
  ];
  const { send } = await openStream();
  for (const part of parts) expect((await send(part))[0]).toBe(part);
});

test("an empty block that carries a provider's metadata is kept", async () => {
  const start = { ...START, providerMetadata: { google: { thoughtSignature: "s" } } };
  expect(await (await openStream()).send(start, END)).toEqual([start, END]);
});

test("the source is read only on demand, and cancelling reaches it", async () => {
  const { output, hooks } = await openStream();
  await settle();
  expect(hooks.pull).not.toHaveBeenCalled();
  const reader = output.getReader();
  const read = reader.read();
  await settle();
  expect(hooks.pull).toHaveBeenCalledTimes(1);
  await reader.cancel("gone");
  expect(await read).toMatchObject({ done: true });
  expect(hooks.cancel).toHaveBeenCalledWith("gone");
});

test("a wrong name is corrected as the call starts, and its deltas flow as they came", async () => {
  const { parts } = await runAgent("stream", [call("functions.Read", { file: "/a" }), DONE]);
  expect(parts.find((part) => part.type === "tool-input-start").toolName).toBe("read");
  expect(parts.filter((part) => part.type === "tool-input-delta").map((part) => part.delta)).toEqual([
    '{"f',
    "ile",
    '":"',
    '/a"',
    "}",
  ]);
});

test("streams that run at once through one middleware share nothing", async () => {
  const middleware = toolRepair({ leakedCalls: "recover" });
  const tools = TOOLS.map((tool) => ({ type: "function", ...tool }));
  const results = await Promise.all(
    Array.from({ length: 100 }, async (_, index) => {
      const text = `${index % 2 ? "```\n" : ""}${CALL.replace("/a", `/${index}`)}`;
      const stream = ReadableStream.from([START, ...text.match(/[\s\S]{1,9}/g).map(delta), END, finish()]);
      const model = wrapLanguageModel({ model: new MockLanguageModelV4({ doStream: { stream } }), middleware });
      const inputs = [];
      for await (const part of (await model.doStream({ prompt: [], tools })).stream)
        if (part.input) inputs.push(JSON.parse(part.input).path);
      return inputs;
    }),
  );
  expect(results).toEqual(results.map((_, index) => (index % 2 ? [] : [`/${index}`])));
});
