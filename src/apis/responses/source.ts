// One response as its server sent it. The decoder builds this, and the encoder compares what comes back with it.
import { TextBuffer } from "../../driver/text-buffer.js";
import type { Fields } from "../http/fields.js";
import type { SseEvent } from "../http/sse.js";

export type ThoughtField = "content" | "summary";

export class SourceResponse {
  readonly items: SourceItem[] = [];
  /** The response's fields, from the latest event that held them. */
  fields: Fields = {};
  /** The error event that it sent, if any. */
  error: EventFrame | undefined;
}

export class SourceItem {
  /** The texts of a message, by their content index. */
  readonly texts = new Map<number, SourceText>();
  /** The texts of a reasoning item by their index, and the field that they came in. */
  thought: { readonly field: ThoughtField; readonly texts: Map<number, TextBuffer> } | undefined;
  /** The event that announced it. */
  opening: EventFrame | undefined;
  /** The events of a call or a thought that are not its start or its deltas. A call's go out with its end. */
  readonly closing: EventFrame[] = [];
  /** A call's arguments, as the last event that had them whole gave them. */
  input: string | undefined;
  /** A call's arguments came in pieces. */
  hasDeltas = false;
  isDone = false;
  /** As the final response has it. */
  final: Fields | undefined;

  constructor(
    readonly response: SourceResponse,
    /** The item's fields, from the latest event that held them. */
    public fields: Fields,
    /** `call` is one that we check. Any other is `other`. */
    readonly kind: "message" | "call" | "other",
    /** It had no events: it is only in the final response. */
    readonly isImplied: boolean,
  ) {}
}

/** One `output_text` part of a message. */
export class SourceText {
  readonly text = new TextBuffer();
  /** The latest deltas that have not gone out, so that text which was only held back can keep its bytes. */
  readonly waiting: EventFrame[] = [];
  hasDeltas = false;
  isEnded = false;

  constructor(
    readonly item: SourceItem,
    readonly index: number,
  ) {}
}

/** An event, with what the encoder must know to tell whether it can go out as it came. `raw` is blank for one that was only implied. */
export interface EventFrame extends SseEvent {
  readonly response: SourceResponse;
  /** It is blank for a comment and for data that isn't JSON. */
  readonly type: string;
  /** How many events with a type came before it. */
  readonly ordinal: number;
  readonly sequence: number | undefined;
  readonly outputIndex: number | undefined;
  /** The index of its part, in the content or the summary. */
  readonly contentIndex: number | undefined;
  /** The text of a delta. */
  readonly delta: string;
  item: SourceItem | undefined;
}

export const ITEM_ADDED = "response.output_item.added";
export const ITEM_DONE = "response.output_item.done";
export const PART_ADDED = "response.content_part.added";
export const PART_DONE = "response.content_part.done";
export const TEXT_DELTA = "response.output_text.delta";
export const TEXT_DONE = "response.output_text.done";
export const ARGUMENTS_DELTA = "response.function_call_arguments.delta";
export const ARGUMENTS_DONE = "response.function_call_arguments.done";
