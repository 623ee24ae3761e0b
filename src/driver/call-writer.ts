import { standIn } from "../request/refusal.js";
import { placeholderSignature } from "../request/signature.js";
import type { CallSlot } from "./call-slot.js";
import { type CallEnd, type CallStart, type Emit, NewBlock, type Outgoing } from "./parts.js";
import type { CallStage, TurnContext } from "./stage.js";

/** Turns calls that may go out into the parts that their host still needs of them. */
export class CallWriter {
  /** How many calls have gone out. */
  count = 0;
  private readonly holdsArguments: boolean;

  constructor(
    private readonly context: TurnContext,
    private readonly stage: CallStage,
    private readonly emit: Emit,
  ) {
    this.holdsArguments = context.host.holds === "arguments" || context.host.holds === "blocks";
  }

  announce(slot: CallSlot, toolName: string): void {
    const { start } = slot;
    if (!start || slot.announced !== undefined) return;
    slot.announced = toolName;
    this.emit(toolName === start.toolName ? start : { ...start, toolName, isChanged: true });
  }

  /** Sends the start and the deltas so far, as they came. */
  replay(slot: CallSlot, input: string): void {
    const { start, held, streamed } = slot;
    if (!start || slot.isFlowing || !this.holdsArguments) return;
    this.announce(slot, slot.end?.toolName === undefined || held ? start.toolName : slot.end.toolName);
    const isFaithful = slot.isForeign || streamed.length === 0 || streamed.toString() === input;
    if (held && isFaithful) for (const delta of held) this.emit(delta);
    else this.delta(start.block, input);
    slot.held = undefined;
    slot.isFlowing = true;
  }

  asItCame(slot: CallSlot, end: CallEnd): void {
    const input = slot.inputOf(end);
    this.replay(slot, input);
    this.count++;
    this.emit(end.input === undefined ? { ...end, input } : end);
  }

  /** A native call that was changed, refused or remarked on. */
  changed(slot: CallSlot, end: CallEnd, outgoing: Outgoing): void {
    const isNamed = this.holdsArguments && slot.announced !== undefined;
    const call = { ...end, ...this.stopped(outgoing, isNamed ? slot.announced : undefined), isChanged: true as const };
    if (this.holdsArguments && !slot.isFlowing) {
      const start: CallStart = { type: "call-start", block: end.block, id: end.id, toolName: call.toolName };
      if (!isNamed) this.emit({ ...slot.start, ...start, isChanged: true });
      // Even a declined call goes as one piece, since some clients run the first part of it that parses.
      for (const piece of this.piecesOf(call, isNamed)) this.delta(end.block, piece);
      call.input = this.piecesOf(call, isNamed).join("");
    }
    this.count++;
    this.emit(call);
  }

  /** A call that the server didn't send as one: recovered from text, or split from another. */
  add(outgoing: Outgoing, id: string): void {
    const block = new NewBlock();
    const call = this.stopped(outgoing, undefined);
    // Of calls made together, only the first is signed.
    const signature = this.count++ === 0 ? placeholderSignature(this.context.request.modelId) : undefined;
    this.emit({ type: "call-start", block, id, toolName: call.toolName, signature, isChanged: true });
    this.delta(block, call.input);
    this.emit({ type: "call", block, id, ...call, signature, isChanged: true });
  }

  delta(block: unknown, text: string): void {
    this.emit({ type: "call-delta", block, text, isChanged: true });
  }

  /** The call, or a stand-in that can't run if it is refused. `announced` is a name that it must keep. */
  private stopped({ toolName, input, record, repairs }: Outgoing, announced: string | undefined) {
    const call = { toolName: announced ?? toolName, input, record, repairs, sentName: undefined as string | undefined };
    if (record?.outcome !== "refused") return call;
    const { refuses } = this.context.host;
    const replacement = standIn(record.error ?? "");
    const runsEmpty = refuses === "bad-json-or-name" && this.stage.takesNoArguments(toolName) === true;
    if (announced !== undefined || !(runsEmpty || refuses === "name")) return { ...call, input: replacement.input };
    return { ...call, toolName: replacement.toolName, sentName: toolName, input: runsEmpty ? replacement.input : "{}" };
  }

  /**
   * A refused call whose name is out, to a tool that would run with `{}`, starts with a JSON string. A client that
   * reads bad JSON as `{}` but runs the first part that parses then gets no object, and any other gets bad JSON.
   */
  private piecesOf({ toolName, input, record }: Outgoing, isNamed: boolean): string[] {
    const needsString = isNamed && record?.outcome === "refused" && this.stage.takesNoArguments(toolName);
    return needsString ? [JSON.stringify(input), " Refused."] : [input];
  }
}
