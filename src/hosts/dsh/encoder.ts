import type { CallDelta, CallEnd, CallStart, FinishPart, Part, Text, TextEdge } from "../../driver/parts.js";
import { PHANTOM_MESSAGE } from "../../driver/reminders.js";
import { TextBuffer } from "../../driver/text-buffer.js";
import type { RepairRecord } from "../../events/record.js";
import { isRecord, parseStrict } from "../../json/value.js";
import { newCallId } from "../../request/ids.js";
import { type Decoder, Received } from "./decoder.js";
import type { BlockChunk, Chunk, FinishChunk } from "./host.js";

export interface CallFate {
  readonly record: RepairRecord;
  /** The harness runs an MCP tool with `{}` when it can't read the arguments, so bad JSON alone stops nothing. */
  readonly isDenied: boolean;
}

/** A block as it goes out. */
interface Sent {
  readonly index: number;
  readonly text: TextBuffer;
  start?: CallStart;
}

/** Writes the chunks of one response. */
export class Encoder {
  /** By call id. */
  readonly fates = new Map<string, CallFate>();
  /** The blocks that are open, by the `block` of their parts. */
  private readonly open = new Map<unknown, Sent>();
  /** The type of each block, by its index, in the order that they started. */
  private readonly started = new Map<number, string>();
  /** The ids of the calls that have ended, and the indexes of the texts. */
  private readonly ended = new Set<string | number>();

  /** `canDeny` says whether the fates will be kept for when the calls come to run. */
  constructor(
    private readonly decoder: Decoder,
    private readonly canDeny: boolean,
  ) {}

  encode(parts: readonly Part[]): Chunk[] {
    return parts.flatMap((part) => {
      const chunks = this.chunksOf(part);
      for (const chunk of chunks) if (chunk.type === "block-start") this.started.set(chunk.index, chunk.blockType);
      return chunks;
    });
  }

  /** The harness retries this code itself, through every other plugin, and discards the first attempt. */
  askAgain(): Chunk[] {
    return this.closing(phantomError("EMPTY_RESPONSE"));
  }

  private chunksOf(part: Part): Chunk[] {
    switch (part.type) {
      case "text-start":
      case "text":
      case "text-end":
        return this.text(part);
      case "call-start":
        return this.startCall(part);
      case "call-delta":
        return [this.callDelta(part)];
      case "call":
        return this.endCall(part);
      case "finish":
        return this.closing(this.finish(part));
      default:
        return asItCame(part);
    }
  }

  /** A block that has ended takes no more, so text that was held past its end goes into a new one. */
  private sentFor(block: unknown): Sent {
    const known = this.open.get(block);
    if (known) return known;
    const isOwn = block instanceof Received && !this.ended.has(block.index);
    const index = isOwn ? block.index : Math.max(-1, ...this.decoder.indexes, ...this.started.keys()) + 1;
    const sent = { index, text: new TextBuffer() };
    this.open.set(block, sent);
    return sent;
  }

  private text(part: Text | TextEdge): Chunk[] {
    const { type, block, isChanged } = part;
    const { index, text: shown } = this.sentFor(block);
    if (type === "text-start") return isChanged ? [{ type: "block-start", index, blockType: "text" }] : asItCame(part);
    if (type === "text") {
      shown.add(part.text);
      return isChanged ? [{ type: "text-delta", index, text: part.text }] : asItCame(part);
    }
    this.open.delete(block);
    this.ended.add(index);
    const text = shown.toString();
    const isAsItCame = !isChanged && block instanceof Received && block.streamed.toString() === text;
    return isAsItCame ? asItCame(part) : [{ type: "block-end", index, block: { type: "text", text } }];
  }

  private startCall(part: CallStart): Chunk[] {
    const sent = this.sentFor(part.block);
    sent.start = part;
    return part.block instanceof Received ? [] : [{ type: "block-start", index: sent.index, blockType: "tool-call" }];
  }

  /** A call's name travels in its deltas. */
  private callDelta({ block, text, frame }: CallDelta): Chunk {
    const { index, start } = this.sentFor(block);
    const given = frame as (BlockChunk & { type: "tool-call-delta" }) | undefined;
    if (!given)
      return { type: "tool-call-delta", index, id: start?.id ?? "", name: start?.toolName ?? "", argumentsDelta: text };
    return given.name && start?.isChanged ? { ...given, name: start.toolName } : given;
  }

  private endCall(part: CallEnd): Chunk[] {
    const { block, toolName: name, input = "", record } = part;
    const { index } = this.sentFor(block);
    this.open.delete(block);
    // A fate is found by id, so a call that has one can't share its id, and no later call can take it.
    const isShared = record ? this.ended.has(part.id) : this.fates.has(part.id);
    const id = isShared ? newCallId() : part.id;
    this.ended.add(id);
    if (!part.isChanged && !isShared) return asItCame(part);

    const isUnreadable = record?.outcome === "declined" && input.trim() !== "" && !isRecord(parseStrict(input));
    const isDenied = this.canDeny && (isUnreadable || record?.outcome === "refused");
    if (record) this.fates.set(id, { record, isDenied });
    // A denied call stays in the history as it came, since some servers reject arguments that aren't JSON.
    const text = isDenied ? (argumentsIn(part.frame as Chunk | undefined) ?? record?.sent ?? input) : input;
    return [{ type: "block-end", index, block: { type: "tool-call", id, name, arguments: text } }];
  }

  private finish({ frame, phantom, becomes }: FinishPart): FinishChunk | undefined {
    if (phantom) return phantomError(phantom === "final" ? "PHANTOM_TOOL_CALL" : "EMPTY_RESPONSE");
    const given = frame as FinishChunk | undefined;
    const chunk = given && becomes ? { ...given, reason: { kind: becomes } } : given;
    const blocks = chunk?.replayState?.blocks;
    if (!chunk || blocks?.length !== this.decoder.indexes.size) return chunk;
    return { ...chunk, replayState: { ...chunk.replayState, blocks: this.realign(blocks) } };
  }

  /** The harness discards every signature unless there is one entry for each block that it got. */
  private realign(blocks: readonly unknown[]): unknown[] {
    const positions = [...this.decoder.indexes];
    return [...this.started].map(([index, type]) => blocks[positions.indexOf(index)] ?? { type });
  }

  private closing(finish: FinishChunk | undefined): Chunk[] {
    return [this.decoder.usage, finish].filter((chunk) => chunk !== undefined);
  }
}

/** A part that the decoder had to make up has no chunk of its own. */
function asItCame({ frame }: Part): Chunk[] {
  return frame ? [frame as Chunk] : [];
}

function argumentsIn(chunk: Chunk | undefined): string | undefined {
  return chunk?.type === "block-end" && chunk.block.type === "tool-call" ? chunk.block.arguments : undefined;
}

function phantomError(code: string): FinishChunk {
  return { type: "finish", reason: { kind: "error", failure: { message: PHANTOM_MESSAGE, code } } };
}
