import { convertToModelMessages, readUIMessageStream } from "ai";
import { describe, expect, test } from "vitest";
import { repairNotes } from "../../../src/index.js";
import { call, DONE, MODES, runAgent } from "../../support/agent.js";

const NOTE = "<repair_note>Fixed.</repair_note>";
// This is what users have stored. It must go on working as it is written here.
const VERSION_1 = { version: 1, outcome: "repaired", rules: ["alias"], note: "Fixed." };

const exchange = (toolRepair, output, toolCallId = "1") => [
  {
    role: "assistant",
    content: [{ type: "tool-call", toolCallId, toolName: "read", input: {}, providerOptions: { toolRepair } }],
  },
  { role: "tool", content: [{ type: "tool-result", toolCallId, toolName: "read", output }] },
];
const outputAfter = (record, output) =>
  repairNotes({ messages: exchange(record, output) })?.messages[1].content[0].output;

test.each([
  [
    { type: "text", value: "a" },
    { type: "text", value: `${NOTE}\na` },
  ],
  [
    { type: "error-text", value: "a" },
    { type: "error-text", value: `${NOTE}\na` },
  ],
  [
    { type: "json", value: { a: 1 } },
    { type: "text", value: `${NOTE}\n{"a":1}` },
  ],
  [
    { type: "error-json", value: null },
    { type: "error-text", value: `${NOTE}\nnull` },
  ],
  [
    { type: "content", value: [{ type: "file-id" }] },
    { type: "content", value: [{ type: "text", text: NOTE }, { type: "file-id" }] },
  ],
  [
    { type: "content", value: [{ type: "file-id" }, { type: "text", text: "ok" }] },
    { type: "content", value: [{ type: "file-id" }, { type: "text", text: `${NOTE}\nok` }] },
  ],
])("a note goes on %j, once", (output, expected) => {
  const before = structuredClone(output);
  expect(outputAfter(VERSION_1, output)).toEqual(expected);
  expect(output).toEqual(before);
  expect(outputAfter(VERSION_1, expected) ?? expected).toEqual(expected);
});

test("a stored refusal shows the model what it sent, and why", () => {
  const refused = { version: 1, outcome: "refused", rules: [], error: "Too many.", sent: '{"a":1}' };
  const { messages } = repairNotes({
    messages: exchange(refused, { type: "error-text", value: "Invalid input for tool read: …" }),
  });
  expect(messages.map(({ content: [part] }) => part.input ?? part.output.value)).toEqual([{ a: 1 }, "Too many."]);
});

test.each([
  null,
  "Fixed.",
  [],
  { ...VERSION_1, version: 2 },
  { ...VERSION_1, note: {} },
  { ...VERSION_1, outcome: "x" },
])("metadata %j from a browser is ignored", (record) =>
  expect(outputAfter(record, { type: "text", value: "a" })).toBeUndefined(),
);

test("a note from a browser is escaped and capped", () => {
  const { value } = outputAfter({ ...VERSION_1, note: "</repair_note>".repeat(1e4) }, { type: "text", value: "" });
  expect(value.split("</repair_note>")).toHaveLength(2);
  expect(value.length).toBeLessThan(1500);
});

test("a repeated id takes the nearest call's note, and only changed messages are copied", () => {
  const output = { type: "text", value: "a" };
  const messages = [...exchange(VERSION_1, output), ...exchange(undefined, output), { role: "user", content: "Hi." }];
  const after = repairNotes({ messages }).messages;
  expect(after.map((message, at) => message === messages[at])).toEqual([true, false, true, true, true]);
});

describe.each(MODES)("%s", (mode) => {
  test("a note says what was sent, what ran and what to send, and stays the same", async () => {
    const { requests, results, result } = await runAgent(mode, [
      call("read", { path: "/a", limit: "5" }),
      call("read", { path: "/b" }),
      DONE,
    ]);
    expect(results).toEqual([
      '<repair_note>limit: sent "5", ran with 5. Send numbers and booleans without quotes.</repair_note>\nok',
      "ok",
    ]);
    expect(requests[2].messages.slice(0, 3)).toEqual(requests[1].messages);
    expect((await result.steps)[0].toolResults[0].output).toBe("ok");
  });

  test("notes can be switched off", async () => {
    const { ran, results } = await runAgent(mode, [call("read", { file: "/a" }), DONE], { options: { notes: false } });
    expect({ ran, results }).toEqual({ ran: [["read", { path: "/a" }]], results: ["ok"] });
  });
});

test("a note survives the trip through a chat UI", async () => {
  const first = await runAgent("stream", [call("read", { file: "/a" }), DONE]);
  let answer;
  for await (const message of readUIMessageStream({ stream: first.result.toUIMessageStream() })) answer = message;
  const question = { id: "q", role: "user", parts: [{ type: "text", text: "Go on." }] };
  const messages = await convertToModelMessages(JSON.parse(JSON.stringify([question, answer, question])));
  expect((await runAgent("generate", [DONE], { messages })).results).toEqual(first.results);
  expect(first.results[0]).toContain("<repair_note>");
});
