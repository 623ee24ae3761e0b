import { createGroq } from "@ai-sdk/groq";
import { jsonSchema, Output } from "ai";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { ask, BOOK, BOOK_SCHEMA, fenced, JSON_BOOK, WAYS } from "./support.js";

// Its first member is the faulty one, so none of it goes out in a stream either.
const BROKEN = '{"year":"soon","title":"Tides","tags":[]}';
const MARKUP = "<function=read><parameter=path>a</parameter></function>";
const LEAK = '<tool_call>{"name":"read","arguments":{"path":"a.ts"}}</tool_call>';
const recovering = { hasTools: true, options: { leakedCalls: "recover" } };
const reminderIn = ({ requests }) => requests.at(-1).messages.at(-1).content;

function groq(
  failed_generation,
  message = "Failed to generate JSON. Please adjust your prompt.",
  streamed?,
  code = "json_validate_failed",
) {
  const error = { message, type: "invalid_request_error", code, failed_generation };
  const events = [{ id: "r", choices: [{ index: 0, delta: { content: streamed } }] }, { error }];
  const body = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
  const respond = ({ stream }) =>
    stream && streamed !== undefined
      ? new Response(body, { headers: { "content-type": "text/event-stream" } })
      : Response.json({ error }, { status: 400 });
  return { respond };
}

describe.each(WAYS)("$via, $mode", (way) => {
  describe("an answer in the reasoning", () => {
    test.each([JSON_BOOK, `\n${fenced(JSON_BOOK)}\n`, '{"title":"Tides","year":null,"tags":["sea"],}'])(
      "is taken from %j, which stays as it is",
      async (reasoning) => {
        expect(await ask(way, { reasoning, text: "\n" })).toMatchObject({
          output: BOOK,
          reasoning,
          events: [{ outcome: "repaired", answer: true, reason: "in-reasoning" }],
        });
      },
    );

    test.each([
      ["with words before it", { reasoning: `Here is the record: ${JSON_BOOK}` }],
      ["with words after it", { reasoning: `${JSON_BOOK} Done.` }],
      ["that is one of two", { reasoning: `${JSON_BOOK}{"title":"Waves","tags":[]}` }],
      ["at the token limit", { reasoning: JSON_BOOK, finish: "length" }],
      ["that is cut off", { reasoning: JSON_BOOK.slice(0, -2) }],
      ["beside a refusal", { reasoning: JSON_BOOK, text: "I can't share that." }],
      ["that is a bare option", { reasoning: "yes" }, { output: Output.choice({ options: ["yes", "no"] }) }],
    ])("is not taken %s", async (_, reply, settings) => {
      const seen = await ask(way, reply, settings);
      expect(seen).not.toHaveProperty("output");
    });

    test("never replaces one in the text, and is not taken beside a call", async () => {
      const reasoning = '{"title":"Waves","tags":[]}';
      const calls = [{ name: "read", input: '{"path":"a"}' }];
      const seen = await ask(
        way,
        [
          { reasoning, calls },
          { reasoning, text: JSON_BOOK },
        ],
        { hasTools: true },
      );
      expect(seen.steps.map(({ text }) => text)).toEqual(["", JSON_BOOK]);
    });

    test("is asked for again when it breaks the schema", async () => {
      expect((await ask(way, [{ reasoning: '{"title":"Tides"}' }, JSON_BOOK])).output).toEqual(BOOK);
    });
  });

  describe("asking again", () => {
    test("gives the faults and the schema, and shows only the second answer", async () => {
      const seen = await ask(way, [fenced(BROKEN), fenced(JSON_BOOK)]);
      expect(seen).toMatchObject({ output: BOOK, text: JSON_BOOK });
      expect(reminderIn(seen)).toMatch(/^Go on\..*year.*number.*"required":\["title","tags"\]/s);
      expect(reminderIn(seen)).not.toMatch(/soon|arguments/);
      expect(seen.events).toMatchObject([
        { outcome: "declined", answer: true },
        { outcome: "repaired", answer: true },
        { outcome: "asked", reason: "invalid-output", result: "answer" },
      ]);
    });

    test("happens only if none of the answer has gone out", async () => {
      const seen = await ask(way, ['{"title":"Tides"}', JSON_BOOK]);
      if (way.mode === "generate") expect(seen.output).toEqual(BOOK);
      else expect(seen).toMatchObject({ text: '{"title":"Tides"}', requests: { length: 1 } });
    });

    test.each([
      ["a refusal", "I can't."],
      ["another fault", '{"title":"Waves"}'],
      ["a cut-off answer", { text: '{"title":"Wa', finish: "length" }],
      ["an error", { respond: () => new Response("", { status: 500 }) }],
    ])("keeps the first answer when the second is %s", async (_, second) => {
      // With no validator, the SDK takes the first as it is.
      const seen = await ask(way, [BROKEN, second], { schema: jsonSchema(z.toJSONSchema(BOOK_SCHEMA)) });
      expect(seen).toMatchObject({ text: BROKEN, output: JSON.parse(BROKEN), requests: { length: 2 } });
      expect(seen.events.at(-1)).toMatchObject({ outcome: "asked", result: "failed" });
    });

    test.each([{ askAgain: "off" }, { limits: { asks: 0 } }])("doesn't happen with %j", async (options) => {
      expect(await ask(way, [BROKEN, JSON_BOOK], { options })).toMatchObject({ text: BROKEN, requests: { length: 1 } });
    });

    test.each([
      "Tides is about the sea.",
      "I'm sorry, I can't help with that.",
      `Hier ist das Ergebnis:\n${fenced('{"title":"Waves","tags":[]}')}`,
      `結果は次のとおりです：${JSON.stringify({ title: "Waves ".repeat(500), tags: [] })}`,
      '{ // a guess\n"title":"Waves","tags":[]}',
      `Here is the error report: {"title":"Waves","tags":[],"year":null}`,
    ])("asks for words again with the schema, and keeps them if nothing better comes (%#)", async (text) => {
      const seen = await ask(way, [text, JSON_BOOK], { chunkSize: 50 });
      expect(seen).toMatchObject({ output: BOOK, text: JSON_BOOK });
      expect(reminderIn(seen)).toMatch(/say so in words.*"required":\["title","tags"\]/s);
      expect(await ask(way, [text, "As I said."], { chunkSize: 50 })).toMatchObject({ text, error: expect.anything() });
    });

    test.each([
      ['{"title":null,"tags":[]}'],
      ["{'Title': None, 'tags': []}"],
      [`Der Titel fehlt:\n${fenced('{"book":{"title":null}}')}`],
      ['{"title": null, // unknown\n"year":"soon"}'],
      ['{"tags":[null],"title":"Tides"}'],
      ["null"],
      ["{title: null}"],
      [JSON.stringify('{"title":null,"tags":[]}')],
      ['{"合計 金額":null}', { schema: z.object({ "合計 金額": z.number() }) }],
      ['[{"title":null,"tags":[]}]', { output: Output.array({ element: BOOK_SCHEMA }) }],
    ])("never presses for the required value that is null in %j", async (text, settings) => {
      const seen = await ask(way, [text, JSON_BOOK], settings);
      expect(seen).toMatchObject({ text, error: expect.anything(), requests: { length: 1 } });
    });

    test.each([JSON_BOOK, fenced(JSON_BOOK)])("has other words after %j confirmed by a second reply", async (json) => {
      const text = `${json}\nDie Werte stammen aus dem Katalog.`;
      expect(await ask(way, [text, JSON_BOOK])).toMatchObject({
        output: BOOK,

        requests: { length: 2 },
      });
      const failed = await ask(way, [text, "I made them up."]);
      expect(failed).toMatchObject({ error: expect.anything(), text: expect.stringMatching(/Katalog\.$/) });
      // A stream can't take the first JSON back.
      const other = await ask(way, [text, '{"title":"Waves","tags":[]}']);
      expect(other.output).toEqual(way.mode === "stream" ? undefined : { title: "Waves", tags: [] });
    });

    test("leaves no doubted JSON as a step's text when the second reply calls a tool", async () => {
      const replies = [`${JSON_BOOK} Simulated.`, { calls: [{ name: "read", input: '{"path":"a"}' }] }, JSON_BOOK];
      const { steps } = await ask(way, replies, { hasTools: true });
      expect(steps[0].text).toBe(way.mode === "stream" ? replies[0] : "");
    });

    test("asks about another fault beside a null that the schema allows", async () => {
      const schema = z.object({ n: z.number(), note: z.string().nullable() });
      const seen = await ask(way, ['{"n":"many","note":null}', '{"n":1,"note":null}'], { schema });
      expect(seen.output).toEqual({ n: 1, note: null });
    });

    test("makes no empty answer of a second reply that is about something else", async () => {
      const schema = z.object({ note: z.string().optional() });
      const seen = await ask(way, ["No such book.", '{"error":"not found"}'], { schema });
      expect(seen).toMatchObject({ text: "No such book.", error: expect.anything() });
    });

    test("asks for a call, and not for JSON, on a step that requires one", async () => {
      const prepareStep = ({ stepNumber }) => (stepNumber === 0 ? { toolChoice: "required" } : {});
      const replies = ["I will look.", { calls: [{ name: "read", input: '{"path":"a"}' }] }, JSON_BOOK];
      const seen = await ask(way, replies, { hasTools: true, prepareStep });
      expect(seen).toMatchObject({ ran: [{ path: "a" }], output: BOOK });
      expect(seen.requests[1].messages.at(-1).content).not.toContain("JSON Schema");
    });

    test("asks for the call when arguments came as text", async () => {
      const calls = [{ name: "read", input: '{"path":"a"}' }];
      const replies = [{ text: '{"path":"a"}', finish: "tool_calls" }, { calls }, JSON_BOOK];
      expect(await ask(way, replies, { hasTools: true })).toMatchObject({ ran: [{ path: "a" }], output: BOOK });
    });

    test.each(["on-lost-call", "on-no-call"])("leaves an answer alone under %s", async (askAgain) => {
      expect((await ask(way, fenced(JSON_BOOK), { hasTools: true, options: { askAgain } })).requests).toHaveLength(1);
    });
  });

  describe("Groq's json_validate_failed", () => {
    const onGroq = (replies, options?) => ask(way, replies, { provider: createGroq, options });

    test.each([undefined, "", '{"title":"Ti'])("is repaired, after %j has streamed", async (streamed) => {
      expect(
        await onGroq(groq(fenced('{"title":"Tides","tags":["sea"],"year":null}'), undefined, streamed)),
      ).toMatchObject({
        output: BOOK,
        requests: { length: 1 },
        events: [{ outcome: "repaired", answer: true, reason: "rejected" }],
      });
    });

    test.each([
      ["lacks a field", groq('{"title":"Tides"}')],
      ["is cut off", groq('{"title":"Tides","year":1,"tags":[]')],
      ["is missing", groq("")],
      [
        "has a fault that only the server sees",
        groq('{"title":"","tags":[]}', "JSON does not match the expected schema"),
      ],
    ])("is asked for again when its text %s", async (_, rejected) => {
      const seen = await onGroq([rejected, JSON_BOOK]);
      expect(seen.output).toEqual(BOOK);
      expect(reminderIn(seen)).toContain('"required":["title","tags"]');
    });

    test.each([
      ["a refusal in words", groq("I'm sorry, but I can't help with that."), {}, 2],
      ["a null for a required value", groq('{"title":null,"tags":[]}'), {}, 1],
      ["a second rejection", groq("{}"), {}, 2],
      ["rejectedCalls off", groq(fenced(JSON_BOOK)), { rejectedCalls: "off" }, 1],
      ["structuredOutput off", groq(fenced(JSON_BOOK)), { structuredOutput: "off" }, 1],
    ])("stays an error with %s", async (_, rejected, options, length) => {
      expect(await onGroq(rejected, options)).toMatchObject({ error: expect.anything(), requests: { length } });
    });
  });

  describe("with tools", () => {
    // Only the wrapper sees this provider's whole error.
    test.runIf(way.mode === "stream" && way.via === "fetch").each([
      ["read", 1],
      ["write", 0],
    ])("keeps the words before a rejected call to a %s tool, and judges the call by them", async (effect, runs) => {
      const words = "Zum Beispiel `so`:";
      const rejected = groq(
        '{"name":"read","arguments":{"path":"a"}}',
        "Failed to call a function.",
        words,
        "tool_use_failed",
      );
      const options = { toolEffects: { read: effect }, askAgain: "off" };
      const seen = await ask(way, [rejected, JSON_BOOK], { hasTools: true, options });
      expect(seen.ran).toHaveLength(runs);
      expect(seen.steps[0].content).toContainEqual(expect.objectContaining({ text: words }));
    });

    test.each([
      LEAK,
      `Let me look.\n${LEAK}`,
      `<think>Is it {"title": "Tides"}?</think>\n${LEAK}`,
      "<function=read><parameter=path>a.ts</parameter></function>",
      '{"name":"read","arguments":{"path":"a.ts"}}',
      `${JSON_BOOK}\n${LEAK}`,
      `<think>It's about a 5" disk.</think>\n${LEAK}`,
      `The user wants "Tides". ${LEAK}`,
    ])("runs the call in %j", async (text) => {
      const seen = await ask(way, [text, fenced(JSON_BOOK)], recovering);
      expect(seen).toMatchObject({ ran: [{ path: "a.ts" }], output: BOOK, requests: { length: 2 } });
    });

    test("lets an answer stand without the call after it only if that is stripped", async () => {
      const text = `${JSON_BOOK}\n${LEAK}`;
      const stripped = await ask(way, text, { hasTools: true, options: { leakedCalls: "strip" } });
      expect(stripped).toMatchObject({ ran: [], output: BOOK });
      expect(await ask(way, text, { hasTools: true })).toMatchObject({ ran: [], text, error: expect.anything() });
    });

    test("replaces words and a printed call with the second reply's answer", async () => {
      const seen = await ask(way, [`Let me look.\n${LEAK}`, JSON_BOOK], { hasTools: true });
      expect(seen).toMatchObject({ ran: [], output: BOOK });
    });

    test.each([MARKUP, LEAK, `x\n\n${LEAK}\n`, `"} ${MARKUP}`])("takes %j in a string for data", async (title) => {
      const json = JSON.stringify({ title, tags: [title] });
      const faulty = `{"title":${JSON.stringify(title).replaceAll("\\n", "\n")},"tags":${JSON.stringify(title)},}`;
      for (const reply of [json, fenced(json), `Here it is: ${json}`, { reasoning: json }]) {
        expect(await ask(way, reply, recovering)).toMatchObject({ ran: [], output: { title, tags: [title] } });
      }
      for (const text of [faulty, faulty.slice(0, -3), json.slice(0, -3)]) {
        for (const reply of [text, { reasoning: text }]) expect((await ask(way, reply, recovering)).ran).toEqual([]);
      }
    });

    test("takes a call in a string in single quotes, or in a bare list, for data", async () => {
      const text = `}\n\n${MARKUP}\n`;
      for (const reply of [`{'tags': [], 'title': '${text}'}`, `['${text}']`, `["a", "${text}"]`]) {
        expect((await ask(way, reply, recovering)).ran).toEqual([]);
      }
    });

    test.each(["", "Let me look.", "Let me look. ".repeat(40), "{"])(
      "leaves a thought in the text of a step that calls, and takes it off the answer (%#)",
      async (words) => {
        const first = { text: ` <think>Hm.</think>\n${words}`, calls: [{ name: "read", input: '{"path":"a"}' }] };
        const seen = await ask(way, [first, `<think>Now.</think>${JSON_BOOK}`], { hasTools: true });
        expect(seen).toMatchObject({ output: BOOK, reasoning: "Now." });
        expect(seen.requests[1].messages[1]).toMatchObject({ content: first.text });
        expect(seen.requests[1].messages[1]).not.toHaveProperty("reasoning_content");
      },
    );

    test("doesn't run an answer that looks like a call", async () => {
      const plan = { name: "read", arguments: { path: "a.ts" } };
      const schema = z.object({ name: z.string(), arguments: z.object({ path: z.string() }) });
      for (const output of [Output.object({ schema }), Output.json()]) {
        expect(await ask(way, JSON.stringify(plan), { ...recovering, output })).toMatchObject({
          ran: [],
          output: plan,
        });
      }
    });

    test("keeps words before a native call, and reports nothing", async () => {
      const first = { text: "Let me look.", calls: [{ name: "read", input: '{"path":"a"}' }] };
      const seen = await ask(way, [first, JSON_BOOK], { hasTools: true });
      expect(seen.steps[0].content).toMatchObject([
        { text: first.text },
        { type: "tool-call" },
        { type: "tool-result" },
      ]);
      expect(seen).toMatchObject({ output: BOOK, events: [] });
    });
  });
});
