import { toOutgoing } from "../driver/outgoing.js";
import type { Outgoing } from "../driver/parts.js";
import { REMINDERS } from "../driver/reminders.js";
import type { CallStage, StageResult, TurnContext } from "../driver/stage.js";
import { type IgnoreReason, reportableName, type StripReason } from "../events/event.js";
import { replaysText } from "../options.js";
import { allowsCalls } from "../request/request.js";
import { type GatedCall, hasPassed, type PassedCall, type Standing, type StoppedCall, standingOf } from "./gates.js";
import type { PassedOver } from "./scanner/passed-over.js";
import type { FullScan } from "./scanner/scanner.js";

const WHY: Partial<Record<StripReason, string>> = {
  "not-enabled": 'Set leakedCalls: "recover" to run such calls.',
  "finish-reason": "The response did not end normally.",
  "tool-choice": "toolChoice rules it out.",
  "not-allowed": "The tool is not in recoverTools, or is in exemptTools.",
  doubtful: "The text round it suggests that it was not a whole call, or was not meant to run.",
};

/** Gathers what became of the calls in one response's text: it gives the events, and tells the driver the rest. */
export class TextReport {
  private readonly outgoing: Outgoing[] = [];
  private readonly warnings = new Set<string>();
  private readonly standings = new Set<Standing>();
  private reminder: string | undefined;
  private isPrintedCall = false;

  constructor(
    private readonly context: TurnContext,
    private readonly calls: CallStage,
    private readonly changesText: boolean,
  ) {}

  /** What the scan met besides calls that it could read. */
  scanned({ error, limit, debris, passedOver, hasLoneMarker }: FullScan): void {
    const { reporter } = this.context;
    if (error !== undefined) reporter.fault(error);
    if (limit) reporter.report({ outcome: "limit", reason: limit });
    if (debris && this.changesText) reporter.report({ outcome: "stripped", grammar: debris, reason: "debris" });
    for (const call of passedOver) this.passedOver(call);
    if (hasLoneMarker) this.note("lost", REMINDERS.inText);
  }

  ran({ call, verdict }: PassedCall, wasRejected = false): void {
    const { settings, request, reporter } = this.context;
    const { grammar } = call;
    const text = !wasRejected && replaysText(settings, request.modelId) ? call.markup : undefined;
    const outgoing = toOutgoing(call, verdict, { notes: settings.notes, found: { grammar, wasRejected, text } });
    const calls = outgoing.map((one) => ({ ...one, newId: this.calls.newId(one.toolName) }));
    const toolCallId = settings.observe ? undefined : calls[0]?.newId;
    reporter.verdict(call, verdict, { grammar, toolCallId, ...(wasRejected && { reason: "rejected" }) });
    this.outgoing.push(...calls);
  }

  /** A call in the answer that doesn't run. Unless it is removed, it is shown if no later reply replaces it. */
  stopped({ call, reason, standing }: StoppedCall, isRemoved: boolean): void {
    this.note(standing, REMINDERS.inText, call.toolName);
    if (!this.changesText && call.hasMarker) return;
    const fate = isRemoved ? "It was removed and did not run." : "It did not run, and is left in the text.";
    if (WHY[reason] && this.changesText && (isRemoved || standing !== "not-meant")) {
      this.warnings.add(`The model printed a call to "${call.toolName}" as text. ${fate} ${WHY[reason]}`);
    }
    const outcome = isRemoved ? "stripped" : "ignored";
    const given = isRemoved || call.hasMarker ? reason : "no-marker";
    this.context.reporter.report(
      { outcome, tool: call.toolName, grammar: call.grammar, reason: given },
      { sent: call },
    );
  }

  /** A call that ends the reasoning and doesn't run. */
  leftInReasoning(gated: GatedCall): void {
    const { call } = gated;
    this.note(hasPassed(gated) ? "lost" : gated.standing, REMINDERS.inReasoning, call.toolName);
    this.context.reporter.report(
      { outcome: "ignored", tool: call.toolName, grammar: call.grammar, reason: "in-reasoning" },
      { sent: call },
    );
  }

  result(mayBeWholeAnswer: boolean): Omit<StageResult, "text"> {
    const { reminder, standings, isPrintedCall } = this;
    // Only a call can replace a whole answer, so where none is allowed there is nothing to ask for.
    const isLost = reminder !== undefined && (!mayBeWholeAnswer || allowsCalls(this.context.request));
    return {
      calls: this.outgoing,
      warnings: [...this.warnings],
      lost: isLost ? { cause: "lost-call", reminder, mayBeWholeAnswer, isPrintedCall } : undefined,
      isRuledOut: standings.has("forbidden") || (standings.has("not-meant") && !isLost),
    };
  }

  private passedOver({ reason, grammar, toolName }: PassedOver): void {
    if (reason === "quoted" || reason === "drafted" || reason === "mid-line") {
      this.standings.add("not-meant");
      return;
    }
    const given: IgnoreReason = reason === "among-text" ? "no-marker" : reason;
    const tool = toolName && reportableName(toolName);
    this.context.reporter.report({ outcome: "ignored", reason: given, grammar, tool });
    const reminder = reason === "unknown-tool" ? REMINDERS.unknownTool : REMINDERS.inText;
    this.note(standingOf(toolName, this.context), reminder, toolName);
  }

  private note(standing: Standing, reminder: string, toolName?: string): void {
    this.standings.add(standing);
    if (standing !== "lost") return;
    this.reminder ??= reminder;
    this.isPrintedCall ||= this.context.request.tools.some(({ name }) => name === toolName);
  }
}
