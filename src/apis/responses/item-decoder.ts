// The events of one output item, as parts.

import type { Part } from "../../driver/parts.js";
import { TextBuffer } from "../../driver/text-buffer.js";
import { type Fields, fieldsOf, listOf, stringOf, textOf } from "../http/fields.js";
import {
  ARGUMENTS_DELTA,
  ARGUMENTS_DONE,
  type EventFrame,
  ITEM_ADDED,
  ITEM_DONE,
  PART_ADDED,
  PART_DONE,
  type SourceItem,
  SourceText,
  TEXT_DELTA,
  TEXT_DONE,
} from "./source.js";
import type { Toolbox } from "./toolbox.js";

/** A kept event takes some fifty times the memory of its text, so only so many are kept. */
const MAX_WAITING_DELTAS = 400;
/** Calls that we don't check, which the server or the client runs. */
const OTHER_CALL = /_call$|^mcp_approval_request$|^program$/;
/** vLLM has also sent `response.reasoning.delta`. */
const THOUGHT_DELTA = /^response\.reasoning(?:_text|_summary_text)?\.delta$/;

/** `item.fields` has been brought up to date with the event. */
export function decodeItemEvent(event: Fields, frame: EventFrame, item: SourceItem, toolbox: Toolbox): Part[] {
  if (item.kind === "call") return decodeCall(event, frame, item, toolbox);
  if (item.kind === "message") return decodeMessage(event, frame, item);
  if (item.fields.type === "reasoning") return decodeReasoning(frame, item);
  // A list of an MCP server's tools comes before any reply, so it is no part of one.
  const other: Part = { type: "other", isContent: item.fields.type !== "mcp_list_tools", frame };
  if (frame.type !== ITEM_ADDED || !OTHER_CALL.test(stringOf(item.fields.type))) return [other];
  const id = stringOf(item.fields.call_id);
  return [other, { type: "call", block: {}, id, toolName: stringOf(item.fields.name), input: "", isForeign: true }];
}

function decodeCall(event: Fields, frame: EventFrame, block: SourceItem, toolbox: Toolbox): Part[] {
  if (frame.type === ARGUMENTS_DELTA) {
    block.hasDeltas = true;
    return [{ type: "call-delta", block, text: frame.delta, frame }];
  }
  const id = stringOf(block.fields.call_id);
  if (frame.type === ITEM_ADDED) {
    const { toolName, input } = toolbox.read(block.fields);
    return [{ type: "call-start", block, id, toolName, isWhole: input !== "", frame }];
  }
  block.closing.push(frame);
  if (frame.type === ARGUMENTS_DONE) block.input = stringOf(event.arguments) || undefined;
  if (frame.type !== ITEM_DONE) return [];
  block.input = toolbox.read(block.fields).input || block.input;
  return [endOfCall(block, toolbox)];
}

export function endOfCall(block: SourceItem, toolbox: Toolbox): Part {
  const id = stringOf(block.fields.call_id);
  const isText = block.fields.type === "custom_tool_call";
  return { type: "call", block, id, toolName: toolbox.nameOf(block.fields), input: block.input, isText };
}

function decodeMessage(event: Fields, frame: EventFrame, item: SourceItem): Part[] {
  const parts: Part[] = [];
  const { type, contentIndex = 0, delta: text } = frame;
  if (type === TEXT_DELTA && text !== "") {
    const block = textAt(item, contentIndex, parts);
    block.text.add(text);
    block.hasDeltas = true;
    if (block.waiting.length < MAX_WAITING_DELTAS) block.waiting.push(frame);
    parts.push({ type: "text", block, text, frame });
    return parts;
  }
  const part = fieldsOf(event.part);
  if (type === PART_ADDED && part.type === "output_text") textAt(item, contentIndex, parts);
  if (type === TEXT_DONE) endText(textAt(item, contentIndex, parts), event.text, parts);
  if (type === PART_DONE && part.type === "output_text") endText(textAt(item, contentIndex, parts), part.text, parts);
  const isRefusal = type.startsWith("response.refusal.") || (type === ITEM_DONE && endMessage(item, parts));
  parts.push({ type: isRefusal ? "refusal" : "other", frame });
  return parts;
}

/** Ends each of its texts, and says whether it holds a refusal. */
function endMessage(item: SourceItem, parts: Part[]): boolean {
  const content = listOf(item.fields.content).map(fieldsOf);
  for (const [at, { type, text }] of content.entries()) {
    // Some servers number their deltas otherwise than the parts of the finished message.
    const isStreamed = !item.texts.has(at) && [...item.texts.values()].some((one) => one.hasDeltas);
    if (type === "output_text" && !isStreamed) endText(textAt(item, at, parts), text, parts);
  }
  for (const block of item.texts.values()) endText(block, "", parts);
  return content.some(({ type }) => type === "refusal");
}

function textAt(item: SourceItem, index: number, parts: Part[]): SourceText {
  let block = item.texts.get(index);
  if (!block) {
    block = new SourceText(item, index);
    item.texts.set(index, block);
    parts.push({ type: "text-start", block });
  }
  return block;
}

/** The whole text may hold more than the deltas did, and some servers send no deltas at all. */
function endText(block: SourceText, whole: unknown, parts: Part[]): void {
  if (block.isEnded) return;
  block.isEnded = true;
  const text = stringOf(whole).slice(block.text.length);
  if (text !== "" && stringOf(whole).startsWith(block.text.toString())) {
    block.text.add(text);
    parts.push({ type: "text", block, text });
  }
  parts.push({ type: "text-end", block });
}

function decodeReasoning(frame: EventFrame, item: SourceItem): Part[] {
  if (THOUGHT_DELTA.test(frame.type)) {
    const field = frame.type.includes("summary") ? "summary" : "content";
    item.thought ??= { field, texts: new Map() };
    // A summary beside the thought itself only repeats it.
    if (item.thought.field !== field) return [{ type: "other", frame }];
    const { contentIndex = 0, delta } = frame;
    const text = item.thought.texts.get(contentIndex) ?? new TextBuffer();
    item.thought.texts.set(contentIndex, text);
    text.add(delta);
    return [{ type: "reasoning", text: delta, frame }];
  }
  item.closing.push(frame);
  if (frame.type !== ITEM_DONE || item.thought) return [{ type: "other", frame }];
  return [{ type: "reasoning", text: textOf(item.fields.content) || textOf(item.fields.summary), frame }];
}
