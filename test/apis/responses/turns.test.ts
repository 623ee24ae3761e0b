// What takes more than one request: notes, errors, history, asking again and JSON answers.
import { describe, expect, test } from "vitest";
import { rejection } from "../../../examples/support/scripted-server.js";
import { call, eventsOf, message, reasoning, respond, responseOf, sseOf, streamOf, text } from "./server.js";
import { fn, group, LEAK, MODES, READ, resultFor, scripted, USER } from "./support.js";

const NOTED = expect.stringMatching(/^<repair_note>.*<\/repair_note>\nok$/s);
const FAULTY = call("read", { file: "a" });
const SOUND = call("read", { path: "a" });
const IMAGE = { type: "input_image", image_url: "data:," };

describe.each(MODES)("$mode", ({ stream }) => {
  /** The input that the server gets when the client answers every call in the first reply. */
  async function answered(reply, result: unknown, options = {}, params = {}) {
    const { ask, requests } = scripted([reply, [message("Done.")]], options);
    const { output, calls, ran } = await ask({ stream, ...params });
    const results = calls.map((one) => resultFor(one, typeof result === "function" ? result(one) : result));
    await ask({ stream, ...params, input: [USER, ...output, ...results] });
    return { input: requests[1].input, output, ran };
  }

  describe("results", () => {
    test("only the repaired call's gets a note, and reasoning goes back as it came", async () => {
      const { input, output } = await answered([reasoning("Hm."), SOUND, FAULTY], "ok");
      expect(input).toEqual([USER, ...output, resultFor(output[1]), resultFor(output[2], NOTED)]);
      expect(input[1].encrypted_content).toBe("sealed");
    });

    test("a list of parts gets the note as its first", async () => {
      const { input } = await answered([FAULTY], [IMAGE]);
      expect(input.at(-1).output).toEqual([
        { type: "input_text", text: expect.stringContaining("<repair_note>") },
        IMAGE,
      ]);
    });

    test("notes: false sends none", async () => {
      expect((await answered([FAULTY], "ok", { notes: false })).input.at(-1).output).toBe("ok");
    });

    test.each([
      ["failed to parse function arguments: missing field `path`", call("read", { limit: 1 }), "path: expected string"],
      ["unsupported call: open", call("open", {}), "read"],
    ])("the error %j is given our short one", async (error, sent, short) => {
      expect((await answered([sent], error)).input.at(-1).output).toContain(short);
    });

    test.each([
      call("read", { path: "a", mode: 1 }),
      call("list", { mode: 1 }),
      call("add_note", { text: "a", mode: 1 }, "mcp__notes"),
    ])("a refused call to $name can't run, and the model sees what it sent and why", async (sent) => {
      const error = ({ arguments: input }) => `Invalid JSON: ${input}`;
      const { input, output } = await answered([sent], error, { strict: true });
      expect(() => JSON.parse(output[0].arguments)).toThrow();
      expect(input.slice(1)).toMatchObject([sent, { output: expect.stringContaining("mode: no such field") }]);
    });

    test("two conversations that differ only in their words or their key share no note", async () => {
      const { ask, requests } = scripted([[FAULTY], [message("Done.")]]);
      const { calls } = await ask({ stream });
      const rest = [...calls, resultFor(calls[0])];
      await ask({ stream, input: [{ ...USER, content: "Other." }, ...rest] });
      await ask({ stream, input: [USER, ...rest], instructions: "Other." });
      await ask({ stream, input: [USER, ...rest] }, "another key");
      await ask({ stream, input: [USER, ...rest] });
      expect(requests.slice(1).map(({ input }) => input.at(-1).output)).toEqual(["ok", "ok", "ok", NOTED]);
    });
  });

  describe("history", () => {
    const past = (sent, call_id = "c") => [{ ...sent, call_id }, resultFor({ type: sent.type, call_id })];
    const sentFor = async (input, options = {}) => {
      const { ask, requests } = scripted([[message("Done.")]], options);
      await ask({ stream, input });
      return requests[0].input;
    };

    test("mends what servers reject, unless that is switched off", async () => {
      const input = [USER, ...past(call("read", '{"path": ')), ...past(call("", "[]")), message(""), USER];
      const mended = await sentFor(input);
      expect(mended).toMatchObject([
        USER,
        { arguments: JSON.stringify({ arguments: '{"path": ' }), call_id: "c" },
        { call_id: "c" },
        { name: "unnamed_tool", call_id: mended[4].call_id },
        { call_id: expect.not.stringMatching(/^c$/) },
        { content: [text("(no reply)")] },
        USER,
      ]);
      expect(await sentFor(input, { history: "off" })).toEqual(input);
    });

    test("leaves custom calls, references and items that it doesn't know", async () => {
      const custom = { type: "custom_tool_call", name: "apply_patch", input: "not json" };
      const input = [USER, { type: "item_reference", id: "rs_1" }, { type: "hologram" }, ...past(custom)];
      expect(await sentFor(input)).toEqual(input);
    });

    test("replays a recovered call as text when asked to", async () => {
      const options = { leakedCalls: "recover", replayRecovered: "text" };
      const { input } = await answered([message(`Reading.\n${LEAK}`)], "ok", options);
      expect(input).toMatchObject([
        USER,
        { role: "assistant", content: [{ text: `Reading.\n${LEAK}` }] },
        { role: "user", content: expect.stringMatching(/^<tool_response name="read">.*\nok\n/s) },
      ]);
    });
  });

  test("anchors come off every tool that the model sees, and off the value that copies them", async () => {
    const format = { type: "json_schema", name: "answer", schema: READ.parameters };
    const { ask, requests } = scripted([[call("read", { path: "^a.ts$" })]]);
    const params = { stream, tools: [READ, group("fs", { ...READ, name: "stat" })], text: { format } };
    expect((await ask({ ...params, model: "kimi-k2" })).ran).toEqual(['read {"path":"a.ts"}']);
    await ask(params);
    expect(requests.map((request) => JSON.stringify(request).split("^.+$").length - 1)).toEqual([1, 3]);
  });

  describe("a second chance", () => {
    const UNREADABLE = "Failed to parse input at pos 0: nothing";
    const failsLate = (items) => () => {
      const failed = responseOf(items, { status: "failed", error: { code: "server_error", message: UNREADABLE } }, "x");
      return respond(failed, stream);
    };

    test("a rejected call that is whole runs, with no second request", async () => {
      const { ask, requests } = scripted([() => rejection(LEAK)]);
      expect(await ask({ stream })).toMatchObject({ status: "completed", ran: ['read {"path":"é.txt"}'] });
      expect(requests).toHaveLength(1);
    });

    test("any other is asked for again, with the reminder in the last item", async () => {
      const { ask, requests } = scripted([() => rejection("Sorry."), [FAULTY]]);
      expect((await ask({ stream, input: "Go." })).ran).toEqual(['read {"path":"a"}']);
      expect(requests[1].input).toMatch(/^Go\.\n\n.*call/s);
    });

    test("the first error stands when the second request fails too", async () => {
      const { ask } = scripted([() => rejection("First."), () => rejection("Second.")]);
      await expect(ask({ stream })).rejects.toMatchObject({ status: 400, error: { failed_generation: "First." } });
    });

    test("a response that fails after its text is one response with the next", async () => {
      const { ask } = scripted([failsLate([reasoning("Hm."), message("Reading.")]), [message("Reading."), SOUND]]);
      const response = await ask({ stream });
      expect(response).toMatchObject({
        status: "completed",
        error: null,
        text: "Reading.",
        ran: ['read {"path":"a"}'],
      });
      expect(response.usage).toEqual({ input_tokens: 10, output_tokens: 10, total_tokens: 20 });
    });

    test("a demanded call is asked for after a result, and items that repeat an id get another", async () => {
      const reply = (items) => () => respond(responseOf(items), stream);
      const { ask, requests } = scripted([reply([message("No.")]), reply([SOUND])]);
      const input = [USER, { ...SOUND, call_id: "c" }, resultFor({ ...SOUND, call_id: "c" })];
      const { ran, output } = await ask({ stream, input, tool_choice: "required" });
      expect([ran, new Set(output.map(({ id }) => id)).size]).toEqual([['read {"path":"a"}'], 2]);
      expect(requests[1].input).toEqual(input.with(-1, { ...input[2], output: expect.stringMatching(/^ok\n\n./) }));
    });

    test.each([
      ["a refusal", [message({ type: "refusal", refusal: "No." })]],
      ["a tool that the server ran", [{ type: "web_search_call" }, message("Found.")]],
    ])("%s is not asked again", async (_name, reply) => {
      const { ask, requests } = scripted([reply]);
      await ask({ stream, tool_choice: "required" });
      expect(requests).toHaveLength(1);
    });

    test("a call that ends the reasoning is asked for with on-lost-call", async () => {
      const { ask } = scripted([[reasoning(LEAK)], [SOUND]], { askAgain: "on-lost-call" });
      expect((await ask({ stream })).ran).toEqual(['read {"path":"a"}']);
    });
  });

  describe("a JSON answer", () => {
    const schema = fn("", { title: { type: "string" }, pages: { type: "integer" } }).parameters;
    const params = { stream, tools: [], text: { format: { type: "json_schema", name: "book", schema } } };
    const ANSWER = '{"title":"Tides","pages":5}';

    test.each([
      [[message(ANSWER)]],
      [[message(`\`\`\`json\n${ANSWER}\n\`\`\``)]],
      [[message(`Here is the record:\n${ANSWER}`)]],
      [[reasoning(ANSWER)]],
      [[reasoning(ANSWER), message("")]],
    ])("%# is read", async (reply) => {
      const { output } = await scripted([reply]).ask(params);
      const messages = output.filter(({ type }) => type === "message");
      expect(messages.map(({ content }) => JSON.parse(content[0].text))).toEqual([JSON.parse(ANSWER)]);
    });

    test("a thought in the text becomes a reasoning item, which never goes back to the server", async () => {
      const { ask, requests } = scripted([[message(`<think>It has five pages.</think>\n${ANSWER}`)]]);
      const { output, text: answer } = await ask(params);
      expect(output).toMatchObject([
        { type: "reasoning", summary: [{ text: "It has five pages." }] },
        { type: "message" },
      ]);
      expect(JSON.parse(answer)).toEqual(JSON.parse(ANSWER));
      await ask({ ...params, input: [USER, ...output, { type: "item_reference", id: output[0].id }, USER] });
      expect(requests[1].input).toEqual([USER, output[1], USER]);
    });

    test("structuredOutput: off leaves it", async () => {
      const sent = `Here is the record:\n${ANSWER}`;
      expect((await scripted([[message(sent)]], { structuredOutput: "off" }).ask(params)).text).toBe(sent);
    });

    if (stream) return;
    test("one that breaks its schema is repaired or asked for again, but not in a stored stream, whose id has gone out", async () => {
      const repaired = await scripted([[message("{'title': 'Tides', 'pages': '5'}")]]).ask(params);
      const faulty = '{"title":"Tides"}';
      const answerUnder = async (store: boolean) =>
        (await scripted([[message(faulty)], [message(ANSWER)]]).ask({ ...params, store })).text;
      expect([repaired.output_text, await answerUnder(false), await answerUnder(true)]).toEqual([
        ANSWER,
        ANSWER,
        stream ? faulty : ANSWER,
      ]);
    });
  });
});

describe("an error event", () => {
  const ERROR = { type: "error", code: "server_error", message: "XML syntax error on line 1" };
  const breaksAfter = (items, count: number) => () =>
    streamOf(sseOf([...eventsOf(responseOf(items, {}, "x")).slice(0, count), ERROR]));

  test.each([
    ["a text", [message("Reading the file.")], 6],
    ["a thought", [reasoning("I will read it.")], 6],
    ["a thought whose text has ended", [reasoning("Hm.")], 6],
    ["a call", [SOUND], 4],
  ])("inside %s is made up for, and every start has its stop", async (_name, items, count) => {
    const { ran, status } = await scripted([breaksAfter(items, count), [SOUND]]).ask({ stream: true });
    expect([ran.filter((one) => !one.includes("Refused.")), status]).toEqual([['read {"path":"a"}'], "completed"]);
  });

  test("reaches the client when the second request brings nothing", async () => {
    const { ask } = scripted([breaksAfter([], 2), () => new Response("Busy.", { status: 503 })]);
    await expect(ask({ stream: true })).rejects.toThrow(ERROR.message);
  });
});
