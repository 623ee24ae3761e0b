import { isRecord } from "../../json/value.js";
import type { Finish } from "../../pipeline/old/request.js";
import type { Ending, Turn } from "../../pipeline/old/turn.js";
import { CallQueue } from "./call-queue.js";
import type { Exchange } from "./exchange.js";
import type { Piece } from "./streamed-call.js";
import { type Fields, fieldsOf, finishOf, listOf, passText, type WireCall, withFinish } from "./wire.js";

/** A choice to send, or an earlier event to send as it came. */
export type Output = Fields | string;

/** Rewrites the deltas of one choice. A choice that needs no change comes back as the same object. */
export class ChoiceStream {
  /** Set once the choice has ended. */
  ending: Ending<WireCall> | undefined;
  private readonly calls: CallQueue;
  private hasRole: boolean;

  constructor(
    private readonly index: unknown,
    readonly turn: Turn<WireCall>,
    private readonly exchange: Exchange,
    private readonly isRetry = false,
  ) {
    this.hasRole = isRetry;
    this.calls = new CallQueue(turn, exchange);
  }

  /** `raw` is the event, if this choice is all that it holds. */
  push(choice: Fields, raw: string | undefined): Output[] {
    if (this.ending) return [choice];
    const given = fieldsOf(choice.delta);
    const { tool_calls: listed, role, ...others } = passText(given, this.turn);
    const rest: Fields = role && !this.hasRole ? { role, ...others } : others;
    this.hasRole ||= Boolean(role);
    const sent = listOf(listed).filter(isRecord);
    const isBare = sent.length === 1 && !choice.finish_reason && !given.content && !hasContent(choice, rest);
    const pieces = sent.flatMap((fields) => this.calls.push({ fields, raw: isBare ? raw : undefined }));
    const end = choice.finish_reason ? this.end(finishOf(choice.finish_reason)) : undefined;
    pieces.push(...(end?.pieces ?? []));

    const isSameText = others.content === given.content && !end?.text.length;
    const isSameEnd = !end?.finish && !end?.phantom;
    const earlier = pieces.slice(0, Math.max(0, pieces.length - sent.length));
    const isSameCalls = sent.every((fields, at) => pieces[earlier.length + at]?.fields === fields);
    if (isSameText && isSameEnd && isSameCalls && !(role && this.isRetry)) return [...this.outputs(earlier), choice];

    const finishless = { ...choice, delta: rest, finish_reason: null };
    const outputs = [...(hasContent(choice, rest) ? [finishless] : []), ...(end?.text ?? []), ...this.outputs(pieces)];
    if (!end || end.phantom) return outputs;
    return [...outputs, withFinish({ ...this.choice({}), finish_reason: choice.finish_reason }, end.finish)];
  }

  /** The response ended or broke with no finish reason for this choice. Returns all that was held. */
  interrupt(finish: "cut" | "other"): Output[] {
    if (this.ending) return [];
    const held = finish === "cut" ? this.text(this.turn.fail()) : [];
    const { text, pieces } = this.end(finish);
    return [...held, ...text, ...this.outputs(pieces)];
  }

  /** After a fault of ours: all that can still be let go of, as it came. */
  abandon(): Output[] {
    const pieces = this.ending ? [] : this.calls.release([]);
    return [...this.text(this.turn.fail()), ...this.outputs(pieces)];
  }

  private end(finish: Finish): Pick<Ending<WireCall>, "finish" | "phantom"> & { text: Output[]; pieces: Piece[] } {
    this.calls.close();
    this.ending = this.turn.end(finish);
    this.exchange.warn(this.ending.warnings);
    return { ...this.ending, text: this.text(this.ending.text), pieces: this.calls.release(this.ending.calls) };
  }

  private text(content: string): Output[] {
    return content === "" ? [] : [this.choice({ content })];
  }

  private outputs(pieces: readonly Piece[]): Output[] {
    return pieces.map(({ fields, raw }) => raw ?? this.choice({ tool_calls: [fields] }));
  }

  private choice(delta: Fields): Fields {
    return { index: this.index, delta, finish_reason: null };
  }
}

/** Whether a choice says anything besides its calls and its finish reason. */
function hasContent(
  { index: _index, delta: _delta, finish_reason: _reason, ...others }: Fields,
  delta: Fields,
): boolean {
  return Object.values({ ...others, ...delta }).some((value) => (value ?? "") !== "");
}
