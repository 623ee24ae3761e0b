import type { ToolCall } from "../../base/tool.js";
import { parseStrict } from "../../json/value.js";
import { newCallId } from "../../pipeline/ids.js";
import type { Outgoing } from "../../pipeline/old/outgoing.js";
import type { Turn } from "../../pipeline/old/turn.js";
import type { RepairRecord } from "../../pipeline/record.js";
import { sentArguments } from "../harness/sent-arguments.js";
import type { BlockChunk, CallBlock, Chunk } from "./host.js";

export interface NativeCall extends ToolCall {
  readonly index: number;
  readonly block: CallBlock;
}

export interface CallFate {
  readonly record: RepairRecord;
  /** The harness runs an MCP tool with `{}` when it can't read the arguments, so bad JSON alone stops nothing. */
  readonly isDenied: boolean;
}

/** Lets calls stream as they are, and holds back each `block-end`, which alone decides what runs. */
export class CallBlocks {
  /** By call id. */
  readonly fates = new Map<string, CallFate>();
  private readonly open = new Map<number, { id: string; name: string; streamed: string; block?: CallBlock }>();
  private natives: NativeCall[] = [];

  constructor(
    private readonly turn: Turn<NativeCall>,
    private readonly emit: (chunk: Chunk) => void,
  ) {}

  delta(chunk: BlockChunk & { type: "tool-call-delta" }): void {
    const call = this.at(chunk.index);
    const isNewName = chunk.name && chunk.name !== call.name;
    call.id = chunk.id;
    call.name = chunk.name || call.name;
    call.streamed += chunk.argumentsDelta;
    const { name: _, ...unnamed } = chunk;
    this.emit(isNewName ? { ...chunk, name: this.turn.toolName(call.name) ?? call.name } : unnamed);
  }

  end(index: number, block: CallBlock): void {
    this.at(index).block = block;
  }

  /** Hands every call to the turn. One with no `block-end` counts too, since the harness would run it. */
  submit(): void {
    this.natives = [...this.open].map(([index, { id, name, streamed, block: ended }]) => {
      const block = ended ?? { type: "tool-call", id, name, arguments: streamed };
      return { toolName: block.name, input: sentArguments(streamed, block.arguments), index, block };
    });
    for (const call of this.natives) this.turn.call(call);
  }

  /** Ends the native calls, and adds the new ones as blocks from `nextIndex` on. */
  close(outgoing: readonly Outgoing<NativeCall>[], nextIndex: number): void {
    for (const { index, block } of this.natives) {
      const call = outgoing.find(({ source, newId }) => source?.index === index && newId === undefined);
      // A fate is found by id, so a call that has one can't share its id.
      const isShared =
        call?.record && this.natives.some((other) => other.index !== index && other.block.id === block.id);
      this.emit({
        type: "block-end",
        index,
        block: call ? this.toBlock(call, isShared ? newCallId() : block.id) : block,
      });
    }
    let index = nextIndex;
    for (const call of outgoing) {
      if (call.newId === undefined) continue;
      const block = this.toBlock(call, call.newId);
      this.emit({ type: "block-start", index, blockType: "tool-call" });
      this.emit({ type: "tool-call-delta", index, id: block.id, name: block.name, argumentsDelta: block.arguments });
      this.emit({ type: "block-end", index: index++, block });
    }
  }

  private at(index: number) {
    const call = this.open.get(index) ?? { id: "", name: "", streamed: "" };
    this.open.set(index, call);
    return call;
  }

  private toBlock({ toolName: name, input, source, record }: Outgoing<NativeCall>, id: string): CallBlock {
    const isUnreadable = record?.outcome === "declined" && input.trim() !== "" && !isObjectText(input);
    const isDenied = isUnreadable || record?.outcome === "refused";
    if (record) this.fates.set(id, { record, isDenied });
    // A denied call stays in the history as it came, since some servers reject arguments that aren't JSON.
    const text = isDenied ? (source?.block.arguments ?? record?.sent ?? input) : input;
    return { type: "tool-call", id, name, arguments: text };
  }
}

function isObjectText(text: string): boolean {
  return text.trimStart().startsWith("{") && parseStrict(text) !== undefined;
}
