import { afterEach, expect, test, vi } from "vitest";
import { CallQueue } from "../../../src/driver/call-queue.js";
import { createRepairFetch, type RepairFetchOptions } from "../../../src/hosts/fetch/index.js";
import { clientFor, complete, END, event, LEAK, piece, START, sse, through } from "./support.js";

afterEach(() => vi.restoreAllMocks());

const assemble = (body: BodyInit, options?: RepairFetchOptions, params?: object) =>
  complete(clientFor(createRepairFetch({ fetch: async () => sse(body), ...options })), true, params);
const byteByByte = (text: string) =>
  new ReadableStream({
    start(output) {
      for (const byte of new TextEncoder().encode(text)) output.enqueue(Uint8Array.of(byte));
      output.close();
    },
  });

/** A server that sends only what the test tells it to. */
async function live() {
  const cancel = vi.fn();
  const start = vi.fn<(server: ReadableStreamDefaultController) => void>();
  const response = await through(sse(new ReadableStream({ start, cancel }, { highWaterMark: 100 })));
  const server = start.mock.calls[0]?.[0] as ReadableStreamDefaultController;
  const reader = (response.body as ReadableStream<Uint8Array>).getReader();
  const send = (text: string) => server.enqueue(new TextEncoder().encode(text));
  const next = async () => new TextDecoder().decode((await reader.read()).value);
  return { server, send, next, reader, cancel };
}

const CUSTOM = [{ id: "c", type: "custom", custom: { name: "sql", input: "" } }, { custom: { input: "SELECT 1" } }];
const CLEAN = [
  ": hello\n\n",
  START,
  event({ content: "Héllo 😀." }).replace("data:", "id: 7\ndata:").replaceAll(",", ", "),
  piece(0, "", "read", "a"),
  piece(0, '{"path": '),
  piece(0, '"é"}'),
  ...CUSTOM.map((call) => event({ tool_calls: [{ index: 1, ...call }] })),
  piece(2, "{}", "list", "b"),
  event({}, "tool_calls"),
  'data: {"choices": [], "usage": {"total_tokens": 1}}\n\nevent: other\ndata: not JSON\n\ndata: [DONE]\n\n',
].join("");

test.each(["\n", "\r\n", "\r"])("a clean stream with line ends %j is unchanged, however it is split", async (end) => {
  const text = CLEAN.replaceAll("\n", end);
  for (const body of [text, byteByByte(text)]) {
    const output = await (await through(sse(body))).text();
    expect(output.replaceAll(": keep-alive\n\n", "")).toBe(text);
  }
});

test("reads a BOM, CRLF and split characters, and a last event with no end", async () => {
  const text = `\uFEFF${event({ role: "assistant", content: `😀${LEAK}` })}${event({}, "stop").trim()}`;
  const result = await assemble(byteByByte(text.replaceAll("\n", "\r\n")), { leakedCalls: "recover" });
  expect(result).toMatchObject({ text: "😀", ran: ['read {"path":"é.txt"}'] });
});

test.each([
  ["interleaved", [piece(0, '{"file"', "read", "a"), piece(1, "{", "list", "b"), piece(0, ':"a"}'), piece(1, "}")]],
  ["with the name in parts", [piece(0, "", "re", "a"), piece(0, '{"file":"a"}', "ad"), piece(1, "{}", "list", "b")]],
  [
    "with the name repeated",
    [piece(0, '{"file"', "read", "a"), piece(0, ':"a"}', "read"), piece(1, "{}", "list", "b")],
  ],
])("repairs calls that come %s", async (_title, pieces) => {
  expect((await assemble(START + pieces.join("") + END)).ran).toEqual(['read {"path":"a"}', "list {}"]);
});

test.each([0, undefined])("tells calls apart by id when every index is %s", async (index) => {
  const body = piece(index, '{"file":"a"}', "read", "a") + piece(index, '{"file":"b"}', "read", "b") + END;
  const text = await (await through(sse(body))).text();
  expect(text.match(/path\\":\\"./g)).toEqual(['path\\":\\"a', 'path\\":\\"b']);
});

test("keeps a provider's fields on the call that they came with", async () => {
  const signed = { extra_content: { signature: "s" } };
  const body = START + piece(0, "", "read", "a") + piece(0, '{"path":"a"}{"path":"b"}', undefined, undefined, signed);
  const { calls } = await assemble(body + END);
  expect(calls).toMatchObject([{ id: "a", ...signed }, { id: expect.stringMatching(/^\w{9}$/) }]);
  expect(calls[1]).not.toHaveProperty("extra_content");
});

test("keeps the unknown fields of a chunk that it changes", async () => {
  const chunk = { extra: 1, choices: [{ index: 0, logprobs: 2, delta: { content: "a <tool_", other: 3 } }] };
  const text = await (await through(sse(`event: e\ndata: ${JSON.stringify(chunk)}\n\n`))).text();
  expect(text).toMatch(/^event: e\ndata: {"extra":1,.*"logprobs":2,"delta":{"content":"a ?","other":3}/);
});

test("repairs each of several choices, and retries none", async () => {
  const call = { index: 0, id: "a", type: "function", function: { name: "read", arguments: '{"file":"a"}' } };
  const body = [
    event({ role: "assistant", content: "None." }, "tool_calls", 0),
    event({ role: "assistant", tool_calls: [call] }, "tool_calls", 1),
  ];
  const { choices } = await assemble(body.join(""), {}, { n: 2 });
  expect(choices).toMatchObject([
    { finish_reason: "tool_calls", message: { content: "None." } },
    { message: { tool_calls: [{ function: { arguments: '{"path":"a"}' } }] } },
  ]);
});

test("text and the corrected name go on while arguments are held, with comments and spaces between", async () => {
  vi.spyOn(Date, "now").mockReturnValue(Date.now());
  const { send, next } = await live();
  send(piece(0, "{'pa", "functions.read", "a"));
  expect(await next()).toContain('"function":{"name":"read","arguments":""}');
  send(event({ content: "Still here." }));
  expect(await next()).toBe(event({ content: "Still here." }));
  const start = Date.now();
  vi.spyOn(Date, "now").mockReturnValue(start + 300);
  send(piece(0, "th'"));
  expect(await next()).toBe(": keep-alive\n\n");
  vi.spyOn(Date, "now").mockReturnValue(start + 1000);
  send(piece(0, ": 'a'}"));
  expect(await next()).toContain('"function":{"arguments":" "}');
  send(END);
  expect(await next()).toContain(JSON.stringify('{"path":"a"}'));
});

test("reads no further than it is read, and passes a cancellation on", async () => {
  const { server, send, next, reader, cancel } = await live();
  for (let count = 0; count < 10; count++) send(event({ content: "word." }));
  await next();
  await new Promise((resolve) => setTimeout(resolve, 10));
  expect(server.desiredSize).toBe(91);
  await reader.cancel("enough");
  expect(cancel).toHaveBeenCalledWith("enough");
});

test("releases held text before the error of a broken stream", async () => {
  const { server, send, next } = await live();
  send(event({ content: "Look.<tool_call>{" }));
  expect(await next()).toContain('"Look."');
  server.error(new Error("reset"));
  expect(await next()).toContain('"<tool_call>{"');
  await expect(next()).rejects.toThrow("reset");
});

test.each(['data: {"error":{"message":"no"}}\n\n', 'data: {"choi', ""])(
  "repairs nothing in a stream that stops at %j",
  async (last) => {
    vi.spyOn(console, "warn").mockImplementation(() => {});
    const body = event({ content: LEAK }) + piece(0, '{"Glob":"a"}', "list", "a") + last;
    const text = await (await through(sse(body), { leakedCalls: "recover" })).text();
    expect(text.match(/"tool_calls":.*/g)).toEqual([expect.stringContaining(JSON.stringify('{"Glob":"a"}'))]);
    expect(text.endsWith(last)).toBe(true);
  },
);

test("stops holding arguments at the limit", async () => {
  const body =
    START + piece(0, "", "read", "a") + piece(0, '{"file":"abcdefgh') + event({ content: "x" }) + piece(0, '"}') + END;
  const onRepair = vi.fn();
  expect(await (await through(sse(body), { limits: { inputLength: 10 }, onRepair })).text()).toBe(body);
  expect(onRepair.mock.calls).toMatchObject([[{ outcome: "limit" }]]);
});

test("a fault of ours lets the response go on as it came", async () => {
  vi.spyOn(console, "warn").mockImplementation(() => {});
  vi.spyOn(CallQueue.prototype, "release").mockImplementation(() => {
    throw new Error("bug");
  });
  const onRepair = vi.fn();
  const body = START + event({ content: "a<tool_" }) + piece(0, "", "read", "a") + piece(0, '{"file":"a"}') + END;
  expect(await assemble(body, { onRepair })).toMatchObject({ text: "a<tool_", ran: ['read {"file":"a"}'] });
  const whole = JSON.stringify({ choices: [{ message: { content: LEAK }, finish_reason: "stop" }] }, null, 1);
  expect(await (await through(new Response(whole), { onRepair })).text()).toBe(whole);
  expect(onRepair.mock.calls).toMatchObject([[{ outcome: "error" }], [{ outcome: "error" }]]);
});

test("sends a declined call's arguments as one piece, since some clients run the first part that parses", async () => {
  const drafts = ['{"path":"a"}', '{"limit":1}x'];
  const body = piece(0, "", "read", "a") + drafts.map((input) => piece(0, input)).join("") + END;
  expect(await (await through(sse(body))).text()).toContain(JSON.stringify(drafts.join("")));
});
