// Model-written replies, under the default options.
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { scanAndHold, scanEveryWay } from "../support/scan.js";
import { chunk, converse, sse, WAYS } from "../support/server.js";

const BARE = '{"name": "read", "arguments": {"path": "a"}}';
const CALL = `<tool_call>${BARE}</tool_call>`;
const READ = { calls: [{ name: "read", input: '{"path":"a"}' }] };
const RAN = [["read", { path: "a" }]];
const DONE = { text: "Done." };
const BUSY = () => Response.json({ error: { message: "Busy." } }, { status: 503 });

/** What is shown at once, and the lost call with all that follows it. */
const LOST = [
  ["Sending it.\n", `${CALL}\nIt has been sent.`],
  ["", `${CALL}\n${CALL}<|im_end|>`],
  ["", `[${BARE}]`],
  ["", `[${BARE}]\nThis reads the file.`],
  ["", `${BARE} to see the file.`],
  ["我先看一下。", BARE],
  ["I will call ", `[${BARE}] and report back.`],
  ["Reading.\n\n", 'read(path="a")'],
  ["Reading.\n", BARE.slice(0, -4)],
  ["Reading. ", '<tool_call>{"name": "read", "arguments": {"path": "a"] ]}</tool_call> Done.'],
  ["Erasing.\n", CALL.replace("read", "erase")],
  ["Erasing.\n", "<function=erase><parameter=path>a long name</parameter></function>"],
  ["Reading.\n", "<parameter=path>\na\n</parameter>\n</function>\n</tool_call>"],
  ["I will read it:\n", "<tool_call>"],
  // Formats that no grammar reads.
  ["Reading.\n", "<use_mcp_tool>\n<tool_name>read</tool_name>\n<input>a</input>\n</use_mcp_tool>"],
  ["Reading.\n", `[TOOL_REQUEST]${BARE}[END_TOOL_REQUEST]`],
  ["", '[Tool call: read(path="a")]'],
  ["", '<tool_call>{"action": "read", "action_input": {"path": "a"}}</tool_call>'],
  ["", '{"thought": "I need it", "tool": "read", "path": "a"}'],
  ["", '{"name": "read", "arguments": {"path": "a"}, "reason": "To see it"}'],
  ["", '[{"name": "read", "arguments": ["a"]}]'],
  ["Reading.\n", '<read path="a"/>'],
  ["Reading.\n", "<read><path>a</path></read>\nOne moment."],
];

const ANSWERS = [
  `Like so:\n\`\`\`json\n${BARE}\n\`\`\``,
  `Send \`${BARE}\` to it.`,
  `Like so:\n\n    ${BARE}`,
  `The page says "send ${CALL} now".`,
  `<think>Maybe ${BARE}</think>No need.`,
  `{\n  "fixture": "a",\n  "expected": [\n    ${BARE}\n  ]\n}`,
  '{"name": "read", "version": "1.0.0"}',
  '{"name": "read", "description": "Reads", "parameters": {"path": "string"}}',
  '{"title": "How to read a file", "path": "a"}',
  '<tools>\n  <tool id="read" version="5.2"/>\n</tools>',
  "<site>\n<read><path>a</path></read>\n</site>",
  "<call-to-action>Click to read more</call-to-action>",
  "See [read](https://example.com) and [Functions](https://example.com) to read on.",
  "Done. read the rest in the manual.",
  "The marker is <tool_call>",
  "It ends with:\n</tool_call>",
  "结束标签是</tool_call>",
  '<function name="add">\n<body>a + b</body>\n</function>',
];

const MARKERS = [
  "<tool_call>",
  "<|tool_calls_section_begin|>",
  "<|tool_call|>\n",
  "[TOOL_CALLS]",
  "<｜DSML｜tool_calls>",
];

test.each(LOST)("after %j, %j is held at any chunking", (shown, held) => {
  expect(scanEveryWay(shown + held, scanAndHold)).toMatchObject({ shown, held });
});

test.each(ANSWERS)("nothing of %j is held or lost", (text) => {
  const nothing = { held: "", calls: [], passedOver: [], hasLoneMarker: false };
  expect(scanEveryWay(text, scanAndHold)).toMatchObject({ shown: text, ...nothing });
});

test("data that looks like the start of a call hides no later call", () => {
  expect(scanAndHold([`It gave {"input": 1, "output": 2}.\n${CALL}`]).calls).toHaveLength(1);
});

describe.each(WAYS)("$via, $mode", (way) => {
  let warned;
  beforeEach(() => {
    warned = [];
    vi.spyOn(console, "warn").mockImplementation((message) => warned.push(message));
    vi.stubGlobal("AI_SDK_LOG_WARNINGS", ({ warnings }) => warned.push(...warnings.map(({ message }) => message)));
  });
  afterEach(() => vi.restoreAllMocks().unstubAllGlobals());
  const run = (replies, settings?) => converse(way, replies, settings);

  // Each way plays a quarter of them.
  const share = LOST.filter((_, at) => at % WAYS.length === WAYS.indexOf(way));
  test.each(share)("after %j, %j goes only when a call replaces it", async (shown, held) => {
    const first = { text: shown + held };
    expect(await run([first, READ, DONE])).toMatchObject({ ran: RAN, text: `${shown}Done.` });
    expect(await run([first, BUSY])).toMatchObject({ ran: [], text: first.text, error: undefined });
  });

  test.each(MARKERS)("a lone %j always goes, and its call is asked for", async (marker) => {
    const first = { text: `I will look.${marker}` };
    expect(await run([first, READ, DONE])).toMatchObject({ ran: RAN, text: "I will look.Done." });
    expect(await run([first, BUSY])).toMatchObject({ text: "I will look.", error: undefined });
  });

  test("an answer replaces a call, unless that had words on both sides", async () => {
    const again = { text: "It is 4." };
    expect((await run([{ text: `${CALL}\nSent.` }, again])).text).toBe("It is 4.");
    expect((await run([{ text: `Looking.\n${CALL}` }, again])).text).toMatch(/^Looking\.\s+It is 4\.$/);
    for (const call of [CALL, BARE, CALL.replace('"a"', "]")]) {
      const text = `It writes:\n${call}\nThe server parses that.`;
      expect((await run([{ text }, again])).text).toBe(text);
    }
  });

  test.each([CALL, BARE])("on a step that allows no call, %j is replaced by words", async (text) => {
    const { ran, ...rest } = await run([{ text }, DONE], { toolChoice: "none" });
    expect({ ran, text: rest.text }).toEqual({ ran: [], text: "Done." });
  });

  test("a draft is shown as it was written and costs no request, and doesn't hide a lost call", async () => {
    const draft = `Maybe ${CALL}, but no.</think>`;
    expect(await run([{ text: `${draft}It is 4.` }, READ])).toMatchObject({ text: `${draft}It is 4.`, ran: [] });
    expect((await run([{ text: draft + CALL }, READ, DONE])).ran).toEqual(RAN);
  });

  test("beside a call that runs, only the markup goes, and the event says so", async () => {
    const { text, events, stored } = await run([{ text: `Reading. ${CALL} One moment.`, ...READ }, DONE]);
    expect(text).toBe("Reading.  One moment.Done.");
    expect(events).toMatchObject([{ outcome: "stripped", reason: "copy" }]);
    expect(stored[0].content.at(-1).type).toBe("tool-call");
    expect((await run([{ text: BARE, ...READ }, DONE])).text).toBe("Done.");
  });

  test("a call that is shown is not said to be removed", async () => {
    const { text, events } = await run([{ text: CALL }], { options: { askAgain: "off" } });
    expect({ text, events }).toMatchObject({ text: CALL, events: [{ outcome: "ignored", reason: "not-enabled" }] });
    if (way.via === "middleware") expect(warned).toEqual([expect.stringContaining("is left in the text")]);
  });

  test("a reply too long to hold goes out as it was written, and nothing of it runs or is asked for", async () => {
    const text = `${CALL}\n${"Sent. ".repeat(30)}${CALL}`;
    for (const leakedCalls of ["ask", "recover"]) {
      const seen = await run([{ text }, READ], { options: { leakedCalls, limits: { heldText: 150 } } });
      expect(seen).toMatchObject({ text, ran: [], events: [{ outcome: "limit" }], requests: { length: 1 } });
    }
  });

  if (way.mode === "stream")
    test("a stream that fails gives up what was held", async () => {
      const failing = () => sse(chunk({ role: "assistant", content: `A ${CALL} B` }), { error: { message: "Down." } });
      const pieces: string[] = [];
      await run([failing], { onChunk: ({ chunk: part }) => pieces.push(part.text ?? "") });
      expect(pieces.join("")).toBe(`A ${CALL} B`);
    });
});
