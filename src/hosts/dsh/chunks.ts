import type { Finish } from "../../pipeline/old/request.js";
import { type Ending, PHANTOM_MESSAGE, type Turn } from "../../pipeline/old/turn.js";
import { CallBlocks, type NativeCall } from "./call-blocks.js";
import type { BlockChunk, Chunk, FinishChunk } from "./host.js";
import { TextBlocks } from "./text-blocks.js";

const FINISHES: Record<string, Finish> = {
  stop: "stop",
  "tool-calls": "tool-calls",
  "max-tokens": "cut",
  error: "cut",
  aborted: "cut",
};

/** Rewrites the chunks of one response. Any chunk that it doesn't know goes straight through. */
export class Chunks {
  readonly calls: CallBlocks;
  ending: Ending<NativeCall> | undefined;
  private readonly text: TextBlocks;
  private queue: Chunk[] = [];
  private readonly usage: Chunk[] = [];
  /** Block indexes in the order that they started, as they came and as they left. */
  private readonly received = new Set<number>();
  private readonly sent = new Map<number, string>();

  constructor(private readonly turn: Turn<NativeCall>) {
    this.calls = new CallBlocks(turn, this.emit);
    this.text = new TextBlocks(turn, this.emit);
  }

  /** Returns the chunks that can go on now. */
  push(chunk: Chunk): Chunk[] {
    if (this.ending) return [chunk];
    if (chunk.type === "finish") this.finish(chunk);
    else if (chunk.type === "usage") this.usage.push(chunk);
    else this.rewrite(chunk);
    return this.take();
  }

  /** The source ended or broke before its finish chunk. */
  interrupt(): Chunk[] {
    if (!this.ending) this.end("cut");
    return this.take();
  }

  private readonly emit = (chunk: Chunk): void => {
    if (chunk.type === "block-start") this.sent.set(chunk.index, chunk.blockType);
    this.queue.push(chunk);
  };

  private take(): Chunk[] {
    const { queue } = this;
    this.queue = [];
    return queue;
  }

  private rewrite(chunk: BlockChunk): void {
    if (Number.isInteger(chunk.index)) this.received.add(chunk.index);
    if (chunk.type === "reasoning-delta") this.turn.reasoning(chunk.text);
    if (chunk.type === "text-delta") this.text.delta(chunk.index, chunk.text);
    else if (chunk.type === "tool-call-delta") this.calls.delta(chunk);
    else if (chunk.type === "block-end" && chunk.block.type === "text") this.text.end(chunk.index, chunk.block.text);
    else if (chunk.type === "block-end" && chunk.block.type === "tool-call") this.calls.end(chunk.index, chunk.block);
    else if (chunk.type !== "block-start" || chunk.blockType !== "text") this.emit(chunk);
  }

  private end(finish: Finish, hasFailed = false): Ending<NativeCall> {
    // The harness drops the calls of a failed response, and takes its blocks left open.
    if (!hasFailed) this.calls.submit();
    this.ending = this.turn.end(finish);
    this.text.release(this.ending.text);
    this.text.close();
    this.calls.close(this.ending.calls, Math.max(-1, ...this.received) + 1);
    this.queue.push(...this.usage);
    return this.ending;
  }

  private finish(chunk: FinishChunk): void {
    const { reason, replayState } = chunk;
    const { phantom, finish } = this.end(FINISHES[reason.kind] ?? "other", reason.failure !== undefined);
    if (phantom) {
      // The harness retries this code itself, through every other plugin, and discards the first attempt.
      const code = phantom === "final-error" ? "PHANTOM_TOOL_CALL" : "EMPTY_RESPONSE";
      this.emit({ type: "finish", reason: { kind: "error", failure: { message: PHANTOM_MESSAGE, code } } });
      return;
    }
    const blocks = replayState?.blocks;
    this.emit({
      ...chunk,
      ...(finish && { reason: { kind: finish } }),
      ...(blocks?.length === this.received.size && { replayState: { ...replayState, blocks: this.realign(blocks) } }),
    });
  }

  /** The harness discards every signature unless there is one entry for each block that it got. */
  private realign(blocks: readonly unknown[]): unknown[] {
    const positions = [...this.received];
    return [...this.sent].map(([index, type]) => blocks[positions.indexOf(index)] ?? { type });
  }
}
