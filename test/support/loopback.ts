import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** Serves `answer` until the test ends, and resolves to the base URL. A request with no body gets a 404. */
export async function loopback(answer: (body, path: string) => Response | Promise<Response>): Promise<string> {
  const server = createServer(async (request, output) => {
    const body = await text(request);
    const response = body ? await answer(JSON.parse(body), request.url ?? "") : new Response(null, { status: 404 });
    output.writeHead(response.status, Object.fromEntries(response.headers));
    for await (const chunk of response.body ?? []) output.write(chunk);
    output.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
}
