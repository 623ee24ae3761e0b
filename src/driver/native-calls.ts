import { LimitError } from "../base/limits.js";
import type { ToolCall, ToolDefinition } from "../base/tool.js";
import type { CallRequest } from "../calls/call-request.js";
import { findTool } from "../calls/draft.js";
import type { CallJob, Examination } from "../calls/fix-call.js";
import { judge } from "../calls/judge.js";
import { PARALLEL } from "../calls/names/several.js";
import { isStrictFor } from "../calls/options.js";
import { examine } from "../calls/repair-call.js";
import type { Asking } from "../calls/validator/question.js";
import { failed, faultIn, limitVerdict, unchanged, unknownTool, type Verdict } from "../calls/verdict.js";
import { reportableName } from "../events/event.js";
import { makeRecord } from "../events/record.js";
import { isRecord, parseStrict } from "../json/value.js";
import { CallIds } from "../request/ids.js";
import { allowedTools } from "../request/request.js";
import { withSwitchedOff } from "../request/switched-off.js";
import { shapeOf } from "../schema/shape.js";
import { toOutgoing } from "./outgoing.js";
import type { Outgoing } from "./parts.js";
import type { CallStage, Circumstances, Judged, NativeCall, TurnContext } from "./stage.js";

const RESPONSE_CUT_OFF =
  "Your response was cut off, so this call did not run. Send it again, exactly as its schema asks.";
const UNCHECKED = "The call could not be checked, so nothing ran. Send it again with the tool's exact name.";

/** Judges the calls of one response, and reports each once. */
export class Calls implements CallStage {
  readonly native: ToolCall[] = [];
  private readonly nativeIds: string[] = [];
  private readonly callRequest: CallRequest;
  /** The work done so far on each call that waits for the end of the response. */
  private readonly waiting = new Map<ToolCall, Examination>();
  private ids: CallIds | undefined;
  private knownTools: readonly ToolDefinition[] | undefined;

  constructor(private readonly context: TurnContext) {
    const { request, host } = context;
    this.callRequest = {
      tools: request.tools,
      modelId: request.modelId,
      wholeNumbers: host.wholeNumbers === true,
      knownTools: () => this.known,
    };
  }

  get known(): readonly ToolDefinition[] {
    const { tools, steps } = this.context.request;
    this.knownTools ??= withSwitchedOff(tools, steps?.() ?? []);
    return this.knownTools;
  }

  nameFor(sent: string): string | undefined {
    if (this.offered(sent)) return sent;
    const found = findTool(sent, this.known, this.context.settings.repair);
    return found?.tool.name ?? (PARALLEL.test(sent) ? undefined : sent);
  }

  takesNoArguments(toolName: string): boolean | undefined {
    const tool = this.offered(toolName);
    return tool && tool.inputSchema !== undefined && shapeOf(tool.inputSchema).required.size === 0;
  }

  check(call: NativeCall): Judged {
    const { exempt, limits } = this.context.settings.repair;
    const strict = this.isStrict(call.toolName);
    const count = this.nativeIds.push(call.id);
    const isExempt = exempt.has(call.toolName);
    if (call.isText && this.offered(this.nameFor(call.toolName))?.textKey === undefined)
      return { call, verdict: unchanged(call, "clean"), isSilent: true };
    const ruledOut = this.ruledOut(call, [call]);
    if (ruledOut) return { call, verdict: ruledOut, isSilent: false };
    // The driver has not kept the end of such a call.
    if (strict && !isExempt && call.input.length > limits.inputLength)
      return { call, verdict: limitVerdict(call, new LimitError("inputLength"), true), isSilent: false };
    if (count <= limits.calls) return { call, verdict: this.examine(call), isSilent: isExempt };
    const verdict = limitVerdict(call, new LimitError("calls"), strict && !isExempt);
    return { call, verdict, isSilent: isExempt || count > limits.calls + 1 };
  }

  pass({ call, verdict, isSilent }: Judged): void {
    this.native.push(call);
    if (verdict && !isSilent) this.context.reporter.verdict(call, verdict, { toolCallId: call.id });
  }

  *settle({ call, verdict: first, isSilent }: Judged, circumstances: Circumstances): Asking<Outgoing[]> {
    const { settings, reporter } = this.context;
    const examined = this.waiting.get(call);
    const second = examined ? yield* this.judge(call, examined, call.id) : first;
    if (!second) return [this.unjudged(call, circumstances)];
    const verdict = this.onThisHost(this.afterFinish(call, second, circumstances.isCut), circumstances);
    if (!isSilent) reporter.verdict(call, verdict, { toolCallId: call.id });
    this.native.push(...(verdict.calls.length > 0 ? verdict.calls : [call]));
    return toOutgoing(call, verdict, { notes: settings.notes, cutOff: circumstances.isCut });
  }

  *judge(call: ToolCall, examined?: Examination, id?: string): Asking<Verdict | undefined> {
    try {
      const verdict = yield* judge(this.jobFor(call), examined);
      return this.ruledOut(call, verdict.calls) ?? verdict;
    } catch (error) {
      this.context.reporter.fault(error, reportableName(call.toolName), id);
      return undefined;
    }
  }

  newId(toolName: string): string {
    if (!this.ids) {
      const { modelId, steps } = this.context.request;
      this.ids = new CallIds(modelId);
      for (const { call } of steps?.() ?? []) this.ids.add(call.id);
      for (const id of this.nativeIds) this.ids.add(id);
    }
    return this.ids.fresh(toolName);
  }

  private offered(toolName: string | undefined): ToolDefinition | undefined {
    return this.context.request.tools.find(({ name }) => name === toolName);
  }

  /** Where the server was not told the tool choice, a call that would run any other tool is refused. */
  private ruledOut(sent: ToolCall, calls: readonly ToolCall[]): Verdict | undefined {
    const { request } = this.context;
    if (!request.keepsChoice) return undefined;
    const allowed = allowedTools(request);
    if (!calls.some(({ toolName }) => this.offered(toolName) && !allowed.has(toolName))) return undefined;
    const tools = request.tools.filter(({ name }) => allowed.has(name));
    return { ...failed(sent, unknownTool(sent.toolName, tools), true), final: true };
  }

  private isStrict(toolName: string): boolean {
    return isStrictFor(this.offered(toolName), this.context.settings.repair);
  }

  private jobFor(call: ToolCall): CallJob {
    return { call, request: this.callRequest, settings: this.context.settings.repair };
  }

  /** The verdict by JSON Schema, which lets a clean call go on without waiting for an async validator. */
  private examine(call: NativeCall): Verdict | undefined {
    try {
      const examined = examine(this.jobFor(call));
      if (examined.verdict.outcome !== "clean") this.waiting.set(call, examined);
      return examined.verdict;
    } catch (error) {
      this.context.reporter.fault(error, reportableName(call.toolName), call.id);
      return undefined;
    }
  }

  /** Judging it threw, and that has been reported. */
  private unjudged(call: ToolCall, { announced = call.toolName }: Circumstances): Outgoing {
    const { toolName, input } = call;
    this.native.push(call);
    const isRefused = this.isStrict(toolName) || announced !== toolName;
    const refusal = { outcome: "refused", rules: [], error: UNCHECKED, sent: input } as const;
    return { toolName, input, record: makeRecord(isRefused ? refusal : { outcome: "error", rules: [] }) };
  }

  private afterFinish(call: ToolCall, verdict: Verdict, isCut: boolean): Verdict {
    const { host } = this.context;
    const isBlank = call.input.trim() === "";
    const wasOnlyBlank = isBlank && verdict.outcome === "repaired" && verdict.calls[0]?.toolName === call.toolName;
    if (!isCut) return wasOnlyBlank && host.acceptsBlankInput ? unchanged(call, "clean") : verdict;
    // Hosts run nothing after an early end, and a call made valid now would be left without a result.
    // Blank arguments pass for `{}`, so they have to be stopped outright.
    const isDoubtful = verdict.outcome === "repaired" || isBlank || verdict.issues[0]?.code === "syntax";
    const tool = this.offered(verdict.tool);
    if (!isDoubtful || !tool) return verdict;
    const fault = faultIn(tool, "cut-off");
    // Arguments that could have been repaired may well be whole.
    const error = verdict.outcome === "repaired" && !isBlank ? RESPONSE_CUT_OFF : fault.error;
    return failed(call, { ...fault, error }, this.isStrict(tool.name) || wasOnlyBlank);
  }

  /** Refuses a call that would otherwise run wrong only on this kind of host. */
  private onThisHost(verdict: Verdict, { announced }: Circumstances): Verdict {
    const [first] = verdict.calls;
    if (!first) return verdict;
    // Its wrong name would have stopped it, but the client has had the right one.
    const isRenamed = announced !== undefined && announced !== first.toolName;
    const isUnreadable = verdict.outcome === "declined" && !isRecord(parseStrict(first.input));
    const { refuses } = this.context.host;
    const mayRunEmpty = isUnreadable && refuses !== "bad-json" && this.takesNoArguments(first.toolName);
    // Clients that must have an object run whatever part of one they can make out.
    const mayRunInPart = isUnreadable && refuses === "name" && first.input.trim() !== "";
    return isRenamed || mayRunEmpty || mayRunInPart
      ? { ...verdict, outcome: "refused", calls: [], repairs: [], error: verdict.error ?? UNCHECKED }
      : verdict;
  }
}
