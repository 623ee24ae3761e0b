// The events of an item that we write ourselves. They lack only their place: the item's id and index, and their number.
import { type Fields, fieldsOf, listOf, stringOf } from "../http/fields.js";
import {
  ARGUMENTS_DELTA,
  ARGUMENTS_DONE,
  ITEM_ADDED,
  ITEM_DONE,
  PART_ADDED,
  PART_DONE,
  TEXT_DELTA,
  TEXT_DONE,
  type ThoughtField,
} from "./source.js";

export function textDelta(delta: string, index: number): Fields {
  return { type: TEXT_DELTA, content_index: index, delta, logprobs: [] };
}

export function textDone(part: Fields, index: number): Fields[] {
  return [
    { type: TEXT_DONE, content_index: index, text: part.text, logprobs: [] },
    { type: PART_DONE, content_index: index, part },
  ];
}

export function thoughtPart(field: ThoughtField, text: string): Fields {
  return { type: field === "summary" ? "summary_text" : "reasoning_text", text };
}

export function thoughtDone(field: ThoughtField, text: string, index: number): Fields[] {
  const place = { [`${field}_index`]: index };
  const isSummary = field === "summary";
  return [
    { type: isSummary ? "response.reasoning_summary_text.done" : "response.reasoning_text.done", ...place, text },
    { type: isSummary ? "response.reasoning_summary_part.done" : PART_DONE, ...place, part: thoughtPart(field, text) },
  ];
}

export function argumentsDone({ name, arguments: input }: Fields): Fields {
  return { type: ARGUMENTS_DONE, name, arguments: input };
}

/** All the events of a finished item. */
export function eventsOf(item: Fields): Fields[] {
  const [empty, events] = bodyOf(item);
  const started = { ...item, ...empty, ...("status" in item && { status: "in_progress" }) };
  return [{ type: ITEM_ADDED, item: started }, ...events, { type: ITEM_DONE, item }];
}

/** The fields that are empty when the item starts, and the events that fill them. */
function bodyOf(item: Fields): [Fields, Fields[]] {
  if (item.type === "message") return [{ content: [] }, listOf(item.content).map(fieldsOf).flatMap(partEvents)];
  if (item.type === "function_call") {
    return [{ arguments: "" }, [{ type: ARGUMENTS_DELTA, delta: item.arguments }, argumentsDone(item)]];
  }
  if (item.type !== "custom_tool_call") return [{}, []];
  const events = [
    { type: "response.custom_tool_call_input.delta", delta: item.input },
    { type: "response.custom_tool_call_input.done", input: item.input },
  ];
  return [{ input: "" }, events];
}

function partEvents(part: Fields, index: number): Fields[] {
  if (part.type !== "output_text") return [PART_ADDED, PART_DONE].map((type) => ({ type, content_index: index, part }));
  const added = { type: PART_ADDED, content_index: index, part: { ...part, text: "" } };
  return [added, textDelta(stringOf(part.text), index), ...textDone(part, index)];
}
