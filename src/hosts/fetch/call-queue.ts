import { type Outgoing, toOutgoing } from "../../pipeline/old/outgoing.js";
import type { Turn } from "../../pipeline/old/turn.js";
import { failed } from "../../repair/verdict.js";
import type { Exchange } from "./exchange.js";
import { type Piece, StreamedCall } from "./streamed-call.js";
import { bySource, type Fields, fieldsOf, readCall, type WireCall, writeCall } from "./wire.js";

const UNCHECKED = "The call could not be checked, so nothing ran. Send it again with the tool's exact name.";

/**
 * The calls of one streamed choice. A client joins argument pieces and can't take one back, so a call is announced
 * as it starts and its arguments wait until it is whole. Clients also take the start of a call as the end of the
 * one before, so calls go on strictly in order. Each method returns the pieces to send now.
 */
export class CallQueue {
  private readonly calls: StreamedCall[] = [];
  private readonly byIndex = new Map<unknown, StreamedCall>();
  private readonly byId = new Map<unknown, StreamedCall>();
  /** The first call that has not been sent. */
  private head = 0;
  private nextIndex = 0;
  private hasAddedCall = false;

  constructor(
    private readonly turn: Turn<WireCall>,
    private readonly exchange: Exchange,
  ) {}

  push(piece: Piece): Piece[] {
    const { index, id } = piece.fields;
    const known = typeof index === "number" ? this.byIndex.get(index) : (this.byId.get(id) ?? this.calls.at(-1));
    const call = known?.isContinuedBy(piece.fields) ? known : new StreamedCall();
    if (call.state === "sent") return [piece];
    if (call !== known) this.calls.push(call);
    if (id) this.byId.set(id, call);
    this.byIndex.set(index, call);
    call.add(piece);
    const isTooLong = call.input.length > this.exchange.settings.repair.limits.inputLength;
    if (isTooLong && call === this.calls[this.head] && call.state === "open" && !this.isRenamed(call)) {
      this.judge(call);
      return this.send(call);
    }
    return call === known ? [] : this.advance(call);
  }

  /** The response has ended. Gives the turn every call that it has not seen. */
  close(): void {
    for (const call of this.calls) if (call.state === "open") this.judge(call);
  }

  /** Sends all that is left, given the calls that came back from the turn. */
  release(outgoing: readonly Outgoing<WireCall>[]): Piece[] {
    const from = bySource(outgoing);
    const native = this.calls.slice(this.head).flatMap((call) => this.send(call, from(call.fields)));
    return [...native, ...from(undefined).map((call) => this.add(call))];
  }

  /** Sends the whole, clean calls before one that is starting, and announces it if it is then the first. */
  private advance(starting: StreamedCall): Piece[] {
    const pieces: Piece[] = [];
    const previous = this.calls[this.head];
    // Only the call just before it can go now: any other was passed over, and waits for the end.
    if (previous && previous === this.calls.at(-2)) {
      if ((previous.isForeign || previous.isWhole) && this.judge(previous)) pieces.push(...this.send(previous));
    }
    if (starting !== this.calls[this.head]) return pieces;
    if (!starting.isForeign) return [...pieces, ...this.announce(starting)];
    this.judge(starting);
    return [...pieces, ...this.send(starting)];
  }

  private judge(call: StreamedCall): boolean {
    call.state = "held";
    if (call.isForeign) this.turn.foreignCall();
    return call.isForeign || this.turn.call(call);
  }

  private announce(call: StreamedCall): Piece[] {
    const name = this.turn.toolName(call.toolName);
    // A call that came in one piece has no start to show, and an unknown name may be only a part of one.
    if (name === undefined || !this.exchange.offers(name) || call.isWhole) return [];
    call.announced = { ...call.fields, function: { ...fieldsOf(call.fields.function), name, arguments: "" } };
    if (name === call.toolName && call.input === "") return call.unsent?.splice(0) ?? [];
    call.unsent = undefined;
    return [{ fields: call.announced }];
  }

  private isRenamed({ announced, toolName }: StreamedCall, name = toolName): boolean {
    return announced !== undefined && readCall(announced).toolName !== name;
  }

  /** Sends the first call in the queue: as it came, unless the turn made something else of it. */
  private send(call: StreamedCall, outgoing: readonly Outgoing<WireCall>[] = []): Piece[] {
    const { toolName, input } = call;
    let [first = { toolName, input, source: call }, ...others] = outgoing;
    if (this.isRenamed(call, first.toolName) && first.record?.outcome !== "refused") {
      // Its wrong name would have stopped it, but the client has had the right one.
      const verdict = failed(call, { issues: [], error: first.record?.error ?? UNCHECKED }, true);
      [first = first] = toOutgoing<WireCall>(call, verdict, { source: call, notes: false });
    }
    // Even a declined call goes as one piece, since some clients run the first part of it that parses.
    if (first.record) call.unsent = undefined;
    return [...this.finish(call, first), ...others.map((other) => this.add(other))];
  }

  private finish(call: StreamedCall, outgoing: Outgoing<WireCall>): Piece[] {
    const { announced, fields, unsent } = call;
    const own = typeof fields.index === "number" ? fields.index : this.nextIndex;
    const index = this.hasAddedCall ? this.nextIndex : own;
    this.nextIndex = Math.max(this.nextIndex, index) + 1;
    this.head++;
    call.state = "sent";
    call.unsent = undefined;
    const written = writeCall({ ...outgoing, toolName: announced ? readCall(announced).toolName : outgoing.toolName });
    if (!call.isForeign) this.exchange.remember(written, outgoing.record);
    if (unsent) return index === own ? unsent : unsent.map((piece) => ({ fields: { ...piece.fields, index } }));
    if (!announced) return [{ fields: { ...written, index } }];
    // Some clients join every string field, so nothing is sent twice.
    const late = (all: unknown, had: unknown): Fields =>
      Object.fromEntries(Object.entries(fieldsOf(all)).filter(([key]) => !Object.hasOwn(fieldsOf(had), key)));
    const called = { ...late(written.function, announced.function), arguments: outgoing.input };
    return [{ fields: { ...late(written, announced), ...("index" in announced && { index }), function: called } }];
  }

  /** A call that the server did not send as one: recovered from text, or split from another. */
  private add(call: Outgoing<WireCall>): Piece {
    const written = writeCall(call);
    this.hasAddedCall = true;
    this.exchange.remember(written, call.record);
    return { fields: { index: this.nextIndex++, ...written } };
  }
}
