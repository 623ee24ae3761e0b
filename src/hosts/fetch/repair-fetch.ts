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
  return async (givenInput, givenInit) => {
    const given = requestOf(givenInput);
    const url = given?.url ?? String(givenInput);
    const wire = wrapper.wireFor(url, givenInit?.method ?? given?.method ?? "GET");
    const headers = wire && new Headers(givenInit?.headers ?? given?.headers);
    if (!wire || !headers || !wrapper.canRead(headers)) return send(givenInput, givenInit);
    const { text, input, init } = await readBody(givenInput, givenInit);
    const prepared = text === undefined ? undefined : wrapper.prepare(wire, text, headers, url);
    if (!prepared) return send(input, init);

    const sendAnew = (body: string, signal?: AbortSignal): Promise<Response> => {
      headers.delete("content-length");
      if (!headers.has("content-type")) headers.set("content-type", "application/json");
      const changed = { ...init, headers, body, ...(signal && { signal }) };
      return given ? send(new Request(given, changed), init && changed) : send(input, changed);
    };
    const response = await (prepared.body === text ? send(input, init) : sendAnew(prepared.body));
    return prepared.repair(response, { send: sendAnew, signal: init?.signal ?? given?.signal });
  };
}

function requestOf(input: Input): Request | undefined {
  return typeof input === "object" && "url" in input ? input : undefined;
}

/**
 * The body as text, if it is text, and the arguments with which it can still be sent. A `Request` is made anew rather
 * than cloned: some releases of Node cancel a body when its clone is collected.
 */
async function readBody(
  input: Input,
  init?: RequestInit,
): Promise<{ text?: string; input: Input; init?: RequestInit }> {
  const request = requestOf(input);
  const body = init?.body ?? request?.body;
  if (typeof body === "string") return { text: body, input, init };
  if (!body || body instanceof FormData || body instanceof URLSearchParams) return { input, init };
  const bytes = await new Response(body).arrayBuffer();
  const text = textIn(bytes);
  if (request && body !== init?.body) return { text, input: new Request(request, { body: bytes }), init };
  const isSpent = Symbol.asyncIterator in body || "getReader" in body;
  return { text, input, init: isSpent ? { ...init, body: bytes } : init };
}

function textIn(bytes: ArrayBuffer): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
