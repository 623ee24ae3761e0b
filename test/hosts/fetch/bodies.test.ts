// Whole bodies that are slow, break off or are cancelled.
import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createRepairFetch } from "../../../src/hosts/fetch/index.js";
import { ASK, CHAT_URL, END, START, sse, through } from "./support.js";

const PHANTOM = JSON.stringify({ choices: [{ message: { content: null }, finish_reason: "tool_calls" }] });
const JSON_TYPE = { "content-type": "application/json" };
const post = (more = {}) => ({ method: "POST", body: JSON.stringify({ ...ASK, ...more }) });

async function serve(answer): Promise<string> {
  const server = createServer((request, response) => request.resume().on("end", () => answer(response)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/v1/chat/completions`;
}

test.each([200, 400, 404, 424])("a response with status %i is read without a clone", async (status) => {
  const response = Object.assign(new Response('{"a": 1}', { status }), { clone: vi.fn() });
  const got = await through(response);
  expect([got.status, await got.text(), response.bodyUsed, response.clone.mock.calls]).toEqual([
    status,
    '{"a": 1}',
    true,
    [],
  ]);
});

describe.each([
  ["a body", 200, '{"choi'],
  ["a padded body", 200, " "],
  ["an error's body", 400, '{"err'],
])("%s", (_title, status, start) => {
  const errorOf = (send, url, signal?) =>
    send(url, { ...post(), signal })
      .then((response) => response.text())
      .catch(({ name, message }) => ({ name, message }));

  test("that times out gives the error of plain fetch", async () => {
    const url = await serve((response) => response.writeHead(status, JSON_TYPE).write(start));
    const [ours, plain] = await Promise.all(
      [createRepairFetch(), fetch].map((send) => errorOf(send, url, AbortSignal.timeout(500))),
    );
    expect([ours, ours.name]).toEqual([plain, "TimeoutError"]);
  });

  test("that breaks off gives the error of plain fetch", async () => {
    const url = await serve((response) =>
      response.writeHead(status, JSON_TYPE).write(start, () => response.socket.end()),
    );
    const ours = await errorOf(createRepairFetch(), url);
    expect([ours, ours.name]).toEqual([await errorOf(fetch, url), "TypeError"]);
  });
});

test("an abort during the second reply's body is still an abort", async () => {
  const abort = new AbortController();
  let count = 0;
  const url = await serve((response) => {
    if (count++ === 0) return response.writeHead(200, JSON_TYPE).end(PHANTOM);
    response.writeHead(200, JSON_TYPE).write("{", () => setTimeout(() => abort.abort(), 100));
  });
  await expect(createRepairFetch()(url, { ...post(), signal: abort.signal })).rejects.toMatchObject({
    name: "AbortError",
  });
});

test.each([
  ["stream", true, () => sse(START + END)],
  ["padded body", false, () => new Response(ReadableStream.from([" ", PHANTOM]).pipeThrough(new TextEncoderStream()))],
])("cancelling a %s aborts the second request", async (_title, stream, first) => {
  const signals = [];
  const server = async (_url, { signal }) => {
    if (signals.push(signal) === 1) return first();
    throw await once(signal, "abort");
  };
  const reader = (await createRepairFetch({ fetch: server })(CHAT_URL, post({ stream }))).body.getReader();
  const drained = (async () => {
    while (!(await reader.read()).done);
  })();
  await vi.waitFor(() => expect(signals).toHaveLength(2), 5000);
  await reader.cancel();
  await drained;
  expect(signals[1].aborted).toBe(true);
});
