import type { Question, ValidatorReply } from "../../calls/validator/question.js";
import type { Failure, FinishPart, Part } from "../parts.js";
import type { Turn } from "../turn.js";

/** A response, or the error that came in its place. */
export type Reply<Body> = { readonly body: Body; readonly failure?: undefined } | { readonly failure: Failure };

/** One request of a client's, on a host where we can send it again ourselves. */
export interface Exchange<Body> {
  /** A driver for one choice of the response. */
  newTurn(): Turn;
  /** Sends the request again, and may throw. Only a host with no `Attempts` adds the reminder: a plan already has it. */
  resend(reminder: string): Promise<Reply<Body>>;
  readonly signal?: AbortSignal | null | undefined;
  /** The client has cancelled its stream, so a request that is on its way can be stopped. */
  readonly onCancel?: (reason: unknown) => void;
  /** Asks a tool's own validator, on a host that can see one. */
  readonly validate?: (question: Question) => Promise<ValidatorReply>;
}

export function failureFinish(failure: Failure): FinishPart {
  return { type: "finish", reason: "error", failure, isChanged: true };
}

/** An abort is thrown. Any other error is the reply, so that the driver can fall back on the first response. */
export async function askAgain<Body>(exchange: Exchange<Body>, reminder: string): Promise<Reply<Body>> {
  exchange.signal?.throwIfAborted();
  try {
    return await exchange.resend(reminder);
  } catch (error) {
    if (exchange.signal?.aborted) throw error;
    return { failure: { error } };
  }
}

/** The drivers of one response: one for each of its choices. */
export class Turns {
  private readonly others = new Map<number, Turn>();

  constructor(
    readonly first: Turn,
    private readonly newTurn: () => Turn,
  ) {}

  of({ choice }: Part): Turn {
    if (choice === undefined) return this.first;
    const turn = this.others.get(choice) ?? this.newTurn();
    this.others.set(choice, turn);
    return turn;
  }
}

/** The driver knows nothing of choices, so the parts that it makes are marked here. */
export function inChoice(parts: readonly Part[], choice: number | undefined): readonly Part[] {
  return choice === undefined ? parts : parts.map((part) => (part.choice === choice ? part : { ...part, choice }));
}
