import assert from "node:assert/strict";
import { beforeEach, describe, test } from "node:test";
import { convertToModelMessages, generateText, readUIMessageStream, streamText, type UIMessage } from "ai";
import { readRepair } from "ai-sdk-tool-repair";
import { createAgent, DONE, leaked, MODES } from "./agent.js";
import { isVersion5 } from "./version.js";

const calling = (input: string, finish?: string) => ({ calls: [{ name: "read_file", input }], finish });
const FAULTY = { calls: [{ name: "ReadFile", input: `{'file_path': 'a.txt', "limit": "5", "tags": "x",}` }] };
const REPAIRED = { path: "a.txt", limit: 5, tags: ["x"] };
const NOTED_RESULT = /^<repair_note>[^<]*file_path[^<]*<\/repair_note>\n\{"lines":3\}$/;

let logged: unknown[];
beforeEach(() => {
  logged = [];
  Reflect.set(globalThis, "AI_SDK_LOG_WARNINGS", (entry: unknown) => logged.push(entry));
});

for (const [mode, run] of Object.entries(MODES)) {
  describe(mode, () => {
    test("the plain SDK doesn't run the faulty call", async () => {
      const { options, ran } = createAgent([FAULTY, DONE], { middleware: false, hook: false });
      await run(options);
      assert.deepEqual(ran, []);
    });

    const setups = { both: {}, middleware: { hook: false }, hook: { middleware: false } } as const;
    for (const [name, setup] of Object.entries(setups)) {
      test(`repairs a call, and the model reads one note on every later request (${name})`, async () => {
        const { options, ran, results } = createAgent([FAULTY, calling('{"path":"b.txt"}'), DONE], setup);
        const steps = await run(options);
        assert.deepEqual(ran, [REPAIRED, { path: "b.txt" }]);
        assert.match(results()[0], NOTED_RESULT);
        assert.equal(results()[1], '{"lines":3}');
        assert.deepEqual(steps[0].toolResults[0].output, { lines: 3 });
        assert.equal(readRepair(steps[0].toolCalls[0])?.outcome, "repaired");
      });

      test(`gives a short error for a call that it can't repair (${name})`, async () => {
        const { options, ran, results } = createAgent([calling('{"limit":1,"tags":["private"]}'), DONE], setup);
        await run(options);
        assert.deepEqual(ran, []);
        assert.match(results()[0], /path/);
        assert.doesNotMatch(results()[0], /private/);
      });
    }

    test("the hook changes nothing behind a middleware that only observes", async () => {
      const { options, ran, events } = createAgent([FAULTY, DONE], { middleware: { observe: true } });
      await run(options);
      assert.deepEqual([ran, events.map((event) => event.observed)], [[], [true]]);
    });

    test("recovers a leaked call", async () => {
      const script = [{ text: `Reading.${leaked({ path: "a.txt" })}` }, DONE];
      const { options, ran, results } = createAgent(script, { middleware: { leakedCalls: "recover" } });
      const [first] = await run(options);
      assert.deepEqual(ran, [{ path: "a.txt" }]);
      assert.deepEqual([first.text, first.finishReason], ["Reading.", "tool-calls"]);
      assert.match(results()[0], /^<repair_note>/);
    });

    test("takes options from the request, and puts a step's events in its metadata", async () => {
      const { options, ran, events } = createAgent([{ text: leaked({ path: "a.txt" }) }, DONE]);
      const toolRepair = { leakedCalls: "recover", tags: { team: "docs" } };
      const [first, last] = await run({ ...options, providerOptions: { toolRepair } });
      assert.deepEqual(ran, [{ path: "a.txt" }]);
      assert.deepEqual(
        events.map(({ toolCallId, responseId, tags }) => [toolCallId, responseId, tags]),
        [[first.toolCalls[0].toolCallId, "reply_0", toolRepair.tags]],
      );
      assert.deepEqual(first.providerMetadata?.toolRepair?.events, events);
      assert.equal(last.providerMetadata?.toolRepair, undefined);
    });

    test("runs a call that the server rejected, and asks again for one that it can't read", async () => {
      const script = [{ rejected: leaked({ path: "a.txt" }) }, { rejected: "No." }, calling('{"path":"b.txt"}'), DONE];
      const { options, ran, events } = createAgent(script);
      await run(options);
      assert.deepEqual(ran, [{ path: "a.txt" }, { path: "b.txt" }]);
      assert.equal(events.map(({ outcome }) => outcome).join(), "recovered,asked");
    });

    test("asks again after a phantom call, and sums the usage", async () => {
      const script = [
        { text: "Reading.", finish: "tool_calls" },
        { text: "Reading.", ...calling('{"path":"a.txt"}') },
      ];
      const { options, ran, events } = createAgent([...script, DONE]);
      const [{ text, usage }] = await run(options);
      assert.deepEqual(ran, [{ path: "a.txt" }]);
      assert.deepEqual([text, usage.inputTokens, usage.outputTokens, usage.totalTokens], ["Reading.", 20, 10, 30]);
      assert.equal(events.map(({ outcome }) => outcome).join(), "phantom");
    });

    for (const input of ['{"path":"a.txt","tags":["x', '{"path":"a.txt","limit":"5"}']) {
      test(`doesn't repair a call in a response that was cut off: ${input}`, async () => {
        const { options, ran, results } = createAgent([calling(input, "length"), DONE]);
        await run(options);
        assert.deepEqual(ran, []);
        assert.match(results()[0], /cut off/);
      });
    }

    test("refuses an unknown key under strict, and keeps what was sent in the history", async () => {
      const input = '{"path":"a.txt","recursive":true}';
      const { options, ran, results, requests } = createAgent([calling(input), DONE], { middleware: { strict: true } });
      await run(options);
      assert.deepEqual(ran, []);
      assert.match(results()[0], /recursive/);
      assert.doesNotMatch(results()[0], /JSON parsing failed/);
      assert.equal(requests[1].messages[1].tool_calls?.[0].function.arguments, input);
    });
  });
}

test("a stream's warning reaches the logger in this version's shape", async () => {
  const text = `Reading.${leaked({ path: "a.txt" })}`;
  const { options, ran } = createAgent([{ text }]);
  // The provider doesn't support topK, so the SDK logs a warning of its own to compare ours with.
  const [step] = await MODES.stream({ ...options, topK: 1 });
  assert.deepEqual([step.text, ran], [text, []]);

  const shapesOf = (pattern: RegExp): unknown[] =>
    logged
      .filter((entry) => pattern.test(JSON.stringify(entry)))
      .map((entry) => (Array.isArray(entry) ? "list" : { ...Object(entry), warnings: "list" }));
  const shape = isVersion5 ? "list" : { warnings: "list", provider: "scripted.chat", model: "small-model" };
  assert.deepEqual(shapesOf(/"type":"other","message":".*leakedCalls/), [shape]);
  assert.deepEqual(shapesOf(/topK/), [shape]);
});

test("a repair survives a UI message, JSON and the way back", async () => {
  const { options } = createAgent([FAULTY, DONE]);
  const stream = streamText({ ...options, prompt: "Go." }).toUIMessageStream();
  const stored: UIMessage[] = [];
  for await (const message of readUIMessageStream({ stream })) stored[0] = JSON.parse(JSON.stringify(message));
  const part = stored[0].parts.find(({ type }) => type === "tool-read_file");
  assert.equal(part && readRepair(part)?.outcome, "repaired");

  const later = createAgent([DONE]);
  await generateText({ ...later.options, messages: await convertToModelMessages(stored) });
  assert.match(later.results()[0], NOTED_RESULT);
});
