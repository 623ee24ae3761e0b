// Plays one saved reply, and says what became of each call in it.
import { findTool } from "../../calls/draft.js";
import type { NextRequest } from "../../driver/ask-again.js";
import type { CallEnd } from "../../driver/parts.js";
import type { RepairEvent } from "../../events/event.js";
import type { Settings, ToolRepairOptions } from "../../options.js";
import type { Step } from "../../request/history/past.js";
import type { TurnRequest } from "../../request/request.js";
import { DryRun, isAccepted, type Played, type PlayedCall, textOfReply } from "../dry-run.js";
import type { SavedTurn } from "./conversation.js";

/** One event of the pipeline, with the call that it is about. */
export interface ReplayedEvent {
  readonly event: RepairEvent;
  /** The call as the model made it. Absent for one that was printed as text, and for an event with no call. */
  readonly sent: CallEnd | undefined;
  /** What goes on in its place. One call may become several. */
  readonly outgoing: readonly PlayedCall[];
  /** Its tool takes it as it was sent, and it would be changed or stopped all the same. */
  readonly changesValid: boolean;
  /** Nothing would repair it, and its tool takes it as it was sent. */
  readonly runsAsSent: boolean;
}

export interface ReplayedTurn {
  readonly model: string;
  readonly events: readonly ReplayedEvent[];
  /** The names of the calls that had no schema to be checked against. */
  readonly unchecked: readonly string[];
  readonly exempt: number;
  /** The model tried to call, or said nothing, and no call came of it. */
  readonly isLost: boolean;
  /** Why the request would have been sent again. */
  readonly askCause: NextRequest["cause"] | undefined;
  readonly text: { readonly before: string; readonly after: string };
}

const NOT_FOR_A_CALL: readonly NextRequest["cause"][] = ["no-call", "invalid-output", "adapted"];
const PLAIN_ID = /^[\w.:|-]{1,128}$/;

export class Replayer {
  private readonly dryRun: DryRun;

  constructor(options: ToolRepairOptions) {
    this.dryRun = new DryRun(options);
  }

  get settings(): Settings {
    return this.dryRun.settings;
  }

  async replay(turn: SavedTurn): Promise<ReplayedTurn> {
    const { request, reply } = turn;
    // Saved ids may repeat or be missing, so each call goes in under its position.
    const parts = reply.parts.map((part, at) => (part.type === "call" ? { ...part, id: `#${at}` } : part));
    const sent = new Map<string | undefined, CallEnd>();
    for (const [at, part] of reply.parts.entries()) if (part.type === "call") sent.set(`#${at}`, part);

    const played = await this.dryRun.play(this.asDeployed(request), { ...reply, parts }, turn.view);
    const outgoing = outgoingById(played);
    const eventOf = new Map(played.events.map((event) => [event.toolCallId, event]));
    const unchecked = new Map([...sent].filter(([id, call]) => hasNoSchema(call, eventOf.get(id), turn)));
    const events: ReplayedEvent[] = [];
    // Loops are counted over the whole conversation.
    for (const event of played.events.filter(({ outcome }) => outcome !== "loop")) {
      const id = event.toolCallId;
      if (!unchecked.has(id)) events.push(await withCall(event, sent.get(id), outgoing.get(id) ?? [], request));
    }
    const { exempt } = this.settings.repair;
    return {
      model: request.modelId,
      events,
      unchecked: [...unchecked.values()].map(({ toolName }) => toolName),
      exempt: [...sent].filter(([id, { toolName }]) => exempt.has(toolName) && !unchecked.has(id)).length,
      isLost: isLost(played),
      askCause: played.ask?.cause,
      text: { before: textOfReply(reply.parts), after: played.text },
    };
  }

  /** Some agents put a misspelt name right by themselves. Its result must not make it pass for a tool that has gone. */
  private asDeployed(request: TurnRequest): TurnRequest {
    const isGone = ({ call }: Step): boolean => !findTool(call.toolName, request.tools, this.settings.repair);
    return { ...request, steps: () => (request.steps?.() ?? []).filter(isGone) };
  }
}

function isLost({ calls, events, ask }: Played): boolean {
  if (calls.length > 0) return false;
  if (ask) return !NOT_FOR_A_CALL.includes(ask.cause);
  const isAttempt = ({ outcome, reason }: RepairEvent): boolean =>
    outcome === "ignored" || outcome === "phantom" || (outcome === "stripped" && reason !== "debris");
  return events.some(isAttempt);
}

async function withCall(
  { toolCallId: _, ...event }: RepairEvent,
  sent: CallEnd | undefined,
  outgoing: readonly PlayedCall[],
  { tools }: TurnRequest,
): Promise<ReplayedEvent> {
  const isChanged = sent !== undefined && (event.outcome === "repaired" || event.outcome === "refused");
  const changesValid = isChanged && (await isAccepted({ toolName: sent.toolName, input: sent.input ?? "" }, tools));
  const runsAsSent = event.outcome === "declined" && outgoing[0]?.runs === true;
  const savedId = sent && PLAIN_ID.test(sent.id) && { toolCallId: sent.id };
  return { event: { ...event, ...savedId }, sent, outgoing, changesValid, runsAsSent };
}

function hasNoSchema(call: CallEnd, event: RepairEvent | undefined, { request, ran }: SavedTurn): boolean {
  if (call.isForeign || request.tools.length === 0) return true;
  const tool = request.tools.find(({ name }) => name === call.toolName);
  if (tool) return tool.inputSchema === undefined;
  // A request lists the tools of its own turn. An earlier call may be to one that has gone since.
  return event?.issues[0]?.code === "unknown-tool" && ran(call.toolName);
}

/** An event names the first of the calls that one became. The others follow it. */
function outgoingById({ calls, events }: Played): Map<string | undefined, PlayedCall[]> {
  const named = new Set(events.map(({ toolCallId }) => toolCallId));
  const groups = new Map<string | undefined, PlayedCall[]>();
  let group: PlayedCall[] = [];
  for (const call of calls) {
    if (named.has(call.id) || !call.record) {
      group = [];
      groups.set(call.id, group);
    }
    group.push(call);
  }
  return groups;
}
