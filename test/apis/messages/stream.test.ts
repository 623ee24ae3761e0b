import { expect, test } from "vitest";
import { createRepairFetch } from "../../../src/hosts/fetch/index.js";
import { call, eventsOf, messageOf, sseOf, text, thinking } from "./server.js";
import { LEAK, MESSAGES_URL, post, slowly, streamed, wellFormed } from "./support.js";

const events = (blocks, reason?) => eventsOf(messageOf(blocks, reason));
const sound = () => call("read", '{"path": "a"}');
const faulty = () => call("read", '{"file": "a"}');
const RAN = { type: "tool_use", name: "read", input: { path: "a" } };
const SEARCH = [
  { type: "server_tool_use", id: "srvtoolu_1", name: "web_search", input: '{"query": "x"}' },
  { type: "web_search_tool_result", tool_use_id: "srvtoolu_1", content: [] },
];
const CITATION = { type: "content_block_delta", index: 0, delta: { type: "citations_delta", citation: { url: "u" } } };
const OVERLOADED = { type: "error", error: { type: "overloaded_error", message: "Overloaded" } };
const REJECTED = { type: "error", error: { type: "api_error", message: `Failed to parse input at pos 9: ${LEAK}` } };

/** As llama.cpp does, it signs and stops every block only at the end. */
function withLateStops(all) {
  const isLate = ({ type, delta }) => type === "content_block_stop" || delta?.type === "signature_delta";
  const body = all.slice(0, -2);
  return [...body.filter((event) => !isLate(event)), ...body.filter(isLate), ...all.slice(-2)];
}

/** As some bridges do, it sends each block whole in its start. */
function withWholeStarts(blocks) {
  const whole = blocks.map((block) => (block.input ? { ...block, input: JSON.parse(block.input) } : block));
  return events(blocks)
    .filter(({ type }) => type !== "content_block_delta")
    .map((event) => (event.content_block ? { ...event, content_block: whole[event.index] } : event));
}

const RESUMED = messageOf([{ ...faulty(), input: {}, caller: { type: "code_execution_20260120", tool_id: "s" } }]);

test.each([
  ["thinking, text and calls", events([thinking("Hm."), text("Reading it."), sound(), sound()])],
  ["blocks that we don't know", events([{ type: "redacted_thinking", data: "x" }, { type: "future" }, text("Hi.")])],
  ["a server's own tool", events([...SEARCH, text("Found.")])],
  ["a paused turn", events(SEARCH, "pause_turn")],
  ["a toolset's call", events([call("read", '{"file": "a"}', { toolset_name: "browser" })])],
  ["a call from the server's code", [{ type: "message_start", message: RESUMED }, { type: "message_stop" }]],
  ["a citation", events([text("Cited.")]).toSpliced(3, 0, CITATION)],
  ["an event that we don't know", events([text("Hi.")]).toSpliced(1, 0, { type: "future" })],
  ["an empty text", events([text(""), sound()])],
  ["late stops", withLateStops(events([thinking("Hm."), text("Reading."), sound(), sound()]))],
  ["whole starts", withWholeStarts([text("Reading."), sound()])],
  ["an error", [...events([text("Half")]).slice(0, -3), OVERLOADED]],
  ["a stream that breaks off", events([text("Half")]).slice(0, -3)],
])("%s: every byte is kept", async (_, given) => {
  expect(await streamed([given], { leakedCalls: "recover", strict: true })).toBe(sseOf(given));
});

test("a block that is removed or added moves the indexes of the others", async () => {
  const given = events([thinking("Hm."), text(LEAK), { type: "redacted_thinking", data: "x" }]);
  const body = await streamed([given], { leakedCalls: "recover" });
  expect(body.startsWith(sseOf(given.slice(0, 6)))).toBe(true);
  expect(await wellFormed(body)).toMatchObject({
    content: [thinking("Hm."), { type: "redacted_thinking", data: "x" }, RAN],
    stop_reason: "tool_use",
    usage: { input_tokens: 10, output_tokens: 5 },
  });
});

test.each([
  ["in order", events],
  ["with late stops", (blocks) => withLateStops(events(blocks))],
])("blocks %s keep their places round a repaired call", async (_, eventsFor) => {
  const body = await streamed([eventsFor([thinking("Hm."), text("One <"), faulty(), sound(), text("Two.")])]);
  expect((await wellFormed(body)).content).toMatchObject([thinking("Hm."), text("One <"), RAN, RAN, text("Two.")]);
});

test("text and arguments that came in a start are repaired too", async () => {
  const body = await streamed([withWholeStarts([text(`Reading.${LEAK}`), faulty()])]);
  expect((await wellFormed(body)).content).toMatchObject([text("Reading."), RAN]);
});

test("a call that is split in two gets a block of its own", async () => {
  const body = await streamed([events([call("read", '{"path": "a"}{"path": "b"}'), text("Both.")])]);
  expect((await wellFormed(body)).content).toMatchObject([RAN, { ...RAN, input: { path: "b" } }, text("Both.")]);
});

test("a call that is rescued from an error follows the block that the error broke", async () => {
  const body = await streamed([[...events([thinking("Hm.")]).slice(0, -3), REJECTED, { type: "message_stop" }]]);
  expect(await wellFormed(body)).toMatchObject({ content: [thinking("Hm."), RAN], stop_reason: "tool_use" });
});

test("a second response goes on where the first stopped", async () => {
  const body = await streamed([events([thinking("One.")], "tool_use"), events([thinking("Two."), sound()])]);
  expect((await wellFormed(body)).content).toMatchObject([thinking("One."), thinking("Two."), RAN]);
});

test("the first reply stands when a second request fails", async () => {
  const second = [...events([thinking("Two.")]).slice(0, -3), OVERLOADED];
  const body = await streamed([events([text("No.")]), second], {}, { tool_choice: { type: "any" } });
  expect(await wellFormed(body)).toMatchObject({ content: [text("No.")], stop_reason: "end_turn" });
});

test("a normal stop beside a call becomes tool_use", async () => {
  const given = events([sound()], "end_turn");
  const body = await streamed([given]);
  expect(body.startsWith(sseOf(given.slice(0, -2)))).toBe(true);
  expect((await wellFormed(body)).stop_reason).toBe("tool_use");
});

test("a call that the server never stopped gets no stop from us, since that would run it", async () => {
  const given = events([sound()], "max_tokens").filter(({ type }) => type !== "content_block_stop");
  expect(await streamed([given])).toBe(sseOf(given));
});

test("a JSON answer is repaired, and its thought becomes thinking", async () => {
  const schema = { type: "object", properties: { n: { type: "number" } }, required: ["n"] };
  const request = { tools: undefined, output_config: { format: { type: "json_schema", schema } } };
  const body = await streamed([events([text('<think>Count them.</think>```json\n{"n": 2}\n```')])], {}, request);
  const { content, stop_reason } = await wellFormed(body);
  expect([content[0].thinking, JSON.parse(content[1].text), stop_reason]).toEqual([
    "Count them.",
    { n: 2 },
    "end_turn",
  ]);
});

test("a slow call sends pings, and can still be refused", async () => {
  const slow = slowly([call("read", '{"path": "a", "follow": true}')], 1000);
  const wrapped = createRepairFetch({ strict: true, fetch: async () => slow });
  const body = await (await wrapped(MESSAGES_URL, post({ stream: true }))).text();
  expect(body).toMatch(/^(?:event: ping\n.*\n\n){3,}event: content_block_start/m);
  expect((await wellFormed(body)).content).toMatchObject([{ name: expect.stringMatching(/^refused_/), input: {} }]);
});

test("a call that takes minutes also sends an event that Claude Code counts", async () => {
  const wrapped = createRepairFetch({
    fetch: async () => slowly([call("read", `{"path": "${"a".repeat(70)}"}`)], 60_000),
  });
  const body = await (await wrapped(MESSAGES_URL, post({ stream: true }))).text();
  const held = body.slice(0, body.indexOf("content_block_start"));
  expect(held.match(/(?<=^event: )(?!ping)\w+/gm)).toEqual([
    "message_start",
    "message_delta",
    "message_delta",
    "message_delta",
  ]);
});
