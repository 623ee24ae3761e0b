import type { Turn } from "../../pipeline/old/turn.js";
import type { Settings } from "../../pipeline/options.js";
import type { RepairRecord } from "../../pipeline/record.js";
import type { Fields, WireCall } from "./wire.js";

/** What the handling of a response needs from its request. */
export interface Exchange {
  readonly settings: Settings;
  readonly wantsStream: boolean;
  offers(toolName: string): boolean;
  /** A turn for one choice. */
  newTurn(): Turn<WireCall>;
  /** Keeps a call as the client got it, for later requests. */
  remember(call: Fields, record?: RepairRecord): void;
  warn(messages: readonly string[]): void;
  /** Reports a fault in our own code. */
  fault(error: unknown): void;
}

/** The way to ask a second time after a phantom call. */
export interface Retry {
  readonly send: () => Promise<Response>;
  readonly signal?: AbortSignal | null | undefined;
}

/** A response like the given one, with a body that is decoded and of another length. */
export function withBody(response: Response, body: BodyInit): Response {
  const { status, statusText, url, redirected } = response;
  const headers = new Headers(response.headers);
  for (const name of ["content-length", "content-encoding", "content-digest", "etag"]) headers.delete(name);
  const copy = new Response(body, { status, statusText, headers });
  return Object.defineProperties(copy, { url: { value: url }, redirected: { value: redirected } });
}
