import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { chat } from "../../apis/chat/index.js";
import type { Wire } from "../../apis/http/wire.js";
import { createWrapper, type WrapperOptions } from "../fetch/create-wrapper.js";
import { createRepairFetch } from "../fetch/index.js";
import { endToEndHeaders } from "./headers.js";
import { hasForeignHost, hasForeignOrigin, isOnLoopback } from "./local-only.js";
import { upstreamUrl } from "./target.js";
import { createUpstreamFetch } from "./upstream-fetch.js";

export interface ProxyOptions {
  readonly upstream: URL;
  /** In bytes. */
  readonly maxBody: number;
  readonly repair: WrapperOptions;
  /** Takes one line for each upstream failure. It holds no key and no content. */
  readonly warn: (line: string) => void;
}

/** A request that the proxy answers itself. */
class ProxyError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** The fetch wrapper as a server that is not yet listening. */
export function createProxy({ upstream, maxBody, repair, warn }: ProxyOptions): Server {
  const send = createRepairFetch({ ...repair, fetch: createUpstreamFetch(warn) });
  // A client expects errors in the shape of its own API, even one that `apis` leaves out.
  const everyApi = createWrapper({});
  const wireOf = ({ url = "" }: IncomingMessage): Wire => everyApi.wireFor(url, "POST") ?? chat;

  async function forward(request: IncomingMessage, signal: AbortSignal): Promise<Response> {
    if (!server.listening) throw new ProxyError(503, "shutting_down", "The proxy is shutting down. Try again.");
    const url = upstreamUrl(upstream, request.url ?? "");
    if (!url) throw new ProxyError(400, "bad_path", "The request target must be a path with no dot segments.");
    if (isOnLoopback(server)) checkCaller(request);
    const body = await readBody(request, maxBody);
    return send(url, { method: request.method, headers: endToEndHeaders(request), body, signal });
  }

  const server = createServer(async (request, response) => {
    if (!server.listening) response.shouldKeepAlive = false;
    const left = new AbortController();
    response.on("close", () => {
      if (!response.writableFinished) left.abort();
    });
    try {
      await relay(await forward(request, left.signal), response, left.signal);
    } catch (error) {
      // Once the answer has begun, only a broken connection tells the client that it is not whole.
      if (response.headersSent) response.socket?.destroySoon();
      else reject(error instanceof ProxyError ? error : unreachable(upstream, error), wireOf(request), response);
    }
  });
  // Longer than clients keep an idle connection, so that they never write to one that is closing.
  server.keepAliveTimeout = 120_000;
  return server;
}

function checkCaller(request: IncomingMessage): void {
  if (hasForeignHost(request)) throw new ProxyError(403, "bad_host", "Use localhost or an IP address.");
  if (hasForeignOrigin(request))
    throw new ProxyError(403, "bad_origin", "On loopback, the proxy takes no request from a page on another site.");
}

async function readBody(request: IncomingMessage, limit: number): Promise<Buffer<ArrayBuffer> | undefined> {
  const tooLarge = new ProxyError(413, "request_too_large", `The request is over ${limit} bytes. See --max-body-mb.`);
  if (Number(request.headers["content-length"]) > limit) throw tooLarge;
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    length += chunk.length;
    if (length > limit) throw tooLarge;
    chunks.push(chunk);
  }
  return length > 0 ? Buffer.concat(chunks) : undefined;
}

async function relay(answer: Response, response: ServerResponse, signal: AbortSignal): Promise<void> {
  for (const [name, value] of answer.headers) response.appendHeader(name, value);
  response.writeHead(answer.status).flushHeaders();
  for await (const chunk of answer.body ?? []) {
    if (!response.write(chunk)) await once(response, "drain", { signal });
  }
  response.end();
}

function unreachable(upstream: URL, error: unknown): ProxyError {
  // A refused connection to a name with several addresses has a code and no message.
  const { message, code } = error as NodeJS.ErrnoException;
  return new ProxyError(502, "upstream_failed", `The request to ${upstream.origin} failed: ${message || code}`);
}

function reject({ status, code, message }: ProxyError, wire: Wire, response: ServerResponse): void {
  // Most clients read no answer until they have sent the whole request.
  response.req.resume();
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(wire.errorBody(code, message)));
}
