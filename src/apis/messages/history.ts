import { type Edit, type Edits, type PastItem, type PastResult, WHOLE } from "../../request/history/past.js";
import { type Fields, fieldsOf, listOf, readFields, stringOf, textOf } from "../http/fields.js";
import { isPlainCall, readCall, textBlock } from "./shapes.js";

/** Servers take no text beside some other blocks of a result, such as `tool_reference`. */
const TAKES_TEXT_BESIDE = ["text", "image", "document"];

export function readHistory(messages: readonly unknown[]): PastItem[] {
  const items: PastItem[] = [];
  for (let message = 0; message < messages.length; message++) {
    const { role, content } = fieldsOf(messages[message]);
    for (const [part, block] of listOf(content).map(fieldsOf).entries()) {
      if (block.type === "tool_result") items.push(readResult(block, message, part));
      else if (isPlainCall(block))
        items.push({ type: "call", message, part, ...readCall(block), input: { value: block.input } });
    }
    if (role === "assistant" && isSilent(content))
      items.push({ type: "silence", message, part: WHOLE, isLast: message === messages.length - 1 });
  }
  return items;
}

function readResult({ content, tool_use_id: id, is_error: flag }: Fields, message: number, part: number): PastResult {
  // Many clients leave the flag out even for an error.
  const isError = typeof flag === "boolean" ? flag : undefined;
  return { type: "result", message, part, id: stringOf(id), text: textOf(content), isError, takes: takenBy(content) };
}

function takenBy(content: unknown): PastResult["takes"] {
  if (typeof (content ?? "") === "string") return "any-text";
  if (!Array.isArray(content)) return "nothing";
  if (content.every(isText)) return "any-text";
  return content.every((block) => TAKES_TEXT_BESIDE.includes(stringOf(fieldsOf(block).type))) ? "note" : "nothing";
}

function isText(block: unknown): boolean {
  return fieldsOf(block).type === "text";
}

function isSilent(content: unknown): boolean {
  return listOf(content).every(isText) && !/\S/.test(textOf(content));
}

export function editHistory(messages: readonly unknown[], edits: Edits): unknown[] {
  return messages.flatMap((message, at) => {
    const inMessage = edits.get(at);
    if (!inMessage) return [message];
    const fields = fieldsOf(message);
    const whole = inMessage.get(WHOLE);
    if (whole) return whole.isRemoved ? [] : [{ ...fields, content: replaced(fields.content, whole.text ?? "") }];
    return [
      { ...fields, content: listOf(fields.content).flatMap((block, part) => edited(block, inMessage.get(part))) },
    ];
  });
}

function edited(block: unknown, edit: Edit | undefined): unknown[] {
  if (!edit) return [block];
  const fields = fieldsOf(block);
  if (edit.asText === undefined) return [isPlainCall(fields) ? editCall(fields, edit) : editResult(fields, edit)];
  // Servers reject an empty text block.
  return edit.asText === "" ? [] : [{ ...textBlock(edit.asText), ...cacheMarkerOf(fields) }];
}

function editCall(block: Fields, { id, toolName, input }: Edit): Fields {
  return {
    ...block,
    id: id ?? block.id,
    name: toolName ?? block.name,
    input: input === undefined ? block.input : (readFields(input) ?? {}),
  };
}

function editResult(block: Fields, { id, text, note }: Edit): Fields {
  const paired = id === undefined ? block : { ...block, tool_use_id: id };
  if (text === undefined && note === undefined) return paired;
  const content = text === undefined ? block.content : replaced(block.content, text);
  if (note === undefined) return { ...paired, content };
  if (Array.isArray(content)) return { ...paired, content: [textBlock(note), ...content] };
  return { ...paired, content: `${note}\n${stringOf(content)}` };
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

/** The reminder joins the last message where it can, since some servers reject two user messages in a row. */
export function withReminder(messages: readonly unknown[], reminder: string): unknown[] {
  const last = fieldsOf(messages.at(-1));
  if (last.role !== "user") return [...messages, { role: "user", content: reminder }];
  const content = Array.isArray(last.content)
    ? [...last.content, textBlock(`\n\n${reminder}`)]
    : `${stringOf(last.content)}\n\n${reminder}`;
  return messages.with(-1, { ...last, content });
}
