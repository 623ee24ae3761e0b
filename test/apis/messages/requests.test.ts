import { expect, test } from "vitest";
import { createRepairFetch } from "../../../src/hosts/fetch/index.js";
import { bodyOf, call, messageOf, scripted, text, thinking } from "./server.js";
import { ASK, LEAK, MESSAGES_URL, post, READ } from "./support.js";

const CACHED = { cache_control: { type: "ephemeral" } };

function session(replies, options = {}) {
  const { fetch, requests } = scripted(replies);
  const wrapped = createRepairFetch({ ...options, fetch });
  const raw = async (request = {}, url = MESSAGES_URL) => (await wrapped(url, post(request))).text();
  return { requests, raw, send: async (request = {}, url?) => JSON.parse(await raw(request, url)) };
}

/** The result of a repaired call, as the server gets it. */
async function resultSent(fields) {
  const { send, requests } = session([[call("read", '{"file": "a"}')]]);
  const { content } = await send();
  const result = { type: "tool_result", tool_use_id: content[0].id, ...fields };
  await send({ messages: [...ASK.messages, { role: "assistant", content }, { role: "user", content: [result] }] });
  return requests[1].messages[2].content[0];
}

test("a note goes ahead of a result's blocks, and cache markers stay", async () => {
  const content = [{ type: "image", source: { type: "base64", data: "AA==" }, ...CACHED }];
  expect(await resultSent({ content, ...CACHED })).toMatchObject({
    content: [text(expect.stringContaining("<repair_note>")), ...content],
    ...CACHED,
  });
});

test("a result with a tool_reference takes no note", async () => {
  const content = [{ type: "tool_reference", tool_name: "read" }];
  expect((await resultSent({ content })).content).toEqual(content);
});

test("a history that servers reject is mended", async () => {
  const use = (name, input) => ({ role: "assistant", content: [{ type: "tool_use", id: "same", name, input }] });
  const result = { role: "user", content: [{ type: "tool_result", tool_use_id: "same", content: "No." }] };
  const silence = { role: "assistant", content: [{ ...text(""), ...CACHED }] };
  const { send, requests } = session([]);
  await send({
    messages: [...ASK.messages, use("read", "a.txt"), result, use("", {}), result, silence, ...ASK.messages],
  });
  const blocks = requests[0].messages.slice(1, -1).map(({ content }) => content[0]);
  expect(blocks).toMatchObject([
    { id: "same", input: { arguments: "a.txt" } },
    { tool_use_id: "same" },
    { id: expect.not.stringMatching("same"), name: "unnamed_tool" },
    { tool_use_id: blocks[2].id },
    { text: "(no reply)", ...CACHED },
  ]);
});

test("a model that copies anchors sees none in its tools", async () => {
  const schema = (id) => ({ type: "object", properties: { id: { type: "string", ...id } } });
  const anchored = { pattern: "^[a-z]+$" };
  const fields = (id) => ({
    tools: [{ name: "find", input_schema: schema(id), ...CACHED }, { type: "web_search_20250305" }],
    output_config: { effort: "low", format: { type: "json_schema", schema: schema(anchored) } },
  });
  const { send, requests } = session([[text("{}")]]);
  await send({ model: "kimi-k2", ...fields(anchored) });
  expect(requests).toEqual([
    { ...ASK, model: "kimi-k2", ...fields({ description: "Must match the pattern: [a-z]+" }) },
  ]);
});

test("a whole response keeps its bytes, or at least the digits of what we don't change", async () => {
  const sound = messageOf([thinking("Hm."), call("read", '{"path": "a",  "limit": 12345678901234567890}')]);
  const { raw } = session([sound, [...sound.content, call("read", '{"path": "a", "limit": 5000.0}')]]);
  expect(await raw()).toBe(bodyOf(sound));
  expect(await raw()).toMatch(/"limit":12345678901234567890}.*"limit":5000}/);
});

const system = (...content) => ({ messages: [...ASK.messages, { role: "system", content }] });
const ADDITION = { type: "tool_addition", tool: { type: "tool_definition", definition: READ } };
const REMOVAL = { type: "tool_removal", tool: { type: "tool_reference", name: "read" } };

test.each([
  ["that a message adds", { tools: [], ...system(ADDITION) }, true],
  ["that a compaction adds", { tools: [], ...system({ type: "compaction", tool_changes: [ADDITION] }) }, true],
  ["that a message removes", system(REMOVAL), false],
  ["that is removed and added again", system(REMOVAL, { ...REMOVAL, type: "tool_addition" }), true],
  ["that only code may call", { tools: [{ ...READ, allowed_callers: ["code_execution_20260120"] }] }, false],
])("a leaked call to a tool %s", async (_, request, runs) => {
  const { stop_reason } = await session([[text(LEAK)]], { leakedCalls: "recover" }).send(request);
  expect(stop_reason).toBe(runs ? "tool_use" : "end_turn");
});

test.each([
  ["count_tokens", {}, {}, `${MESSAGES_URL}/count_tokens`],
  ["another service's messages", {}, { model: undefined }, MESSAGES_URL],
  ["a thread that the server keeps", {}, { thread: { type: "create" } }, MESSAGES_URL],
  ["an API that is switched off", { apis: ["chat"] }, {}, MESSAGES_URL],
])("%s passes through", async (_, options, request, url) => {
  const reply = messageOf([call("read", '{"file": "a"}')]);
  const messages = [...ASK.messages, { role: "assistant", content: "" }];
  const { raw, requests } = session([reply], options);
  expect(await raw({ ...request, messages }, url)).toBe(bodyOf(reply));
  expect(requests[0].messages).toEqual(messages);
});
