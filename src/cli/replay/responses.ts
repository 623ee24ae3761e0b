// The responses in a request log: whole, streamed or failed.
import { type Fields, fieldsOf, listOf, parseFields, stringOf } from "../../apis/http/fields.js";
import { SseReader } from "../../apis/http/sse.js";
import type { Wire } from "../../apis/http/wire.js";
import type { Part } from "../../driver/parts.js";
import { isRecord } from "../../json/value.js";
import type { SavedReply } from "../dry-run.js";
import { plainMessages } from "./messages.js";
import { replyIn, withTextArguments } from "./replies.js";
import { WIRES } from "./wires.js";

export interface LoggedResponse {
  /** The whole body, or the first event of a stream. */
  readonly body: Fields;
  /** It is an API's own answer, which nothing else looks like. A bare message or error is not. */
  readonly isCompletion: boolean;
  /** One for each choice. */
  replies(request: Fields): SavedReply[];
}

export function asResponse(value: unknown): LoggedResponse | undefined {
  if (!isRecord(value)) return asStream(eventsIn(value));
  const logged = (isCompletion: boolean, replies: LoggedResponse["replies"]): LoggedResponse => {
    return { body: value, isCompletion, replies };
  };
  const wire = wireOfWhole(value);
  if (wire) {
    const body = wire === WIRES.chat ? { ...value, choices: listOf(value.choices).map(withTextChoice) } : value;
    return logged(true, (request) =>
      (wire.decodeWhole(body, request) ?? []).map((parts) => ({ parts, needs: wire.needs })),
    );
  }
  if (value.role === "assistant") return logged(false, (request) => [replyIn(value, request) ?? []].flat());
  if (!isRecord(value.error)) return undefined;
  const finish: Part = { type: "finish", reason: "", failure: { error: value } };
  return logged(false, () => [{ parts: [finish], needs: WIRES.chat.needs }]);
}

/** The replies among the messages that a trace has for one request. `id` tells it from another with the same ones. */
export function responseOfMessages(messages: readonly unknown[], id: unknown): LoggedResponse | undefined {
  if (messages.length === 0) return undefined;
  const replies = (request: Fields): SavedReply[] =>
    plainMessages(messages).flatMap((message) => replyIn(message, request) ?? []);
  return { body: { id }, isCompletion: false, replies };
}

function wireOfWhole({ choices, object, output, type, role, stop_reason: reason }: Fields): Wire | undefined {
  if (listOf(choices).some((choice) => isRecord(fieldsOf(choice).message))) return WIRES.chat;
  if (object === "response" && Array.isArray(output)) return WIRES.responses;
  return type === "message" && role === "assistant" && reason ? WIRES.messages : undefined;
}

function withTextChoice(choice: unknown): Fields {
  return { ...fieldsOf(choice), message: withTextArguments(fieldsOf(fieldsOf(choice).message)) };
}

/** The data of each event, from the text of a stream or from a list of its chunks. */
function eventsIn(value: unknown): string[] {
  if (Array.isArray(value)) return wireOfEvent(fieldsOf(value[0])) ? value.map((chunk) => JSON.stringify(chunk)) : [];
  if (typeof value !== "string" || !/^\s*(?:data|event)?:/.test(value)) return [];
  const reader = new SseReader();
  const events = [...reader.push(Buffer.from(`${value}\n\n`)), ...reader.end().events];
  return events.map(({ data }) => data).filter(Boolean);
}

function wireOfEvent({ choices, type }: Fields): Wire | undefined {
  if (Array.isArray(choices)) return WIRES.chat;
  if (type === "message_start") return WIRES.messages;
  return stringOf(type).startsWith("response.") ? WIRES.responses : undefined;
}

function asStream(events: readonly string[]): LoggedResponse | undefined {
  const first = parseFields(events[0] ?? "") ?? {};
  const wire = wireOfEvent(first);
  if (!wire) return undefined;
  const body = fieldsOf(first.message ?? first.response ?? first);
  const replies = (request: Fields): SavedReply[] => {
    const decoder = wire.encoder(request).decoder();
    const parts = [...events.flatMap((data) => decoder.push({ raw: `data: ${data}\n\n`, data })), ...decoder.end()];
    const choices = new Set(parts.flatMap((part) => (part.type === "finish" ? [part.choice] : [])));
    return [...choices].map((choice) => {
      return { parts: withWholeCalls(parts.filter((part) => part.choice === choice)), needs: wire.needs };
    });
  };
  return { body, isCompletion: true, replies };
}

function withWholeCalls(parts: readonly Part[]): Part[] {
  const inputs = new Map<unknown, string>();
  return parts.flatMap((part): Part[] => {
    if (part.type === "call") return [{ ...part, input: part.input ?? inputs.get(part.block) ?? "" }];
    if (part.type === "call-delta") inputs.set(part.block, (inputs.get(part.block) ?? "") + part.text);
    return part.type === "call-delta" || part.type === "call-start" ? [] : [part];
  });
}
