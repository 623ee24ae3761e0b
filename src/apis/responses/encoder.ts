import type { FinishPart, Part } from "../../driver/parts.js";
import { type Fields, fieldsOf, listOf, stringOf, textOf } from "../http/fields.js";
import { type EventEncoder, errorBodyOf, type Frame } from "../http/wire.js";
import { ResponsesDecoder } from "./decoder.js";
import { ItemsWriter } from "./items-writer.js";
import { fieldsOfSent, Output, type SentItem } from "./output.js";
import { errorBody } from "./shapes.js";
import type { EventFrame, SourceResponse } from "./source.js";
import type { Difference } from "./stored.js";
import { ThoughtWriter } from "./thought-writer.js";
import type { Toolbox } from "./toolbox.js";

/** What the encoder needs from its request. */
export interface EncoderContext {
  readonly request: Fields;
  readonly toolbox: Toolbox;
  /** Is told how a response that has been changed differs from the server's copy. */
  readonly onChange: (difference: Difference) => void;
}

const HEAD_EVENT = /^response\.(?:created|in_progress|queued)$/;
/** Codex gives up on a stream with no event for five minutes, whatever comments come. */
const HEARTBEAT_MS = 30_000;

export class ResponsesEncoder implements EventEncoder {
  /** The final response, once there is one. It is the decoded object itself if nothing has changed. */
  final: Fields | undefined;
  private readonly output: Output;
  private readonly items: ItemsWriter;
  /** The response that the last event came from. */
  private current: SourceResponse | undefined;
  /** How many events had gone out when the stream last fell silent, and when that was. */
  private silence = { count: 0, since: 0 };
  private thought: ThoughtWriter | undefined;
  private readonly sentErrors = new Set<EventFrame>();

  constructor(
    private readonly asked: EncoderContext,
    private readonly isStream: boolean,
  ) {
    this.output = new Output(asked.request, isStream);
    this.items = new ItemsWriter(this.output, asked.toolbox);
  }

  decoder(): ResponsesDecoder {
    return new ResponsesDecoder(this.asked.toolbox);
  }

  /** An event's index and sequence number depend on those before it, so even an unchanged one goes through `encode`. */
  forward(_frame: Frame, parts: readonly Part[]): string {
    return this.encode(parts);
  }

  encode(parts: readonly Part[]): string {
    let rest = "";
    for (const part of parts) {
      const frame = part.frame as EventFrame | undefined;
      // The stream broke off inside this event.
      if (frame && !frame.response) rest += frame.raw;
      else if (part.type === "other" && part.thought) this.think(part.thought);
      else this.take(part, frame);
    }
    return this.output.take() + rest;
  }

  heartbeat(): string | undefined {
    const { count } = this.output;
    if (count !== this.silence.count) this.silence = { count, since: Date.now() };
    if (count === 0 || this.final || Date.now() - this.silence.since < HEARTBEAT_MS) return undefined;
    this.output.write([{ type: "keepalive" }]);
    return this.output.take();
  }

  private think(text: string): void {
    if (!this.thought) this.items.makeRoom();
    this.thought ??= new ThoughtWriter(this.output);
    this.thought.add(text);
  }

  private take(part: Part, frame: EventFrame | undefined): void {
    const isComment = part.type === "other" && frame?.type === "";
    if (this.thought && !isComment) {
      this.thought.end();
      this.thought = undefined;
    }
    if (frame && frame.response !== this.current && part.type !== "finish") this.moveTo(frame.response);
    if (part.type === "text") this.items.text(part);
    else if (part.type === "call-start" || part.type === "call-delta" || part.type === "call") this.items.call(part);
    else if (part.type === "finish") this.finish(part, frame);
    else if (frame?.item) this.items.event(frame, frame.item, part.type === "refusal");
    else if (frame) this.event(frame);
  }

  private moveTo(response: SourceResponse): void {
    if (this.current) this.items.closeAll();
    this.current = response;
    this.output.isFirst(response);
  }

  private event(frame: EventFrame): void {
    // To the client, a second response is more of the first.
    if (HEAD_EVENT.test(frame.type) && !this.output.isFirst(frame.response)) return;
    if (frame.type === "error") {
      this.sentErrors.add(frame);
      this.items.makeRoom();
    } else if (frame.type !== "") this.items.flushIntact();
    this.output.forward(frame);
  }

  private finish(part: FinishPart, frame: EventFrame | undefined): void {
    const { output, items } = this;
    const source = frame?.response;
    if (source && source !== this.current) this.moveTo(source);
    items.makeRoom();
    const isRescued = part.becomes !== undefined && (part.reason !== "completed" || source?.error !== undefined);
    if (!isRescued && source?.error && !this.sentErrors.has(source.error)) output.forward(source.error);
    if (isRescued) this.endAnew(part, source, { status: "completed", error: null, incomplete_details: null });
    else if (!frame || !source) this.fail(part);
    else if (frame.raw === "" && this.isStream) return;
    else if (this.isUnchanged(part, source)) {
      this.final = source.fields;
      output.forward(frame);
      this.report(source.fields, source);
    } else {
      if (part.reason === "completed") items.closeAll();
      const response = this.finalResponse(part, source, {});
      output.forward(frame, undefined, (event) => ({ ...event, response }));
      this.report(response, source);
    }
  }

  private isUnchanged({ isChanged }: FinishPart, source: SourceResponse): boolean {
    const { items } = this.output;
    const isAsItCame = ({ source: item, changed }: SentItem): boolean => item?.response === source && !changed;
    return !isChanged && this.output.isFirst(source) && items.length === source.items.length && items.every(isAsItCame);
  }

  /** Writes a last event of ours, when the server sent none or its failure has been made up for. */
  private endAnew(part: FinishPart, source: SourceResponse | undefined, ending: Fields): void {
    this.items.closeAll();
    const response = this.finalResponse(part, source, ending);
    this.output.write([{ type: `response.${ending.status}`, response }]);
    if (ending.status === "completed") this.report(response, part.reason === "completed" ? source : undefined);
  }

  /** The error of a response that never streamed, in a stream that another has begun. */
  private fail(part: FinishPart): void {
    const { error } = errorBodyOf(part, { errorBody }) ?? {};
    const { code = null, message = stringOf(error), param = null } = fieldsOf(error);
    this.items.closeAll();
    this.output.write([
      { type: "error", code, message, param, error: { type: "server_error", message, ...fieldsOf(error) } },
    ]);
    this.endAnew(part, undefined, { status: "failed", error: { code, message } });
  }

  private finalResponse({ usage, isChanged }: FinishPart, source: SourceResponse | undefined, ending: Fields): Fields {
    const { head, items } = this.output;
    const given = { ...head, ...source?.fields };
    const output = items.map(fieldsOfSent);
    const text = (item: Fields): string => (item.type === "message" ? textOf(listOf(item.content)) : "");
    this.final = {
      ...given,
      // The client of a stream has had an id already.
      ...(this.isStream && { id: head.id }),
      ...ending,
      output,
      ...(isChanged && usage !== undefined && { usage }),
      ...(typeof given.output_text === "string" && { output_text: output.map(text).join("") }),
    };
    return this.final;
  }

  /** `kept` is the response that the server can go on from, if there is one. */
  private report(response: Fields, kept: SourceResponse | undefined): void {
    const items = this.output.items.map((item) => ({
      fields: fieldsOfSent(item),
      isOnServer: kept !== undefined && item.source?.response === kept,
      isRetyped: item.source !== undefined && fieldsOfSent(item).type !== item.source.fields.type,
      linkId: item.linkId,
    }));
    this.asked.onChange({ id: stringOf(response.id), serverId: kept && stringOf(kept.fields.id), items });
  }
}
