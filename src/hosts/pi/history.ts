// pi's transcript, read as a history and edited for the model. The session keeps its own copy as it was.

import { type RepairRecord, readRecord } from "../../events/record.js";
import { parseStrict } from "../../json/value.js";
import type { Edit, Edits, PastItem } from "../../request/history/past.js";
import { withoutAnchors } from "../../schema/anchors.js";
import type { Block, InputBlock, Message, ResultMessage, TextBlock, UserMessage } from "./host.js";

const text = (text: string): TextBlock => ({ type: "text", text });

/** There are no silences in it, since pi itself leaves an empty assistant message out of a request. */
export function readHistory(messages: readonly Message[]): PastItem[] {
  return messages.flatMap((fields, message): PastItem[] => {
    if (fields.role === "toolResult") return [readResult(fields, message)];
    // pi sends no message that broke, either.
    if (fields.role !== "assistant" || fields.stopReason === "error" || fields.stopReason === "aborted") return [];
    return fields.content.flatMap((block, part): PastItem[] => {
      if (block.type !== "toolCall") return [];
      return [{ type: "call", message, part, id: block.id, toolName: block.name, input: { value: block.arguments } }];
    });
  });
}

function readResult(result: ResultMessage, message: number): PastItem {
  const { toolCallId: id, content, isError } = result;
  const texts = content.filter((block) => block.type === "text");
  const takes = texts.length === content.length ? "any-text" : "note";
  return {
    type: "result",
    message,
    part: 0,
    id,
    isError,
    text: texts.map((block) => block.text).join("\n"),
    takes: refusalIn(result) === undefined ? takes : "nothing",
  };
}

/** A call's record is stored with its result. */
export function recordIn(message: Message | undefined): RepairRecord | undefined {
  return message?.role === "toolResult" ? readRecord(message.toolRepair) : undefined;
}

/** pi words the result of a call that we refused as if its arguments were not JSON. This is what we said. */
function refusalIn(result: ResultMessage): string | undefined {
  const record = recordIn(result);
  return record?.outcome === "refused" ? record.error : undefined;
}

export function editHistory(messages: readonly Message[], edits: Edits): Message[] {
  const edited: Message[] = [];
  for (const [at, message] of messages.entries()) {
    const inMessage = edits.get(at);
    const replayed = inMessage?.get(0)?.asText;
    if (message.role === "assistant" && inMessage)
      edited.push({ ...message, content: message.content.map((block, part) => editCall(block, inMessage.get(part))) });
    else if (message.role !== "toolResult") edited.push(message);
    else if (replayed === undefined) edited.push(editResult(message, inMessage?.get(0) ?? {}));
    else addUserText(edited, replayed, message.timestamp);
  }
  return edited;
}

function editCall(block: Block, edit: Edit | undefined): Block {
  if (!edit || block.type !== "toolCall") return block;
  const { id = block.id, toolName: name = block.name, input, asText } = edit;
  if (asText !== undefined) return text(asText);
  const value = input === undefined ? block.arguments : (parseStrict(input) as Record<string, unknown>);
  return { ...block, id, name, arguments: value };
}

function editResult(stored: ResultMessage, edit: Edit): ResultMessage {
  const { toolRepair: _, ...result } = stored;
  const { id: toolCallId = result.toolCallId, toolName = result.toolName, note } = edit;
  const replacement = refusalIn(stored) ?? edit.text;
  const content = replacement === undefined ? result.content : [text(replacement)];
  return { ...result, toolCallId, toolName, content: note === undefined ? content : [text(note), ...content] };
}

/** Some servers reject two user messages in a row. */
function addUserText(messages: Message[], addition: string, timestamp?: number): void {
  const last = messages.at(-1);
  if (last?.role === "user") messages[messages.length - 1] = withText(last, addition);
  else messages.push({ role: "user", content: [text(addition)], timestamp });
}

function withText<Input extends UserMessage | ResultMessage>(message: Input, addition: string): Input {
  const blocks: readonly InputBlock[] = typeof message.content === "string" ? [text(message.content)] : message.content;
  const last = blocks.at(-1);
  if (last?.type !== "text") return { ...message, content: [...blocks, text(addition)] };
  return { ...message, content: blocks.with(-1, { ...last, text: `${last.text}\n\n${addition}` }) };
}

/** The reminder joins the last message where it can. Some servers reject a user message straight after a result. */
export function withReminder(messages: readonly Message[], reminder: string): Message[] {
  const last = messages.at(-1);
  if (last?.role === "toolResult") return messages.with(-1, withText(last, reminder));
  const reminded = [...messages];
  addUserText(reminded, reminder, Date.now());
  return reminded;
}

/** pi declares its tools in system messages. */
export function withSchemasToSend(messages: readonly Message[]): Message[] {
  return messages.map((message) => {
    if (message.role !== "system" || !message.toolsAdded) return message;
    const toolsAdded = message.toolsAdded.map((tool) => ({ ...tool, parameters: withoutAnchors(tool.parameters) }));
    return { ...message, toolsAdded };
  });
}
