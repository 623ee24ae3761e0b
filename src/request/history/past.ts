// The calls and results of a history in no host's shapes, and the edits to make to them.
import type { RepairRecord } from "../../events/record.js";
import { type Json, write } from "../../json/value.js";

/** The part that stands for a whole message. */
export const WHOLE = -1;

/** Where an item stands in the host's messages. */
export interface ItemPlace {
  readonly message: number;
  /** The place in that message, for a host whose messages hold several items. */
  readonly part: number;
}

export interface PastCall extends ItemPlace {
  readonly type: "call";
  readonly id: string;
  readonly toolName: string;
  /** The arguments: text on some hosts, and a value on others. */
  readonly input: { readonly text: string } | { readonly value: unknown };
  /** The first message of the response that it came in, on a host where one response becomes several. */
  readonly turnStart?: number;
  /** For a host that stores it with the call. */
  readonly record?: RepairRecord | undefined;
}

/** A call that is not ours to read or change, such as one that the server's own code made. */
export interface PastForeignCall {
  readonly type: "foreign-call";
  readonly id: string;
}

export interface PastResult extends ItemPlace {
  readonly type: "result";
  readonly id: string;
  readonly text: string;
  /** All that it holds, pictures included, in the host's shape. */
  readonly content: unknown;
  /** Absent when the format has no flag for it. */
  readonly isError?: boolean | undefined;
  /** The user didn't let the call run. */
  readonly isDenied?: boolean;
  /** What may be done with it. A result that a script reads, or that a server checks, takes nothing. */
  readonly takes: "any-text" | "note" | "nothing";
}

/** An assistant message with no text and no call. */
export interface PastSilence extends ItemPlace {
  readonly type: "silence";
}

export type PastItem = PastCall | PastForeignCall | PastResult | PastSilence;

/** A call and the result that answers it. */
export interface Step {
  readonly call: PastCall;
  result?: PastResult;
}

/** What to change in one item. A field that is absent stays as it is. */
export interface Edit {
  readonly id?: string;
  readonly toolName?: string;
  /** A call's arguments, as the text of a JSON object. */
  readonly input?: string;
  /** A call's thought signature, to add if it has none. */
  readonly signature?: string;
  /** Replaces the text of a result, or fills a silence. */
  readonly text?: string;
  /** Goes ahead of a result's own text. It has its tags. */
  readonly note?: string;
  /** Goes after a result's own text. */
  readonly reminder?: string;
  /** Replaces the whole item: a call becomes the assistant's text, and a result the user's, with any pictures. */
  readonly asText?: string;
}

/** The edits to one message, by part. */
export type MessageEdits = ReadonlyMap<number, Edit>;

/** The edits to a history, by message. */
export class Edits extends Map<number, Map<number, Edit>> {
  add({ message, part }: ItemPlace, edit: Edit | undefined): this {
    if (!edit) return this;
    const inMessage = this.get(message) ?? new Map<number, Edit>();
    return this.set(message, inMessage.set(part, { ...inMessage.get(part), ...edit }));
  }

  at({ message, part }: ItemPlace): Edit | undefined {
    return this.get(message)?.get(part);
  }
}

/** Pairs each call with its result. Ids repeat, so a result answers the latest response's first call that still waits. */
export function stepsIn(items: readonly PastItem[]): Step[] {
  const steps: Step[] = [];
  const waiting = new Map<string, Step[]>();
  for (const item of items) {
    if (item.type === "result") {
      const step = waiting.get(item.id)?.shift();
      if (step) step.result = item;
    }
    if (item.type !== "call") continue;
    const step = { call: item };
    const rivals = waiting.get(item.id);
    if (rivals?.[0] && responseOf(rivals[0].call) === responseOf(item)) rivals.push(step);
    else waiting.set(item.id, [step]);
    steps.push(step);
  }
  return steps;
}

/** The steps of each response, since calls that were made together are answered together. */
export function byResponse(steps: readonly Step[]): Step[][] {
  const responses: Step[][] = [];
  let current = -1;
  for (const step of steps) {
    if (responseOf(step.call) === current) responses.at(-1)?.push(step);
    else responses.push([step]);
    current = responseOf(step.call);
  }
  return responses;
}

/** The first message of the response that a call came in. */
export function responseOf({ turnStart, message }: PastCall): number {
  return turnStart ?? message;
}

export function inputText({ input }: PastCall): string {
  if ("text" in input) return input.text;
  return input.value === undefined ? "" : write(input.value as Json);
}
