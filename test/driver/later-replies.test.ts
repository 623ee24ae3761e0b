// When a later reply takes the place of the first, and what the client gets when it doesn't.
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { createOpenRouter } from "@openrouter/ai-sdk-provider";
import { stepCountIs } from "ai";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { endsInQuestion } from "../../src/driver/questions.js";
import { totalUsage } from "../../src/driver/usage.js";
import { quietly } from "../gates/quiet.js";
import { chunk, converse, sse, WAYS } from "../support/server.js";

beforeEach(quietly);
afterEach(() => vi.restoreAllMocks());

const READ = { calls: [{ name: "read", input: '{"path":"a"}' }] };
const RAN = [["read", { path: "a" }]];
const PRINTED = '<tool_call>{"name":"read","arguments":{"path":"a"}}</tool_call>';
const ANSWER = { text: "It has two lines." };
const ONE_STEP = { stopWhen: stepCountIs(1) };
const BROKE = { message: "The upstream broke." };
const callPiece = (name, input, index = 0) => ({
  tool_calls: [{ index, id: `c${index}`, type: "function", function: { name, arguments: input } }],
});
const PICTURE = { type: "image_url", image_url: { url: "data:image/png;base64,QQ==" } };
const replyWith = (fields) => (body) => {
  const message = { role: "assistant", ...fields };
  if (body.stream) return sse(chunk(message), chunk({}, "stop"), "[DONE]");
  return Response.json({ id: "r", choices: [{ index: 0, message, finish_reason: "stop" }] });
};
const breaksAfter = (delta) => (body) =>
  body.stream ? sse(chunk(delta), { error: BROKE }) : Response.json({ error: BROKE }, { status: 503 });
const throwsAfter = (delta) => () => {
  const pieces = [`data: ${JSON.stringify(chunk(delta))}\n\n`];
  const pull = (output) =>
    pieces.length > 0 ? output.enqueue(new TextEncoder().encode(pieces.pop())) : output.error(new Error("reset"));
  return new Response(new ReadableStream({ pull }, { highWaterMark: 0 }), {
    headers: { "content-type": "text/event-stream" },
  });
};

const FIRST = [
  ["an empty reply", {}, true],
  ["nothing but reasoning", { reasoning: "I need the file." }, true],
  ["a printed call", { text: `Reading.\n${PRINTED}` }, true],
  ["a printed call with words on both sides", { text: `It goes:\n${PRINTED}\nThe server reads it.` }, false],
  ["a phantom call with text", { text: "It is 4.", finish: "tool_calls" }, false],
];
const USELESS = [
  ["fails", () => Response.json({ error: BROKE }, { status: 503 })],
  ["can't be sent", () => Promise.reject(new TypeError("fetch failed"))],
  ["breaks in its text", breaksAfter({ content: "So, for" })],
  ["breaks after a whole call", breaksAfter(callPiece("read", '{"path":"a"}'))],
  ["throws in its text", throwsAfter({ content: "So, for" })],
  ["is cut off in a call", { calls: [{ name: "read", input: '{"path":"a' }], finish: "length" }],
  ["is filtered", { text: "So, for", finish: "content_filter" }],
  ["is empty", { reasoning: "Hm." }],
  ["is a phantom call", { text: "Once more.", finish: "tool_calls" }],
];

describe.each(WAYS)("$via, $mode", (way) => {
  const run = (replies, settings) => converse(way, replies, { ...ONE_STEP, ...settings });

  describe.each(FIRST)("after %s", (_, first, takesAnswer) => {
    const asWritten = { ran: [], text: first.text ?? "", error: undefined, finish: "stop", requests: 2 };
    const outcomeOf = async (second) => {
      const { ran, text, error, steps, requests } = await run([first, second]);
      return { ran, text, error, finish: steps[0]?.finishReason, requests: requests.length };
    };

    test("a call counts", async () => {
      const outcome = await outcomeOf(READ);
      expect(outcome).toMatchObject({ ran: RAN, error: undefined, finish: "tool-calls" });
      expect(outcome.text).not.toMatch(/tool_call|The server/);
    });

    test(`an answer ${takesAnswer ? "counts" : "doesn't count"}`, async () => {
      const text = takesAnswer ? expect.stringMatching(/^(?:Reading\.\s+)?It has two lines\.$/) : first.text;
      expect(await outcomeOf(ANSWER)).toEqual({ ...asWritten, text });
    });

    test.each(USELESS)("the first stands if the second %s", async (_title, second) => {
      expect(await outcomeOf(second)).toEqual(asWritten);
    });
  });

  test.each([
    ["only repeats the lead-in", { text: "Reading." }],
    ["stops at the token limit", { ...ANSWER, finish: "length" }],
    ["prints another call", { text: `Again.\n${PRINTED}` }],
  ])("a printed call stays if the second reply %s", async (_, second) => {
    const first = { text: `Reading.\n${PRINTED}` };
    expect(await run([first, second])).toMatchObject({ text: first.text, error: undefined });
  });

  test("an answer at the token limit is better than an empty reply", async () => {
    const { text, steps } = await run([{}, { ...ANSWER, finish: "length" }]);
    expect([text, steps[0].finishReason]).toEqual([ANSWER.text, "length"]);
  });

  test("a reply that doesn't count is dropped on the way to one that does", async () => {
    const replies = [{}, { text: `Again.\n${PRINTED}` }, ANSWER];
    const { text, requests } = await run(replies, { options: { limits: { asks: 2 }, promptedTools: "off" } });
    expect([text, requests.length]).toEqual([ANSWER.text, 3]);
  });

  test("a later reply past the limits doesn't count", async () => {
    const { text, events } = await run([{}, ANSWER], { options: { limits: { heldText: 5, inputLength: 5 } } });
    expect({ text, events }).toMatchObject({ text: "", events: [{ outcome: "limit" }, { result: "failed" }] });
  });

  test.each([
    ["a question", { text: "May I delete it?", finish: "tool_calls" }, {}],
    ["a question after a printed call", { text: `${PRINTED}\n要继续吗？\n` }, {}],
    ["a question where a call is required", { text: "هل أتابع؟" }, { toolChoice: "required" }],
    ["a rejected question", { rejected: "Shall I go on?" }, { toolChoice: "required" }],
    ["a filter", { finish: "content_filter" }, {}],
    ["the token limit", { reasoning: "Hm", finish: "length" }, {}],
    ["the token limit under the reason stop", { reasoning: "Hm" }, { maxOutputTokens: 5 }],
    ["a refusal", replyWith({ refusal: "I won't." }), {}],
    ["a refusal that the provider package drops", replyWith({ refusal: "I won't." }), { provider: createOpenRouter }],
    ["a picture", replyWith({ images: [PICTURE] }), { provider: createOpenRouter }],
    ["an empty reply to a request with no tools", {}, { tools: undefined }],
  ])("%s is never asked for again", async (_, first, settings) => {
    expect((await run([first, READ], settings)).requests).toHaveLength(1);
  });

  describe("on a step that allows no call", () => {
    test.each([
      ["a printed call", { text: PRINTED }],
      ["a native call", READ],
      ["an empty reply", {}],
    ])("%s gives way to an answer", async (_, first) => {
      const { ran, text, steps, requests } = await run([first, ANSWER], { toolChoice: "none" });
      expect({ ran, text, calls: steps[0].toolCalls }).toEqual({ ran: [], text: ANSWER.text, calls: [] });
      expect(requests[1].messages.at(-1).content).toContain("No tool can be used now");
    });

    test("a call in the second reply doesn't count", async () => {
      expect(await run([{ text: PRINTED }, READ], { toolChoice: "none" })).toMatchObject({ ran: [], text: PRINTED });
    });

    test("a native call that nothing replaces goes on as it came", async () => {
      const { ran, error, requests } = await run([READ, {}], { toolChoice: "none" });
      expect([ran, error?.name, requests.length]).toEqual([[], "AI_ToolChoiceViolationError", 2]);
    });
  });

  test("a call under the reason stop ends with the reason for a call", async () => {
    expect((await run([{ ...READ, finish: "stop" }])).steps[0].finishReason).toBe("tool-calls");
  });

  test("the event has what the lost request used", async () => {
    const { events } = await run([{}, READ]);
    expect(events).toMatchObject([{ outcome: "asked", result: "call", usage: { inputTokens: 10, outputTokens: 5 } }]);
  });

  test("a reminder after a result says that its call stands", async () => {
    const { requests } = await converse(way, [READ, {}, ANSWER]);
    expect(requests[2].messages.at(-1).content).toMatch(/Every call above that has a result was made/);
  });

  if (way.mode !== "stream") return;

  test("a call that has gone out is never asked for again", async () => {
    const rejected = { message: "Failed to call a function.", code: "tool_use_failed" };
    const next = chunk(callPiece("read", "", 1));
    const first = () => sse(chunk(callPiece("read", '{"path":"a"}')), next, { error: rejected });
    const { steps, requests } = await run([first, READ], { provider: createOpenRouter });
    expect(requests).toHaveLength(1);
    expect(steps[0].toolCalls.filter(({ invalid }) => !invalid)).toHaveLength(1);
  });

  describe.each(["tool_calls", "stop"])("on OpenRouter, a call in one chunk under the reason %s", (finish) => {
    const schemas = { clear: z.object({ prefix: z.string().optional() }) };
    const ranAfter = async (inputs, options) => {
      const chunks = inputs.map((input, index) => chunk(callPiece("clear", input, index)));
      const first = () => sse(...chunks, chunk({}, finish), "[DONE]");
      return (await run([first], { provider: createOpenRouter, schemas, options })).ran.map(([, input]) => input);
    };

    test.each([{}, { rejectedCalls: "off" }])("is repaired from its own text, with %j", async (options) => {
      const ran = await ranAfter(["{'prefix': 'a'}", "{}", "{'prefix': 'b'}"], options);
      expect(ran).toHaveLength(3);
      expect(ran).toEqual(expect.arrayContaining([{ prefix: "a" }, {}, { prefix: "b" }]));
    });

    test("doesn't run when it is cut off", async () => {
      expect(await ranAfter(['{"prefix": "tm'])).toEqual([]);
    });
  });
});

describe("the middleware", () => {
  test("passes on a slow second reply's reasoning and arguments, which the SDK's timeouts wait for", async () => {
    let now = Date.now();
    vi.spyOn(Date, "now").mockImplementation(() => now);
    const seen = [];
    const seenBeforeEnd = [];
    const events = [{ reasoning_content: "Hm." }, { content: "Now." }, callPiece("read", '{"path":'), {}].map((delta) =>
      chunk(delta),
    );
    const pull = async (output) => {
      await new Promise((resolve) => setTimeout(resolve, 20));
      now += 600;
      if (events.length > 0) return output.enqueue(new TextEncoder().encode(await sse(events.shift()).text()));
      seenBeforeEnd.push(...seen);
      output.error(new Error("reset"));
    };
    const slow = () => new Response(new ReadableStream({ pull }, { highWaterMark: 0 }));
    const onChunk = ({ chunk: { type } }) => void seen.push(type);
    const { text, error } = await converse({ via: "middleware", mode: "stream" }, [{}, slow], { onChunk });
    expect(seenBeforeEnd).toEqual(expect.arrayContaining(["reasoning-delta", "tool-input-delta"]));
    expect({ text, error }).toEqual({ text: "", error: undefined });
  });

  test("sums a gateway's cost, which is a string", async () => {
    const metadata = { gateway: { cost: "0.1", generationId: "1" } };
    const metadataExtractor = { extractMetadata: async () => metadata };
    const provider = (given) => createOpenAICompatible({ name: "gateway", metadataExtractor, ...given });
    const options = { limits: { asks: 2 } };
    const { steps } = await converse({ via: "middleware", mode: "generate" }, [{}, {}, ANSWER], { provider, options });
    expect(steps[0].providerMetadata.gateway).toEqual({ cost: "0.3", generationId: "1" });
  });
});

test("a host may report the last request's input, with the sum of the output and the cost", () => {
  const earlier = { prompt_tokens: 90, completion_tokens: 5, total_tokens: 95, cost: 1, cache_read_input_tokens: 80 };
  const last = { prompt_tokens: 92, completion_tokens: 7, total_tokens: 99, cost: 2 };
  expect(totalUsage(earlier, last, { inputTokens: "last" })).toEqual({
    prompt_tokens: 92,
    completion_tokens: 12,
    total_tokens: 104,
    cost: 3,
  });
});

test.each([
  "Go on?\n",
  "**Go on?**",
  "(Go on?)",
  "Go on? 🙂",
  "続けますか？",
  "أتابع؟",
  "Να συνεχίσω;",
  "Շարունակե՞մ։",
  "ልቀጥል፧",
])("%j is a question", (text) => expect(endsInQuestion(text)).toBe(true));

test.each(["Why? Because.", 'search(q="why?")', '{"q":"why?"}', "let a = 1;", ""])("%j is no question", (text) =>
  expect(endsInQuestion(text)).toBe(false),
);
