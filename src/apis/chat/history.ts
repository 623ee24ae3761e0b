import { type Edit, type Edits, type PastItem, WHOLE } from "../../request/history/past.js";
import { type Fields, fieldsOf, listOf, stringOf, textOf } from "../http/fields.js";
import { isFunctionCall, readCall, withCall, withSignature } from "./calls.js";

export function readHistory(messages: readonly unknown[]): PastItem[] {
  const items: PastItem[] = [];
  for (let message = 0; message < messages.length; message++) {
    const fields = fieldsOf(messages[message]);
    if (fields.role === "tool") items.push(readResult(fields, message));
    if (fields.role !== "assistant") continue;
    for (const [part, call] of listOf(fields.tool_calls).map(fieldsOf).entries()) {
      if (!isFunctionCall(call)) continue;
      const { toolName, input: text } = readCall(call);
      items.push({ type: "call", message, part, id: stringOf(call.id), toolName, input: { text } });
    }
    if (isSilent(fields))
      items.push({ type: "silence", message, part: WHOLE, isLast: message === messages.length - 1 });
  }
  return items;
}

function readResult({ content, tool_call_id: id }: Fields, message: number): PastItem {
  const isText = typeof (content ?? "") === "string" || (Array.isArray(content) && content.every(isTextPart));
  const otherwise = Array.isArray(content) ? "note" : "nothing";
  return {
    type: "result",
    message,
    part: WHOLE,
    id: stringOf(id),
    text: textOf(content),
    takes: isText ? "any-text" : otherwise,
  };
}

function isTextPart(part: unknown): boolean {
  return fieldsOf(part).type === "text";
}

function isSilent({ content, tool_calls: calls, function_call: oldCall, refusal, audio }: Fields): boolean {
  if (listOf(calls).length > 0 || oldCall || refusal || audio) return false;
  return listOf(content).every(isTextPart) && !/\S/.test(textOf(content));
}

export function editHistory(messages: readonly unknown[], edits: Edits): unknown[] {
  const edited: unknown[] = [];
  let replayed: { role: "user"; content: string } | undefined;
  for (const [at, message] of messages.entries()) {
    const inMessage = edits.get(at);
    const whole = inMessage?.get(WHOLE);
    if (whole?.asText === undefined) {
      replayed = undefined;
      if (!whole?.isRemoved) edited.push(inMessage ? editMessage(fieldsOf(message), inMessage) : message);
    } else if (replayed) replayed.content += `\n${whole.asText}`;
    else {
      replayed = { role: "user", content: whole.asText };
      edited.push(replayed);
    }
  }
  return edited;
}

function editMessage(message: Fields, edits: ReadonlyMap<number, Edit>): Fields {
  const whole = edits.get(WHOLE);
  if (whole) return editContent(message, whole);
  const texts = [...edits.values()].flatMap(({ asText }) => asText ?? []);
  if (texts.length === 0) {
    const calls = listOf(message.tool_calls).map((call, at) => editCall(call, edits.get(at)));
    return { ...message, tool_calls: calls };
  }
  const { tool_calls: _replayed, ...rest } = message;
  return { ...rest, content: [textOf(message.content).trimEnd(), ...texts].filter(Boolean).join("\n") };
}

function editCall(call: unknown, edit: Edit | undefined): unknown {
  if (!edit) return call;
  const fields = fieldsOf(call);
  const { id = fields.id, signature, ...changed } = edit;
  return withSignature(withCall({ ...fields, id }, { ...readCall(fields), ...changed }), signature);
}

function editContent(message: Fields, { id, text, note }: Edit): Fields {
  const paired = id === undefined ? message : { ...message, tool_call_id: id };
  const content = text ?? message.content;
  if (note === undefined) return { ...paired, content };
  if (Array.isArray(content)) return { ...paired, content: [{ type: "text", text: note }, ...content] };
  return { ...paired, content: `${note}\n${stringOf(content)}` };
}

/** The reminder joins the last message where it can. Some servers reject a user message after a result or another user's. */
export function withReminder(messages: readonly unknown[], reminder: string): unknown[] {
  const last = fieldsOf(messages.at(-1));
  if (last.role !== "user" && last.role !== "tool") return [...messages, { role: "user", content: reminder }];
  const content = Array.isArray(last.content)
    ? [...last.content, { type: "text", text: `\n\n${reminder}` }]
    : `${stringOf(last.content)}\n\n${reminder}`;
  return messages.with(-1, { ...last, content });
}
