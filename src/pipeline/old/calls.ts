import type { ToolCall } from "../../base/tool.js";
import { repairCall } from "../../repair/repair-call.js";
import { failed, faultIn, unchanged, type Verdict } from "../../repair/verdict.js";
import { reportableName } from "../events.js";
import type { Settings } from "../options.js";
import { makeRecord } from "../record.js";
import { factsOf, traceOf } from "../reporter.js";
import { type Outgoing, toOutgoing } from "./outgoing.js";
import type { TurnRequest } from "./request.js";

const RESPONSE_CUT_OFF =
  "Your response was cut off, so this call did not run. Send it again, exactly as its schema asks.";

/** The calls of one response: it judges each, reports it once, and holds back those that wait on the finish reason. */
export class Calls<Source extends ToolCall> {
  /** Every native call as it goes on, for telling text copies of them. */
  readonly native: ToolCall[] = [];
  private held: { call: Source; verdict: Verdict | undefined; isSilent: boolean }[] = [];
  private count = 0;

  constructor(
    private readonly settings: Settings,
    private readonly request: TurnRequest,
  ) {}

  /** Whether the call can go on at once, as it is. One that can't comes back from `release`. */
  admit(call: Source): boolean {
    const { exempt, limits } = this.settings.repair;
    const isOverLimit = ++this.count > limits.calls;
    const verdict = isOverLimit ? unchanged(call, "limit", "calls") : this.judge(call);
    const isSilent = exempt.has(call.toolName) || this.count > limits.calls + 1;
    // Later calls wait behind a held one, to keep their order.
    if (verdict?.outcome !== "clean" || this.held.length > 0) {
      this.held.push({ call, verdict, isSilent });
      return false;
    }
    this.native.push(call);
    if (!isSilent) this.report(call, verdict);
    return true;
  }

  release(cutOff: boolean): Outgoing<Source>[] {
    const { held } = this;
    this.held = [];
    return held.flatMap(({ call, verdict: first, isSilent }) => {
      const { toolName, input } = call;
      const verdict = first && this.inContext(call, first, cutOff);
      if (verdict && !isSilent) this.report(call, verdict);
      this.native.push(...(verdict?.calls.length ? verdict.calls : [call]));
      if (!verdict) return [{ toolName, input, source: call, record: makeRecord({ outcome: "error", rules: [] }) }];
      return toOutgoing(call, verdict, { source: call, notes: this.settings.notes, cutOff });
    });
  }

  /** Nothing comes back when judging it threw. */
  judge(call: ToolCall): Verdict | undefined {
    const { tools, modelId } = this.request;
    try {
      return repairCall(call, { tools, modelId }, this.settings.repair);
    } catch (error) {
      this.settings.reporter.fault(error, modelId, reportableName(call.toolName));
      return undefined;
    }
  }

  report(sent: ToolCall, verdict: Verdict, grammar?: string): void {
    this.settings.reporter.report(
      { ...factsOf(sent, verdict, grammar), model: this.request.modelId },
      traceOf(sent, verdict),
    );
  }

  private inContext(call: ToolCall, verdict: Verdict, cutOff: boolean): Verdict {
    const isBlank = call.input.trim() === "";
    const [first] = verdict.calls;
    const wasOnlyBlank = isBlank && verdict.outcome === "repaired" && first?.toolName === call.toolName;
    if (!cutOff) return wasOnlyBlank && this.request.acceptsBlankInput ? unchanged(call, "clean") : verdict;
    // Hosts run nothing after an early end, and a call made valid now would be left without a result.
    // Blank arguments pass for `{}`, so they have to be stopped outright.
    const isDoubtful = verdict.outcome === "repaired" || isBlank || verdict.issues[0]?.code === "syntax";
    if (!isDoubtful || verdict.tool === undefined) return verdict;
    const fault = faultIn(verdict.tool, "cut-off");
    // Arguments that could have been repaired may well be whole.
    const error = verdict.outcome === "repaired" && !isBlank ? RESPONSE_CUT_OFF : fault.error;
    return failed(call, { ...fault, error }, this.settings.repair.strict || wasOnlyBlank);
  }
}
