// HTTP responses, as they come from the server and as the client gets them.
import type { Failure } from "../../driver/parts.js";
import { type Fields, readFields, writeFields } from "./fields.js";

/** Servers refuse a request, or reject a model's output, with these. Any other error goes on unread. */
const READ_STATUSES = [400, 404, 422, 424, 500, 502];
const OF_THE_OLD_BODY = ["content-length", "content-encoding", "content-digest", "etag"];
const OF_AN_ERROR = ["retry-after", "retry-after-ms", "x-should-retry"];
const MAX_ERROR_LENGTH = 500;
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

/**
 * A response whose body has been read. It is never cloned for that: some releases of Node cancel a response when its
 * clone is collected.
 */
export interface ReadResponse {
  /** It is empty if the body broke off. */
  readonly text: string;
  /** A response like the server's, for the client to read. If the body broke off, this one does so with the same error. */
  readonly copy: Response;
}

type BodyReader = ReadableStreamDefaultReader<Uint8Array>;
type BodyRead = Promise<ReadableStreamReadResult<Uint8Array>>;

export async function readOnce(response: Response): Promise<ReadResponse> {
  const reader = response.body?.getReader?.();
  return reader ? readRest(response, reader, reader.read()) : { text: "", copy: response };
}

/** `first` is the read that has already begun. */
async function readRest(response: Response, reader: BodyReader, first: BodyRead): Promise<ReadResponse> {
  const chunks: BlobPart[] = [];
  try {
    for (let read = await first; !read.done; read = await reader.read()) chunks.push(read.value as BlobPart);
  } catch (error) {
    return { text: "", copy: responseLike(response, new ReadableStream({ start: (output) => output.error(error) })) };
  }
  const bytes = await new Blob(chunks).arrayBuffer();
  return { text: new TextDecoder().decode(bytes), copy: responseLike(response, bytes) };
}

/** A response that is no completion, as a failure that can still go on as it came. */
export function failureOf({ text, copy }: ReadResponse): Failure {
  return { error: readFields(text) ?? `status ${copy.status} ${text.slice(0, MAX_ERROR_LENGTH)}`, source: copy };
}

function responseLike(response: Response, body: BodyInit, init: ResponseInit = response): Response {
  const { url, redirected } = response;
  const copy = new Response(body, { status: init.status, statusText: init.statusText, headers: init.headers });
  return Object.defineProperties(copy, { url: { value: url }, redirected: { value: redirected } });
}

/** A successful response like the given one, with a body that is decoded and of another length. */
export function withBody(response: Response, body: BodyInit, type: string): Response {
  const { ok, status, statusText } = response;
  const headers = new Headers(response.headers);
  for (const name of ok ? OF_THE_OLD_BODY : [...OF_THE_OLD_BODY, ...OF_AN_ERROR]) headers.delete(name);
  if (!ok) headers.set("content-type", type);
  return responseLike(response, body, ok ? { status, statusText, headers } : { headers });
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
export async function readWhole(
  response: Response,
  repair: (read: ReadResponse) => Promise<Response>,
  onCancel: (reason: unknown) => void,
): Promise<Response> {
  const reader = (response.body as ReadableStream<Uint8Array>).getReader();
  const first = reader.read();
  const padding = await paddingIn(first);
  if (!padding) return repair(await readRest(response, reader, first));
  const padded = new ReadableStream<Uint8Array>({
    start: (output) => output.enqueue(padding),
    async pull(output) {
      const next = reader.read();
      const more = await paddingIn(next);
      if (more) return output.enqueue(more);
      const repaired = await repair(await readRest(response, reader, next));
      output.enqueue(new TextEncoder().encode((await repaired.text()).trimStart()));
      output.close();
    },
    cancel(reason) {
      onCancel(reason);
      // A body that has already failed has nothing to stop.
      return reader.cancel(reason).catch(() => {});
    },
  });
  return withBody(response, padded, JSON_TYPE);
}

/** The chunk, if it is only white space. A read that fails is left for `readRest`. */
async function paddingIn(read: BodyRead): Promise<Uint8Array | undefined> {
  const chunk = (await read.catch(() => undefined))?.value;
  return chunk?.every((byte) => byte <= 0x20) ? chunk : undefined;
}
