import { beforeEach, expect, test, vi } from "vitest";
import type { Chunk, DshBlock, FinishChunk, Listeners, ModelRequest } from "../../src/hosts/dsh/host.js";
import { apply } from "../../src/hosts/dsh/index.js";

// The real harness is in test/real-hosts. These cases are about the chunks, which can't be seen through it.
const TEXT = { type: "string" };
const parameters = { type: "object", properties: { path: TEXT, content: TEXT }, required: ["path", "content"] };
const REQUEST: ModelRequest = { model: "m", sessionId: "s", tools: [{ name: "write", parameters }] };
const VALID = '{"path":"a","content":"x"}';
const ALIASED = '{"file_path":"a","content":"x"}';
const LEAK = `<tool_call>{"name":"write","arguments":${VALID}}</tool_call>`;
const text = (text: string): DshBlock => ({ type: "text", text });
const call = (input: string, id = "a"): DshBlock => ({ type: "tool-call", id, name: "write", arguments: input });

beforeEach(() => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  return () => warn.mockRestore();
});

function chunksOf(blocks: DshBlock[], kind: string, replayState?: FinishChunk["replayState"]): Chunk[] {
  const opened = blocks.flatMap((block, index): Chunk[] => [
    { type: "block-start", index, blockType: block.type },
    ...(block.type === "tool-call"
      ? [{ type: "tool-call-delta", index, id: block.id, name: block.name, argumentsDelta: block.arguments } as const]
      : [...block.text].map((text) => ({ type: `${block.type}-delta`, index, text }) as Chunk)),
  ]);
  const ended = blocks.map((block, index): Chunk => ({ type: "block-end", index, block }));
  return [...opened, ...ended, { type: "usage", usage: {} }, { type: "finish", reason: { kind }, replayState }];
}

function load(options?) {
  const on = {} as Listeners;
  apply({ on: (name, listener) => Object.assign(on, { [name]: listener }) }, options);
  const output: Chunk[] = [];
  async function stream(chunks: (Chunk | Error)[], request = REQUEST) {
    output.length = 0;
    async function* source() {
      for (const chunk of chunks) {
        if (chunk instanceof Error) throw chunk;
        yield chunk;
      }
    }
    for await (const chunk of on["llm/stream"](request, source)) output.push(chunk);
    return {
      blocks: output.flatMap((chunk) => (chunk.type === "block-end" ? [chunk.block] : [])),
      last: output.at(-1),
    };
  }
  async function execute(callId: string, id = "s") {
    const execution = id === "none" ? { callId } : { callId, agent: { session: { id } } };
    const { kind } = await on["tools/pre-execute"](execution, async () => ({ kind: "allow" }));
    const result = { content: [text("ok")], isError: false };
    const decision = await on["tools/post-execute"](execution, result, async () => ({ kind: "accept" }));
    return { kind, hasNote: JSON.stringify(decision).includes("<repair_note>") };
  }
  return { stream, execute, output };
}

test("a faultless response keeps every chunk", async () => {
  const chunks = chunksOf([text("Hi."), call(VALID)], "tool-calls");
  const { stream, output } = load();
  await stream(chunks);
  expect(output).toEqual(chunks);
});

test.each([
  ["observe mode", { observe: true }, REQUEST],
  ["a compaction request", {}, { ...REQUEST, purpose: "compaction" }],
])("%s changes nothing", async (_, options, request) => {
  const chunks = chunksOf([text(LEAK), call(ALIASED)], "tool-calls");
  const { stream, output } = load(options);
  await stream(chunks, request);
  expect(output).toEqual(chunks);
});

test("a recovered call leaves no empty text, and signatures stay with their blocks", async () => {
  const thought: DshBlock = { type: "reasoning", text: "Hm." };
  const replayState = { blocks: [{ type: "reasoning", thinkingSignature: "sig" }, { type: "text" }] };
  const { blocks, last } = await load({ leakedCalls: "recover" }).stream(
    chunksOf([thought, text(LEAK)], "stop", replayState),
  );
  expect(blocks).toEqual([thought, call(VALID, expect.stringMatching(/^\w{9}$/))]);
  expect(last).toMatchObject({
    reason: { kind: "tool-calls" },
    replayState: { blocks: [replayState.blocks[0], { type: "tool-call" }] },
  });
});

test("held text is released when the stream breaks", async () => {
  const { stream, output } = load();
  const broken = [...chunksOf([text("a <tool_c")], "stop").slice(0, -3), new Error("broke")];
  await expect(stream(broken)).rejects.toThrow("broke");
  expect(output.map((chunk) => (chunk.type === "text-delta" ? chunk.text : "")).join("")).toBe("a <tool_c");
});

test("a note reaches only its own session's call, once", async () => {
  const { stream, execute } = load();
  expect((await stream(chunksOf([call(ALIASED)], "tool-calls"))).blocks).toEqual([call(VALID)]);
  const results = [await execute("a", "other"), await execute("a"), await execute("a")];
  expect(results.map(({ hasNote }) => hasNote)).toEqual([false, true, false]);
});

test("of two calls with one id, only the cut-off one is denied", async () => {
  const { stream, execute } = load();
  const { blocks } = await stream(chunksOf([call(VALID), call('{"path":"a","content":"ha')], "tool-calls"));
  const kinds: string[] = [];
  for (const block of blocks) if (block.type === "tool-call") kinds.push((await execute(block.id)).kind);
  expect(kinds).toEqual(["allow", "deny"]);
});

test.each([
  [[text("Hello.")], { kind: "stop" }],
  [[], { kind: "error", failure: { code: "PHANTOM_TOOL_CALL" } }],
])("a phantom is retried once: %j", async (blocks, reason) => {
  const { stream } = load();
  const phantom = chunksOf(blocks, "tool-calls");
  expect((await stream(phantom)).last).toMatchObject({ reason: { failure: { code: "EMPTY_RESPONSE" } } });
  expect(await stream(phantom)).toMatchObject({ blocks, last: { reason } });
});

test("a printed call stays in the text, since no reminder can be sent", async () => {
  const { blocks, last } = await load().stream(chunksOf([text(`Writing. ${LEAK} Done.`)], "stop"));
  expect(blocks.map((block) => block.text).join("")).toBe(`Writing. ${LEAK} Done.`);
  expect(last).toMatchObject({ reason: { kind: "stop" } });
});

test("a phantom's text stands unless the retry brings a call", async () => {
  const { stream } = load();
  await stream(chunksOf([text("It is 4.")], "tool-calls"));
  expect(await stream(chunksOf([text("Four.")], "stop"))).toMatchObject({
    blocks: [text("It is 4.")],
    last: { reason: { kind: "stop" } },
  });
});

test("a wrong option throws at start", () => {
  expect(() => load({ leakedCalls: "run" as never })).toThrow('"strip", "recover", "off"');
});

const failed = (message: string): Chunk => ({
  type: "finish",
  reason: { kind: "error", failure: { message, code: "SERVER" } },
});

test("a request with no session leaves nothing behind, and its refusals stop a call by its name", async () => {
  const { stream, execute } = load({ strict: true });
  const { sessionId: _, ...request } = REQUEST;
  const { blocks } = await stream(chunksOf([call(ALIASED), call('{"path":"secret"}', "b")], "tool-calls"), request);
  expect(blocks).toEqual([call(VALID), { ...call("{}", "b"), name: expect.stringMatching(/^refused_/) }]);
  const untouched = { kind: "allow", hasNote: false };
  expect([await execute("a", "none"), await execute("b", "none")]).toEqual([untouched, untouched]);
});

test.each([
  ["another session", { sessionId: "other" }],
  ["a longer history", { messages: [{ id: "1", content: [] }] }],
  ["other tools", { tools: [{ name: "read", parameters }] }],
])("a request with %s is not taken for the second try", async (_, change) => {
  const { stream } = load();
  await stream(chunksOf([], "tool-calls"));
  const { last } = await stream(chunksOf([], "tool-calls"), { ...REQUEST, ...change });
  expect(last).toMatchObject({ reason: { failure: { code: "EMPTY_RESPONSE" } } });
});

test.each([
  ["tool-calls", "clean", "allow"],
  ["max-tokens", "refused", "deny"],
])("a call with no arguments but the harness's own {} under %s is %s", async (finish, outcome, kind) => {
  const onRepair = vi.fn();
  const { stream, execute } = load({ onRepair, reportClean: true });
  const chunks = chunksOf([call("{}")], finish).filter(({ type }) => type !== "tool-call-delta");
  await stream(chunks, { ...REQUEST, tools: [{ name: "write", parameters: { type: "object", properties: {} } }] });
  expect(onRepair.mock.calls).toMatchObject([[{ outcome, toolCallId: "a" }]]);
  expect(await execute("a")).toMatchObject({ kind });
});

test("a rejected call runs if it is whole, and the error stands if it is not", async () => {
  const { stream } = load();
  expect(await stream([failed(`500 Failed to parse input at pos 0: ${LEAK}`)])).toMatchObject({
    blocks: [call(VALID, expect.any(String))],
    last: { reason: { kind: "tool-calls" } },
  });
  const cutOff = failed(`Failed to parse input at pos 0: ${LEAK.slice(0, -20)}`);
  expect(await stream([cutOff])).toEqual({ blocks: [], last: cutOff });
});

test.each([
  ["eos", VALID, "tool-calls"],
  ["halted", ALIASED, "error"],
])("finish reason %s, which the harness takes for an error, leaves %s", async (reason, input, kind) => {
  const chunks = chunksOf([call(ALIASED)], "").with(-1, failed(`model stopped: ${reason}`));
  expect(await load().stream(chunks)).toMatchObject({ blocks: [call(input)], last: { reason: { kind } } });
});

test.each([
  ["ok", false, "Write"],
  ['Error: unknown tool "Write"', true, "write"],
])("a name that once gave %j is then read as it deserves", async (output, isError, name) => {
  const misnamed = { ...call(VALID), name: "Write" };
  const messages = [
    { content: [misnamed] },
    { content: [{ type: "tool-result", toolCallId: "a", content: [text(output)], isError } as const] },
  ];
  const { blocks } = await load().stream(chunksOf([misnamed], "tool-calls"), { ...REQUEST, messages });
  expect(blocks).toMatchObject([{ name }]);
});

test("a call with no block-end is judged, and a clean one after it does not take its denial", async () => {
  const { stream, execute } = load();
  const chunks = chunksOf([call('{"path":"a","content":"ha'), call(VALID)], "tool-calls");
  const { blocks } = await stream(chunks.filter(({ type }) => type !== "block-end"));
  const kinds: string[] = [];
  for (const block of blocks) if (block.type === "tool-call") kinds.push((await execute(block.id)).kind);
  expect(kinds).toEqual(["deny", "allow"]);
});
