import type { CallEnd, CallStart, FinishPart, Part, Text, TextEdge } from "../../driver/parts.js";
import { type Fields, fieldsOf, readFields } from "../http/fields.js";
import { type EventEncoder, errorBodyOf, type Frame } from "../http/wire.js";
import { BlockWriter } from "./block-writer.js";
import { BLOCK_DELTA, BLOCK_START, MessagesDecoder, type MessagesFrame, SourceBlock } from "./decoder.js";
import { errorBody, NO_USAGE, newMessage, stopFields, textBlock, thinkingBlock, writeTyped } from "./shapes.js";

const THOUGHT = "thought";
const MESSAGE_STOP = writeTyped({ type: "message_stop" });
const PING = writeTyped({ type: "ping" });
/** A `message_delta` that changes nothing, since clients take the stop reason and the usage from the last one. */
const NO_NEWS = writeTyped({
  type: "message_delta",
  delta: { stop_reason: null, stop_sequence: null },
  usage: { output_tokens: 0 },
});
/** Claude Code gives up on ten minutes of nothing but pings, and a slow model can take longer over one call. */
const MAX_PINGING_MS = 240_000;

export class MessagesEncoder implements EventEncoder {
  private readonly blocks = new BlockWriter();
  private hasStarted = false;
  private isThinking = false;
  private pingingSince: number | undefined;
  /** We have ended the message ourselves, so the rest of the server's is of no use. */
  private isOver = false;

  constructor(private readonly request: Fields) {}

  decoder(): MessagesDecoder {
    return new MessagesDecoder();
  }

  forward(given: Frame, parts: readonly Part[]): string | undefined {
    if (parts.length === 1) return this.take(parts[0] as Part);
    // Only a start that holds text has two parts.
    const frame = given as MessagesFrame;
    return this.endThought() + this.blocks.forwardStart(frame.block, frame) + pingsAfter(frame);
  }

  encode(parts: readonly Part[]): string {
    return parts.map((part) => this.take(part)).join("");
  }

  heartbeat(): string {
    const now = Date.now();
    this.pingingSince ??= now;
    if (now - this.pingingSince < MAX_PINGING_MS || !this.hasStarted || this.isOver) return PING;
    this.pingingSince = now;
    return NO_NEWS;
  }

  private take(part: Part): string {
    if (this.isOver) return "";
    const frame = part.frame as MessagesFrame | undefined;
    if (frame?.type === "ping") return frame.raw;
    this.pingingSince = undefined;
    if (part.type === "other" && part.thought) return this.think(part.thought);
    return this.endThought() + this.write(part, frame);
  }

  private write(part: Part, frame: MessagesFrame | undefined): string {
    switch (part.type) {
      case "text":
        return this.text(part, frame);
      case "text-start":
        return this.startText(part, frame);
      case "text-end":
        return this.blocks.stop(part.block, frame);
      case "call-start":
        return this.startCall(part, frame);
      case "call-delta":
        if (!frame) return this.blocks.delta(part.block, { type: "input_json_delta", partial_json: part.text });
        return this.pass(frame);
      case "call":
        return this.endCall(part, frame);
      case "finish":
        return this.finish(part, frame);
      default:
        return frame ? this.pass(frame) : "";
    }
  }

  /** An event that changes in nothing but its index. */
  private pass(frame: MessagesFrame): string {
    const { type, block } = frame;
    if (type === "message_start") return this.startMessage(frame);
    if (!block) return frame.raw;
    if (type === BLOCK_DELTA) return this.blocks.forwardDelta(block, frame);
    return type === BLOCK_START ? this.blocks.forwardStart(block, frame) : this.blocks.stop(block, frame);
  }

  /** To the client, a second response is more of the first. */
  private startMessage(frame?: MessagesFrame): string {
    if (this.hasStarted) return this.blocks.stopAll();
    this.hasStarted = true;
    this.blocks.count += frame?.blockCount ?? 0;
    return frame?.raw ?? writeTyped({ type: "message_start", message: newMessage(this.request) });
  }

  /** A block that the server didn't send in this form. After an error response, the message has yet to start. */
  private startOwn(key: unknown, block: Fields): string {
    return (this.hasStarted ? "" : this.startMessage()) + this.blocks.start(key, block);
  }

  private think(thinking: string): string {
    const start = this.isThinking ? "" : this.startOwn(THOUGHT, thinkingBlock(""));
    this.isThinking = true;
    return start + this.blocks.delta(THOUGHT, { type: "thinking_delta", thinking });
  }

  private endThought(): string {
    if (!this.isThinking) return "";
    this.isThinking = false;
    return this.blocks.stop(THOUGHT);
  }

  private startText({ block, isChanged }: TextEdge, frame: MessagesFrame | undefined): string {
    if (!frame?.block || isChanged) return this.startOwn(block, textBlock(""));
    const { fields } = frame.block;
    const start = fields.text ? this.startOwn(block, { ...fields, text: "" }) : this.pass(frame);
    return start + pingsAfter(frame);
  }

  private text({ block, text, isChanged }: Text, frame: MessagesFrame | undefined): string {
    if (!isChanged && frame?.type === BLOCK_DELTA) return this.blocks.forwardDelta(block, frame);
    const start = this.blocks.isOpen(block) ? "" : this.startOwn(block, textBlock(""));
    return start + this.blocks.delta(block, { type: "text_delta", text });
  }

  private startCall({ block, id, toolName, isChanged }: CallStart, frame: MessagesFrame | undefined): string {
    if (frame && !isChanged) return this.pass(frame);
    const fields = { type: "tool_use", id, ...frame?.block?.fields, name: toolName, input: {} };
    // A response that failed may have left a block open ahead of the call that we rescue from it.
    return (frame ? "" : this.blocks.stopAll()) + this.startOwn(block, fields);
  }

  /** Clients run a call at its stop, so one that the server never ended gets none unless we have dealt with it. */
  private endCall({ block, record, isForeign }: CallEnd, frame: MessagesFrame | undefined): string {
    const isOurs = !(block instanceof SourceBlock) || record?.outcome === "repaired" || record?.outcome === "refused";
    return !isForeign && (frame || isOurs) ? this.blocks.stop(block, frame) : "";
  }

  private finish(part: FinishPart, frame: MessagesFrame | undefined): string {
    if (!part.isChanged) return this.blocks.flush() + (frame?.raw ?? "");
    this.isOver = true;
    const error = errorBodyOf(part, { errorBody });
    if (!error) {
      const start = this.hasStarted ? "" : this.startMessage();
      const hasEnded = part.becomes !== undefined || part.reason !== "" || part.isUnstated;
      return start + (hasEnded ? this.blocks.stopAll() + ending(part, frame?.closing ?? []) : this.blocks.flush());
    }
    const isServersOwn = frame && !part.phantom;
    return this.blocks.flush() + (isServersOwn ? frame.raw : writeTyped({ ...error, type: "error" }));
  }
}

function pingsAfter({ pings = [] }: MessagesFrame): string {
  return pings.join("");
}

/** The server's own last events, with the reason and the usage that the driver gave. */
function ending(part: FinishPart, closing: readonly MessagesFrame[]): string {
  const given = closing.filter(({ type }) => type === "message_delta").map(({ data }) => readFields(data) ?? {});
  const reason = { stop_reason: part.reason || null, ...stopFields(part) };
  const deltas = (given.length > 0 ? given : [{}]).map((event: Fields) =>
    writeTyped({
      ...event,
      type: "message_delta",
      delta: { stop_sequence: null, ...fieldsOf(event.delta), ...reason },
      usage: part.usage ?? NO_USAGE,
    }),
  );
  const stop = closing.find(({ type }) => type === "message_stop");
  return deltas.join("") + (stop?.raw ?? MESSAGE_STOP);
}
