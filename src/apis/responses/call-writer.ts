import type { CallDelta, CallEnd, CallStart } from "../../driver/parts.js";
import { TextBuffer } from "../../driver/text-buffer.js";
import { type Fields, fieldsOf } from "../http/fields.js";
import { argumentsDone, eventsOf } from "./item-events.js";
import { fieldsOfSent, type Output, type SentItem } from "./output.js";
import { ARGUMENTS_DELTA, ARGUMENTS_DONE, type EventFrame, ITEM_DONE, type SourceItem } from "./source.js";
import type { Toolbox } from "./toolbox.js";

/**
 * One of the server's calls, on its way out. A call to a function starts when the driver says so. Any other waits for
 * its end, since only that shows which type of item it is.
 */
export class CallItemWriter {
  sent: SentItem | undefined;
  /** All that its deltas have told the client, with the spaces that kept it alive. */
  private readonly streamed = new TextBuffer();
  /** The deltas that came before its start: the server's own events, or text that the driver has joined. */
  private readonly waiting: (EventFrame | string)[] = [];

  /** `makeRoom` sends the items that must go out before this one. */
  constructor(
    private readonly source: SourceItem,
    private readonly output: Output,
    private readonly toolbox: Toolbox,
    private readonly makeRoom: () => void,
  ) {}

  start({ toolName, isWhole }: CallStart): void {
    const { opening, fields } = this.source;
    const tool = this.toolbox.named(toolName);
    if (!opening || isWhole || !tool || tool.isCustom || fields.type !== "function_call") return;
    const renamed = (event: Fields): Fields => {
      const { item } = event;
      return { ...event, item: this.toolbox.write(fieldsOf(item), { toolName, input: "" }) };
    };
    this.output.forward(opening, this.place(), this.toolbox.at(fields) === tool ? undefined : renamed);
  }

  delta({ text, frame, isChanged }: CallDelta): void {
    const piece = isChanged || !frame ? text : (frame as EventFrame);
    if (this.sent) {
      this.streamed.add(text);
      this.send(piece);
      return;
    }
    // A space only keeps the stream alive, and a server that gives the arguments whole gets no deltas from us.
    const isNeeded = typeof piece !== "string" || (this.source.hasDeltas && piece !== " ");
    if (isNeeded) this.waiting.push(piece);
  }

  end({ toolName, input = "", record }: CallEnd): void {
    const { source, toolbox } = this;
    const isReplaced = record?.outcome === "repaired" || record?.outcome === "refused";
    const call = { toolName, input: this.agreed(input) };
    const item = toolbox.write(source.fields, call);
    const isSame = !isReplaced && call.input === (source.input ?? input) && isSameTarget(item, source.fields);
    // A call that the server never ended must not become one that a client runs, unless we repaired or refused it.
    const isEnded = isReplaced || source.closing.some(({ type, raw }) => type === ITEM_DONE && raw !== "");
    const changed =
      isEnded && (item.status ?? "in_progress") === "in_progress" ? { ...item, status: "completed" } : item;
    if (isSame) this.asItCame(source.isDone ? undefined : item);
    else if (this.sent) this.endChanged(this.sent, changed, isEnded);
    else this.writeWhole(changed, isEnded);
  }

  private send(piece: EventFrame | string): void {
    if (typeof piece === "string") this.output.write([{ type: ARGUMENTS_DELTA, delta: piece }], this.sent);
    else this.output.forward(piece, this.sent);
  }

  private place(own?: Fields): SentItem {
    this.makeRoom();
    this.sent = this.output.place(this.source, own);
    return this.sent;
  }

  /** The arguments for its last events, which must be what its deltas add up to. */
  private agreed(input: string): string {
    const streamed = this.streamed.toString();
    if (streamed === "" || streamed === input) return input;
    if (streamed.trim() !== "") return streamed.endsWith(input) ? streamed : input;
    this.send(input);
    return streamed + input;
  }

  /** `unfinished` is the item so far, if the server never gave it whole. */
  private asItCame(unfinished: Fields | undefined): void {
    const { opening, closing } = this.source;
    const before = this.sent || !opening ? this.waiting : [opening, ...this.waiting];
    const sent = this.sent ?? this.place();
    for (const piece of [...before, ...closing]) this.send(piece);
    sent.unfinished = unfinished;
  }

  private endChanged(sent: SentItem, item: Fields, isEnded: boolean): void {
    const { output, source } = this;
    sent.changed = item;
    const frames = source.closing.filter(({ raw }) => raw !== "");
    const last = frames.find(({ type }) => type === ITEM_DONE);
    const withArguments = (event: Fields): Fields => ({ ...event, ...argumentsDone(item) });
    for (const frame of frames) {
      if (frame !== last) output.forward(frame, sent, frame.type === ARGUMENTS_DONE ? withArguments : undefined);
    }
    if (isEnded && !frames.some(({ type }) => type === ARGUMENTS_DONE)) output.write([argumentsDone(item)], sent);
    if (last) output.forward(last, sent, (event) => ({ ...event, item }));
    else if (isEnded) output.write([{ type: ITEM_DONE, item: fieldsOfSent(sent) }], sent);
  }

  private writeWhole(item: Fields, isEnded: boolean): void {
    // A reference to the server's id would stand for a function call. Under `plainTools` that is what the server needs.
    const isRetyped = item.type !== this.source.fields.type && !this.toolbox.isPlain;
    const sent = this.place(isRetyped ? item : undefined);
    sent.changed = item;
    if (!this.source.isImplied)
      this.output.write(eventsOf(fieldsOfSent(sent)).slice(0, isEnded ? undefined : -2), sent);
  }
}

function isSameTarget(item: Fields, other: Fields): boolean {
  return item.type === other.type && item.name === other.name && (item.namespace || "") === (other.namespace || "");
}
