import type { Failure, FinishPart, HostNeeds, Part } from "../../driver/parts.js";
import type { Exchange, Reply } from "../../driver/relay/exchange.js";
import { relayStream } from "../../driver/relay/stream.js";
import { relayWhole } from "../../driver/relay/whole.js";
import type { Turn } from "../../driver/turn.js";
import { EventCodec } from "./event-codec.js";
import { type Fields, readFields } from "./fields.js";
import {
  errorResponse,
  failureOf,
  kindOf,
  mayBeRejection,
  type ReadResponse,
  readOnce,
  readWhole,
  withBody,
  withJson,
} from "./responses.js";
import { errorBodyOf, type Wire } from "./wire.js";

/** What the handling of a response needs from its request. */
export interface ResponseHandling {
  readonly wire: Wire;
  /** As the client sent it. */
  readonly request: Fields;
  newTurn(holds: HostNeeds["holds"]): Turn;
  /** `signal` also aborts when the client cancels the body. */
  resend(signal: AbortSignal): Promise<Response>;
  readonly signal: AbortSignal | null | undefined;
  /** Sees each call and finish that the client gets. */
  onPart(part: Part): void;
}

interface Completion {
  readonly response: Response;
  readonly fields: Fields;
  readonly choices: Part[][];
}

/** Tells a further request that the client has gone, whether it aborted or cancelled the body. */
class ClientSignal {
  private readonly cancelled = new AbortController();
  private either: AbortSignal | undefined;

  constructor(private readonly given: AbortSignal | null | undefined) {}

  readonly cancel = (reason: unknown): void => this.cancelled.abort(reason);

  /** It is kept here, since Node may collect a joined signal that only `fetch` listens to. */
  forRequest(): AbortSignal {
    this.either ??= AbortSignal.any([this.cancelled.signal, ...(this.given ? [this.given] : [])]);
    this.either.throwIfAborted();
    return this.either;
  }
}

/** Repairs a response. Whatever needs no change keeps its bytes. */
export async function repairResponse(response: Response, handling: ResponseHandling): Promise<Response> {
  const wantsStream = handling.request.stream === true;
  const kind = kindOf(response, wantsStream);
  const client = new ClientSignal(handling.signal);
  if (kind === "stream") return streamed(response, { body: streamIn(response) }, handling, client);
  if (kind === "whole") {
    const repair = (read: ReadResponse) => whole(read.copy, completionIn(read, handling), handling, client);
    return readWhole(response, repair, client.cancel);
  }
  if (!mayBeRejection(response)) return response;
  const read = await readOnce(response);
  return (wantsStream ? streamed : whole)(read.copy, { failure: failureOf(read) }, handling, client);
}

async function streamed(
  first: Response,
  reply: Reply<ReadableStream<Uint8Array>>,
  handling: ResponseHandling,
  client: ClientSignal,
): Promise<Response> {
  const { wire, request, signal, onPart } = handling;
  let opened = first;
  const exchange: Exchange<ReadableStream<Uint8Array>> = {
    signal,
    onCancel: client.cancel,
    newTurn: () => handling.newTurn(wire.needs.holds),
    async resend() {
      const response = await handling.resend(client.forRequest());
      if (kindOf(response, true) !== "stream") {
        const failure = failureOf(await readOnce(response));
        signal?.throwIfAborted();
        return { failure };
      }
      if (!opened.ok) opened = response;
      return { body: streamIn(response) };
    },
  };
  const result = await relayStream(reply, exchange, new EventCodec(wire, request, onPart));
  return result.failure ? asItCame(result.failure) : withBody(opened, result.body, "text/event-stream");
}

async function whole(
  first: Response,
  reply: Reply<Completion>,
  handling: ResponseHandling,
  client: ClientSignal,
): Promise<Response> {
  const { wire, request, signal } = handling;
  let last = reply.failure ? undefined : reply.body;
  const exchange: Exchange<Completion> = {
    signal,
    newTurn: () => handling.newTurn("whole"),
    async resend() {
      const response = await handling.resend(client.forRequest());
      const again = completionIn(await readOnce(response), handling);
      signal?.throwIfAborted();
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

function completionIn({ copy: response, text }: ReadResponse, { wire, request }: ResponseHandling): Reply<Completion> {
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
