import type { ToolCall } from "../base/tool.js";
import type { Verdict } from "../calls/verdict.js";
import type { EventFacts, RepairEvent } from "../events/event.js";
import { factsOf, type Reporter, type Trace, traceOf } from "../events/reporter.js";
import type { TurnRequest } from "../request/request.js";

type Facts = Omit<EventFacts, "model">;

/** Reports the events of one turn with what they have in common, and keeps them for the host. */
export class TurnReporter {
  readonly events: RepairEvent[] = [];
  /** The id of the response that is being read. */
  responseId: string | undefined;

  constructor(
    private readonly reporter: Reporter,
    private readonly request: TurnRequest,
    private readonly listener?: (event: RepairEvent) => void,
  ) {}

  report(facts: Facts, trace?: Trace): void {
    this.keep(this.reporter.report({ ...facts, ...this.common() }, trace));
  }

  verdict(sent: ToolCall, verdict: Verdict, more: Partial<Facts>): void {
    this.report({ ...factsOf(sent, verdict, more.grammar), ...more }, traceOf(sent, verdict));
  }

  fault(error: unknown, tool?: string, toolCallId?: string): void {
    const { model, ...common } = this.common();
    this.keep(this.reporter.fault(error, model, tool, { ...common, toolCallId }));
  }

  private common(): Pick<EventFacts, "model" | "provider" | "responseId"> {
    return { model: this.request.modelId, provider: this.request.provider, responseId: this.responseId };
  }

  private keep(event: RepairEvent | undefined): void {
    if (!event || event.outcome === "clean") return;
    this.events.push(event);
    this.listener?.(event);
  }
}
