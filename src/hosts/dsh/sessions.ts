import type { Turn } from "../../driver/turn.js";
import type { CallFate } from "./encoder.js";
import type { Execution, ModelRequest } from "./host.js";

interface Pending {
  readonly fates: Map<string, CallFate>;
  /** The turn for a second request, and the history that it must come with. */
  readonly retry: { readonly turn: Turn; readonly history: string } | undefined;
}

/**
 * What each session's last response left for later. Each response replaces it, so ids may repeat between them.
 * Nothing is kept for a request with no session, since it could reach another conversation.
 */
export class Sessions {
  private readonly pending = new Map<string | undefined, Pending>();

  keep(request: ModelRequest, fates: Map<string, CallFate>, turn: Turn | undefined): void {
    if (request.sessionId === undefined || (fates.size === 0 && !turn)) return;
    this.pending.set(request.sessionId, { fates, retry: turn && { turn, history: historyOf(request) } });
  }

  /** A session sends its next request. Returns the turn that waits for it, if it is the last one again. */
  begin(request: ModelRequest): Turn | undefined {
    const retry = this.pending.get(request.sessionId)?.retry;
    this.pending.delete(request.sessionId);
    return retry?.history === historyOf(request) ? retry.turn : undefined;
  }

  fateOf({ agent, callId }: Execution): CallFate | undefined {
    return this.pending.get(agent?.session.id)?.fates.get(callId);
  }

  forget({ agent, callId }: Execution): void {
    const sessionId = agent?.session.id;
    const fates = this.pending.get(sessionId)?.fates;
    if (fates?.delete(callId) && fates.size === 0) this.pending.delete(sessionId);
  }
}

function historyOf({ messages = [] }: ModelRequest): string {
  return `${messages.length} ${messages.at(-1)?.id}`;
}
