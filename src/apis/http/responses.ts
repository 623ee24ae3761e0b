// HTTP responses, as they come from the server and as the client gets them.
import type { Failure } from "../../driver/parts.js";
import { type Fields, readFields, writeFields } from "./fields.js";

/** Servers reject a model's output with these. Any other error goes on unread. */
const READ_STATUSES = [400, 422, 500, 502];
const OF_THE_OLD_BODY = ["content-length", "content-encoding", "content-digest", "etag"];
const OF_AN_ERROR = ["retry-after", "retry-after-ms", "x-should-retry"];
const JSON_TYPE = "application/json";

/** What kind of body a response has. Some polyfills give a Node stream, which is left alone. */
export function kindOf(response: Response, wantsStream: boolean): "error" | "stream" | "whole" | "other" {
  if (!response.ok) return "error";
  if (typeof response.body?.getReader !== "function") return "other";
  const type = response.headers.get("content-type")?.toLowerCase() ?? "text/plain";
  if (type.includes("event-stream") || (wantsStream && type.startsWith("text/plain"))) return "stream";
  return /ndjson|jsonl/.test(type) ? "other" : "whole";
}

export function mayBeRejection({ status }: Response): boolean {
  return READ_STATUSES.includes(status);
}

/** A response that is no completion, read so that it can still go on as it came. */
export async function failureOf(response: Response): Promise<Failure> {
  const text = await response.clone().text().catch(String);
  return { error: readFields(text) ?? `status ${response.status} ${text.slice(0, 500)}`, source: response };
}

/** A successful response like the given one, with a body that is decoded and of another length. */
export function withBody(response: Response, body: BodyInit, type: string): Response {
  const { ok, status, statusText, url, redirected } = response;
  const headers = new Headers(response.headers);
  for (const name of ok ? OF_THE_OLD_BODY : [...OF_THE_OLD_BODY, ...OF_AN_ERROR]) headers.delete(name);
  if (!ok) headers.set("content-type", type);
  const copy = new Response(body, ok ? { status, statusText, headers } : { headers });
  return Object.defineProperties(copy, { url: { value: url }, redirected: { value: redirected } });
}

export function withJson(response: Response, body: Fields): Response {
  return withBody(response, writeFields(body), JSON_TYPE);
}

/** Clients retry a 502, and not a 422. */
export function errorResponse(body: Fields, isRetryable: boolean): Response {
  const headers = { "content-type": JSON_TYPE, "x-should-retry": String(isRetryable) };
  return new Response(writeFields(body), { status: isRetryable ? 502 : 422, headers });
}

/**
 * Reads a JSON response, and gives the client what `repair` makes of its text. Some servers send white space while
 * they work, to keep the connection alive, so that goes on as it comes. The status can then no longer change.
 */
export async function readWhole(response: Response, repair: (text: string) => Promise<Response>): Promise<Response> {
  const reader = (response.clone().body as ReadableStream<Uint8Array>).getReader();
  const rest = async (first: Uint8Array | undefined): Promise<string> => {
    const chunks: BlobPart[] = [];
    for (let chunk = first; chunk; chunk = (await reader.read()).value) chunks.push(chunk as BlobPart);
    return new Blob(chunks).text();
  };
  let chunk: Uint8Array | undefined;
  try {
    chunk = (await reader.read()).value;
    if (!isPadding(chunk)) return await rest(chunk).then(repair, () => response);
  } catch (error) {
    // A body that can't be read fails in the same way for the client.
    if (chunk) throw error;
    return response;
  }
  const padded = new ReadableStream<Uint8Array>({
    start: (output) => output.enqueue(chunk),
    async pull(output) {
      const { value } = await reader.read();
      if (isPadding(value)) return output.enqueue(value);
      output.enqueue(new TextEncoder().encode((await (await repair(await rest(value))).text()).trimStart()));
      output.close();
    },
    cancel: (reason) => void Promise.allSettled([reader.cancel(reason), response.body?.cancel(reason)]),
  });
  return withBody(response, padded, JSON_TYPE);
}

function isPadding(chunk: Uint8Array | undefined): chunk is Uint8Array {
  return chunk?.every((byte) => byte <= 0x20) === true;
}
