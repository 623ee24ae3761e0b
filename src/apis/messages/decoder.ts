import type { FinishPart, Part } from "../../driver/parts.js";
import { exactFields, type Fields, fieldsOf, listOf, parseFields, stringOf } from "../http/fields.js";
import type { SseEvent } from "../http/sse.js";
import type { EventDecoder, Frame } from "../http/wire.js";
import { argumentsOf, decodeFinish, foreignCallIn, isContent, isPlainCall, readCall } from "./shapes.js";

export const BLOCK_START = "content_block_start";
export const BLOCK_DELTA = "content_block_delta";
export const BLOCK_STOP = "content_block_stop";

const NAMED_ERROR = /^event: ?error\r?$/m;
/** A server that pings without end must not fill our memory. */
const MAX_HELD_EVENTS = 32;

/** A content block as the server sent it. */
export class SourceBlock {
  /** Text or arguments have come. */
  hasContent = false;
  isStopped = false;
  /** The arguments that its start held. */
  givenInput: string | undefined;

  constructor(
    readonly index: unknown,
    readonly kind: "text" | "call" | "other",
    readonly fields: Fields,
  ) {}
}

export interface MessagesFrame extends Frame, SseEvent {
  readonly type: string;
  block: SourceBlock | undefined;
  /** On a text's start: the pings before its first words. The driver holds the start, and they keep their place. */
  pings?: string[];
  /** On `message_start`: how many blocks it holds itself. */
  blockCount?: number;
  /** On a finish: its events, from the first with a stop reason to the end of the stream. */
  closing?: readonly MessagesFrame[];
}

export class MessagesDecoder implements EventDecoder {
  private readonly blocks = new Map<unknown, SourceBlock>();
  private latest: SourceBlock | undefined;
  /** A text's start, until the next event that is not a ping. */
  private opening: MessagesFrame | undefined;
  private readonly closing: MessagesFrame[] = [];
  private reason = "";
  private usage: Fields | undefined;
  private isOver = false;

  push({ raw, data }: SseEvent): readonly Part[] {
    const event = parseFields(data) ?? {};
    const frame: MessagesFrame = { raw, data, type: stringOf(event.type), block: undefined };
    const { opening } = this;
    if (!opening) return this.decode(event, frame);
    const isPing = frame.type === "ping" || data === "";
    if (!isPing || opening.pings?.length === MAX_HELD_EVENTS) return [...this.open(), ...this.decode(event, frame)];
    opening.pings = [...(opening.pings ?? []), raw];
    return [];
  }

  end(): readonly Part[] {
    return this.isOver ? [] : [...this.open(), this.finish()];
  }

  private decode(event: Fields, frame: MessagesFrame): Part[] {
    if (this.isOver) return [{ type: "other", frame }];
    switch (frame.type) {
      case BLOCK_DELTA:
      case BLOCK_STOP:
        return this.inBlock(event, frame);
      case BLOCK_START:
        return this.startBlock(event, frame);
      case "message_start":
        return this.startMessage(fieldsOf(event.message), frame);
      case "message_delta":
        this.takeTotals(fieldsOf(event.delta), event.usage);
        return this.between(frame);
      case "message_stop":
        this.closing.push(frame);
        return [{ ...this.finish(), isUnstated: this.reason === "" }];
      default:
        if (!event.error && !NAMED_ERROR.test(frame.raw)) return this.between(frame);
        // Clients stop reading at an error, so it ends the response.
        this.closing.push(frame);
        return [{ ...this.finish(), failure: { error: parseFields(frame.data) ?? frame.data } }];
    }
  }

  /** A message that resumes the server's own code has its calls and its stop reason from the start. */
  private startMessage(message: Fields, frame: MessagesFrame): Part[] {
    const blocks = listOf(message.content).map(fieldsOf);
    frame.blockCount = blocks.length;
    this.takeTotals(message, message.usage);
    return [{ type: "other", frame, responseId: stringOf(message.id) }, ...blocks.flatMap(foreignCallIn)];
  }

  /** Each count is the total so far, and one that is null has not changed. */
  private takeTotals({ stop_reason: reason }: Fields, usage: unknown): void {
    const counts = Object.entries(fieldsOf(usage)).filter(([, count]) => count !== null);
    if (counts.length > 0) this.usage = { ...this.usage, ...Object.fromEntries(counts) };
    this.reason = stringOf(reason) || this.reason;
  }

  /** An event that belongs to no block. */
  private between(frame: MessagesFrame): Part[] {
    const isClosing = frame.type === "message_delta" ? this.reason !== "" : this.closing.length > 0;
    if (isClosing && this.closing.length < MAX_HELD_EVENTS) {
      this.closing.push(frame);
      return [];
    }
    // A ping inside a call keeps its place there.
    const block = this.latest;
    const isInCall = frame.type === "ping" && block?.kind === "call" && !block.isStopped;
    return [isInCall ? { type: "call-delta", block, text: "", frame } : { type: "other", frame }];
  }

  private startBlock({ index, content_block: given }: Fields, frame: MessagesFrame): Part[] {
    const fields = fieldsOf(given);
    const otherwise = fields.type === "text" ? "text" : "other";
    const block = new SourceBlock(index, isPlainCall(fields) ? "call" : otherwise, fields);
    this.blocks.set(index, block);
    frame.block = this.latest = block;
    if (block.kind === "call") return startOfCall(block, frame);
    if (block.kind === "other") return [...foreignCallIn(fields), reasoningOrOther(fields, frame, isContent(fields))];
    this.opening = frame;
    return [];
  }

  private open(): Part[] {
    const frame = this.opening;
    if (!frame?.block) return [];
    this.opening = undefined;
    const { block } = frame;
    const text = stringOf(block.fields.text);
    const start: Part = { type: "text-start", block, frame };
    if (text === "") return [start];
    block.hasContent = true;
    frame.parts = [start, { type: "text", block, text, frame }];
    return [...frame.parts];
  }

  private inBlock(event: Fields, frame: MessagesFrame): Part[] {
    const block = this.blocks.get(event.index);
    const delta = fieldsOf(event.delta);
    frame.block = block;
    if (!block || block.isStopped) return [{ type: "other", frame }];
    block.isStopped = frame.type === BLOCK_STOP;
    if (block.kind === "other") return [reasoningOrOther(delta, frame)];
    if (block.isStopped) return [endOf(block, frame)];
    const text = stringOf(block.kind === "text" ? delta.text : delta.partial_json);
    block.hasContent ||= text !== "";
    if (block.kind === "call") return [{ type: "call-delta", block, text, frame }];
    // Anything else in a text block, such as a citation, goes out even if no text does.
    return [{ type: "text", block, text, frame, isSigned: delta.type !== "text_delta" }];
  }

  private finish(): FinishPart {
    this.isOver = true;
    const { closing } = this;
    const frame = { raw: closing.map(({ raw }) => raw).join(""), data: "", type: "", block: undefined, closing };
    return { ...decodeFinish(this.reason, this.usage), frame: frame satisfies MessagesFrame };
  }
}

function reasoningOrOther({ thinking: text }: Fields, frame: MessagesFrame, hasContent = false): Part {
  return typeof text === "string" && text !== ""
    ? { type: "reasoning", text, frame }
    : { type: "other", isContent: hasContent, frame };
}

/** Some servers put the arguments in the start. Deltas replace them, as they do in the official client. */
function startOfCall(block: SourceBlock, frame: MessagesFrame): Part[] {
  const { fields } = block;
  if (argumentsOf(fields) !== "")
    block.givenInput = argumentsOf(fieldsOf(exactFields(frame.data)?.content_block ?? fields));
  return [{ type: "call-start", block, ...readCall(fields), frame }];
}

function endOf(block: SourceBlock, frame: MessagesFrame): Part {
  // A text that came empty is the server's own, and keeps its place.
  if (block.kind === "text") return { type: "text-end", block, frame, isSigned: !block.hasContent };
  return {
    type: "call",
    block,
    ...readCall(block.fields),
    input: block.hasContent ? undefined : block.givenInput,
    frame,
  };
}
