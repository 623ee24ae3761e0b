import { type Fields, readFields } from "../http/fields.js";
import { BLOCK_DELTA, BLOCK_START, BLOCK_STOP, type MessagesFrame } from "./decoder.js";
import { writeTyped } from "./shapes.js";

interface OpenBlock {
  readonly index: number;
  /** Its stop event, while that waits for those of earlier blocks. */
  stop?: string;
}

/** The content blocks that the client has had. It numbers them anew, since the driver adds and removes some. */
export class BlockWriter {
  count = 0;
  /** By the `block` of their parts, in order. Some servers stop none until the message ends. */
  private readonly open = new Map<unknown, OpenBlock>();

  isOpen(key: unknown): boolean {
    return this.open.has(key);
  }

  /** The server's own start of a block. */
  forwardStart(key: unknown, frame: MessagesFrame): string {
    return withIndex(frame, this.add(key));
  }

  start(key: unknown, block: Fields): string {
    return writeTyped({ type: BLOCK_START, index: this.add(key), content_block: block });
  }

  forwardDelta(key: unknown, frame: MessagesFrame): string {
    const block = this.open.get(key);
    return block ? withIndex(frame, block.index) : "";
  }

  delta(key: unknown, delta: Fields): string {
    const block = this.open.get(key);
    return block ? writeTyped({ type: BLOCK_DELTA, index: block.index, delta }) : "";
  }

  /** Blocks stop in the order in which they started, because Claude Code stores each one at its stop. */
  stop(key: unknown, frame?: MessagesFrame): string {
    const stopped = this.open.get(key);
    if (stopped) stopped.stop = frame ? withIndex(frame, stopped.index) : stopEvent(stopped);
    let text = "";
    for (const [first, { stop }] of this.open) {
      if (stop === undefined) break;
      text += stop;
      this.open.delete(first);
    }
    return text;
  }

  /** Sends the stops that wait, and leaves every other block as unfinished as the server did. */
  flush(): string {
    return this.clear(({ stop }) => stop ?? "");
  }

  stopAll(): string {
    return this.clear((block) => block.stop ?? stopEvent(block));
  }

  private add(key: unknown): number {
    // A text can start again while its first stop still waits.
    const earlier = this.open.get(key);
    if (earlier) this.open.set({}, earlier);
    this.open.delete(key);
    this.open.set(key, { index: this.count });
    return this.count++;
  }

  private clear(stopOf: (block: OpenBlock) => string): string {
    const text = [...this.open.values()].map(stopOf).join("");
    this.open.clear();
    return text;
  }
}

function stopEvent({ index }: OpenBlock): string {
  return writeTyped({ type: BLOCK_STOP, index });
}

function withIndex({ raw, data, block }: MessagesFrame, index: number): string {
  return block?.index === index ? raw : writeTyped({ ...readFields(data), index });
}
