import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createGroq } from "@ai-sdk/groq";
import { createOpenRouter } from "@openrouter/ai-sdk-provider";
import { stepCountIs } from "ai";
import { beforeEach, describe, expect, test } from "vitest";
import { quietly } from "../gates/quiet.js";
import { chunk, converse, sse, WAYS } from "../support/server.js";

beforeEach(quietly);

const READ = { calls: [{ name: "read", input: '{"path":"a"}' }] };
const RAN = [["read", { path: "a" }]];
const DONE = { text: "Done." };
const ENVELOPE = '{"name":"read","arguments":{"path":"a"}}';
const LEAK = `<tool_call>${ENVELOPE}</tool_call>`;
const LOST = { askAgain: "on-lost-call" };
const failing = (status, error) => () => Response.json({ error }, { status });
const groqError = (failed_generation, message = "Failed to call a function.") => ({
  message,
  type: "invalid_request_error",
  code: "tool_use_failed",
  failed_generation,
});
const groq = (...args) => failing(400, groqError(...args));
const PEG = {
  message: "The model produced output that does not match the expected peg-native format",
  type: "server_error",
};
const outcomes = (events) =>
  events.map(({ outcome, reason, result }) => [outcome, reason, result].filter(Boolean).join(" "));
const lastText = (request) => JSON.stringify(request.messages.at(-1).content);

describe.each(WAYS)("$via, $mode", (way) => {
  const run = (replies, settings) => converse(way, replies, settings);

  describe("a rejected call", () => {
    test.each([
      ["Groq", groq('{"name":"read","arguments":{"path":"a","limit":null}}')],
      [
        "Groq behind a gateway",
        failing(400, { message: "Provider error", metadata: { raw: JSON.stringify({ error: groqError(ENVELOPE) }) } }),
      ],
      ["llama.cpp", failing(500, { message: `Failed to parse input at pos 12: ${LEAK}` })],
    ])("from %s runs with no second request, and with a note", async (_, rejected) => {
      const { ran, events, requests, error } = await run([rejected, DONE]);
      expect({ ran, error, events: outcomes(events) }).toEqual({ ran: RAN, events: ["recovered rejected"] });
      expect(requests).toHaveLength(2);
      expect(lastText(requests[1])).toContain("<repair_note>The server could not take this call");
    });

    test.each([
      ["is cut off", groq(ENVELOPE.slice(0, -4))],
      ["has prose round it", groq(`Not this: ${LEAK}`)],
      ["stays invalid", groq('{"name":"read","arguments":{"limit":1}}')],
      ["has an unknown key", groq('{"name":"read","arguments":{"path":"b","force":true}}')],
      [
        "has one bad call among good ones",
        groq(`${LEAK.replace('"a"', '"b"')}<tool_call>{"name":"erase","arguments":{}}</tool_call>`),
      ],
      [
        "breaks the schema in a way that we can't see",
        groq(ENVELOPE.replace('"a"', '"b"'), "Tool call validation failed: parameters did not match schema"),
      ],
      ["has no name", failing(500, { message: `error parsing tool call: raw='{"path":"b"}', err=x` })],
      ["is not given back", failing(500, { message: "XML syntax error on line 3: unexpected EOF" })],
    ])("that %s is asked for again", async (_, rejected) => {
      const { ran, events, requests } = await run([rejected, READ, DONE]);
      expect({ ran, events: outcomes(events) }).toEqual({ ran: RAN, events: ["asked rejected call"] });
      expect(lastText(requests[1])).toContain("could not read the tool call");
      expect(JSON.stringify(requests[2])).not.toContain("could not read");
    });

    test.each([
      ["is rejected again", failing(500, { message: "XML syntax error on line 9" })],
      ["fails otherwise", failing(429, { message: "Slow down." })],
      ["can't be sent", () => Promise.reject(new TypeError("fetch failed"))],
      ["brings nothing", {}],
    ])("gives the server's own error when the second request %s", async (_, second) => {
      const { error, events, requests } = await run([failing(500, PEG), second]);
      expect(error.message).toContain("peg-native");
      expect({ events: outcomes(events), requests: requests.length }).toEqual({
        events: ["asked rejected failed"],
        requests: 2,
      });
    });

    test.each([
      ["another error", failing(400, { message: "The context is too long." }), {}],
      ["an error about the history", failing(500, { message: "Failed to parse tool call arguments as JSON" }), {}],
      ["rejectedCalls off", groq(ENVELOPE), { rejectedCalls: "off" }],
      ["askAgain off", groq("Sorry."), { askAgain: "off" }],
      ["no asks left", groq("Sorry."), { limits: { asks: 0 } }],
      ["observe mode", groq(ENVELOPE), { observe: true }],
    ])("under %s the error passes after one request", async (_, rejected, options) => {
      const { ran, error, requests } = await run([rejected, READ], { options });
      expect({ ran, status: error.statusCode > 0, requests: requests.length }).toEqual({
        ran: [],
        status: true,
        requests: 1,
      });
    });

    test("observe mode says what it would have done", async () => {
      const { events } = await run([groq("Sorry.")], { options: { observe: true } });
      expect(events).toMatchObject([{ outcome: "asked", reason: "rejected", observed: true }]);
    });

    test("OpenRouter's native finish reason counts, and its cost is summed", async () => {
      const usage = { prompt_tokens: 1, completion_tokens: 2, total_tokens: 3, cost: 0.25 };
      const reply = (message, finish_reason, more) => (body) =>
        body.stream
          ? sse(chunk(message), { ...chunk({}, finish_reason, more), usage }, "[DONE]")
          : Response.json({ id: "r", choices: [{ index: 0, message, finish_reason, ...more }], usage });
      const call = { index: 0, id: "c", type: "function", function: { name: "read", arguments: '{"path":"a"}' } };
      const replies = [
        reply({ role: "assistant", content: "" }, "error", { native_finish_reason: "MALFORMED_FUNCTION_CALL" }),
        reply({ role: "assistant", tool_calls: [call] }, "tool_calls"),
      ];
      const { ran, steps } = await run(replies, { provider: createOpenRouter, stopWhen: stepCountIs(1) });
      expect(ran).toEqual(RAN);
      expect(steps[0].providerMetadata.openrouter.usage).toMatchObject({
        cost: 0.5,
        totalTokens: way.via === "fetch" ? 5 : 6,
      });
    });

    if (way.mode === "stream")
      test("Groq's error inside a stream gives its call", async () => {
        const { ran, error, requests } = await run([() => sse({ error: groqError(ENVELOPE) }), DONE], {
          provider: createGroq,
        });
        expect({ ran, error, requests: requests.length }).toEqual({ ran: RAN, requests: 2 });
      });

    if (way.mode === "stream")
      test.each(['{"path":"b', '{"path":"b"}'])(
        "a call %s that had begun before the error never runs, and has a result",
        async (input) => {
          const piece = (fields) => chunk({ tool_calls: [{ index: 0, ...fields }] });
          const start = piece({ id: "x", type: "function", function: { name: "read", arguments: "" } });
          const broken = () =>
            sse(chunk({ role: "assistant", content: "Reading." }), start, piece({ function: { arguments: input } }), {
              error: PEG,
            });
          const { ran, error, text, requests } = await run([broken, { ...READ, text: "Reading." }, DONE]);
          expect({ ran, error, text }).toEqual({ ran: RAN, text: "Reading.Done." });
          expect(requests[2].messages.filter(({ role }) => role === "tool")).toHaveLength(2);
        },
      );

    if (way.via === "middleware")
      test.each([
        [undefined, RAN],
        [5, []],
      ])("Gemini's malformed call, with maxOutputTokens %s, runs %j", async (maxOutputTokens, expected) => {
        const candidate = {
          finishReason: "MALFORMED_FUNCTION_CALL",
          finishMessage: "Malformed function call: print(default_api.read(path='a'))",
        };
        const body = { candidates: [candidate], usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 5 } };
        const reply = () => (way.mode === "stream" ? sse(body) : Response.json(body));
        const settings = {
          provider: createGoogleGenerativeAI,
          modelId: "gemini-2.5-flash",
          maxOutputTokens,
          stopWhen: stepCountIs(1),
        };
        const { ran, requests } = await run([reply], settings);
        expect({ ran, requests: requests.length }).toEqual({ ran: expected, requests: 1 });
      });
  });

  describe("a lost call", () => {
    test.each([
      ["in markup", { text: `Reading.\n${LEAK}` }, "Reading.Done."],
      ["with no marker", { text: ENVELOPE }, "Done."],
      ["at the end of the reasoning", { reasoning: `Hm.\n${LEAK}` }, "Done."],
    ])("%s is made by the model itself", async (_, first, shown) => {
      const { ran, text, requests, stored, steps } = await run([first, READ, DONE], { options: LOST });
      expect({ ran, text: text.replaceAll("\n", "") }).toEqual({ ran: RAN, text: shown });
      expect(requests[1].messages).toEqual([
        { role: "user", content: expect.stringMatching(/^Go\.\n\nYou began a reply[^{]*$/) },
      ]);
      expect(JSON.stringify(stored)).not.toContain("You began a reply");
      expect(steps[0].usage).toMatchObject({ inputTokens: way.via === "fetch" ? 10 : 20, outputTokens: 10 });
    });

    test("that the model announced, with no marker, is asked for and never runs from the text", async () => {
      const first = { text: `Found it.\n\nNext, I will read the file.\n\n${ENVELOPE}\n` };
      const options = { ...LOST, leakedCalls: "recover" };
      const asked = await run([first, READ, DONE], { options });
      expect(asked.ran).toEqual(RAN);
      expect(asked.events).toMatchObject([{ outcome: "ignored", reason: "no-marker" }, { outcome: "asked" }]);
      expect((await run([first, DONE], { options })).ran).toEqual([]);
    });

    test.each([
      ["an answer", { text: "It is 4." }],
      ["bare JSON in a fence", { text: `I will read it.\n\n\`\`\`json\n${ENVELOPE}\n\`\`\`` }],
      ["bare JSON that is indented", { text: `I will read it.\n\n    ${ENVELOPE}` }],
      [
        "an announced call outside recoverTools",
        { text: `I will read it.\n\n${ENVELOPE}` },
        { options: { ...LOST, recoverTools: [] } },
      ],
      ["an example", { text: `Like so:\n\`\`\`\n${LEAK}\n\`\`\`` }],
      ["a quotation", { text: `The page says "run ${LEAK} now".` }],
      ["a draft", { text: `Maybe ${LEAK}, but no.</think>It is 4.` }],
      ["a draft in the reasoning", { reasoning: `Maybe ${LEAK}, but no.`, text: "It is 4." }],
      ["a call at the token limit", { text: LEAK, finish: "length" }],
      ["a tool outside recoverTools", { text: LEAK }, { options: { ...LOST, recoverTools: [] } }],
      ["an exempt tool with no marker", { text: ENVELOPE }, { options: { ...LOST, exemptTools: ["read"] } }],
      [
        "a ruled-out call, even on any reply with no call",
        { text: LEAK },
        { options: { askAgain: "on-no-call", recoverTools: [] } },
      ],
    ])("%s is not asked for again", async (_, first, settings) => {
      const { ran, requests } = await run([first, READ], { options: LOST, ...settings });
      expect({ ran, requests: requests.length }).toEqual({ ran: [], requests: 1 });
    });

    test.each([
      ["fails", failing(503, { message: "Busy." })],
      ["breaks off", () => new Response(new ReadableStream({ pull: (out) => out.error(new Error("reset")) }))],
      ["brings nothing", {}],
      ["says the same", { text: ENVELOPE }],
    ])("the first reply stands when the second request %s", async (_, second) => {
      const { text, error, steps } = await run([{ text: ENVELOPE }, second], { options: LOST });
      expect({ text, error, finish: steps[0]?.finishReason }).toEqual({ text: ENVELOPE, finish: "stop" });
    });

    test("limits.asks bounds the requests, those after a phantom call included", async () => {
      const replies = [{ finish: "tool_calls" }, { text: LEAK }];
      expect((await run(replies, { options: LOST })).requests).toHaveLength(2);
      expect((await run(replies, { options: { ...LOST, limits: { asks: 3 } } })).requests).toHaveLength(4);
    });

    test("after a result, the reminder joins that result", async () => {
      const { requests } = await run([READ, { text: LEAK }, DONE], { options: LOST, modelId: "devstral" });
      expect(requests[2].messages.map(({ role }) => role)).toEqual(["user", "assistant", "tool"]);
      expect(lastText(requests[2])).toMatch(/^"ok\\n\\nYou began a reply/);
    });
  });

  test("a call that toolChoice demands is asked for by default", async () => {
    const { ran, events } = await run([{ text: "I would." }, READ], {
      toolChoice: "required",
      stopWhen: stepCountIs(1),
    });
    expect({ ran, events: outcomes(events) }).toEqual({ ran: RAN, events: ["asked required call"] });
  });

  test("under on-no-call, an answer that is given twice is shown once", async () => {
    const { text, events } = await run([{ text: "It is 4." }], { options: { askAgain: "on-no-call" } });
    expect({ text, events: outcomes(events) }).toEqual({ text: "It is 4.", events: ["asked no-call answer"] });
  });
});
