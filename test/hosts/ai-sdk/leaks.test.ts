import { extractReasoningMiddleware, jsonSchema, Output, simulateStreamingMiddleware } from "ai";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { builtInGrammars } from "../../../src/index.js";
import { call, DONE, MODES, runAgent } from "../../support/agent.js";
import { READ } from "../../support/schemas.js";

const BARE = '{"name": "read", "arguments": {"path": "/a"}}';
const CALL = `<tool_call>${BARE}</tool_call>`;
const LEAK = { text: `Reading. ${CALL}` };
const A = [["read", { path: "/a" }]];

describe.each(MODES)("%s", (mode) => {
  const recover = (reply, { options, ...settings } = {}) =>
    runAgent(mode, [reply, DONE], { options: { leakedCalls: "recover", ...options }, ...settings });

  test("strip removes markup, with a warning that names the option", async () => {
    const { ran, text, logged, events } = await runAgent(mode, [LEAK], {
      options: { leakedCalls: "strip", askAgain: "off" },
    });
    expect({ ran, text }).toEqual({ ran: [], text: "Reading. " });
    expect(logged).toEqual([expect.stringContaining('leakedCalls: "recover"')]);
    expect(events).toMatchObject([{ outcome: "stripped", tool: "read", grammar: "hermes", reason: "not-enabled" }]);
  });

  test("off leaves the text alone", async () => {
    expect(await recover(LEAK, { options: { leakedCalls: "off", askAgain: "on-error" } })).toMatchObject({
      ran: [],
      text: LEAK.text,
      events: [],
    });
  });

  test("a recovered call is repaired, runs under an id that Mistral takes, and gets a note and one event", async () => {
    const { ran, text, requests, results, events, result } = await recover({ text: LEAK.text.replace("path", "file") });
    expect({ ran, text }).toEqual({ ran: A, text: "Reading. Done." });
    expect(requests[1].messages[1].tool_calls[0].id).toMatch(/^[a-zA-Z\d]{9}$/);
    expect(results[0]).toMatch(/^<repair_note>You wrote this call as text.*\n.*"file".*<\/repair_note>\nok$/);
    expect(events).toMatchObject([{ outcome: "recovered", grammar: "hermes", rules: ["alias"] }]);
    expect((await result.steps)[0].finishReason).toBe("tool-calls");
  });

  test("a recovered call that is still invalid is passed on, and the model gets the error", async () => {
    const { ran, results } = await recover(
      { text: CALL.replace('"/a"', "null") },
      { schemas: { read: z.object({ path: z.string() }) } },
    );
    expect({ ran, results }).toEqual({
      ran: [],
      results: [expect.stringContaining("path: expected string, got null")],
    });
  });

  test.each([
    ["finish-reason", { ...LEAK, finish: "length" }, {}],
    ["finish-reason", { ...LEAK, finish: "content_filter" }, {}],
    ["tool-choice", LEAK, { toolChoice: "none" }],
    ["not-allowed", LEAK, { options: { recoverTools: ["grep"] } }],
    ["doubtful", { text: "<function=read><parameter=path>/</parameter></function>a</parameter></function>" }, {}],
  ])("the gate %s stops a call", async (reason, reply, settings) => {
    const { ran, events, logged } = await recover(reply, {
      ...settings,
      options: { askAgain: "off", ...settings.options },
    });
    expect({ ran, events }).toMatchObject({ ran: [], events: [{ outcome: "ignored", reason }] });
    expect(logged).toHaveLength(1);
  });

  test("a tool choice of one tool rules out the others", async () => {
    const reply = { ...LEAK, ...call("stat", { path: "/b" }) };
    const settings = {
      schemas: { read: jsonSchema(READ), stat: jsonSchema(READ) },
      toolChoice: { type: "tool", toolName: "stat" },
      stopWhen: () => true,
    };
    expect((await recover(reply, settings)).ran).toEqual([["stat", { path: "/b" }]]);
  });

  test("structured output is never scanned", async () => {
    expect(await recover({ text: BARE }, { output: Output.json() })).toMatchObject({ ran: [], text: BARE });
  });

  test("a text copy of a native call is removed, and a different call runs", async () => {
    const copy =
      "<tool_call>read<arg_key>path</arg_key><arg_value>/a</arg_value><arg_key>limit</arg_key><arg_value>5</arg_value></tool_call>";
    const native = call("read", { limit: "5", file: "/a" });
    expect(await recover({ ...native, text: copy })).toMatchObject({
      ran: [["read", { path: "/a", limit: 5 }]],
      text: "Done.",
    });
    expect((await recover({ ...native, text: copy.replace(">/a", ">/b") })).ran).toHaveLength(2);
  });

  test("a call printed twice in a row runs once", async () => {
    expect((await recover({ text: CALL + CALL.replace("path", "file") })).ran).toEqual(A);
  });

  test("a copy is known when the server has decoded its entities", async () => {
    const { ran } = await recover({ ...call("read", { path: "a & b" }), text: CALL.replace("/a", "a &amp; b") });
    expect(ran).toEqual([["read", { path: "a & b" }]]);
  });

  test("a tool with no validator gives the model the error of an invalid call in its note", async () => {
    expect((await recover({ text: CALL.replace('"/a"', "null") })).results[0]).toContain(
      "path: expected string, got null",
    );
  });

  test("a message with no marker is removed only when it is recovered", async () => {
    expect(await recover({ text: BARE })).toMatchObject({ ran: A, text: "Done." });
    for (const options of [
      { leakedCalls: "strip", askAgain: "on-error" },
      { recoverTools: [], askAgain: "on-error" },
    ]) {
      expect(await recover({ text: BARE }, { options: { ...options, askAgain: "off" } })).toMatchObject({
        ran: [],
        text: BARE,
      });
    }
    expect(await recover({ text: BARE, finish: "length" })).toMatchObject({ ran: [], text: BARE });
  });

  test("a call in reasoning runs only when it ends a response that holds nothing else", async () => {
    const reasoning = `I need it. ${CALL}\n`;
    expect((await recover({ reasoning, text: "\n" })).ran).toEqual(A);
    expect((await recover({ reasoning }, { options: { recoverFromReasoning: false } })).ran).toEqual([]);
    expect((await recover({ reasoning, text: "No need." })).ran).toEqual([]);
    expect((await recover({ reasoning: `${reasoning}No, wait.` })).ran).toEqual([]);
    expect((await recover({ reasoning, ...call("read", { path: "/b" }) })).ran).toEqual([["read", { path: "/b" }]]);
  });

  test("extractReasoningMiddleware goes after ours", async () => {
    const inner = [extractReasoningMiddleware({ tagName: "think" })];
    expect((await recover({ text: `<think>${CALL}</think>` }, { inner })).ran).toEqual(A);
    expect(await recover({ text: `<think>${CALL}</think>No.` }, { inner })).toMatchObject({ ran: [], text: "No." });
    expect((await recover({ text: `<think>Hm.</think>${CALL}` }, { inner })).ran).toEqual(A);
  });

  test("grammars can be picked and added", async () => {
    const mine = { id: "mine", open: /@@(?<name>\w{1,32}) /, body: { type: "json" }, after: /@@/ };
    const reply = { text: '@@read {"path": "/a"}@@' };
    expect(await recover(reply, { options: { grammars: [...builtInGrammars, mine] } })).toMatchObject({
      ran: A,
      text: "Done.",
    });
    expect(await recover(LEAK, { options: { grammars: ["dsml", mine], askAgain: "off" } })).toMatchObject({
      ran: [],
      text: LEAK.text,
    });
    expect((await recover(LEAK, { options: { grammars: ["hermes"] } })).ran).toEqual(A);
  });

  test("past the limit on held text, it is released whole", async () => {
    const { ran, text, events } = await recover(LEAK, { options: { limits: { heldText: 30 } } });
    expect({ ran, text, events }).toMatchObject({
      ran: [],
      text: LEAK.text,
      events: [{ outcome: "limit", reason: "heldText" }],
    });
  });
});

test("simulateStreamingMiddleware goes after ours", async () => {
  const settings = { options: { leakedCalls: "recover" }, inner: [simulateStreamingMiddleware()] };
  const { ran, text, requests } = await runAgent("stream", [LEAK, call("read", { file: "/a" }), DONE], settings);
  expect({ ran, text }).toEqual({ ran: [...A, ...A], text: "Reading. Done." });
  expect(requests[0].stream).toBeFalsy();
});
