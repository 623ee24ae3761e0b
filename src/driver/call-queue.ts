import type { ToolCall } from "../base/tool.js";
import { isStrictFor } from "../calls/options.js";
import type { Asking } from "../calls/validator/question.js";
import { makeRecord } from "../events/record.js";
import { CallSlot } from "./call-slot.js";
import { CallWriter } from "./call-writer.js";
import type { CallDelta, CallEnd, CallStart, Emit, Outgoing, Part } from "./parts.js";
import type { CallStage, TurnContext } from "./stage.js";

const REJECTED = "The server could not read this call, so it did not run.";

/**
 * Keeps the calls of one response in order. A clean call goes on at once. Any other waits for the finish reason, and
 * so does whatever the host can't take ahead of it.
 */
export class CallQueue {
  /** A native call has started, whether or not it is whole. */
  hasCall = false;
  /** One of them is for the client to run. */
  hasClientCall = false;
  /** The response has failed, so no call is clean any more. */
  isFailing = false;
  private readonly open = new Map<unknown, CallSlot>();
  private readonly slots: CallSlot[] = [];
  /** The first slot that has not gone out. */
  private head = 0;
  private readonly writer: CallWriter;
  private readonly holdsArguments: boolean;
  private readonly holdsOthers: boolean;

  constructor(
    private readonly context: TurnContext,
    private readonly stage: CallStage,
    private readonly emit: Emit,
  ) {
    const { holds } = context.host;
    this.writer = new CallWriter(context, stage, emit);
    this.holdsArguments = holds === "arguments" || holds === "blocks";
    this.holdsOthers = holds === "whole" || holds === "blocks";
  }

  get hasSentCall(): boolean {
    return this.writer.count > 0 || (this.holdsArguments && this.slots[this.head]?.isFlowing === true);
  }

  get hasBegun(): boolean {
    return this.hasCall || this.open.size > 0;
  }

  /** The client's calls that have begun and have not gone out, as far as they have come. */
  get waiting(): ToolCall[] {
    const slots = new Set([...this.slots.slice(this.head), ...this.open.values()]);
    return [...slots].flatMap(({ start, end, streamed, isForeign }) => {
      const sent = (end ?? start)?.toolName ?? "";
      return isForeign ? [] : { toolName: this.stage.nameFor(sent) ?? sent, input: end?.input ?? streamed.toString() };
    });
  }

  /** Sends a part that is not a call's, as soon as the host can take it. */
  readonly pass: Emit = (part) => {
    if (this.holdsOthers) this.passInOrder(part);
    else this.emit(part);
  };

  start(part: CallStart): void {
    const slot = new CallSlot(part);
    this.open.set(part.block, slot);
    this.hasCall ||= this.holdsArguments;
    if (this.holdsArguments) {
      this.slots.push(slot);
      this.advance();
      return;
    }
    const toolName = part.isForeign ? part.toolName : this.stage.nameFor(part.toolName);
    if (toolName !== undefined) this.writer.announce(slot, toolName);
    slot.isFlowing = toolName !== undefined;
  }

  delta(part: CallDelta): void {
    const slot = this.open.get(part.block);
    if (!slot) {
      if (this.holdsArguments) this.passInOrder(part);
      else this.emit(part);
      return;
    }
    const { inputLength } = this.context.settings.repair.limits;
    // Past the limit a call is refused or let through, and in either case the rest of it is of no use here.
    if (slot.streamed.length <= inputLength || !(slot.isFlowing || this.isRefusable(slot)))
      slot.streamed.add(part.text);
    if (slot.isFlowing) this.emit(part);
    else if (this.holdsArguments) slot.hold(part);
    if (slot.streamed.length > inputLength && !this.isRefusable(slot)) this.letThrough(slot);
  }

  end(part: CallEnd): void {
    const started = this.open.get(part.block);
    const slot = started ?? new CallSlot(undefined);
    this.open.delete(part.block);
    this.hasCall = true;
    this.hasClientCall ||= !part.isForeign;
    slot.end = part;
    if (part.isForeign && !this.holdsArguments && !this.holdsOthers) {
      // A provider's result must not get ahead of its call.
      this.writer.asItCame(slot, part);
      return;
    }
    if (!started || !this.holdsArguments) this.slots.push(slot);
    const { id, toolName, isText } = part;
    if (!part.isForeign) slot.judged = this.stage.check({ id, toolName, isText, input: slot.inputOf(part) });
    this.advance();
  }

  /** Shows the client that a held call is still coming: by its name, and after that by a space before its arguments. */
  keepAlive(): void {
    const slot = this.slots[this.head];
    if (!slot?.start || slot.isFlowing || !this.holdsArguments) return;
    const toolName = this.offeredName(slot.start);
    if (slot.announced !== undefined) this.writer.delta(slot.start.block, " ");
    else if (toolName !== undefined) this.writer.announce(slot, toolName);
  }

  /** Sends all that still waits. */
  *release(isCut: boolean): Asking<void> {
    this.isFailing ||= isCut;
    this.endOpenCalls(isCut);
    for (; this.head < this.slots.length; this.head++) {
      const slot = this.slots[this.head] as CallSlot;
      const announced = this.holdsArguments ? slot.announced : undefined;
      const outgoing = slot.judged && (yield* this.stage.settle(slot.judged, { isCut, announced }));
      this.send(slot, outgoing);
    }
  }

  /** The server rejected this response's calls. Those that the client has heard of are refused, and the rest vanish. */
  discard(): void {
    for (const slot of this.open.values()) if (!this.holdsArguments) this.slots.push(slot);
    for (const slot of this.slots.splice(this.head)) {
      const { start, announced: toolName } = slot;
      if (start && toolName !== undefined) {
        const record = makeRecord({ outcome: "refused", rules: [], error: REJECTED, sent: slot.streamed.toString() });
        const end = slot.end ?? { type: "call", block: start.block, id: start.id, toolName };
        this.writer.changed(slot, end, { toolName, input: "", record });
      }
      for (const part of slot.followers) this.emit(part);
    }
  }

  /** After a fault of ours: all that still waits, as it came. */
  abandon(): void {
    for (const slot of this.slots.splice(this.head)) this.send(slot, undefined);
  }

  add(calls: readonly Outgoing[]): void {
    for (const call of calls) this.writer.add(call, call.newId ?? this.stage.newId(call.toolName));
  }

  /** Ends the calls that started and were never ended. A provider package may drop one that it can't parse. */
  private endOpenCalls(isCut: boolean): void {
    for (const { start, streamed } of [...this.open.values()]) {
      const isDropped = !this.holdsArguments && (isCut || start?.isForeign || streamed.length === 0);
      if (!start || isDropped) continue;
      const { block, id, toolName, isForeign = false } = start;
      this.end({ type: "call", block, id, toolName, isForeign, isChanged: true });
    }
  }

  private passInOrder(part: Part): void {
    const last = this.head < this.slots.length ? this.slots.at(-1) : undefined;
    if (last) last.followers.push(part);
    else this.emit(part);
  }

  private advance(): void {
    for (let slot = this.slots[this.head]; slot; slot = this.slots[++this.head]) {
      if (!slot.end) {
        this.begin(slot);
        return;
      }
      const { judged, announced } = slot;
      const isRenamed = this.holdsArguments && announced !== undefined && announced !== slot.end.toolName;
      if (judged && (judged.verdict?.outcome !== "clean" || isRenamed || this.isFailing)) return;
      if (judged) this.stage.pass(judged);
      this.send(slot, undefined);
    }
  }

  private begin(slot: CallSlot): void {
    const { start } = slot;
    if (start?.isForeign) this.writer.replay(slot, "");
    if (!start || start.isForeign || start.isWhole) return;
    const toolName = this.offeredName(start);
    // Only another name is sure to stop a tool that takes no arguments, so its own is held for as long as it can be.
    if (toolName !== undefined && !this.stage.takesNoArguments(toolName)) this.writer.announce(slot, toolName);
  }

  /** The name under which a call may go out early. One that we don't know may be only the first part of a name. */
  private offeredName({ toolName }: CallStart): string | undefined {
    // Where only another name can stop a call, its own must wait for the verdict.
    if (this.context.host.refuses === "name") return undefined;
    const name = this.stage.nameFor(toolName);
    return name !== undefined && this.stage.takesNoArguments(name) !== undefined ? name : undefined;
  }

  private isRefusable({ start, isForeign }: CallSlot): boolean {
    const { request, settings } = this.context;
    const sent = start?.toolName ?? "";
    const toolName = this.stage.nameFor(sent);
    const tool = request.tools.find(({ name }) => name === toolName);
    return !isForeign && !settings.repair.exempt.has(sent) && isStrictFor(tool, settings.repair);
  }

  private letThrough(slot: CallSlot): void {
    const isRenamed = slot.announced !== undefined && slot.announced !== slot.start?.toolName;
    if (slot === this.slots[this.head] && !isRenamed && !slot.isFlowing)
      this.writer.replay(slot, slot.streamed.toString());
  }

  private send(slot: CallSlot, [first, ...others]: readonly Outgoing[] | undefined = []): void {
    const { end } = slot;
    if (!end) this.writer.replay(slot, slot.streamed.toString());
    else if (first?.record) this.writer.changed(slot, end, first);
    else this.writer.asItCame(slot, end);
    this.add(others);
    for (const part of slot.followers.splice(0)) this.emit(part);
  }
}
