import type { Failure, FinishPart, HostNeeds, Part } from "../../driver/parts.js";
import type { Exchange, Reply } from "../../driver/relay/exchange.js";
import { relayStream } from "../../driver/relay/stream.js";
import { relayWhole } from "../../driver/relay/whole.js";
import type { Turn } from "../../driver/turn.js";
import { EventCodec } from "./event-codec.js";
import { type Fields, readFields } from "./fields.js";
import { errorResponse, failureOf, kindOf, mayBeRejection, readWhole, withBody, withJson } from "./responses.js";
import { errorBodyOf, type Wire } from "./wire.js";

/** What the handling of a response needs from its request. */
export interface Handling {
  readonly wire: Wire;
  /** As the client sent it. */
  readonly request: Fields;
  newTurn(holds: HostNeeds["holds"]): Turn;
  resend(reminder: string): Promise<Response>;
  readonly signal: AbortSignal | null | undefined;
  /** Sees each call and finish that the client gets. */
  onPart(part: Part): void;
}

interface Completion {
  readonly response: Response;
  readonly fields: Fields;
  readonly choices: Part[][];
}

/** Repairs a response. One with nothing to change is returned itself, and a stream keeps the bytes that need no change. */
export async function repairResponse(response: Response, handling: Handling): Promise<Response> {
  const wantsStream = handling.request.stream === true;
  const kind = kindOf(response, wantsStream);
  if (kind === "stream") return streamed(response, { body: streamIn(response) }, handling);
  if (kind === "whole")
    return readWhole(response, (text) => whole(response, completionIn(response, text, handling), handling));
  if (!mayBeRejection(response)) return response;
  const failure = await failureOf(response);
  return (wantsStream ? streamed : whole)(response, { failure }, handling);
}

async function streamed(
  first: Response,
  reply: Reply<ReadableStream<Uint8Array>>,
  handling: Handling,
): Promise<Response> {
  const { wire, request, signal, onPart } = handling;
  let opened = first;
  const exchange: Exchange<ReadableStream<Uint8Array>> = {
    signal,
    newTurn: () => handling.newTurn(wire.needs.holds),
    async resend(reminder) {
      const response = await handling.resend(reminder);
      if (kindOf(response, true) !== "stream") return { failure: await failureOf(response) };
      if (!opened.ok) opened = response;
      return { body: streamIn(response) };
    },
  };
  const result = await relayStream(reply, exchange, new EventCodec(wire, request, onPart));
  return result.failure ? asItCame(result.failure) : withBody(opened, result.body, "text/event-stream");
}

async function whole(first: Response, reply: Reply<Completion>, handling: Handling): Promise<Response> {
  const { wire, request, signal } = handling;
  let last = reply.failure ? undefined : reply.body;
  const exchange: Exchange<Completion> = {
    signal,
    newTurn: () => handling.newTurn("whole"),
    async resend(reminder) {
      const response = await handling.resend(reminder);
      const again = completionIn(response, await response.clone().text(), handling);
      last = again.failure ? last : again.body;
      return again;
    },
  };
  const choices = await relayWhole(reply, exchange, (completion) => completion.choices);
  const finish = choices?.[0]?.at(-1) as FinishPart | undefined;
  if (!choices || !finish) return first;
  if (finish.failure?.source || finish.failure?.error instanceof Error) return asItCame(finish.failure);
  if (finish.phantom) return errorResponse(errorBodyOf(finish, wire) as Fields, finish.phantom === "retryable");
  for (const part of choices.flat()) if (part.type === "call" || part.type === "finish") handling.onPart(part);
  const fields = wire.encodeWhole(choices, request);
  return fields === last?.fields ? last.response : withJson(last?.response ?? first, fields);
}

function completionIn(response: Response, text: string, { wire, request }: Handling): Reply<Completion> {
  const fields = readFields(text);
  const choices = response.ok && fields ? wire.decodeWhole(fields, request, text) : undefined;
  // A body that is neither a completion nor an error must not be searched for an error's words.
  const error = response.ok && !fields?.error ? undefined : (fields ?? text);
  return fields && choices ? { body: { response, fields, choices } } : { failure: { error, source: response } };
}

function asItCame({ source, error }: Failure): Response {
  if (source === undefined) throw error;
  return source as Response;
}

function streamIn(response: Response): ReadableStream<Uint8Array> {
  return response.body as ReadableStream<Uint8Array>;
}
