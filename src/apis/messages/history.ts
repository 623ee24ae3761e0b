import { isRecord, mapChanged } from "../../json/value.js";
import { isBlank, isTextPart, textIn, withText } from "../../request/history/content.js";
import { History, type HistoryFormat, type Speaker } from "../../request/history/history.js";
import { type Edit, type MessageEdits, type PastItem, type PastResult, WHOLE } from "../../request/history/past.js";
import { type Fields, fieldsOf, listOf, readFields, stringOf } from "../http/fields.js";
import { isPlainCall, readCall, textBlock, thinkingBlock } from "./shapes.js";

/** Servers take no text beside other blocks of a result, such as `tool_reference`, and none of those in a user's message. */
const ORDINARY_BLOCKS = ["text", "image", "document"];

const format: HistoryFormat = {
  read,
  edit,
  speakerOf,
  separate,
  say: (role, content) => ({ role, content }),
  answer: ({ id }, content) => ({
    role: "user",
    content: [{ type: "tool_result", tool_use_id: id, content, is_error: true }],
  }),
  supply: (messages, demanded) => (demanded === "reasoning" ? mapChanged(messages, withThinking) : messages),
};

export function readHistory({ system, messages }: Fields): History {
  return new History(format, [{ role: "system", content: system }, ...listOf(messages)]);
}

function speakerOf(message: unknown): Speaker | undefined {
  const { role, content } = fieldsOf(message);
  if (role !== "user") return role === "system" || role === "assistant" ? role : undefined;
  return listOf(content).length > 0 && listOf(content).every(isResult) ? "results" : "user";
}

function isResult(block: unknown): boolean {
  return fieldsOf(block).type === "tool_result";
}

function read(messages: readonly unknown[]): PastItem[] {
  const items: PastItem[] = [];
  for (let message = 0; message < messages.length; message++) {
    const { role, content } = fieldsOf(messages[message]);
    for (const [part, block] of listOf(content).map(fieldsOf).entries()) {
      if (isResult(block)) items.push(readResult(block, message, part));
      else if (isPlainCall(block))
        items.push({ type: "call", message, part, ...readCall(block), input: { value: block.input } });
      else if (stringOf(block.type).endsWith("tool_use")) items.push({ type: "foreign-call", id: stringOf(block.id) });
    }
    if (role === "assistant" && isBlank(content)) items.push({ type: "silence", message, part: WHOLE });
  }
  return items;
}

function readResult({ content, tool_use_id: id, is_error: flag }: Fields, message: number, part: number): PastResult {
  // Many clients leave the flag out even for an error.
  const isError = typeof flag === "boolean" ? flag : undefined;
  const takes = takenBy(content);
  return { type: "result", message, part, id: stringOf(id), text: textIn(content), content, isError, takes };
}

function takenBy(content: unknown): PastResult["takes"] {
  if (typeof (content ?? "") === "string") return "any-text";
  if (!Array.isArray(content)) return "nothing";
  if (content.every(isTextPart)) return "any-text";
  return content.every(isOrdinary) ? "note" : "nothing";
}

function isOrdinary(block: unknown): boolean {
  return ORDINARY_BLOCKS.includes(stringOf(fieldsOf(block).type));
}

function edit(message: Fields, edits: MessageEdits): Fields[] {
  const whole = edits.get(WHOLE);
  if (whole) return [{ ...message, content: replaced(message.content, whole.text ?? "") }];
  const blocks = listOf(message.content).flatMap((block, part) => editBlock(block, edits.get(part)));
  // Results must lead their message, and one of them may have become text.
  const hasText = [...edits.values()].some(({ asText }) => asText !== undefined);
  return [{ ...message, content: hasText ? [...blocks.filter(isResult), ...blocks.filter(isOther)] : blocks }];
}

function isOther(block: unknown): boolean {
  return !isResult(block);
}

function editBlock(block: unknown, edit: Edit | undefined): unknown[] {
  if (!edit) return [block];
  const fields = fieldsOf(block);
  if (edit.asText === undefined) return [isPlainCall(fields) ? editCall(fields, edit) : editResult(fields, edit)];
  const pictures = listOf(fields.content).filter((part) => isOrdinary(part) && !isTextPart(part));
  // Servers reject an empty text block.
  return edit.asText === "" ? [] : [{ ...textBlock(edit.asText), ...cacheMarkerOf(fields) }, ...pictures];
}

function editCall(block: Fields, { id, toolName, input }: Edit): Fields {
  return {
    ...block,
    id: id ?? block.id,
    name: toolName ?? block.name,
    input: input === undefined ? block.input : (readFields(input) ?? {}),
  };
}

function editResult(block: Fields, { id, text, note, reminder }: Edit): Fields {
  const paired = id === undefined ? block : { ...block, tool_use_id: id };
  const content = text === undefined ? block.content : replaced(block.content, text);
  return { ...paired, content: withText(content, { before: note, after: reminder }) };
}

/** Other text in the place of some content, with the cache marker that it had. */
function replaced(content: unknown, text: string): unknown {
  const marker = listOf(content).map(cacheMarkerOf).findLast(Boolean);
  return marker ? [{ ...textBlock(text), ...marker }] : text;
}

function cacheMarkerOf(block: unknown): Fields | undefined {
  const { cache_control } = fieldsOf(block);
  return cache_control ? { cache_control } : undefined;
}

function separate(message: unknown): unknown[] {
  const blocks = listOf(fieldsOf(message).content);
  const halves = [blocks.filter(isResult), blocks.filter(isOther)];
  return halves.every(({ length }) => length > 0) ? halves.map((content) => ({ role: "user", content })) : [message];
}

function withThinking(message: unknown): unknown {
  if (!isRecord(message) || message.role !== "assistant") return message;
  const blocks = typeof message.content === "string" ? [textBlock(message.content)] : listOf(message.content);
  const hasThinking = blocks.some((block) => stringOf(fieldsOf(block).type).endsWith("thinking"));
  return hasThinking ? message : { ...message, content: [thinkingBlock(" "), ...blocks] };
}
