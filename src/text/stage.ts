import type { Asking } from "../calls/validator/second-opinion.js";
import { toOutgoing } from "../driver/outgoing.js";
import type { Outgoing } from "../driver/parts.js";
import type { Rejection } from "../driver/rejections.js";
import { REMINDERS } from "../driver/reminders.js";
import type { CallStage, LeadUp, Outcome, StageResult, Stages, TextStage, TurnContext } from "../driver/stage.js";
import { type IgnoreReason, reportableName } from "../events/event.js";
import type { OfferedTools } from "../markup/cursor.js";
import { replaysText } from "../options.js";
import { allowsCalls, type TurnRequest } from "../request/request.js";
import { shapeOf } from "../schema/shape.js";
import { Ending } from "./announced.js";
import { offeredTools } from "./create-scanner.js";
import { type Gated, gate, optionAgainst, warningFor } from "./gates.js";
import type { GrammarSet } from "./grammars/grammar-set.js";
import { JsonMask, type Reader } from "./json-mask.js";
import { standsAlone } from "./lead-up.js";
import { Scanner, type ScanResult } from "./scanner/scanner.js";

type Passed = Extract<Gated, { verdict: unknown }>;

const HOLDS_ARGUMENTS = /^(?:arguments|parameters|args|\w*input|function|\w+_calls?)$/;

export function leakStage(grammars: GrammarSet): Stages["text"][number] {
  return (context, calls) => new Leaks(grammars, context, calls);
}

/** Finds the calls that a model printed as text, or that its server rejected, and decides which of them run. */
class Leaks implements TextStage {
  readonly changesText: boolean;
  private readonly answer: Scanner | undefined;
  /** The way in to `answer`. */
  private readonly reader: Reader | undefined;
  private readonly thoughts: Scanner | undefined;
  /** Kept only when a lost call would be asked for again. */
  private readonly ending: Ending | undefined;
  private hasText = false;
  private readonly warnings = new Set<string>();
  private reminder: string | undefined;
  private isRuledOut = false;

  constructor(
    private readonly grammars: GrammarSet,
    private readonly context: TurnContext,
    private readonly calls: CallStage,
  ) {
    const { settings, request } = context;
    const { leakedCalls, askAgain } = settings;
    const asksForLost = askAgain === "on-lost-call" || askAgain === "on-no-call";
    const hasTools = request.tools.length > 0 || calls.known.length > 0;
    const reads = hasTools && (leakedCalls !== "off" || asksForLost);
    this.changesText = reads && leakedCalls !== "off";
    if (!reads) return;
    const wantsUnmarked = allowsCalls(request) && (leakedCalls === "recover" || asksForLost);
    this.answer = this.scanner(wantsUnmarked && !mayLookLikeCall(request.jsonAnswer));
    this.reader = request.jsonAnswer ? new JsonMask(this.answer) : this.answer;
    this.ending = asksForLost && allowsCalls(request) && !request.jsonAnswer ? new Ending() : undefined;
    this.thoughts = allowsCalls(request) ? this.scanner(false) : undefined;
  }

  push(text: string): string {
    this.ending?.push(text);
    return this.shown(this.reader ? this.reader.push(text) : text, text);
  }

  flush(): string {
    return this.shown(this.answer?.flush() ?? "");
  }

  abort(): string {
    return this.shown(this.answer?.abort() ?? "");
  }

  reasoning(text: string): void {
    this.thoughts?.push(text);
  }

  callStarts(): void {
    this.answer?.sawNativeCall();
  }

  *end(outcome: Outcome): Asking<StageResult> {
    const scan = this.answer?.end();
    const result = scan ? yield* this.endAnswer(scan, outcome) : { text: "" };
    const { rejection, leadUp: { text = "", calls = [] } = {} } = outcome;
    const leadUp = { text, calls: [...calls, ...(scan?.calls ?? [])] };
    const rescued = rejection?.of === "call" ? yield* this.rescue(rejection, leadUp) : [];
    const { reminder, isRuledOut } = this;
    const lost = reminder === undefined ? undefined : ({ cause: "lost-call", reminder } as const);
    return { ...result, calls: [...(result.calls ?? []), ...rescued], warnings: [...this.warnings], lost, isRuledOut };
  }

  private scanner(readsUnmarked: boolean): Scanner {
    return new Scanner(this.grammars, this.offered(), this.context.settings.repair.limits, readsUnmarked);
  }

  private offered(): OfferedTools {
    const { tools } = this.context.request;
    const { calls } = this;
    // On a last step with no tools, a call to one that the history used is still markup, although it can't run.
    const named = tools.length > 0 ? tools : calls.known.map(({ name }) => ({ name, inputSchema: {} }));
    const offered = offeredTools(named, this.context.settings.repair.nameAliases);
    if (tools.length === 0) return offered;
    return {
      ...offered,
      find(name) {
        const tool = offered.find(name);
        return tool && (tool.name === name || calls.known === tools || calls.nameFor(name) === tool.name)
          ? tool
          : undefined;
      },
    };
  }

  private shown(text: string, unchanged = ""): string {
    this.hasText ||= /\S/.test(text);
    return this.changesText || !this.answer ? text : unchanged;
  }

  private *endAnswer(scan: ScanResult, { finish, hasCall }: Outcome): Asking<StageResult> {
    const { settings } = this.context;
    const text = this.shown(scan.text);
    const permission = { isEnabled: settings.leakedCalls === "recover", endedNormally: finish !== "cut" };
    this.reportScan(scan);
    const isSilent = !this.hasText && !hasCall && scan.calls.length === 0;
    if (isSilent && this.thoughts)
      return { text, calls: yield* this.endThought(this.thoughts.end(), permission.endedNormally) };

    if (!hasCall && scan.calls.length === 0) yield* this.findAnnounced(permission.endedNormally);
    const gated = yield* gate(scan.calls, permission, this.calls, this.context);
    if (scan.unmarked === undefined) return { text, calls: gated.flatMap((one) => this.settle(one)) };
    // Text with no marker stays as it is, unless all of its calls run or the model makes them properly.
    if (gated.every(hasPassed)) return { text, calls: gated.flatMap((one) => this.run(one)) };
    for (const one of gated) {
      if (hasPassed(one) || one.isLost) this.leave(one, "no-marker", REMINDERS.inText);
      else this.isRuledOut = true;
    }
    return { text, withheld: this.changesText ? scan.unmarked : "" };
  }

  private *findAnnounced(endedNormally: boolean): Asking<void> {
    const paragraph = this.ending?.announced();
    if (paragraph === undefined) return;
    const scanner = this.scanner(true);
    scanner.push(paragraph);
    const { calls, unmarked } = scanner.end();
    if (unmarked === undefined) return;
    const gated = yield* gate(calls, { isEnabled: false, endedNormally }, this.calls, this.context);
    for (const one of gated) this.leave(one, "no-marker", REMINDERS.inText);
  }

  private *endThought(thought: ScanResult, endedNormally: boolean): Asking<Outgoing[]> {
    const { settings, reporter } = this.context;
    if (thought.error !== undefined) reporter.fault(thought.error);
    if (thought.limit) reporter.report({ outcome: "limit", reason: thought.limit });
    // A call with more thought after it was only considered.
    const last = thought.calls.filter((call) => call.endsText);
    this.isRuledOut ||= last.length === 0 && thought.calls.length > 0;
    const isEnabled = settings.leakedCalls === "recover" && settings.recoverFromReasoning;
    const gated = yield* gate(last, { isEnabled, endedNormally }, this.calls, this.context);
    if (gated.every(hasPassed)) return gated.flatMap((one) => this.run(one));
    for (const one of gated) this.leave(one, "in-reasoning", REMINDERS.inReasoning);
    return [];
  }

  /** What the server took for a call runs only if it is nothing but whole calls, and each of them is then valid. */
  private *rescue({ text = "", brokeSchema }: Rejection, leadUp: LeadUp): Asking<Outgoing[]> {
    const scanner = this.scanner(true);
    const prose = scanner.push(text);
    const scan = scanner.end();
    if (/\S/.test(prose + scan.text) || scan.debris || scan.limit || scan.error !== undefined) return [];
    const gated = yield* gate(scan.calls, { isEnabled: true, endedNormally: true }, this.calls, this.context);
    const isSound = ({ verdict }: Passed): boolean =>
      verdict.issues.length === 0 && (verdict.outcome === "repaired" || (verdict.outcome === "clean" && !brokeSchema));
    const wanted = gated.filter(({ reason }) => reason !== "copy");
    const calls = wanted.map(({ call }) => call);
    if (!standsAlone(calls, leadUp)) return [];
    return wanted.every(hasPassed) && wanted.every(isSound) ? wanted.flatMap((one) => this.run(one, true)) : [];
  }

  private reportScan({ error, limit, debris, passedOver }: ScanResult): void {
    const { reporter } = this.context;
    if (error !== undefined) reporter.fault(error);
    if (limit) reporter.report({ outcome: "limit", reason: limit });
    if (debris && this.changesText) reporter.report({ outcome: "stripped", grammar: debris, reason: "debris" });
    for (const { reason, grammar, toolName } of passedOver) {
      const isAttempt = reason === "damaged" || reason === "cut-off" || reason === "unknown-tool";
      if (isAttempt)
        reporter.report({ outcome: "ignored", reason, grammar, tool: toolName && reportableName(toolName) });
      const isLost = isAttempt && !optionAgainst(toolName, this.context);
      this.note(isLost, reason === "unknown-tool" ? REMINDERS.unknownTool : REMINDERS.inText);
    }
  }

  private settle(gated: Gated): Outgoing[] {
    if (hasPassed(gated)) return this.run(gated);
    const { call, reason, isLost } = gated;
    this.note(isLost, REMINDERS.inText);
    if (!this.changesText) return [];
    const warning = warningFor(call, reason);
    if (warning) this.warnings.add(warning);
    this.context.reporter.report(
      { outcome: "stripped", tool: call.toolName, grammar: call.grammar, reason },
      { sent: call },
    );
    return [];
  }

  private leave(gated: Gated, reason: IgnoreReason, reminder: string): void {
    const { call } = gated;
    this.note(hasPassed(gated) || gated.isLost, reminder);
    this.context.reporter.report(
      { outcome: "ignored", tool: call.toolName, grammar: call.grammar, reason },
      { sent: call },
    );
  }

  private note(isLost: boolean, reminder: string): void {
    if (isLost) this.reminder ??= reminder;
    else this.isRuledOut = true;
  }

  private run({ call, verdict }: Passed, wasRejected = false): Outgoing[] {
    const { settings, request, reporter } = this.context;
    const { grammar } = call;
    const text = !wasRejected && replaysText(settings, request.modelId) ? call.markup : undefined;
    const outgoing = toOutgoing(call, verdict, { notes: settings.notes, found: { grammar, wasRejected, text } });
    const calls = outgoing.map((one) => ({ ...one, newId: this.calls.newId(one.toolName) }));
    const toolCallId = settings.observe ? undefined : calls[0]?.newId;
    reporter.verdict(call, verdict, { grammar, toolCallId, ...(wasRejected && { reason: "rejected" }) });
    return calls;
  }
}

/** Whether a JSON answer could be taken for a call with no marker. */
function mayLookLikeCall(jsonAnswer: TurnRequest["jsonAnswer"]): boolean {
  if (!jsonAnswer) return false;
  const { required, declared } = shapeOf(jsonAnswer.schema);
  return required.size === 0 || [...declared].some((key) => HOLDS_ARGUMENTS.test(key));
}

function hasPassed(gated: Gated): gated is Passed {
  return gated.reason === undefined;
}
