// Puts one reply through the pipeline, and says what became of each call in it.
import { LimitError } from "../../base/limits.js";
import type { ToolDefinition } from "../../base/tool.js";
import { findTool } from "../../calls/draft.js";
import type { CallEnd, Part } from "../../driver/parts.js";
import { gather, repairResponse } from "../../driver/whole.js";
import type { RepairEvent } from "../../events/event.js";
import { isObject, parseStrict } from "../../json/value.js";
import type { ToolRepairOptions } from "../../options.js";
import { Pipeline } from "../../pipeline.js";
import type { Step } from "../../request/history/past.js";
import type { TurnRequest } from "../../request/request.js";
import { Checker } from "../../schema/checker.js";
import { shapeOf } from "../../schema/shape.js";
import type { Exchange } from "./conversation.js";
import { textOfReply } from "./seen.js";

export interface Finding {
  readonly event: RepairEvent;
  /** The call as the model made it. Absent for one that was printed as text, and for an event with no call. */
  readonly sent: CallEnd | undefined;
  /** What goes on in its place. One call may become several. */
  readonly outgoing: readonly CallEnd[];
  /** It passed its tool's schema, and would be changed or stopped all the same. */
  readonly changesValid: boolean;
}

export interface Judgement {
  readonly findings: readonly Finding[];
  /** The names of the calls that had no schema to be checked against. */
  readonly unchecked: readonly string[];
  readonly exempt: number;
  readonly asksAgain: boolean;
  readonly text: { readonly before: string; readonly after: string };
}

const PLAIN_ID = /^[\w.:|-]{1,128}$/;

export class Judge {
  private readonly pipeline: Pipeline;
  private events: RepairEvent[] = [];

  constructor(options: ToolRepairOptions) {
    const onRepair = (event: RepairEvent): number => this.events.push(event);
    this.pipeline = new Pipeline({ ...options, reportClean: true, debug: false, onRepair });
  }

  judge(exchange: Exchange): Judgement {
    const { request, reply } = exchange;
    // Saved ids may repeat or be missing, so each call goes in under its position.
    const parts = reply.parts.map((part, at) => (part.type === "call" ? { ...part, id: `#${at}` } : part));
    const sent = new Map<string | undefined, CallEnd>();
    for (const [at, part] of reply.parts.entries()) if (part.type === "call") sent.set(`#${at}`, part);

    this.events = [];
    const turn = this.pipeline.turn(this.asDeployed(request), { ...reply.needs, holds: "whole", resender: "host" });
    const ending = repairResponse(turn, parts);
    const outgoing = outgoingById(ending.parts, this.events);
    const eventOf = new Map(this.events.map((event) => [event.toolCallId, event]));
    const unchecked = new Map([...sent].filter(([id, call]) => hasNoSchema(call, eventOf.get(id), exchange)));
    const { exempt } = this.pipeline.settings.repair;
    return {
      findings: this.events
        .filter(({ toolCallId: id }) => !unchecked.has(id))
        .map((event) => findingOf(event, sent.get(event.toolCallId), outgoing.get(event.toolCallId) ?? [], request)),
      unchecked: [...unchecked.values()].map(({ toolName }) => toolName),
      exempt: [...sent].filter(([id, { toolName }]) => exempt.has(toolName) && !unchecked.has(id)).length,
      asksAgain: ending.ask !== undefined,
      text: { before: textOfReply(reply.parts), after: textOfReply(ending.parts) },
    };
  }

  /** Some agents put a misspelt name right by themselves. Its result must not make it pass for a tool that has gone. */
  private asDeployed(request: TurnRequest): TurnRequest {
    const isGone = ({ call }: Step): boolean => !findTool(call.toolName, request.tools, this.pipeline.settings.repair);
    return { ...request, steps: () => (request.steps?.() ?? []).filter(isGone) };
  }
}

function findingOf(
  { toolCallId: _, ...event }: RepairEvent,
  sent: CallEnd | undefined,
  outgoing: readonly CallEnd[],
  { tools }: TurnRequest,
): Finding {
  const isChanged = event.outcome === "repaired" || event.outcome === "refused";
  const tool = tools.find(({ name }) => name === sent?.toolName);
  const changesValid = isChanged && sent !== undefined && isValid(sent, tool);
  const savedId = sent && PLAIN_ID.test(sent.id) && { toolCallId: sent.id };
  return { event: { ...event, ...savedId }, sent, outgoing, changesValid };
}

function hasNoSchema(call: CallEnd, event: RepairEvent | undefined, { request, ran }: Exchange): boolean {
  if (call.isForeign || request.tools.length === 0) return true;
  const tool = request.tools.find(({ name }) => name === call.toolName);
  if (tool) return tool.inputSchema === undefined;
  // A request lists the tools of its own turn. An earlier call may be to one that has gone since.
  return event?.issues[0]?.code === "unknown-tool" && ran(call.toolName);
}

/** An event names the first of the calls that one became. The others follow it. */
function outgoingById(parts: readonly Part[], events: readonly RepairEvent[]): Map<string | undefined, CallEnd[]> {
  const named = new Set(events.map(({ toolCallId }) => toolCallId));
  const groups = new Map<string | undefined, CallEnd[]>();
  let group: CallEnd[] = [];
  for (const part of gather(parts).content) {
    if (part.type !== "call") continue;
    if (named.has(part.id) || !part.record) {
      group = [];
      groups.set(part.id, group);
    }
    group.push(part);
  }
  return groups;
}

/** Whether the call passes its tool's JSON Schema as it stands. */
function isValid({ input = "" }: CallEnd, tool: ToolDefinition | undefined): boolean {
  const value = parseStrict(input);
  if (!tool || !isObject(value)) return false;
  try {
    return new Checker(input.length).accepts(value, shapeOf(tool.inputSchema));
  } catch (error) {
    // It is too large to check, which under `strict` is why it was refused. It may well be valid.
    if (error instanceof LimitError) return true;
    throw error;
  }
}
