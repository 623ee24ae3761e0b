import { type Emit, NewBlock, type Text, type TextEdge } from "./parts.js";

interface TrackedBlock {
  readonly key: unknown;
  /** Absent on a host whose text has no blocks. */
  readonly start?: TextEdge;
  end?: TextEdge;
  state: "unopened" | "open" | "closed";
  hadText: boolean;
}

export interface TextFilter {
  push(text: string): string;
  flush(): string;
  moveOn(): string;
  readonly mayAdd: boolean;
}

/** Passes text through a filter, and opens a block only once it has something to show. */
export class TextBlocks {
  private readonly blocks = new Map<unknown, TrackedBlock>();
  private readonly emptied = new Set<TrackedBlock>();
  /** The block that any held text came from. */
  private current: TrackedBlock | undefined;

  constructor(
    private readonly filter: TextFilter,
    private readonly emit: Emit,
  ) {}

  push(part: Text | TextEdge): void {
    if (part.type === "text") this.text(part);
    else if (part.type === "text-end") this.end(part);
    else this.blocks.set(part.block, { key: part.block, start: part, state: "unopened", hadText: false });
  }

  /** Something else is starting, so the block that was kept open past its end must close. */
  settle(): void {
    if (this.current?.end && this.current.state === "open") this.close(this.current);
  }

  /** Shows text that was held, in its own block if it had one. */
  release(text: string): void {
    if (text === "") return;
    const block = this.current ?? newBlock();
    this.open(block);
    this.emit({ type: "text", block: block.key, text, isChanged: true });
    if (block.end) this.close(block);
  }

  /** Sends the blocks that have nothing left but what a provider expects back. */
  finish(): void {
    this.settle();
    for (const block of this.emptied) {
      this.open(block);
      this.close(block);
    }
  }

  private text(part: Text): void {
    let block = this.blocks.get(part.block);
    if (!block) {
      block = { key: part.block, state: "open", hadText: false };
      this.blocks.set(part.block, block);
    }
    if (this.current !== block) {
      this.release(this.filter.flush() + this.filter.moveOn());
      this.settle();
    }
    this.current = block;
    block.hadText ||= part.text !== "";
    const text = this.filter.push(part.text);
    const isKept = part.isSigned || (part.text === "" && block.state === "open");
    if (text === "" && !isKept) return;
    this.open(block);
    // A new key after the spread would make this eight times slower in V8.
    this.emit(text === part.text ? part : { isChanged: true, ...part, text });
  }

  private end(part: TextEdge): void {
    const block = this.blocks.get(part.block);
    if (!block) {
      this.emit(part);
      return;
    }
    if (this.current === block) this.release(this.filter.flush());
    this.blocks.delete(part.block);
    block.end = part;
    const isSigned = block.start?.isSigned || part.isSigned;
    if (isSigned && !block.hadText) this.open(block);
    // Clients read a JSON answer from one block, so its end waits for the rest.
    if (block.state === "open" && this.current === block && this.filter.mayAdd) return;
    if (block.state === "open") this.close(block);
    else if (isSigned) this.emptied.add(block);
  }

  private open(block: TrackedBlock): void {
    const { start, state } = block;
    if (block !== this.current) this.settle();
    if (start && state !== "open") this.emit(state === "closed" ? { ...start, isChanged: true } : start);
    if (state === "closed" && block.end) block.end = { ...block.end, isChanged: true };
    block.state = "open";
  }

  private close(block: TrackedBlock): void {
    block.state = "closed";
    this.emptied.delete(block);
    if (block.end) this.emit(block.end);
  }
}

function newBlock(): TrackedBlock {
  const block = new NewBlock();
  const [start, end] = (["text-start", "text-end"] as const).map(
    (type): TextEdge => ({ type, block, isChanged: true }),
  );
  return { key: block, start, end, state: "unopened", hadText: false };
}
