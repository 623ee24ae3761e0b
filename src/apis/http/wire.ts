// What the codec of one HTTP API has to supply. The rest of this folder is the same for all of them.

import type { FinishPart, HostNeeds, Part } from "../../driver/parts.js";
import { phantomMessage } from "../../driver/reminders.js";
import type { History } from "../../request/history/history.js";
import type { TurnRequest } from "../../request/request.js";
import type { DeclaredTool, RequestPlan } from "../../request/view.js";
import { type Fields, fieldsOf } from "./fields.js";
import type { SseEvent } from "./sse.js";

export interface Wire {
  /** Its name in the option `apis`. */
  readonly api: string;
  /** Tested against the path of a POST. */
  readonly route: RegExp;
  /** `holds` is what its streams need. */
  readonly needs: Omit<HostNeeds, "resender" | "isRequestFixed" | "countsOnlyCalls">;
  /** A wire that remembers responses keeps each credential's apart. `owner` is a digest of the credentials. */
  forOwner?(owner: string): Wire;
  /** A second request could do something twice: the server keeps this one's input, or runs MCP tools for it. */
  isSentOnce?(request: Fields): boolean;
  /** A second reply to this request can be used only if it brings a call. */
  countsOnlyCalls?(request: Fields): boolean;

  /** What a request holds, in the places that its history has it. Nothing, if the body isn't one of this API's. */
  messagesOf(request: Fields): readonly unknown[] | undefined;
  readHistory(request: Fields): History;
  readRequest(request: Fields): Omit<TurnRequest, "steps">;
  readTools(request: Fields): DeclaredTool[];
  /** Whether the server holds the start of the conversation. */
  isHistoryStored?(request: Fields): boolean;
  /** The request to send. With no plan, it is the same object unless the API itself needs a change. */
  writeRequest(request: Fields, plan: RequestPlan | undefined): Fields;

  /** The parts of each choice, or nothing if the body is no completion. `text` is the body as it came. */
  decodeWhole(response: Fields, request: Fields, text?: string): Part[][] | undefined;
  /** It must return the decoded object itself when nothing has changed. */
  encodeWhole(choices: readonly (readonly Part[])[], request: Fields): Fields;
  /** For all that the client gets, which may come from several responses, or from an error response alone. */
  encoder(request: Fields): EventEncoder;
  /** The body of an error of ours. */
  errorBody(code: string, message: string): Fields;
}

/** The `frame` of a part that came in an event. A codec may add fields, but a held call keeps many, so they must be light. */
export interface Frame {
  readonly raw: string;
  /** All that it was decoded into, when that is more than one part. */
  parts?: readonly Part[];
}

export interface EventDecoder {
  push(event: SseEvent): readonly Part[];
  /** The stream is over. Returns what is left, with a finish if there has been none. */
  end(): readonly Part[];
}

export interface EventEncoder {
  /** For each streamed response in turn. It is made here so that the encoder can know what never comes back to it. */
  decoder(): EventDecoder;
  /** All of a frame's parts came back together and unchanged. Returns its text, or nothing to have them encoded. */
  forward(frame: Frame, parts: readonly Part[]): string | undefined;
  encode(parts: readonly Part[]): string;
  /** Nothing has gone out for a while. Returns an event to send instead of a comment, if one is due. */
  heartbeat?(): string | undefined;
}

/** The body of the error that a response ends in, if it does. */
export function errorBodyOf({ phantom, failure }: FinishPart, wire: Pick<Wire, "errorBody">): Fields | undefined {
  if (phantom) return wire.errorBody("phantom_tool_call", phantomMessage(phantom));
  if (!failure) return undefined;
  const { error } = failure;
  if (fieldsOf(error).error) return fieldsOf(error);
  return wire.errorBody(
    "retry_failed",
    `The second request failed: ${error instanceof Error ? error.message : String(error)}`,
  );
}
