import type { CallDelta, CallEnd, CallStart, Text } from "../../driver/parts.js";
import { CallItemWriter } from "./call-writer.js";
import { MessageWriter } from "./message-writer.js";
import type { Output, SentItem } from "./output.js";
import { outputText } from "./shapes.js";
import { type EventFrame, SourceItem, SourceText } from "./source.js";
import { closeThought } from "./thought-writer.js";
import type { Toolbox } from "./toolbox.js";

/** Turns what comes back from the driver into the items of the output, one after another. */
export class ItemsWriter {
  private readonly messages = new Map<SourceItem, MessageWriter>();
  private readonly calls = new Map<SourceItem, CallItemWriter>();
  private readonly others = new Map<SourceItem, SentItem>();
  /** The messages that have events waiting, or may have. */
  private readonly pending = new Set<MessageWriter>();
  /** Text with no open message to go in. */
  private ownText = "";

  constructor(
    private readonly output: Output,
    private readonly toolbox: Toolbox,
  ) {}

  text(part: Text): void {
    const { block } = part;
    const message = block instanceof SourceText ? this.messageFor(block.item) : undefined;
    if (block instanceof SourceText && message?.takes(block)) message.text(part, block);
    else this.ownText += part.text;
  }

  call(part: CallStart | CallDelta | CallEnd): void {
    const { block } = part;
    if (block instanceof SourceItem) {
      const call = this.calls.get(block) ?? new CallItemWriter(block, this.output, this.toolbox, this.makeRoom);
      this.calls.set(block, call);
      if (part.type === "call-start") call.start(part);
      else if (part.type === "call-delta") call.delta(part);
      else call.end(part);
    } else if (part.type === "call" && !part.isForeign) {
      const { id, toolName, input = "" } = part;
      this.makeRoom();
      this.output.add(this.toolbox.write({ call_id: id, status: "completed" }, { toolName, input }));
    }
  }

  /** An event of an item that is neither a piece of text nor one of a call that we check. */
  event(frame: EventFrame, item: SourceItem, isRefusal: boolean): void {
    if (item.kind === "message") this.messageFor(item).event(frame, isRefusal);
    else if (item.kind === "other") this.output.forward(frame, this.otherFor(item));
    else {
      // It came after the call's end, and may repeat what the call no longer holds.
      const { sent } = this.calls.get(item) ?? {};
      if (sent && !sent.changed) this.output.forward(frame, sent);
    }
  }

  /** Sends the messages that wait although nothing is missing from them. */
  flushIntact(): void {
    for (const message of this.pending) if (message.isIntact) this.flush(message);
  }

  /** Another item is about to start, or the response to end. */
  readonly makeRoom = (): void => {
    const { ownText } = this;
    this.ownText = "";
    for (const message of this.pending) {
      // Clients that parse a JSON answer would fail on an empty message ahead of it.
      if (message.isHeld || (message.isEmpty && ownText !== "")) this.pending.delete(message);
      else this.flush(message);
    }
    if (ownText === "") return;
    this.output.add({ type: "message", role: "assistant", status: "completed", content: [outputText(ownText)] });
  };

  /** Ends the items that their server left open. A call is never ended here, since the client would run it. */
  closeAll(): void {
    this.makeRoom();
    for (const [source, sent] of this.others) {
      const isOpenThought = source.fields.type === "reasoning" && !sent.isDone && !source.isImplied;
      if (isOpenThought) closeThought(source, sent, this.output);
    }
    for (const message of this.messages.values()) message.close();
  }

  private flush(message: MessageWriter): void {
    this.pending.delete(message);
    message.flush();
  }

  private messageFor(item: SourceItem): MessageWriter {
    let message = this.messages.get(item);
    if (!message) {
      message = new MessageWriter(item, this.output, () => this.makeRoomFor(item));
      this.messages.set(item, message);
    }
    this.pending.add(message);
    return message;
  }

  /** Sends the waiting messages that came before `item`, and none that came after. */
  private makeRoomFor(item: SourceItem): void {
    const own = this.messages.get(item);
    for (const message of this.pending) {
      if (message === own || !this.pending.has(own as MessageWriter)) return;
      if (message.isHeld) this.pending.delete(message);
      else this.flush(message);
    }
  }

  private otherFor(item: SourceItem): SentItem {
    let sent = this.others.get(item);
    if (!sent) {
      this.makeRoom();
      sent = this.output.place(item);
      this.others.set(item, sent);
    }
    return sent;
  }
}
