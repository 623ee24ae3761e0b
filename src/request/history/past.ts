// A request's history in no host's shapes, and the edits to make to its outgoing copy.
import type { RepairRecord } from "../../events/record.js";

/** The part that stands for a whole message. */
export const WHOLE = -1;

/** Where an item stands in the host's messages. */
export interface Position {
  readonly message: number;
  /** The place in that message, for a host whose messages hold several items. */
  readonly part: number;
}

export interface PastCall extends Position {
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

export interface PastResult extends Position {
  readonly type: "result";
  readonly id: string;
  readonly text: string;
  /** Absent when the format has no flag for it. */
  readonly isError?: boolean | undefined;
  /** What may be done with it. A result that a script reads, or that a server checks, takes nothing. */
  readonly takes: "any-text" | "note" | "nothing";
}

/** An assistant message with no text and no call. */
export interface PastSilence extends Position {
  readonly type: "silence";
  readonly isLast: boolean;
}

export type PastItem = PastCall | PastResult | PastSilence;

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
  /** Goes ahead of a result's own content. It has its tags. */
  readonly note?: string;
  /** Replaces the whole item: a call becomes the assistant's text, and a result becomes the user's. */
  readonly asText?: string;
  readonly isRemoved?: true;
}

/** By message, and then by part. */
export type Edits = ReadonlyMap<number, ReadonlyMap<number, Edit>>;

/** Pairs each call with its result. Ids repeat, so a result answers the latest message's first call that still waits. */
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
    if (rivals?.[0]?.call.message === item.message) rivals.push(step);
    else waiting.set(item.id, [step]);
    steps.push(step);
  }
  return steps;
}

export function inputText({ input }: PastCall): string {
  return "text" in input ? input.text : (JSON.stringify(input.value) ?? "");
}
