import type { Text } from "../../driver/parts.js";
import { TextBuffer } from "../../driver/text-buffer.js";
import { type Fields, fieldsOf, listOf } from "../http/fields.js";
import { textDelta, textDone } from "./item-events.js";
import { fieldsOfSent, type Output, type SentItem } from "./output.js";
import { outputText } from "./shapes.js";
import { type EventFrame, ITEM_DONE, PART_DONE, type SourceItem, type SourceText, TEXT_DONE } from "./source.js";

/**
 * One of the server's messages, on its way out. It starts only once it has something to show, so one that was nothing
 * but a call never does. While some of its text is missing it stays open, since that text may only be held back.
 */
export class MessageWriter {
  private sent: SentItem | undefined;
  private readonly shown = new Map<SourceText, TextBuffer>();
  private readonly closed = new Set<SourceText>();
  /** The texts whose end the server itself has announced. */
  private readonly ended = new Set<SourceText>();
  /** The message's events other than text deltas. Each waits until the text before it has gone out. */
  private readonly waiting: EventFrame[] = [];

  /** `makeRoom` sends the items that must go out before this one. */
  constructor(
    private readonly source: SourceItem,
    private readonly output: Output,
    private readonly makeRoom: () => void,
  ) {}

  /** The message has not gone out, and the driver holds text of it that may still be shown. */
  get isHeld(): boolean {
    if (this.sent || this.content.some(({ type }) => type !== "output_text")) return false;
    return [...this.source.texts.values()].some(({ text }) => text.length > 0);
  }

  /** The message has not gone out, and has nothing to show. */
  get isEmpty(): boolean {
    return !this.sent && !this.isHeld && this.content.every(({ type }) => type === "output_text");
  }

  /** All of the message's text has been shown, unchanged. */
  get isIntact(): boolean {
    return [...this.source.texts.values()].every((text) => this.isWhole(text));
  }

  takes(text: SourceText): boolean {
    return !this.closed.has(text);
  }

  event(frame: EventFrame, isRefusal: boolean): void {
    this.waiting.push(frame);
    if (isRefusal) this.flush();
    else if (this.sent) this.sendWhile((next) => this.closedBy(next).every((text) => this.isSettled(text)));
  }

  text({ text, frame, isChanged }: Text, block: SourceText): void {
    if (!this.sent || this.waiting.length > 0) {
      this.sendWhile((next) => (next.contentIndex ?? 0) <= block.index && !this.closedBy(next).includes(block));
    }
    const shown = this.shown.get(block) ?? new TextBuffer();
    if (shown.length === 0) this.shown.set(block, shown);
    shown.add(text);
    if (frame && !isChanged) {
      if (block.waiting[0] === frame) block.waiting.shift();
      else block.waiting.splice(0, block.waiting.indexOf(frame as EventFrame) + 1);
      this.output.forward(frame as EventFrame, this.sent);
    } else if (isChanged && this.streams(block)) this.released(text, block);
  }

  /** Sends all that waits. */
  flush(): void {
    this.sendWhile(() => true);
    if (this.sent) this.sent.changed = this.isIntact ? undefined : this.asShown();
  }

  /** Ends it, if the server never did. */
  close(): void {
    const { sent, source, output } = this;
    if (!sent || sent.isDone || source.isImplied) return;
    sent.changed = { ...this.asShown(), status: source.isDone ? (source.fields.status ?? "completed") : "incomplete" };
    const item = fieldsOfSent(sent);
    const open = [...source.texts.values()].filter((text) => !this.ended.has(text));
    const events = open.flatMap((text) => textDone(this.partOf(text, this.content[text.index]), text.index));
    output.write([...events, { type: ITEM_DONE, item }], sent);
  }

  private get content(): Fields[] {
    return listOf(this.source.fields.content).map(fieldsOf);
  }

  /** A server that gives a text only whole gets no deltas from us either. */
  private streams({ hasDeltas, text }: SourceText): boolean {
    return hasDeltas || (text.length === 0 && !this.source.isImplied);
  }

  /** Text that was held goes out in the deltas that it came in, as far as it fits them. */
  private released(text: string, { waiting, index }: SourceText): void {
    let at = 0;
    for (let next = waiting[0]; next && text.startsWith(next.delta, at); next = waiting[0]) {
      this.output.forward(next, this.sent);
      at += next.delta.length;
      waiting.shift();
    }
    if (at < text.length) this.output.write([textDelta(text.slice(at), index)], this.sent);
  }

  private textOf(text: SourceText): string {
    return this.shown.get(text)?.toString() ?? "";
  }

  private isWhole(text: SourceText): boolean {
    return this.textOf(text) === text.text.toString();
  }

  /** A blank text may still be given an answer that came in the reasoning. */
  private isSettled(text: SourceText): boolean {
    return this.isWhole(text) && /\S/.test(this.textOf(text));
  }

  private closedBy({ type, contentIndex = 0 }: EventFrame): SourceText[] {
    if (type === ITEM_DONE) return [...this.source.texts.values()];
    const text = type === TEXT_DONE || type === PART_DONE ? this.source.texts.get(contentIndex) : undefined;
    return text ? [text] : [];
  }

  private sendWhile(isDue: (frame: EventFrame) => boolean): void {
    if (!this.sent) {
      this.makeRoom();
      this.sent = this.output.place(this.source);
    }
    const firstLeft = this.waiting.findIndex((frame) => !isDue(frame));
    for (const frame of this.waiting.splice(0, firstLeft < 0 ? this.waiting.length : firstLeft))
      this.send(frame, this.sent);
  }

  private send(frame: EventFrame, sent: SentItem): void {
    const texts = this.closedBy(frame);
    for (const text of texts) {
      this.closed.add(text);
      if (frame.raw !== "") this.ended.add(text);
    }
    const changed = texts.find((text) => !this.isWhole(text));
    if (frame.type === ITEM_DONE) sent.changed = changed && this.asShown();
    this.output.forward(frame, sent, changed && ((event) => this.withText(event, changed)));
  }

  private withText(event: Fields, text: SourceText): Fields {
    if (event.type === ITEM_DONE) return { ...event, item: this.asShown() };
    if (event.type === PART_DONE) return { ...event, part: this.partOf(text, fieldsOf(event.part)) };
    return this.partOf(text, event);
  }

  private partOf(text: SourceText, given = outputText("")): Fields {
    const logprobs = given.logprobs && !this.isWhole(text) ? { logprobs: [] } : undefined;
    return { ...given, text: this.textOf(text), ...logprobs };
  }

  /** The finished message has the texts that streamed, in their order, whatever indexes their events had. */
  private asShown(): Fields {
    const texts = [...this.source.texts.values()];
    const content = this.content.flatMap((part) => {
      if (part.type !== "output_text") return [part];
      return texts.splice(0, 1).map((text) => this.partOf(text, part));
    });
    return { ...this.source.fields, content: [...content, ...texts.map((text) => this.partOf(text))] };
  }
}
