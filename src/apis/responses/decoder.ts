import type { FinishPart, Part } from "../../driver/parts.js";
import { isRecord, type Json, plain } from "../../json/value.js";
import { DELTAS_PER_PATTERN } from "../http/delta-pattern.js";
import { type Fields, fieldsOf, listOf, parseFields, stringOf, withDigits } from "../http/fields.js";
import type { SseEvent } from "../http/sse.js";
import type { EventDecoder } from "../http/wire.js";
import { DeltaForm } from "./delta-form.js";
import { decodeItemEvent, endOfCall } from "./item-decoder.js";
import { ItemFinder } from "./item-finder.js";
import { type EventFrame, ITEM_ADDED, ITEM_DONE, SourceItem, SourceResponse, TEXT_DELTA } from "./source.js";
import type { Toolbox } from "./toolbox.js";

/** The events that end a response, each with the status that it stands for. OpenRouter has sent `response.done`. */
const ENDINGS = new Map([
  ["response.completed", "completed"],
  ["response.done", "completed"],
  ["response.incomplete", "incomplete"],
  ["response.failed", "failed"],
  ["response.cancelled", "cancelled"],
]);
const NO_FIELDS: Fields = {};
const NO_EVENT: SseEvent = { raw: "", data: "" };

export class ResponsesDecoder implements EventDecoder {
  private readonly response = new SourceResponse();
  private readonly finder = new ItemFinder(this.response.items);
  private count = 0;
  private isOver = false;
  /** How many deltas have been parsed since any other event, and the form of one of them. */
  private deltas = 0;
  private form: DeltaForm | undefined;

  constructor(private readonly toolbox: Toolbox) {}

  push(given: SseEvent): readonly Part[] {
    const like = this.form?.read(given, this.count);
    if (like?.item) {
      this.count++;
      return decodeItemEvent(NO_FIELDS, like, like.item, this.toolbox);
    }
    const event = parseFields(given.data) ?? {};
    const frame = this.frameOf(given, event);
    if (this.isOver) return [{ type: "other", frame }];
    if (frame.type === TEXT_DELTA) return this.textDelta(event, frame);
    if (frame.type !== "") [this.form, this.deltas] = [undefined, 0];
    if (frame.type === "") return this.untyped(frame);
    if (frame.type === "error") {
      this.response.error ??= frame;
      return [{ type: "failure", failure: { error: event }, frame }];
    }
    const status = ENDINGS.get(frame.type);
    if (status) return this.finish({ status, ...fieldsOf(withDigits(event, given.data).response) }, frame, status);
    if (!isRecord(event.response)) return this.inItem(event, frame);
    this.response.fields = event.response;
    return [{ type: "other", frame, responseId: stringOf(event.response.id) }];
  }

  end(): readonly Part[] {
    if (this.isOver) return [];
    this.form = undefined;
    this.isOver = true;
    return [{ type: "finish", reason: "", frame: this.implied("") }];
  }

  /** A whole response is a stream of its final event alone. */
  whole(response: Fields): Part[] {
    return this.finish(response, this.implied(""), stringOf(response.status));
  }

  private frameOf({ raw, data }: SseEvent, event: Fields): EventFrame {
    // Clients stop at an error with no type too.
    const type = stringOf(event.type) || (event.error ? "error" : "");
    return {
      raw,
      data,
      response: this.response,
      type,
      ordinal: type === "" || raw === "" ? this.count : this.count++,
      sequence: numberIn(event.sequence_number),
      outputIndex: numberIn(event.output_index),
      contentIndex: numberIn(event.content_index ?? event.summary_index),
      delta: stringOf(event.delta),
      item: undefined,
    };
  }

  private implied(type: string, item?: SourceItem): EventFrame {
    return { ...this.frameOf(NO_EVENT, { type }), item };
  }

  private untyped(frame: EventFrame): Part[] {
    if (frame.data.trim() === "[DONE]") return [...this.end(), { type: "other", frame }];
    // A comment inside a call keeps its place there.
    const block = this.response.items.at(-1);
    const isInCall = block?.kind === "call" && !block.isDone && block.closing.length === 0;
    return [isInCall ? { type: "call-delta", block, text: "", frame } : { type: "other", frame }];
  }

  private textDelta(event: Fields, frame: EventFrame): Part[] {
    const parts = this.inItem(event, frame);
    const isOfOpenText = parts.at(-1)?.type === "text" && frame.item !== undefined;
    if (isOfOpenText && ++this.deltas % DELTAS_PER_PATTERN === 0) this.form = DeltaForm.of(frame);
    return parts;
  }

  private inItem(event: Fields, frame: EventFrame): Part[] {
    const isEdge = frame.type === ITEM_ADDED || frame.type === ITEM_DONE;
    const fields = isEdge && isRecord(event.item) ? event.item : undefined;
    const known = frame.type === ITEM_ADDED ? undefined : this.finder.find(event, fields);
    if (known && !known.isDone) return this.decode(event, frame, known, fields);
    frame.item = known;
    const unannounced = known ? undefined : (fields ?? itemImpliedBy(event));
    if (!unannounced) return [{ type: "other", frame }];
    const item = this.open(unannounced, frame.outputIndex, false);
    if (frame.type !== ITEM_ADDED) return [...this.begin(item), ...this.decode(event, frame, item, fields)];
    item.opening = frame;
    return this.decode(event, frame, item, fields);
  }

  private open(fields: Fields, index: number | undefined, isImplied: boolean): SourceItem {
    const otherwise = fields.type === "message" ? "message" : "other";
    const item = new SourceItem(this.response, fields, this.toolbox.checks(fields) ? "call" : otherwise, isImplied);
    this.finder.add(item, index);
    return item;
  }

  /** The start of an item that no event announced. */
  private begin(item: SourceItem): Part[] {
    return decodeItemEvent({}, this.implied(ITEM_ADDED, item), item, this.toolbox);
  }

  private decode(event: Fields, frame: EventFrame, item: SourceItem, fields: Fields | undefined): Part[] {
    frame.item = item;
    item.fields = fields ?? item.fields;
    item.isDone = frame.type === ITEM_DONE;
    return decodeItemEvent(event, frame, item, this.toolbox);
  }

  private finish(response: Fields, frame: EventFrame, status: string): Part[] {
    this.isOver = true;
    this.response.fields = response;
    const parts: Part[] = [{ type: "other", responseId: stringOf(response.id) }];
    const output = listOf(response.output).filter(isRecord);
    const matches = this.finder.match(output);
    for (const [at, fields] of output.entries()) {
      const item = matches[at] ?? this.open(fields, undefined, true);
      item.final = fields;
      if (item.isImplied) parts.push(...this.begin(item));
      if (!item.isDone) parts.push(...this.decode({}, this.implied(ITEM_DONE, item), item, fields));
    }
    for (const item of this.response.items) {
      if (item.kind === "call" && !item.isDone) parts.push(endOfCall(item, this.toolbox));
    }
    return [...parts, { ...finishOf(this.response, status), frame }];
  }
}

/** `status` is the one that the event's type stands for. Any other sign of an early end overrules it. */
function finishOf({ fields, items }: SourceResponse, status: string): FinishPart {
  const { error, usage } = fields;
  const detail = stringOf(fieldsOf(fields.incomplete_details).reason);
  const isCut = detail !== "" || items.some((item) => item.kind !== "other" && item.fields.status === "incomplete");
  const stated = status === "completed" ? stringOf(fields.status) || status : status;
  return {
    type: "finish",
    reason: isCut ? "incomplete" : stated,
    isUnstated: stated === "" && !isCut && !error,
    detail,
    failure: error ? { error } : undefined,
    usage: usage ? plain(usage as Json) : undefined,
    inputTokens: numberIn(fieldsOf(usage).input_tokens),
    outputTokens: numberIn(fieldsOf(usage).output_tokens),
  };
}

/** Some servers start a message with its first text. */
function itemImpliedBy({ type, item_id: id }: Fields): Fields | undefined {
  return stringOf(type).startsWith("response.output_text.") ? { type: "message", id, role: "assistant" } : undefined;
}

function numberIn(value: unknown): number | undefined {
  return typeof value === "number" ? value : undefined;
}
