import { isRecord, mapChanged } from "../../json/value.js";
import { isBlank, isTextPart, textIn, withText } from "../../request/history/content.js";
import type { Demanded, HistoryFormat, Speaker } from "../../request/history/history.js";
import { type Edit, type MessageEdits, type PastItem, WHOLE } from "../../request/history/past.js";
import { PLACEHOLDER_SIGNATURE } from "../../request/signature.js";
import { type Fields, fieldsOf, listOf, stringOf, withField } from "../http/fields.js";
import { isFunctionCall, readCall, withCall, withSignature } from "./calls.js";
import { reasoningIn } from "./shapes.js";

const SPEAKERS = new Map<unknown, Speaker>([
  ["system", "system"],
  ["developer", "system"],
  ["user", "user"],
  ["assistant", "assistant"],
  ["tool", "results"],
]);

export const chatHistory: HistoryFormat = {
  read,
  edit,
  speakerOf: (message) => SPEAKERS.get(fieldsOf(message).role),
  say: (role, content) => ({ role, content }),
  answer: ({ id }, content) => ({ role: "tool", tool_call_id: id, content }),
  supply: (messages, demanded) =>
    mapChanged(messages, (one) => (isRecord(one) && one.role === "assistant" ? supply(one, demanded) : one)),
};

function read(messages: readonly unknown[]): PastItem[] {
  const items: PastItem[] = [];
  for (let message = 0; message < messages.length; message++) {
    const fields = fieldsOf(messages[message]);
    if (fields.role === "tool") items.push(readResult(fields, message));
    if (fields.role !== "assistant") continue;
    const calls = listOf(fields.tool_calls);
    for (let part = 0; part < calls.length; part++) items.push(readPastCall(fieldsOf(calls[part]), message, part));
    if (calls.length === 0 && isSilent(fields)) items.push({ type: "silence", message, part: WHOLE });
  }
  return items;
}

function readPastCall(call: Fields, message: number, part: number): PastItem {
  const id = stringOf(call.id);
  if (!isFunctionCall(call)) return { type: "foreign-call", id };
  const { toolName, input: text } = readCall(call);
  return { type: "call", message, part, id, toolName, input: { text } };
}

function readResult({ content, tool_call_id: id }: Fields, message: number): PastItem {
  const isText = typeof (content ?? "") === "string" || (Array.isArray(content) && content.every(isTextPart));
  const otherwise = Array.isArray(content) ? "note" : "nothing";
  const takes = isText ? "any-text" : otherwise;
  const text = isRecord(content) ? JSON.stringify(content) : textIn(content);
  return { type: "result", message, part: WHOLE, id: stringOf(id), text, content, takes };
}

function isSilent({ content, function_call: oldCall, refusal, audio }: Fields): boolean {
  return !oldCall && !refusal && !audio && isBlank(content);
}

function edit(message: Fields, edits: MessageEdits): Fields[] {
  const whole = edits.get(WHOLE);
  if (whole) return [editContent(message, whole)];
  const { tool_calls: given, ...rest } = message;
  const calls = listOf(given).flatMap((call, at) => editCall(call, edits.get(at)));
  const texts = [...edits.values()].flatMap(({ asText }) => asText || []);
  const content =
    texts.length === 0 ? rest.content : [textIn(rest.content).trimEnd(), ...texts].filter(Boolean).join("\n");
  return [calls.length === 0 ? { ...rest, content } : { ...withField(message, "content", content), tool_calls: calls }];
}

function editCall(call: unknown, edit: Edit | undefined): unknown[] {
  if (!edit) return [call];
  if (edit.asText !== undefined) return [];
  const fields = fieldsOf(call);
  const { id = fields.id, signature, ...changed } = edit;
  return [withSignature(withCall({ ...fields, id }, { ...readCall(fields), ...changed }), signature)];
}

function editContent(message: Fields, { id, text, note, reminder, asText }: Edit): Fields {
  if (asText !== undefined) {
    const pictures = listOf(message.content).filter((part) => !isTextPart(part));
    return { role: "user", content: pictures.length === 0 ? asText : [{ type: "text", text: asText }, ...pictures] };
  }
  const paired = id === undefined ? message : { ...message, tool_call_id: id };
  return { ...paired, content: withText(text ?? message.content, { before: note, after: reminder }) };
}

function supply(message: Fields, demanded: Demanded): Fields {
  if (demanded === "content") return withField(message, "content", message.content ?? "");
  // Some servers take an empty string for none.
  if (demanded === "reasoning") return withField(message, "reasoning_content", reasoningIn(message) || " ");
  // Of calls that were made together, only the first is signed.
  const [first, ...others] = listOf(message.tool_calls);
  const signed = isRecord(first) ? withSignature(first, PLACEHOLDER_SIGNATURE) : first;
  return signed === first ? message : { ...message, tool_calls: [signed, ...others] };
}
