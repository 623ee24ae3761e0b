import type { FinishPart, Part } from "../../driver/parts.js";
import { TextBuffer } from "../../driver/text-buffer.js";
import { isRecord } from "../../json/value.js";
import { readErrorText } from "../harness/error-text.js";
import { sentArguments } from "../harness/sent-arguments.js";
import type { BlockChunk, Chunk, DshCallBlock, FinishChunk, UsageChunk } from "./host.js";

/** A text or a call as it came. It is the `block` of its parts. */
export class Received {
  readonly streamed = new TextBuffer();
  id = "";
  /** A call's name, once it has one. */
  name = "";

  constructor(readonly index: number) {}
}

/** Reads the chunks of one response. Any chunk that it doesn't know is a part that only keeps its place. */
export class Decoder {
  /** Block indexes in the order that they started. */
  readonly indexes = new Set<number>();
  /** It is kept back, since no block may follow it. */
  usage: UsageChunk | undefined;
  private readonly texts = new Map<number, Received>();
  private readonly openCalls = new Map<number, Received>();

  push(frame: Chunk): Part[] {
    if (frame.type === "finish") return this.finish(frame);
    if (frame.type === "usage") {
      this.usage = frame;
      return [];
    }
    if (Number.isInteger(frame.index)) this.indexes.add(frame.index);
    return this.decode(frame) ?? [{ type: "other", frame }];
  }

  /** The source ended with no finish chunk. The harness runs its calls all the same, unless it threw. */
  interrupt(hasThrown: boolean): Part[] {
    return [...(hasThrown ? [] : this.endOpenCalls()), { type: "finish", reason: "" }];
  }

  private decode(frame: BlockChunk): Part[] | undefined {
    switch (frame.type) {
      case "block-start":
        return frame.blockType === "text" ? this.text(frame.index, frame).start : undefined;
      case "reasoning-delta":
        return [{ type: "reasoning", text: frame.text, frame }];
      case "text-delta":
        return this.textDelta(frame.index, frame.text, frame);
      case "tool-call-delta":
        return this.callDelta(frame);
      case "block-end":
        if (frame.block.type === "tool-call") return [this.endCall(frame.index, frame.block, frame)];
        return frame.block.type === "text" ? this.endText(frame.index, frame.block.text, frame) : undefined;
      default:
        return undefined;
    }
  }

  /** A block needs no `block-start`, so any chunk may be its first. */
  private text(index: number, frame?: Chunk): { block: Received; start: Part[] } {
    const known = this.texts.get(index);
    if (known) return { block: known, start: [] };
    const block = new Received(index);
    this.texts.set(index, block);
    return { block, start: [{ type: "text-start", block, frame }] };
  }

  private textDelta(index: number, text: string, frame?: Chunk): Part[] {
    const { block, start } = this.text(index);
    block.streamed.add(text);
    return [...start, { type: "text", block, text, frame }];
  }

  /** `whole` may hold more than the deltas did. */
  private endText(index: number, whole: string, frame: Chunk): Part[] {
    const { block, start } = this.text(index);
    const rest = whole.slice(block.streamed.length);
    // A block that came empty may exist only to carry a provider's signature.
    const end: Part = { type: "text-end", block, isSigned: whole === "", frame };
    return [...start, ...(rest === "" ? [] : this.textDelta(index, rest)), end];
  }

  private callDelta(frame: BlockChunk & { type: "tool-call-delta" }): Part[] {
    const { index, id, name = "", argumentsDelta: text } = frame;
    const block = this.openCalls.get(index) ?? new Received(index);
    this.openCalls.set(index, block);
    const isStart = name !== "" && block.name === "";
    block.id = id;
    block.name = name || block.name;
    block.streamed.add(text);
    const delta: Part = { type: "call-delta", block, text, frame };
    return isStart ? [{ type: "call-start", block, id, toolName: name }, delta] : [delta];
  }

  private endCall(index: number, { id, name: toolName, arguments: parsed }: DshCallBlock, frame?: Chunk): Part {
    const block = this.openCalls.get(index) ?? new Received(index);
    this.openCalls.delete(index);
    return { type: "call", block, id, toolName, input: sentArguments(block.streamed.toString(), parsed), frame };
  }

  /** A call with no `block-end` counts too, since the harness would run it. */
  private endOpenCalls(): Part[] {
    return [...this.openCalls.values()].map(({ index, id, name, streamed }) =>
      this.endCall(index, { type: "tool-call", id, name, arguments: streamed.toString() }),
    );
  }

  /** It has no `usage`, since the harness counts each response's own. */
  private finish(frame: FinishChunk): Part[] {
    const { kind, failure } = frame.reason;
    const said = failure ? readErrorText(failure.message) : { reason: kind };
    const tokens = isRecord(this.usage?.usage) ? this.usage.usage.outputTokens : undefined;
    const outputTokens = typeof tokens === "number" ? tokens : undefined;
    const finish: FinishPart = { type: "finish", frame, ...said, hostReason: kind, outputTokens };
    // The harness drops the calls of a failed response.
    return finish.failure ? [finish] : [...this.endOpenCalls(), finish];
  }
}
