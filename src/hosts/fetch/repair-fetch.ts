import type { Wrapper } from "../../apis/http/wrapper.js";
import { FUNCTION } from "../../base/option-checks.js";
import { createWrapper, type WrapperOptions } from "./create-wrapper.js";

export interface RepairFetchOptions extends WrapperOptions {
  /** The function to wrap. Default: the global `fetch`. */
  fetch?: typeof fetch;
}

type Input = Parameters<typeof fetch>[0];

/** Wraps `fetch` so that any client of the chat-completions, Messages or Responses API gets repaired tool calls. */
export function createRepairFetch(options: RepairFetchOptions = {}): typeof fetch {
  const wrapper = createWrapper(options, { fetch: FUNCTION });
  // Read now, so that the result can itself become the global `fetch`.
  return wrapFetch(options.fetch ?? globalThis.fetch, wrapper);
}

export function wrapFetch(send: typeof fetch, wrapper: Wrapper): typeof fetch {
  return async (input, given) => {
    const request = requestOf(input);
    const wire = wrapper.wireFor(request?.url ?? String(input), given?.method ?? request?.method ?? "GET");
    if (!wire) return send(input, given);
    const { text, init } = await readBody(request, given);
    const headers = new Headers(init?.headers ?? request?.headers);
    const prepared =
      text === undefined ? undefined : wrapper.prepare(wire, text, headers, request?.url ?? String(input));
    if (!prepared) return send(input, init);

    const sendAnew = (body: string, signal?: AbortSignal): Promise<Response> => {
      headers.delete("content-length");
      if (!headers.has("content-type")) headers.set("content-type", "application/json");
      const changed = { ...init, headers, body, ...(signal && { signal }) };
      return request ? send(new Request(request, changed), init && changed) : send(input, changed);
    };
    const response = await (prepared.body === text ? send(input, init) : sendAnew(prepared.body));
    return prepared.repair(response, { send: sendAnew, signal: init?.signal ?? request?.signal });
  };
}

function requestOf(input: Input): Request | undefined {
  return typeof input === "object" && "url" in input ? input : undefined;
}

/** The body as text, if it is text, and an `init` whose body can still be sent. */
async function readBody(request?: Request, init?: RequestInit): Promise<{ text?: string; init?: RequestInit }> {
  const body = init?.body ?? request?.clone().body;
  if (typeof body === "string") return { text: body, init };
  if (!body || body instanceof FormData || body instanceof URLSearchParams) return { init };
  const bytes = await new Response(body).arrayBuffer();
  const isSpent = body === init?.body && (Symbol.asyncIterator in body || "getReader" in body);
  const usable = isSpent ? { ...init, body: bytes } : init;
  try {
    return { text: new TextDecoder("utf-8", { fatal: true }).decode(bytes), init: usable };
  } catch {
    return { init: usable };
  }
}
