import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import {
  createServer,
  type IncomingMessage,
  type RequestListener,
  type RequestOptions,
  request,
  type Server,
} from "node:http";
import { type AddressInfo, connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import * as zlib from "node:zlib";
import OpenAI from "openai";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { scriptedServer } from "../../examples/support/scripted-server.js";
import { UsageError } from "../../src/cli/command.js";
import { proxy } from "../../src/cli/commands/proxy.js";
import { createProxy } from "../../src/hosts/proxy/server.js";
import { upstreamUrl } from "../../src/hosts/proxy/target.js";
import { startProxy } from "../support/proxy.js";
import { ASK, complete, event, LEAK } from "./fetch/support.js";

afterEach(() => vi.restoreAllMocks());

async function listen(server: Server): Promise<string> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function proxyFor(answer: RequestListener, repair = {}) {
  const upstream = createServer(answer);
  const origin = await listen(upstream);
  const lines: string[] = [];
  const warn = (line: string) => lines.push(line.replace(origin, "UPSTREAM"));
  const url = await listen(createProxy({ upstream: new URL(`${origin}/v1?key=secret`), maxBody: 2000, repair, warn }));
  const send = async (options: RequestOptions, body?: string) =>
    (await once(request(url, options).end(body), "response"))[0] as IncomingMessage;
  const chat = (signal?: AbortSignal) =>
    fetch(`${url}/v1/chat/completions`, { method: "POST", body: JSON.stringify(ASK), signal });
  return { upstream, origin, send, chat, lines };
}

test("the command serves the real client, streaming and not, logs no key, and stops on a signal", async () => {
  const upstream = await scriptedServer([{ text: LEAK }]);
  const dir = mkdtempSync(join(tmpdir(), "proxy-"));
  onTestFinished(() => upstream.close().then(() => rmSync(dir, { recursive: true })));
  const log = join(dir, "log.jsonl");
  const { line, url, stop } = await startProxy(upstream.url, "--leaked-calls=recover", "--log", log);
  expect(line).toMatch(/^Listening on http:\/\/127\.0\.0\.1:\d+\/v1 for /);

  const client = new OpenAI({ apiKey: "secret", baseURL: url });
  for (const stream of [false, true]) {
    const { ran, message, calls } = await complete(client, stream);
    expect(ran).toEqual(['read {"path":"é.txt"}']);
    const result = { role: "tool" as const, tool_call_id: calls[0]?.id ?? "", content: "ok" };
    await complete(client, stream, { messages: [...ASK.messages, message, result] });
    expect(upstream.requests.at(-1)?.messages.at(-1)?.content).toMatch(/^<repair_note>/);
  }
  await vi.waitFor(() => expect(readFileSync(log, "utf8").match(/recovered/g)).toHaveLength(4));
  expect(readFileSync(log, "utf8")).not.toContain("secret");
  expect(await stop()).toBe(0);
});

test.each([
  ["--upstream=ftp://127.0.0.1", "http or https"],
  ["--upstream=http://user:key@127.0.0.1", "no credentials"],
  ["--upstream=http://127.0.0.1/v1/chat/completions", "base URL"],
  ["--upstream=http://127.0.0.1/v1/messages", "without /messages"],
  ["--upstream=http://127.0.0.1/v1/responses/", "without /responses"],
  ["--apis=chat,gemini", "chat, messages, responses"],
  ["--max-asks=1.5", "whole number"],
  ["--port=70000", "--port"],
  ["--host=", "--host"],
  ["--max-body-mb=x", "--max-body-mb"],
  ["--leaked-calls=run", "strip, recover, off"],
  ["--disable-rules=nothing", "no rule"],
  ["--drain-seconds=", "--drain-seconds"],
  ["--drain-seconds=1e9", "--drain-seconds"],
  ["--tool-effects=tidy", "NAME=VALUE"],
  ["--tool-effects=tidy=erase", "read, write, destroy"],
  ["--unknown", "--unknown"],
])("the command rejects %s", async (flag, message) => {
  const error = await proxy.run(["--upstream=http://127.0.0.1", "--port=0", flag]).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toContain(message);
});

test.each([
  ["/v1", "/v1/models?a=1", "/v1/models?a=1"],
  ["/v1/", "/models", "/v1/models"],
  ["", "/v1/models", "/v1/models"],
  ["/api/v4?version=2", "/v1/models?a=1", "/api/v4/models?version=2&a=1"],
  ["/team", "/v1/models", "/team/v1/models"],
  ["/v1", "/v1beta/x", "/v1/v1beta/x"],
  ...["/v1/../x", "/%2E%2e/x", "/v1/..%2fx", "/v1\\..\\x", "/..", "//127.0.0.1/x", "*"].map((path) => ["/v1", path]),
])("under %j, the target %s goes to %s", (base, target, expected?: string) => {
  const origin = "http://127.0.0.1";
  expect(upstreamUrl(new URL(origin + base), target as string)?.href).toBe(expected && origin + expected);
});

test("forwards credentials and other routes, and no hop-by-hop header", async () => {
  const { send, origin } = await proxyFor(async (incoming, outgoing) => {
    const seen = { url: incoming.url, headers: incoming.headers, body: await text(incoming) };
    outgoing
      .writeHead(418, { "set-cookie": ["a=1", "b=2"], connection: "x-hop", "x-hop": "1" })
      .end(JSON.stringify(seen));
  });
  const headers = {
    authorization: "Bearer k",
    connection: "x-hop",
    "x-hop": "1",
    "proxy-authorization": "p",
    te: "trailers",
  };
  const response = await send({ method: "PUT", path: "/v1/files?a=1", headers }, "é");
  expect([response.statusCode, response.headers["set-cookie"], response.headers["x-hop"]]).toEqual([
    418,
    ["a=1", "b=2"],
    undefined,
  ]);
  const own = {
    host: new URL(origin).host,
    connection: "close",
    "accept-encoding": "identity",
    "content-length": "2",
  };
  expect(JSON.parse(await text(response))).toEqual({
    url: "/v1/files?key=secret&a=1",
    body: "é",
    headers: { ...own, authorization: "Bearer k" },
  });
});

test("follows no redirect, and answers bad requests itself", async () => {
  const other = vi.fn<RequestListener>((_incoming, outgoing) => outgoing.end());
  const elsewhere = await listen(createServer(other));
  const answer = vi.fn<RequestListener>((_incoming, outgoing) =>
    outgoing.writeHead(307, { location: elsewhere }).end(),
  );
  const { send } = await proxyFor(answer);
  const large = "x".repeat(2001);
  const responses = await Promise.all([
    send({ path: "/v1/models" }),
    send({ path: `${elsewhere}/v1/models` }),
    send({ path: "/v1/../admin" }),
    send({ headers: { host: "rebound.test" } }),
    send({ method: "POST" }, large),
    send({ method: "POST", headers: { "transfer-encoding": "chunked" } }, large),
  ]);
  expect(responses.map(({ statusCode }) => statusCode)).toEqual([307, 400, 400, 403, 413, 413]);
  expect([answer.mock.calls.length, other.mock.calls.length]).toEqual([1, 0]);
});

test.each([
  ["https://other.example", 403],
  ["http://127.0.0.1.other.example", 403],
  ["http://localhost.other.example", 403],
  ["http://192.168.1.5:3000", 403],
  ["null", 403],
  ["http://localhost:5173", 200],
  ["http://127.0.0.1:3000", 200],
  ["http://[::1]:3000", 200],
  ["https://tauri.localhost", 200],
  ["app://obsidian.md", 200],
  ["vscode-webview://1a2b", 200],
  ["file://", 200],
])("answers the origin %s with %i", async (origin, status) => {
  const answer = vi.fn<RequestListener>((_incoming, outgoing) => outgoing.end("{}"));
  const { send } = await proxyFor(answer);
  const { statusCode } = await send({ method: "POST", path: "/v1/chat/completions", headers: { origin } }, "{}");
  expect([statusCode, answer.mock.calls.length]).toEqual([status, status === 200 ? 1 : 0]);
});

describe("a compressed response", () => {
  const tool_calls = [{ id: "a", function: { name: "Read", arguments: '{"path":"a"}' } }];
  const plain = JSON.stringify({ choices: [{ message: { tool_calls } }] });

  test.each([
    ["gzip", zlib.gzipSync(plain)],
    ["X-Gzip", zlib.gzipSync(plain)],
    ["gzip", zlib.gzipSync(plain).subarray(0, -8)],
    ["deflate", zlib.deflateSync(plain)],
    ["deflate", zlib.deflateRawSync(plain)],
    ["br", zlib.brotliCompressSync(plain)],
    ["deflate, br", zlib.brotliCompressSync(zlib.deflateRawSync(plain))],
    ["identity", Buffer.from(plain)],
    ...(zlib.zstdCompressSync ? [["zstd", zlib.zstdCompressSync(plain)]] : []),
  ])("in %s is repaired (%#)", async (encoding, body) => {
    const headers = { "content-encoding": encoding, "content-length": body.length };
    const { chat } = await proxyFor((_incoming, outgoing) => outgoing.writeHead(200, headers).end(body));
    expect(await (await chat()).text()).toContain('"name":"read"');
  });

  test("that breaks off breaks off for the client too", async () => {
    const { chat } = await proxyFor((_incoming, outgoing) => {
      outgoing.writeHead(200, { "content-encoding": "gzip" });
      outgoing.write(zlib.gzipSync(plain).subarray(0, 30), () => outgoing.socket?.end());
    });
    await expect(chat().then((response) => response.text())).rejects.toThrow();
  });

  test("in an unknown encoding goes on as it came", async () => {
    const { send } = await proxyFor((_incoming, outgoing) =>
      outgoing.writeHead(200, { "content-encoding": "odd" }).end("abc"),
    );
    const response = await send({ method: "POST", path: "/v1/chat/completions" }, JSON.stringify(ASK));
    expect([response.headers["content-encoding"], await text(response)]).toEqual(["odd", "abc"]);
  });
});

test("passes on the newlines that pad a slow reply, and then repairs the reply", async () => {
  const { upstream, chat } = await proxyFor((_incoming, outgoing) => {
    outgoing.writeHead(200, { "content-type": "application/json" }).write("\n");
  });
  const [response, [, outgoing]] = await Promise.all([chat(), once(upstream, "request")]);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  expect((await reader.read()).value).toBe("\n");
  outgoing.write(" \n");
  expect((await reader.read()).value).toBe(" \n");
  const tool_calls = [{ id: "a", function: { name: "Read", arguments: '{"path":"a"}' } }];
  outgoing.end(JSON.stringify({ choices: [{ message: { tool_calls }, finish_reason: "tool_calls" }] }));
  let rest = "";
  for (let next = await reader.read(); !next.done; next = await reader.read()) rest += next.value;
  expect(JSON.parse(rest).choices[0].message.tool_calls[0].function.name).toBe("read");
});

test("--apis leaves the other APIs alone", async () => {
  const upstream = await scriptedServer([{ text: LEAK }]);
  const { url, stop } = await startProxy(upstream.url, "--apis=messages,responses");
  onTestFinished(() => stop().then(upstream.close));
  expect((await complete(new OpenAI({ apiKey: "none", baseURL: url }), false)).message.content).toBe(LEAK);
});

test("answers 502 with the cause when upstream is down", async () => {
  const { upstream, chat, lines } = await proxyFor(() => {});
  await once(upstream.close(), "close");
  const response = await chat();
  expect([response.status, (await response.json()).error.message]).toEqual([
    502,
    expect.stringContaining("ECONNREFUSED"),
  ]);
  expect(lines).toEqual(["A request to UPSTREAM failed: ECONNREFUSED."]);
});

const ERROR = { message: expect.any(String), type: expect.any(String) };

test.each([
  ["/v1/chat/completions", (code) => ({ error: { ...ERROR, code } })],
  ["/v1/messages?beta=true", (code) => ({ type: "error", error: { ...ERROR, code } })],
  ["/v1/responses", (code) => ({ error: { ...ERROR, code, param: null } })],
])("its own errors on %s have that API's shape, whether or not it is repaired", async (path, errorOf) => {
  const { upstream, send } = await proxyFor(() => {}, { apis: ["chat"] });
  await once(upstream.close(), "close");
  const bodyFor = async (body: string) => JSON.parse(await text(await send({ method: "POST", path }, body)));
  expect(await bodyFor("{}")).toEqual(errorOf("upstream_failed"));
  expect(await bodyFor("x".repeat(2001))).toEqual(errorOf("request_too_large"));
});

test.each([false, true])("cancels upstream when the client leaves, after the answer began: %s", async (hasBegun) => {
  const { upstream, chat, lines } = await proxyFor((_incoming, outgoing) => {
    if (hasBegun) outgoing.writeHead(200, { "content-type": "text/event-stream" }).write(event({ content: "Hi." }));
  });
  const leave = new AbortController();
  const asked = chat(leave.signal).catch(() => undefined);
  const [, outgoing] = await once(upstream, "request");
  if (hasBegun) await (await asked)?.body?.getReader().read();
  leave.abort();
  await once(outgoing, "close");
  expect([outgoing.writableFinished, lines]).toEqual([false, []]);
});

test("passes held text on, and then breaks the connection, when upstream breaks", async () => {
  const { chat, lines } = await proxyFor((_incoming, outgoing) => {
    outgoing.writeHead(200, { "content-type": "text/event-stream" });
    outgoing.write(event({ content: "<tool_call>{" }), () => outgoing.socket?.end());
  });
  let seen = "";
  const read = async () => {
    for await (const chunk of (await chat()).body ?? []) seen += Buffer.from(chunk);
  };
  await expect(read()).rejects.toThrow();
  expect(seen).toContain("<tool_call>{");
  expect(lines).toEqual(["A request to UPSTREAM broke off: ECONNRESET."]);
});

test.each([
  [503, ["A request to UPSTREAM got status 503."]],
  [401, []],
])("passes status %i on, and prints %j", async (status, printed) => {
  const { chat, lines } = await proxyFor((_incoming, outgoing) => outgoing.writeHead(status).end("Private words."));
  const response = await chat();
  expect([response.status, await response.text(), lines]).toEqual([status, "Private words.", printed]);
});

test("gets an answer from an upstream that drops each connection as it is used again", async () => {
  const used = new WeakSet();
  const { chat } = await proxyFor(({ socket }, outgoing) => {
    if (used.has(socket)) socket.destroy();
    else outgoing.setHeader("connection", "keep-alive").end("{}");
    used.add(socket);
  });
  for (let count = 0; count < 3; count++) expect(await (await chat()).text()).toBe("{}");
});

test("never resends a request that the upstream has read", async () => {
  let requests = 0;
  const { chat } = await proxyFor(async (incoming, outgoing) => {
    await text(incoming);
    if (++requests === 2) incoming.socket.destroy();
    else outgoing.end("{}");
  });
  expect([(await chat()).status, (await chat()).status, requests]).toEqual([200, 502, 2]);
});

describe("on SIGTERM", () => {
  /** The command, with one request that the upstream has not yet answered. */
  async function busyProxy(...flags: string[]) {
    const upstream = createServer();
    const { url, stop } = await startProxy(await listen(upstream), ...flags);
    const unused = connect(Number(new URL(url).port), "127.0.0.1");
    onTestFinished(() => void unused.destroy());
    await once(unused, "connect");
    const asked = fetch(`${url}/chat/completions`, { method: "POST", body: JSON.stringify(ASK) });
    const [, outgoing] = await once(upstream, "request");
    return { url, stop, unused, asked, outgoing };
  }

  test("it takes no new request, finishes the one in flight, and exits at once", async () => {
    const { url, stop, unused, asked, outgoing } = await busyProxy("--drain-seconds=600");
    const exit = stop();
    await expect(fetch(`${url}/models`)).rejects.toThrow();
    unused.write("POST /messages HTTP/1.1\r\nHost: localhost\r\n\r\n");
    expect(await text(unused)).toMatch(/^HTTP\/1.1 503 .*\{"type":"error",/s);
    outgoing.end('{"choices":[]}');
    const response = await asked;
    expect([await response.text(), response.headers.get("connection")]).toEqual(['{"choices":[]}', "close"]);
    expect(await exit).toBe(0);
  });

  test("a stream goes on to its end, through a second signal, and an unused connection is not waited for", async () => {
    const { stop, asked, outgoing } = await busyProxy("--drain-seconds=600");
    outgoing.writeHead(200, { "content-type": "text/event-stream" }).write(event({ content: "One." }));
    const response = await asked;
    stop();
    const exit = stop();
    outgoing.end(event({ content: "Two." }, "stop"));
    expect(await response.text()).toMatch(/One\..*Two\./s);
    expect(await exit).toBe(0);
  });

  test("it cuts off what is left at the limit, and says so", async () => {
    const stderr = vi.spyOn(console, "error").mockImplementation(() => {});
    const { stop, asked, outgoing } = await busyProxy("--drain-seconds=0.05");
    const [exit] = await Promise.all([stop(), expect(asked).rejects.toThrow(), once(outgoing, "close")]);
    expect([exit, stderr.mock.calls]).toEqual([0, [["tool-repair: Requests cut off after 0.05 s of draining: 1."]]]);
  });
});
