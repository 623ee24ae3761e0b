import { gzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { createRepairFetch } from "../../../src/hosts/fetch/index.js";
import { ASK, CHAT_URL, LEAK, scripted, through } from "./support.js";

const BODY = JSON.stringify({ ...ASK, model: "kimi-k2" });
const post = (body: unknown) => ({ method: "post", body, duplex: "half" }) as RequestInit;
const completion = (message: object) =>
  JSON.stringify({ choices: [{ message, finish_reason: "tool_calls" in message ? "tool_calls" : "stop" }] }, null, 1);

test.each<[string, () => Parameters<typeof fetch>]>([
  ["a URL with a query", () => [new URL(`${CHAT_URL}?api-version=1`), post(BODY)]],
  ["bytes", () => [CHAT_URL, post(new TextEncoder().encode(BODY))]],
  ["a Blob", () => [CHAT_URL, post(new Blob([BODY]))]],
  ["a stream", () => [CHAT_URL, post(new Blob([BODY]).stream())]],
  ["a Request", () => [new Request(CHAT_URL, post(BODY))]],
  ["a Request with an init", () => [new Request(CHAT_URL, post("{}")), { body: BODY }]],
])("takes %s, and can send it twice", async (_title, args) => {
  for (const profiles of [undefined, []]) {
    const script = [{ finish: "tool_calls" }, { calls: [{ name: "Read", input: '{"path":"a"}' }] }];
    const { fetch, requests } = scripted(script, { profiles });
    expect(await (await fetch(...args())).text()).toContain('"name":"read"');
    expect(requests.map((request) => JSON.stringify(request).includes("^.+$"))).toEqual([!!profiles, !!profiles]);
  }
});

test.each<[string, string, RequestInit]>([
  ["another route", "http://127.0.0.1/v1/embeddings?next=/chat/completions", post(BODY)],
  ["another method", CHAT_URL, {}],
  ["a body that is not JSON", CHAT_URL, post("{")],
  ["a form", CHAT_URL, post(new FormData())],
  ["bytes that are not text", CHAT_URL, post(Uint8Array.of(0x1f, 0x8b, 0xff))],
])("leaves %s alone", async (_title, url, init) => {
  const response = new Response(completion({ content: LEAK }));
  const fetch = vi.fn(async (..._args: unknown[]) => response);
  expect(await createRepairFetch({ fetch })(url, init)).toBe(response);
  expect(fetch.mock.calls[0]?.[1]).toBe(init);
});

test.each([
  ["an error", () => new Response(completion({ content: LEAK }), { status: 500 })],
  ["text that is not JSON", () => new Response("<html>")],
  ["odd choices", () => Response.json({ choices: [null, 1, { message: { tool_calls: [null], content: 3 } }] })],
  ["a clean call", () => new Response(completion({ tool_calls: [{ function: { name: "list", arguments: "{ }" } }] }))],
  [
    "a custom tool's call",
    () => new Response(completion({ tool_calls: [{ type: "custom", custom: { name: "Read" } }] })),
  ],
])("returns the server's own status, headers and bytes for %s", async (_title, make) => {
  const seen = async (response: Response) => [response.status, [...response.headers], await response.text()];
  expect(await seen(await through(make()))).toEqual(await seen(make()));
});

test("a changed request keeps its headers and long numbers, and loses its old length", async () => {
  const fetch = vi.fn<typeof globalThis.fetch>(async () => Response.json({}));
  const body = BODY.replace("{", '{"seed":9223372036854775807,');
  const headers = { authorization: "Bearer k", "content-length": String(body.length) };
  await createRepairFetch({ fetch })(CHAT_URL, { ...post(body), headers });
  const sent = fetch.mock.calls[0]?.[1];
  expect(sent?.body).toMatch(/^\{"seed":9223372036854775807,/);
  expect(sent?.body).not.toContain("^.+$");
  expect(Object.fromEntries(sent?.headers as Headers)).toEqual({
    authorization: "Bearer k",
    "content-type": "application/json",
  });
});

test("a compressed request goes on as it came, with one warning", async () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  const fetch = vi.fn<typeof globalThis.fetch>(async () => Response.json({}));
  const wrapped = createRepairFetch({ fetch });
  const init = { ...post(gzipSync(BODY)), headers: { "content-encoding": "gzip" } };
  for (let count = 0; count < 2; count++) await wrapped(CHAT_URL, init);
  expect(fetch.mock.calls[1]?.[1]).toBe(init);
  expect(warn.mock.calls).toEqual([[expect.stringContaining("compressed request")]]);
  warn.mockRestore();
});

test("a Request is read without a clone, and can still be sent", async () => {
  const body = JSON.stringify(ASK);
  const request = Object.assign(new Request(CHAT_URL, post(body)), { clone: vi.fn() });
  const echoed = await createRepairFetch({ fetch: async (sent) => new Response(await sent.text()) })(request);
  expect([await echoed.text(), request.clone.mock.calls]).toEqual([body, []]);
});

test("a signed request is not changed", async () => {
  const { fetch, requests } = scripted([{}]);
  await fetch(CHAT_URL, { ...post(BODY), headers: { authorization: "AWS4-HMAC-SHA256 Credential=test" } });
  expect(requests).toEqual([JSON.parse(BODY)]);
});

test("a changed response keeps unknown fields and headers, and loses its old length and encoding", async () => {
  const call = '{"id":"a","extra":1,"function":{"name":"read","arguments":"{\\"file\\":\\"a\\"}"}}';
  const body = `{"trace":12345678901234567890,"choices":[{"logprobs":null,"message":{"tool_calls":[${call}],"x":2}}]}`;
  const kept = { "content-type": "application/json", "x-request-id": "7" };
  const headers = { ...kept, "content-length": "9", "content-encoding": "gzip" };
  const response = await through(new Response(body, { headers }));
  expect(await response.text()).toBe(body.replace("file", "path"));
  expect(Object.fromEntries(response.headers)).toEqual(kept);
});

test.each([
  ["content parts", { content: [{ type: "thinking" }, { type: "text", text: LEAK }] }],
  ["the reasoning field", { content: null, reasoning: LEAK }],
])("recovers a call from %s", async (_title, message) => {
  const response = await through(new Response(completion(message)), { leakedCalls: "recover" });
  expect((await response.json()).choices[0].message.tool_calls).toMatchObject([{ function: { name: "read" } }]);
});
