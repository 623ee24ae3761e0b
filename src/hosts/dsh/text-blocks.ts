import type { Turn } from "../../pipeline/old/turn.js";
import type { Chunk } from "./host.js";

interface TextBlock {
  readonly index: number;
  receivedLength: number;
  shown: string;
}

/** Passes text through the turn, and opens a block only once it has something to show. */
export class TextBlocks {
  private readonly blocks = new Map<number, TextBlock>();
  /** The block that any held text came from. It stays open, since the turn may release more at its end. */
  private current: TextBlock | undefined;

  constructor(
    private readonly turn: Pick<Turn, "text" | "endText">,
    private readonly emit: (chunk: Chunk) => void,
  ) {}

  delta(index: number, text: string): void {
    if (text === "") return;
    const block = this.blocks.get(index) ?? { index, receivedLength: 0, shown: "" };
    this.blocks.set(index, block);
    if (this.current !== block) this.release(this.turn.endText());
    this.current = block;
    block.receivedLength += text.length;
    this.release(this.turn.text(text));
  }

  /** `text` is the whole block, which may hold more than its deltas did. */
  end(index: number, text: string): void {
    this.delta(index, text.slice(this.blocks.get(index)?.receivedLength ?? 0));
    if (this.current?.index === index) this.release(this.turn.endText());
    if (this.blocks.has(index)) return;
    // A block that came empty may exist only to carry a provider's signature.
    this.emit({ type: "block-start", index, blockType: "text" });
    this.emit({ type: "block-end", index, block: { type: "text", text } });
  }

  release(text: string): void {
    const block = this.current;
    if (text === "" || !block) return;
    if (block.shown === "") this.emit({ type: "block-start", index: block.index, blockType: "text" });
    block.shown += text;
    this.emit({ type: "text-delta", index: block.index, text });
  }

  close(): void {
    for (const { index, shown: text } of this.blocks.values()) {
      if (text !== "") this.emit({ type: "block-end", index, block: { type: "text", text } });
    }
  }
}
