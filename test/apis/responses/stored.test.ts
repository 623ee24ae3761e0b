// Clients that leave the conversation with the server, and refer to it by ids.
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, Output, stepCountIs, streamText, tool } from "ai";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { rejection } from "../../../examples/support/scripted-server.js";
import { call, message, reasoning, respond, responseOf } from "./server.js";
import { LEAK, leak, MODES, resultFor, scripted, USER } from "./support.js";

const NOTED = expect.stringMatching(/^<repair_note>.*<\/repair_note>\nok$/s);
const FAULTY = { ...call("read", { file: "a" }), call_id: "call_8fK2pQ7zLm" };
const DONE = [message("Done.")];
const recover = { leakedCalls: "recover" };

/** A server that keeps what it wrote, and rejects an id that it doesn't know or a result that answers no call. */
function storing(replies, options = {}) {
  const [items, histories, seen] = [new Map(), new Map(), []];
  const answer = (body, turn: number) => {
    const key = body.conversation ?? body.previous_response_id;
    const before = histories.get(key) ?? (body.previous_response_id ? undefined : []);
    const own = body.input.map((item) => (item.type === "item_reference" ? items.get(item.id) : item));
    const history = [...(before ?? []), ...own];
    const isOrphan = (item) =>
      !item ||
      (item.output && !history.some((one) => `${one?.type}_output` === item.type && one.call_id === item.call_id));
    if (!before || history.some(isOrphan)) return Response.json({ error: { message: "Not found." } }, { status: 404 });
    seen.push(history);
    const reply = replies[turn] ?? DONE;
    if (typeof reply === "function") return reply();
    const response = responseOf(reply, {}, turn);
    for (const item of response.output) items.set(item.id, item);
    histories.set(body.conversation ?? response.id, [...history, ...response.output]);
    return respond(response, body.stream);
  };
  return { ...scripted([answer], options), seen };
}

describe.each(MODES)("$mode", ({ stream }) => {
  describe.each(["previous_response_id", "conversation"])("under %s", (field) => {
    const isChained = field === "previous_response_id";
    const start = { stream, ...(!isChained && { conversation: "conv_1" }) };

    /** All that the model reads once the client has answered the first response, and then after one more message. */
    async function converse(replies, options = {}, params = {}, result = "ok") {
      const server = storing(replies, options);
      const next = ({ id }, input) => server.ask({ ...start, ...(isChained && { [field]: id }), input });
      const first = await server.ask({ ...start, ...params });
      const second = await next(
        first,
        first.calls.map((one) => resultFor(one, result)),
      );
      await next(second, [USER]);
      expect(server.seen.at(-1).slice(0, -2)).toEqual(server.seen.at(-2));
      return server.seen.at(-2);
    }

    test("the model reads its own faulty call once, and the note", async () => {
      expect(await converse([[FAULTY]])).toMatchObject([USER, FAULTY, { output: NOTED }]);
    });

    test("a declined call keeps the client's error, since only the server has its arguments", async () => {
      const sent = { ...FAULTY, arguments: "{}" };
      const read = await converse([[sent]], {}, {}, "Error: invalid arguments");
      expect(read).toMatchObject([USER, sent, { output: "Error: invalid arguments" }]);
    });

    test("a recovered call goes before its result, since the server never had it", async () => {
      const recovered = call("read", { path: "é.txt" });
      expect(await converse([[message(LEAK)]], recover)).toMatchObject([
        USER,
        message(LEAK),
        recovered,
        { output: NOTED },
      ]);
    });

    test.each([false, true])("a custom call's result answers the function call, plainTools: %s", async (plainTools) => {
      const sent = { ...FAULTY, ...call("apply_patch", { input: "x" }) };
      expect(await converse([[sent]], { plainTools })).toMatchObject([USER, sent, { type: "function_call_output" }]);
    });

    test("a rejected call that ran brings along the input that the server never stored", async () => {
      const read = await converse([() => rejection(LEAK)]);
      expect(read).toMatchObject([USER, { name: "read" }, { output: NOTED }]);
    });

    if (isChained)
      test("a second request goes on from the same response, and the client from the second", async () => {
        const read = await converse([[message("No.")], [FAULTY]], {}, { tool_choice: "required" });
        expect(read).toMatchObject([{ content: expect.stringMatching(/^Go\.\n\n./) }, FAULTY, { output: NOTED }]);
      });

    if (!isChained)
      test("there is no second request, which would store the input twice", async () => {
        const { ask, requests } = storing([[message("No.")]]);
        await ask({ ...start, tool_choice: "required" });
        expect(requests).toHaveLength(1);
      });

    test("another key that gives the same ids gets nothing of ours", async () => {
      const { ask, requests } = scripted([() => rejection(LEAK), DONE]);
      const { id, calls } = await ask({ ...start, input: [{ ...USER, content: "Private." }] });
      const body = { ...start, ...(isChained && { [field]: id }), input: [resultFor(calls[0])] };
      await ask(body, "another key");
      await ask({ stream, input: [USER, { type: "item_reference", id: calls[0].id }] }, "another key");
      await ask(body);
      expect(requests.slice(1, 3).map(({ input }) => input)).toEqual([body.input, [USER]]);
      expect(requests[3].input[0].content).toBe("Private.");
    });
  });

  test("store: false is never remembered", async () => {
    const { ask, requests } = scripted([() => rejection(LEAK), DONE]);
    const { id, calls } = await ask({ stream, store: false });
    await ask({ stream, previous_response_id: id, input: [resultFor(calls[0])] });
    expect(requests[1]).toMatchObject({ previous_response_id: id, input: [resultFor(calls[0], NOTED)] });
  });

  describe("on a server that gives every response and call the same id", () => {
    const reply =
      (items, id = "resp_1") =>
      () =>
        respond(responseOf(items, { id }), stream);
    const secret = { ...FAULTY, arguments: '{"file":"FIRST"}' };
    const leaked = message(leak("read", { path: "FIRST" }));
    const failed = () =>
      respond(
        responseOf([], { id: "resp_1", status: "failed", error: { message: "XML syntax error on line 1" } }),
        stream,
      );

    test.each([
      ["a second request", "m", [reply([message("No.")]), reply([secret], "resp_FIRST")]],
      ["a second request after an error", "m", [failed, reply([secret], "resp_FIRST")]],
      ["a repair", "m", [reply([secret])]],
      ["a recovered call", "m", [reply([leaked])]],
      ["a recovered call with a numbered id", "kimi-k2", [reply([leaked])]],
      ["a rejected call with a numbered id", "kimi-k2", [() => rejection(leak("read", { path: "a" }))]],
      ["a call to a custom tool", "m", [reply([{ ...FAULTY, ...call("apply_patch", { input: "FIRST" }) }])]],
    ])("%s in one conversation gives another no link", async (_name, model, replies) => {
      const { ask, requests } = scripted([...replies, DONE], recover);
      const { calls } = await ask({ stream, model, tool_choice: "required", input: [{ ...USER, content: "FIRST" }] });
      expect(calls).toHaveLength(1);
      for (const call_id of [FAULTY.call_id, "functions.read:0"]) {
        const input = [{ type: "custom_tool_call_output", call_id, output: "ok" }];
        await ask({ stream, model, previous_response_id: "resp_1", input });
        expect(requests.at(-1)).toMatchObject({
          previous_response_id: "resp_1",
          input: [{ type: input[0].type, call_id }],
        });
        expect(JSON.stringify(requests.at(-1))).not.toContain("FIRST");
      }
    });

    test("a conversation keeps its link when another gets its response id", async () => {
      const { ask, requests } = scripted([reply([leaked]), reply(DONE)], recover);
      const { calls } = await ask({ stream, model: "kimi-k2" });
      await ask({ stream });
      await ask({ stream, model: "kimi-k2", previous_response_id: "resp_1", input: [resultFor(calls[0])] });
      expect(requests[2].input.map(({ call_id }) => call_id)).toEqual(["functions.read:0", "functions.read:0"]);
    });
  });

  test("after a restart, a call from a second reply still goes back under the server's own id", async () => {
    const { output, calls } = await scripted([[message("No.")], [FAULTY]]).ask({ stream, tool_choice: "required" });
    const { ask, requests } = scripted([DONE]);
    await ask({ stream, input: [USER, ...output, resultFor(calls[0])] });
    expect(requests[0].input.slice(-2).map(({ call_id }) => call_id)).toEqual([FAULTY.call_id, FAULTY.call_id]);
  });

  describe.each([true, false])("@ai-sdk/openai with store: %s", (store) => {
    async function run(replies, settings = () => ({})) {
      const { fetch, seen } = storing(replies, recover);
      const openai = createOpenAI({ apiKey: "none", baseURL: "http://127.0.0.1/v1", fetch });
      const ran = [];
      const execute = async (input) => ran.push(input) && "ok";
      const request = {
        model: openai.responses("m"),
        prompt: "Go.",
        tools: {
          read: tool({ inputSchema: z.object({ path: z.string() }), execute }),
          apply_patch: openai.tools.customTool({ description: "Edits files.", execute }),
        },
        providerOptions: { openai: { store } },
        stopWhen: stepCountIs(3),
        maxRetries: 0,
        ...settings(),
      };
      const result = stream ? streamText(request) : await generateText(request);
      return { result, text: await result.text, ran, read: seen.at(-1) };
    }

    test.each([
      ["a faulty call", [reasoning("Hm."), FAULTY], { path: "a" }],
      ["a leaked call", [message(`Reading.\n${LEAK}`)], { path: "é.txt" }],
      ["a function call to a custom tool", [call("apply_patch", { patch: "x" })], "x"],
    ])("runs %s, and sends the note", async (_name, reply, input) => {
      const { text, ran, read } = await run([reply]);
      expect([text, ran, read.at(-1).output]).toEqual(["Done.", [input], NOTED]);
    });

    test("reads a JSON answer after a thought", async () => {
      const output = Output.object({ schema: z.object({ pages: z.number() }) });
      const { result } = await run([[message('<think>Five.</think>{"pages":5}')]], () => ({ output }));
      expect([await result.output, await result.reasoningText]).toEqual([{ pages: 5 }, "Five."]);
    });
  });
});
