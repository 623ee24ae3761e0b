import { createOpenAI } from "@ai-sdk/openai";
import {
  extractJsonMiddleware,
  extractReasoningMiddleware,
  generateObject,
  generateText,
  Output,
  streamObject,
  streamText,
} from "ai";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { readRepair } from "../../src/index.js";
import { ask, BOOK, BOOK_SCHEMA, fenced, JSON_BOOK, modelFor, WAYS } from "./support.js";

const FAULTY = '{"title":"Tides","year":null,"tags":["sea"]}';
const THOUGHT = 'Is it {"title":"Waves","tags":[]}? No < yes.';

describe.each(WAYS)("$via, $mode", (way) => {
  test.each([
    ["object", { schema: BOOK_SCHEMA }, fenced(FAULTY), BOOK],
    ["array", { schema: BOOK_SCHEMA }, `[${FAULTY}]`, [BOOK]],
    ["enum", { enum: ["yes", "no"] }, "no", "no"],
    ["no-schema", {}, "{'a': 1,}", { a: 1 }],
  ])("repairs the %s mode of generateObject and streamObject", async (output, settings, text, object) => {
    const request = { model: modelFor(way.via, text).model, prompt: "Go on.", output, ...settings };
    const result = way.mode === "stream" ? streamObject(request) : await generateObject(request);
    for await (const _ of result.partialObjectStream ?? []);
    expect(await result.object).toEqual(object);
  });

  test.each([
    ["alone", []],
    ["inside the SDK's own middleware", [extractJsonMiddleware(), extractReasoningMiddleware({ tagName: "think" })]],
  ])("keeps a leading thought as reasoning, %s", async (_, outer) => {
    const seen = await ask(way, `<think>${THOUGHT}</think>\n\n${fenced(FAULTY)}`, { outer });
    expect(seen).toMatchObject({ output: BOOK, reasoning: THOUGHT, requests: { length: 1 } });
  });

  test.each([THOUGHT, "Hm.", "Hm. ".repeat(200), `${JSON_BOOK.replace("Tides", "Waves")} No.`])(
    "works with a thought that the prompt opened (%#)",
    async (reasoning) => {
      const outer = [extractReasoningMiddleware({ tagName: "think", startWithReasoning: true })];
      const isDraftOut = way.mode === "stream" && reasoning.startsWith("{");
      const text = `${reasoning}</think>\n${isDraftOut ? JSON_BOOK : fenced(FAULTY)}`;
      expect(await ask(way, text, { outer })).toMatchObject({ output: BOOK, reasoning, requests: { length: 1 } });
      // Nothing tells us whether that middleware is there, and in a stream it needs the closing tag.
      expect((await ask(way, text)).output).toEqual(way.mode === "generate" ? BOOK : undefined);
    },
  );
});

describe.each(["middleware", "fetch"])("a stream through the %s", (via) => {
  const stream = (text, settings?) => ask({ via, mode: "stream" }, text, { chunkSize: 5, ...settings });
  const long = "A line of a long text. ".repeat(40);

  test.each([
    ["a string", z.string()],
    ["a string with bounds", z.string().min(1).max(5000)],
    ["a string or null", z.string().nullable()],
    ["any value", z.unknown()],
  ])("never holds a long text in a field for %s, in a fence and beside tools too", async (_, body) => {
    const json = `{\n "name": "x",\n "page": { "body": "${long}" }\n}`;
    const schema = z.object({ name: z.string(), page: z.union([z.object({ body }), z.number()]) });
    for (const [text, hasTools] of [[json], [`Here it is:\n${fenced(json)}`], [fenced(json), true]]) {
      const { deltas } = await stream(text, { schema, hasTools, options: { leakedCalls: "recover" } });
      expect(deltas.join("")).toBe(json);
      expect(Math.max(...deltas.map((delta) => delta.length))).toBeLessThan(48);
    }
  });

  const mostHeld = ({ deltas }) => Math.max(...deltas.map((delta) => delta.length));

  test("holds nothing for an unknown key after the required ones, in a list too", async () => {
    const text = JSON.stringify({
      elements: [{ ...BOOK, by: "Ann" }, ...Array(20).fill(BOOK)],
    });
    const seen = await stream(text, { output: Output.array({ element: BOOK_SCHEMA }) });
    expect(seen.text).toBe(text);
    expect(seen.deltas.length).toBeGreaterThan(20);
  });

  test
    .runIf(via === "middleware")
    .each([
      [{ thinking: "x", title: long, tags: [] }],
      [{ by: { names: ["Ann"] }, tags: [], title: long }],
      [{ tags: [], note: null, title: long, year: "1999" }, { year: 1999 }],
    ])("holds nothing for a key that the validator strips (%#)", async (sent, repaired) => {
    for (const text of [JSON.stringify(sent), fenced(JSON.stringify(sent))]) {
      const seen = await stream(text);
      expect(seen.output).toEqual({ title: long, tags: [], ...repaired });
      expect(mostHeld(seen)).toBeLessThan(48);
    }
  });

  test("asks for no other answer once words are too long to hold", async () => {
    const text = "Let me think. ".repeat(300);
    const seen = await stream(text, { chunkSize: 50 });
    expect(seen).toMatchObject({ text, requests: { length: 1 } });
  });

  test("gives back a lead-in that it dropped when the answer then fails", async () => {
    const { text } = await stream(`Here it is: ${JSON_BOOK} It is made up.`);
    expect(text).toBe(`${JSON_BOOK} It is made up.Here it is: `);
  });

  test("leaves a fenced answer that only the validator accepts to the SDK's own middleware", async () => {
    const output = Output.array({ element: z.object({ a: z.string(), n: z.number().catch(0) }) });
    const seen = await stream(fenced('{"elements":[{"a":"x","n":"many"}]}'), {
      output,
      outer: [extractJsonMiddleware()],
    });
    expect(seen.output).toEqual([{ a: "x", n: 0 }]);
  });

  test("holds from the first faulty member, and goes on from what it sent", async () => {
    const { deltas } = await stream('{ "title": "Tides", "year": "1999", "tags": ["sea"] }');
    expect([deltas.slice(0, -1).join(""), deltas.at(-1)]).toEqual([
      '{ "title": "Tides"',
      ',"year":1999,"tags":["sea"]}',
    ]);
  });

  test("fails as it came when the repair would change what was sent", async () => {
    const schema = z.object({ path: z.string(), line: z.number() });
    const text = '{"path":"[a.md](http://a.md)","line":"5"}';
    expect((await ask({ via, mode: "generate" }, text, { schema })).output).toEqual({ path: "a.md", line: 5 });
    expect(await stream(text, { schema })).toMatchObject({
      text,
      error: expect.anything(),
      events: [{ outcome: "declined", reason: "already-sent" }],
    });
  });

  test("gives each element of a list once, repaired", async () => {
    const { model } = modelFor(via, fenced(`{"elements":[${JSON_BOOK},${FAULTY},${JSON_BOOK}]}`));
    const { elementStream } = streamText({ model, prompt: "Go on.", output: Output.array({ element: BOOK_SCHEMA }) });
    const elements = [];
    for await (const element of elementStream) elements.push(element);
    expect(elements).toEqual([BOOK, BOOK, BOOK]);
  });
});

describe.each(WAYS.filter(({ via }) => via === "middleware"))("the middleware, $mode", (way) => {
  test.each([
    [z.object({ n: z.coerce.number() }), '{"n": "5"}'],
    [z.object({ n: z.number().catch(0) }), '{"n": "many"}'],
    [z.looseObject({ n: z.number() }), '{"n": 1, "note": null}'],
  ])("leaves alone what the validator accepts (%#)", async (schema, text) => {
    expect(await ask(way, text, { schema })).toMatchObject({ text, events: [], requests: { length: 1 } });
  });

  test("asks again in the validator's words, and releases no repair that it rejects", async () => {
    const schema = z.object({ n: z.number().refine((n) => n % 2 === 0, "Give an even number.") });
    expect((await ask(way, ['{"n":"5"}', '{"n":6}'], { schema })).output).toEqual({ n: 6 });
    const { requests } = await ask(way, fenced('{"n":5,}'), { schema });
    if (way.mode === "generate") expect(requests[1].messages.at(-1).content).toContain("Give an even number.");
  });

  test("takes the fence off an answer with a key that the validator drops", async () => {
    expect((await ask(way, fenced('{"title":"Tides","by":"Ann","tags":["sea"]}'))).output).toEqual(BOOK);
  });

  test("asks again about an extra key only if the validator objects", async () => {
    const seen = await ask(way, ['{"by":"Ann","n":5}', '{"n":6}'], { schema: z.strictObject({ n: z.number() }) });
    expect(seen.output).toEqual({ n: 6 });
  });

  test("tells readRepair what became of the answer", async () => {
    const infoOn = async (replies) => readRepair((await ask(way, replies)).steps.at(-1));
    expect(await infoOn(fenced(FAULTY))).toEqual({ outcome: "repaired", rules: ["surrounding-text", "absent-value"] });
    expect(await infoOn(JSON_BOOK)).toBeUndefined();
    expect(await infoOn(['{"year":"soon"}', JSON_BOOK])).toBeUndefined();
    if (way.mode === "stream") expect(await infoOn('{"year":"soon"}')).toEqual({ outcome: "declined", rules: [] });
  });
});

describe("a response with commentary before its final answer", () => {
  const message = (phase, text) => ({
    type: "message",
    id: phase,
    role: "assistant",
    phase,
    content: [{ type: "output_text", text, annotations: [] }],
  });

  test.each([
    ["middleware", "I can't be sure of {this}.", fenced(FAULTY)],
    ["middleware", '{"title":"Waves","tags":[]}', JSON_BOOK],
    ["fetch", '{"title":"Waves","tags":[]}', JSON_BOOK],
  ])("keeps both through the %s (%#)", async (via, commentary, answer) => {
    const output = [message("commentary", commentary), message("final_answer", answer)];
    const usage = { input_tokens: 1, output_tokens: 1 };
    const respond = () => Response.json({ id: "r", created_at: 1, model: "m", status: "completed", output, usage });
    const { model } = modelFor(via, { respond }, { provider: (settings) => createOpenAI(settings).responses });
    const result = await generateText({ model, prompt: "Go on.", output: Output.object({ schema: BOOK_SCHEMA }) });
    expect(result.output).toEqual(BOOK);
    expect(result.content).toMatchObject([{ text: commentary }, { text: JSON_BOOK }]);
  });
});
