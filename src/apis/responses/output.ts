import { isRecord } from "../../json/value.js";
import { isNumberedId } from "../../request/ids.js";
import { type Fields, readFields, writeFields } from "../http/fields.js";
import { writeEvent } from "../http/sse.js";
import { eventsOf } from "./item-events.js";
import { isStored, newCallToken, newResponse, ownId } from "./shapes.js";
import { type EventFrame, ITEM_DONE, type SourceItem, type SourceResponse } from "./source.js";

/** An item as the client knows it. */
export interface SentItem {
  /** Absent for an item of ours. */
  readonly source: SourceItem | undefined;
  readonly index: number;
  /** Present when the client knows it by another id than the server's. */
  readonly newId: string | undefined;
  /** Present for a call whose result must lead back to a link: its id, with something random of ours in it. */
  readonly linkId: string | undefined;
  /** Present when it is not what the server sent. */
  changed?: Fields | undefined;
  /** What there is of it, if the server never gave it whole. */
  unfinished?: Fields | undefined;
  /** Its last event has gone out. */
  isDone: boolean;
}

const SEQUENCE_KEY = '"sequence_number":';
const SEQUENCE = /("sequence_number":\s*)\d+/;

export function fieldsOfSent({ source, changed, unfinished, newId, linkId }: SentItem): Fields {
  const fields = changed ?? unfinished ?? source?.final ?? source?.fields ?? {};
  return withIds(fields, { newId, linkId });
}

function withIds(fields: Fields, { newId, linkId }: Pick<SentItem, "newId" | "linkId">): Fields {
  return newId || linkId ? { ...fields, ...(newId && { id: newId }), ...(linkId && { call_id: linkId }) } : fields;
}

/** The one response that the client gets. It gives each item and each event its place, and keeps the bytes of those that have it. */
export class Output {
  readonly items: SentItem[] = [];
  /** How many events have gone out. */
  count = 0;
  /** The response whose id the client has: the first that it heard of. */
  private first: SourceResponse | undefined;
  private ownFields: Fields | undefined;
  private readonly ids = new Map<unknown, SourceResponse | undefined>();
  /** Items that the client will find only in the final response, unless another has to be announced after them. */
  private unannounced: SentItem[] = [];
  private callToken: string | undefined;
  private nextIndex = 0;
  private text = "";
  private sequence: number | undefined;
  /** No event has been added, dropped or moved so far, so the server's sequence numbers can stay. */
  private isInStep = true;

  /** A whole response has no events. */
  constructor(
    private readonly request: Fields,
    private readonly isStream: boolean,
  ) {}

  /** The response's own fields, as the client first had them. */
  get head(): Fields {
    if (this.first?.fields.id !== undefined) return this.first.fields;
    this.ownFields ??= newResponse(this.request);
    return this.ownFields;
  }

  /** Whether this is the response whose id the client has. If the client has none yet, this one becomes it. */
  isFirst(response: SourceResponse): boolean {
    if (!this.ownFields) this.first ??= response;
    return this.first === response;
  }

  /** The events since it was last asked. */
  take(): string {
    const { text } = this;
    this.text = "";
    return text;
  }

  /** Gives an item the next index. `own` is given for one that the server doesn't have as the client gets it. */
  place(source: SourceItem | undefined, own?: Fields): SentItem {
    const { id, type } = source?.fields ?? {};
    if (!source?.isImplied) this.announceAll();
    const { opening } = source ?? {};
    const index = (opening && this.follows(opening) ? opening.outputIndex : undefined) ?? this.nextIndex;
    const isTaken = id !== undefined && (this.ids.get(id) ?? source?.response) !== source?.response;
    const newId = own || isTaken ? ownId(own?.type ?? type) : undefined;
    const item = { source, index, newId, linkId: this.linkIdFor(source, own), isDone: false };
    if (!isTaken) this.ids.set(id, source?.response);
    if (source?.isImplied) this.unannounced.push(item);
    this.nextIndex = Math.max(this.nextIndex, index + 1);
    this.items.push(item);
    return item;
  }

  /** Adds an item that the server didn't send. */
  add(fields: Fields): void {
    const item = this.place(undefined, fields);
    item.changed = fields;
    this.write(eventsOf(fieldsOfSent(item)), item);
  }

  /** Sends one of the server's events, which is about `item` if that is given. */
  forward(frame: EventFrame, item?: SentItem, change?: (event: Fields) => Fields): void {
    if (frame.raw === "") return;
    if (frame.type === "") {
      this.text += frame.raw;
      return;
    }
    this.isInStep = this.follows(frame);
    const sequence = this.isInStep || frame.sequence === undefined ? frame.sequence : this.nextSequence;
    const isMoved = item !== undefined && !this.isInStep && (frame.outputIndex ?? item.index) !== item.index;
    const isSame = !change && !isMoved && !item?.newId && !item?.linkId;
    this.text += (isSame && renumbered(frame, sequence)) || rewritten(frame, sequence, item, change);
    this.sent(frame.type, sequence, item);
  }

  /** Sends events of ours. */
  write(events: readonly Fields[], item?: SentItem): void {
    if (!this.isStream) return;
    if (this.count === 0) {
      const response = { ...this.head, status: "in_progress", error: null, incomplete_details: null, output: [] };
      this.writeOne({ type: "response.created", response: { ...response, usage: null } }, undefined);
    }
    for (const event of events) this.writeOne(event, item);
  }

  /** A server's ids may be another user's too, so a link is never kept under one. */
  private linkIdFor(source: SourceItem | undefined, own: Fields | undefined): string | undefined {
    const { call_id: id } = own ?? source?.fields ?? {};
    if (typeof id !== "string" || !isStored(this.request)) return undefined;
    if (!source && !isNumberedId(id)) return id;
    // The client of a stream has the id of the first response, and the server has this call in a later one.
    const isFromLater = source !== undefined && this.isStream && !this.isFirst(source.response);
    if (!own && !isFromLater) return undefined;
    this.callToken ??= newCallToken();
    return id + this.callToken;
  }

  private writeOne(event: Fields, item: SentItem | undefined): void {
    const { id, call_id: callId } = item ? fieldsOfSent(item) : ({} as Fields);
    const place = item && { ...(!event.item && { item_id: id ?? callId }), output_index: item.index };
    const sequence = this.nextSequence;
    this.text += `event: ${event.type}\n${writeEvent(writeFields({ ...event, ...place, sequence_number: sequence }))}`;
    this.isInStep = false;
    this.sent(event.type, sequence, item);
  }

  private get nextSequence(): number {
    return this.sequence === undefined ? this.count : this.sequence + 1;
  }

  private follows({ response, ordinal }: EventFrame): boolean {
    return this.isInStep && this.isFirst(response) && ordinal === this.count;
  }

  private sent(type: unknown, sequence: number | undefined, item: SentItem | undefined): void {
    this.count++;
    this.sequence = sequence ?? this.sequence;
    if (item && type === ITEM_DONE) item.isDone = true;
  }

  private announceAll(): void {
    for (const item of this.unannounced) this.write(eventsOf(fieldsOfSent(item)), item);
    this.unannounced = [];
  }
}

/** An event with its own bytes but for its number. Nothing comes back if the key stands in it twice. */
function renumbered({ raw, sequence: given }: EventFrame, sequence: number | undefined): string | undefined {
  if (sequence === given) return raw;
  const at = raw.indexOf(SEQUENCE_KEY);
  return at < 0 || raw.includes(SEQUENCE_KEY, at + 1) ? undefined : raw.replace(SEQUENCE, (_, key) => key + sequence);
}

function rewritten(
  frame: EventFrame,
  sequence: number | undefined,
  item: SentItem | undefined,
  change = (event: Fields): Fields => event,
): string {
  const event: Record<string, unknown> = { ...change(readFields(frame.data) ?? {}) };
  if (sequence !== undefined) event.sequence_number = sequence;
  if (item && frame.outputIndex !== undefined) event.output_index = item.index;
  if (item?.newId && "item_id" in event) event.item_id = item.newId;
  if (item?.linkId && "call_id" in event) event.call_id = item.linkId;
  if (item && isRecord(event.item)) event.item = withIds(event.item, item);
  return writeEvent(writeFields(event), frame);
}
