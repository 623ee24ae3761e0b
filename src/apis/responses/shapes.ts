// What requests, whole responses and streams of the Responses API have in common.
import { randomId } from "../../request/ids.js";
import { type Fields, listOf } from "../http/fields.js";

const ID_PREFIXES = { response: "resp", message: "msg", reasoning: "rs", function_call: "fc", custom_tool_call: "ctc" };
const OWN_ID = /^[a-z]+_repair[A-Za-z\d]{24}$/;
const CALL_TOKEN = /_repair[A-Za-z\d]{16}$/;

/** An id for something that the server doesn't know of. */
export function ownId(type: unknown): string {
  const [, prefix = "item"] = Object.entries(ID_PREFIXES).find(([known]) => known === type) ?? [];
  return `${prefix}_repair${randomId(24)}`;
}

export function isOwnId(id: unknown): id is string {
  return typeof id === "string" && OWN_ID.test(id);
}

/** A random end for the id of a call whose result must lead back to a link. The server never sees it. */
export function newCallToken(): string {
  return `_repair${randomId(16)}`;
}

export function withoutCallToken(callId: string): string {
  return callId.replace(CALL_TOKEN, "");
}

/** Whether the server keeps the response, so that a later request can refer to it. */
export function isStored({ store, conversation }: Fields): boolean {
  return store !== false || Boolean(conversation);
}

export function isCall({ type }: Fields): boolean {
  return type === "function_call" || type === "custom_tool_call";
}

export function isResult({ type }: Fields): boolean {
  return type === "function_call_output" || type === "custom_tool_call_output";
}

/** The items of a request. A string stands for one message of the user's. */
export function inputOf({ input }: Fields): readonly unknown[] {
  return typeof input === "string" ? [{ role: "user", content: input }] : listOf(input);
}

export function outputText(text: string): Fields {
  return { type: "output_text", text, annotations: [] };
}

/** The fields of a response that we make from an error. */
export function newResponse({ model }: Fields): Fields {
  return { id: ownId("response"), object: "response", created_at: Math.floor(Date.now() / 1000), model };
}

export function errorBody(code: string, message: string): Fields {
  return { error: { message, type: "tool_repair_error", param: null, code } };
}
