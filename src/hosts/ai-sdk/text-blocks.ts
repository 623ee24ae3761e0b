import type { Turn } from "../../pipeline/turn.js";
import type { CallPart, StreamPart, TextPart } from "./shapes.js";

interface Block {
  start: TextPart;
  end?: TextPart;
  isOpen: boolean;
  hadText: boolean;
}

// ai 6 restarts `timeout.chunkMs` on any part. An empty `response-metadata` is the one that changes nothing else.
const SILENT_DELTAS_PER_HEARTBEAT = 16;

/** Passes a stream's text through the turn, and opens a block only once it has something to show. */
export class TextBlocks {
  private readonly blocks = new Map<string, Block>();
  private readonly emptied = new Set<Block>();
  /** The block that any held text came from. */
  private current: Block | undefined;
  private silentDeltas = 0;

  constructor(
    private readonly turn: Turn<CallPart>,
    private readonly emit: (part: StreamPart) => void,
  ) {}

  push(part: TextPart): void {
    if (part.type === "text-start") {
      this.blocks.set(part.id, { start: part, isOpen: false, hadText: false });
      return;
    }
    const block = this.blocks.get(part.id);
    if (!block) this.emit(part);
    else if (part.type === "text-delta") this.delta(block, part);
    else this.end(block, part);
  }

  /** Shows text that was held, in a new block if its own has ended. */
  release(text: string): void {
    const block = this.current;
    if (text === "" || !block) return;
    this.write(block, { type: "text-delta", id: block.start.id, delta: text });
    if (block.end) this.close(block);
  }

  /** Sends the blocks that have nothing left but a provider's metadata. */
  finish(): void {
    for (const block of this.emptied) {
      this.write(block);
      this.close(block);
    }
  }

  private delta(block: Block, part: TextPart): void {
    if (this.current !== block) this.release(this.turn.endText());
    this.current = block;
    block.hadText ||= part.delta !== "";
    const delta = this.turn.text(part.delta ?? "");
    if (delta !== "" || (block.isOpen && part.providerMetadata)) {
      this.silentDeltas = 0;
      this.write(block, delta === part.delta ? part : { ...part, delta });
    } else if (part.providerMetadata) block.start = { ...block.start, providerMetadata: part.providerMetadata };
    else if (++this.silentDeltas % SILENT_DELTAS_PER_HEARTBEAT === 0) this.emit({ type: "response-metadata" });
  }

  private end(block: Block, part: TextPart): void {
    if (this.current === block) this.release(this.turn.endText());
    this.blocks.delete(part.id);
    block.end = part;
    if (!block.hadText && hasMetadata(block)) this.write(block);
    if (block.isOpen) this.close(block);
    else if (hasMetadata(block)) this.emptied.add(block);
  }

  private write(block: Block, part?: TextPart): void {
    if (!block.isOpen) this.emit(block.start);
    block.isOpen = true;
    if (part) this.emit(part);
  }

  private close(block: Block): void {
    block.isOpen = false;
    this.emptied.delete(block);
    if (block.end) this.emit(block.end);
  }
}

/** Such as a signature or an item id, which the provider expects back. */
function hasMetadata({ start, end }: Block): boolean {
  return (start.providerMetadata ?? end?.providerMetadata) !== undefined;
}
