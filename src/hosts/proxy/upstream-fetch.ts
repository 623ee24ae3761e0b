import * as http from "node:http";
import * as https from "node:https";
import { decoded } from "./encodings.js";
import { endToEndHeaders } from "./headers.js";

const NO_BODY = [204, 205, 304];
const PROBE_AFTER_MS = 30_000;

// Each request gets a connection of its own. An upstream may close an idle one just as we write to it, and that looks
// the same as a failure after it has acted, so the request could be neither trusted nor sent again.
const AGENTS = { http: new http.Agent({ keepAlive: false }), https: new https.Agent({ keepAlive: false }) };

/**
 * As much of `fetch` as the proxy needs. Node's own gives up after five minutes, which a local model can take,
 * and adds headers. This one never follows a redirect. `warn` gets one line for each request that fails.
 */
export function createUpstreamFetch(warn: (line: string) => void): typeof fetch {
  return async (input, init = {}) => {
    const url = new URL(String(input));
    let isReported = false;
    const report = (what: string): void => {
      // The path and the query may hold a key.
      if (!isReported && !init.signal?.aborted) warn(`A request to ${url.origin} ${what}.`);
      isReported = true;
    };
    const incoming = await send(url, init).catch((error: unknown) => {
      report(`failed: ${causeOf(error)}`);
      throw error;
    });
    const { statusCode: status = 502 } = incoming;
    if (status >= 500) report(`got status ${status}`);
    const headers = endToEndHeaders(incoming);
    if (init.method === "HEAD" || NO_BODY.includes(status)) {
      incoming.resume();
      return new Response(null, { status, headers });
    }
    const body = toWebStream(decoded(incoming, headers), incoming, (error) => report(`broke off: ${causeOf(error)}`));
    return new Response(body, { status, headers });
  };
}

function send(url: URL, { method, signal, ...init }: RequestInit): Promise<http.IncomingMessage> {
  const body = init.body as string | Uint8Array | undefined;
  const headers = new Headers(init.headers);
  headers.set("accept-encoding", "identity");
  headers.delete("content-length");
  if (body !== undefined) headers.set("content-length", String(Buffer.byteLength(body)));
  const [{ request }, agent] = url.protocol === "https:" ? [https, AGENTS.https] : [http, AGENTS.http];
  return new Promise((resolve, reject) => {
    const options = { method, agent, headers: Object.fromEntries(headers), signal: signal ?? undefined };
    const outgoing = request(url, options, resolve).on("error", reject);
    // TCP's own probes keep a long wait open through NAT, and notice a host that has gone.
    outgoing.setSocketKeepAlive(true, PROBE_AFTER_MS);
    outgoing.end(body);
  });
}

/** Only the code, since a message can quote a header. */
function causeOf(error: unknown): string {
  const { code, name } = error as NodeJS.ErrnoException;
  return code ?? name;
}

/** Unlike `Readable.toWeb`, it reads only when it is read from. `body` is what `source` decodes to. */
function toWebStream(
  body: AsyncIterable<Uint8Array>,
  source: http.IncomingMessage,
  onBreak: (error: unknown) => void,
): ReadableStream<Uint8Array> {
  const chunks = body[Symbol.asyncIterator]();
  let isCancelled = false;
  return new ReadableStream(
    {
      async pull(output) {
        const { done, value } = await chunks.next().catch((error: unknown) => {
          if (!isCancelled) onBreak(error);
          source.destroy();
          throw error;
        });
        if (done) output.close();
        else output.enqueue(value);
      },
      cancel() {
        isCancelled = true;
        source.destroy();
      },
    },
    { highWaterMark: 0 },
  );
}
