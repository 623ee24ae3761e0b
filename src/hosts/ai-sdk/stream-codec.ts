import { type FinishPart, NewBlock, type Part } from "../../driver/parts.js";
import type { StreamCodec, StreamDecoder } from "../../driver/relay/stream.js";
import { randomId } from "../../request/ids.js";
import { encodeCall, encodeFinish, errorOf } from "./codec.js";
import { type Origin, origins } from "./origins.js";
import type { Model, StreamPart } from "./shapes.js";
import { SdkStreamDecoder } from "./stream-decoder.js";
import { logWarnings } from "./warnings.js";

// ai 6 restarts `timeout.chunkMs` on any part. An empty `response-metadata` is the one that changes nothing else.
const SILENT_PARTS_PER_HEARTBEAT = 16;

export class SdkStreamCodec implements StreamCodec<StreamPart> {
  private hasStarted = false;
  private silentParts = 0;
  private thoughtId: string | undefined;
  /** The calls whose start has gone out and whose input has not ended. */
  private readonly openInputs = new Set<string>();
  /** The blocks of reasoning that have started and not ended. */
  private readonly openThoughts = new Set<string>();
  private readonly newIds = new Map<unknown, string>();

  constructor(
    private readonly model: Model,
    private readonly origin: Origin,
    private readonly wantsRaw: boolean,
  ) {}

  decoder(): StreamDecoder<StreamPart> {
    return new SdkStreamDecoder(this.model, this.origin, this.wantsRaw);
  }

  encode(parts: readonly Part[]): StreamPart[] {
    const frames: StreamPart[] = [];
    for (const part of parts) {
      if (part.type === "other" ? part.thought : this.thoughtId) frames.push(...this.thoughtFrames(part));
      if (part.type === "text" && !part.isChanged) frames.push(part.frame as StreamPart);
      else frames.push(...this.framesOf(part));
    }
    if (frames.length > 0) this.silentParts = 0;
    return frames;
  }

  idle(): StreamPart[] {
    return ++this.silentParts % SILENT_PARTS_PER_HEARTBEAT === 0 ? [{ type: "response-metadata" }] : [];
  }

  /** A thought from the text is a block of reasoning, which any other content ends. */
  private thoughtFrames(part: Part): StreamPart[] {
    const { thoughtId: open } = this;
    const id = open ?? randomId(9);
    const thought = part.type === "other" ? part.thought : undefined;
    this.thoughtId = thought ? id : undefined;
    if (!thought) return [{ type: "reasoning-end", id }];
    const delta: StreamPart = { type: "reasoning-delta", id, delta: thought };
    return open ? [delta] : [{ type: "reasoning-start", id }, delta];
  }

  private framesOf(part: Part): StreamPart[] {
    const frame = part.frame as StreamPart | undefined;
    switch (part.type) {
      case "text":
        return [{ ...(frame as object), type: "text-delta", id: this.idOf(part.block), delta: part.text }];
      case "text-start":
      case "text-end":
        return [frame ?? { type: part.type, id: this.idOf(part.block) }];
      case "call-start": {
        this.openInputs.add(part.id);
        if (part.block instanceof NewBlock) this.newIds.set(part.block, part.id);
        const changed = {
          ...(frame as object),
          type: "tool-input-start",
          id: part.id,
          toolName: part.toolName,
        } as const;
        return [part.isChanged || !frame ? changed : frame];
      }
      case "call-delta":
        return [frame ?? { type: "tool-input-delta", id: this.idOf(part.block), delta: part.text }];
      case "call": {
        const call = encodeCall(part);
        origins.set(call, this.origin);
        const isOursToEnd = !frame && this.openInputs.delete(part.id);
        return isOursToEnd ? [{ type: "tool-input-end", id: part.id }, call] : [call];
      }
      case "finish":
        return [...this.endThoughts(part), ...this.finish(part)];
      default:
        return frame && this.isWanted(frame) ? [frame] : [];
    }
  }

  private isWanted(frame: StreamPart): boolean {
    if (frame.type === "tool-input-end") return this.openInputs.delete(frame.id);
    if (frame.type === "reasoning-start") this.openThoughts.add(frame.id);
    if (frame.type === "reasoning-end") this.openThoughts.delete(frame.id);
    if (frame.type !== "stream-start") return true;
    const isFirst = !this.hasStarted;
    this.hasStarted = true;
    return isFirst;
  }

  /** A later response that doesn't count may have shown the start of its reasoning. */
  private endThoughts({ isChanged }: FinishPart): StreamPart[] {
    return isChanged ? [...this.openThoughts].map((id) => ({ type: "reasoning-end", id })) : [];
  }

  private finish(part: FinishPart): StreamPart[] {
    const { warnings = [] } = part;
    if (warnings.length > 0) logWarnings(warnings, this.model);
    const failure = errorOf(part);
    const error: StreamPart[] = failure ? [{ type: "error", error: failure.error }] : [];
    // A stream that broke off had no finish, and gets none.
    if (part.reason === "" && !part.frame && !part.becomes) return error;
    const finished = encodeFinish(part, this.model, warnings);
    return [...error, finished === part.frame ? (finished as StreamPart) : { ...finished, type: "finish" }];
  }

  private idOf(block: unknown): string {
    if (!(block instanceof NewBlock)) return block as string;
    const id = this.newIds.get(block) ?? randomId(9);
    this.newIds.set(block, id);
    return id;
  }
}
