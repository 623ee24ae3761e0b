import { createOpenRouter } from "@openrouter/ai-sdk-provider";
import { jsonSchema } from "ai";
import { afterEach, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { MAX_EVENT_LENGTH } from "../../src/apis/http/sse.js";
import { createRepairFetch } from "../../src/hosts/fetch/index.js";
import { clientFor, complete, END, piece, START, through, sse as wire } from "../hosts/fetch/support.js";
import { converse, WAYS } from "../support/server.js";

afterEach(() => vi.restoreAllMocks());

const DONE = { text: "Done." };
const call = (name, input, finish) => ({ calls: [{ name, input }], finish });
const LEAK = '<tool_call>{"name":"read","arguments":{"path":"a"}}</tool_call>';
const PURGE = z.object({ days: z.number().optional(), dryRun: z.boolean().optional() });

describe.each(WAYS)("$via, $mode", (way) => {
  describe.each([
    ["zod", PURGE],
    ["unvalidated", jsonSchema(JSON.parse(JSON.stringify(z.toJSONSchema(PURGE))))],
  ])("a provider package that reads bad JSON as {}, and a %s tool", (_, purge) => {
    const run = (first, options) =>
      converse(way, [first, DONE], { provider: createOpenRouter, schemas: { purge }, options });

    test.each(["tool_calls", "stop"])("the text that streamed is repaired, under finish %s", async (finish) => {
      expect((await run(call("purge", '{"days": 30, "dryRun": True}', finish))).ran).toEqual([
        ["purge", { days: 30, dryRun: true }],
      ]);
    });

    test.each([
      ['{"days": 30, "dryRun": tr', {}, "cut off"],
      ['{"preview":true}', { strict: true }, "preview"],
    ])("%s runs nothing, and the model is told why", async (input, options, told) => {
      const { ran, requests } = await run(call("purge", input), options);
      expect(ran).toEqual([]);
      expect(requests[1].messages.at(-1).content).toContain(told);
      expect(requests[1].messages.at(-2).tool_calls[0].function.name).toBe("purge");
    });
  });

  test.each(["eos", "eos_token", "end_turn", "stop_sequence"])("%s is a normal stop", async (finish) => {
    for (const first of [
      call("read", '{"path":"a"}', finish),
      call("read", '{"file":"a"}', finish),
      { text: LEAK, finish },
    ]) {
      const { ran } = await converse(way, [first, DONE], { options: { leakedCalls: "recover" } });
      expect(ran).toEqual([["read", { path: "a" }]]);
    }
  });

  test.each(["model_length", "truncated", "error", "who_knows"])(
    "after %s nothing is repaired, and the call has a result",
    async (finish) => {
      const { ran, text } = await converse(way, [call("read", '{"file":"a"}', finish), DONE]);
      expect({ ran, text }).toEqual({ ran: [], text: "Done." });
    },
  );

  test.each([
    [{ text: '<tool_call>{"name":"read","arguments":{"path":"a' }, "cut-off"],
    [{ text: LEAK.replace("read", "erase") }, "unknown-tool"],
    [{ reasoning: `Hm.\n${LEAK}` }, "in-reasoning"],
  ])("%j is reported as ignored", async (first, reason) => {
    const { events, text } = await converse(way, [first], { options: { askAgain: "off" } });
    expect({ events, text }).toMatchObject({ events: [{ outcome: "ignored", reason }], text: first.text ?? "" });
  });

  test("a recovered call fires onInputStart", async () => {
    const onInputStart = vi.fn();
    await converse(way, [{ text: LEAK }, DONE], { options: { leakedCalls: "recover" }, onInputStart });
    expect(onInputStart.mock.calls).toEqual([["read"]]);
  });
});

describe("a stream of chat completions", () => {
  test.each([
    ["one index", 0, ["a", "b"]],
    ["no index", undefined, ["a", "b"]],
    ["one index and empty ids", 0, ["", ""]],
    ["no index and empty ids", undefined, ["", ""]],
  ])("valid calls with %s stay apart", async (_, index, ids) => {
    const body = START + ids.map((id, at) => piece(index, `{"path":"${at}"}`, "read", id)).join("") + END;
    const { ran, calls } = await complete(clientFor(createRepairFetch({ fetch: async () => wire(body) })), true);
    expect(ran).toEqual(['read {"path":"0"}', 'read {"path":"1"}']);
    expect(new Set(calls.map(({ id }) => id).filter(Boolean)).size).toBe(2);
  });

  test("a call in thousands of pieces, each with a new id, arrives whole", async () => {
    const pieces = Array.from({ length: 3000 }, (_, at) => piece(0, at ? "{x} " : '{"path":"', "read", `c${at}`));
    const body = START + pieces.join("") + piece(0, '"}') + END;
    const { ran } = await complete(clientFor(createRepairFetch({ fetch: async () => wire(body) })), true);
    expect(ran).toEqual([`read {"path":"${"{x} ".repeat(2999)}"}`]);
  });

  test("an event with no end is an error at the limit", async () => {
    const megabyte = new Uint8Array(1e6).fill(120);
    const response = await through(wire(new ReadableStream({ pull: (output) => output.enqueue(megabyte) })));
    await expect(response.text()).rejects.toThrow(`over ${MAX_EVENT_LENGTH} characters`);
  });

  test.each([
    ["a valid call runs", '{"days":1}', [["purge", { days: 1 }]]],
    ["a refusal still stops a tool that takes no arguments", '{"preview":true}', []],
  ])("when a call is so slow that its name has gone out, %s", async (_, input, expected) => {
    let now = Date.now();
    vi.spyOn(Date, "now").mockImplementation(() => now);
    const events = [START, piece(0, "", "purge", "a"), ...[...input].map((char) => piece(0, char)), END];
    const pull = (output) => {
      now += 600;
      if (events.length > 0) output.enqueue(new TextEncoder().encode(events.shift()));
      else output.close();
    };
    const slow = () => wire(new ReadableStream({ pull }, { highWaterMark: 0 }));
    const settings = {
      provider: createOpenRouter,
      schemas: { purge: PURGE },
      options: { strict: true },
      onChunk: vi.fn(),
    };
    const { ran } = await converse({ via: "fetch", mode: "stream" }, [slow, DONE], settings);
    expect(ran).toEqual(expected);
    expect(settings.onChunk.mock.calls.map(([{ chunk }]) => chunk.delta)).toContain(" ");
  });
});
