import type { Asking } from "../calls/validator/question.js";
import type { CallStage, Outcome, StageResult, Stages, TextStage, TurnContext } from "../driver/stage.js";
import { allowsCalls, type TurnRequest } from "../request/request.js";
import { shapeOf } from "../schema/shape.js";
import { type GatedCall, gate, hasPassed } from "./gates.js";
import type { GrammarSet } from "./grammars/grammar-set.js";
import { HeldReply, type MarkupKind } from "./held-reply.js";
import { JsonMask } from "./json-mask.js";
import { toolsOfStep } from "./offered-tools.js";
import { rejectedCallsToRun } from "./rejected-calls.js";
import { TextReport } from "./report.js";
import { UNKNOWN_FORMAT } from "./scanner/lost-calls.js";
import { type FullScan, Scanner, type ScanSettings } from "./scanner/scanner.js";
import { firstTag, UNMISTAKABLE } from "./scanner/signs.js";

const HOLDS_ARGUMENTS = /^(?:arguments|parameters|args|\w*input|function|\w+_calls?)$/;

export function leakStage(grammars: GrammarSet): Stages["text"][number] {
  return (context, calls) => new PrintedCallStage(grammars, context, calls);
}

/** Finds the calls that a model printed as text, or that its server rejected, and decides which of them run. */
class PrintedCallStage implements TextStage {
  readonly changesText: boolean;
  private readonly reply: HeldReply;
  private readonly report: TextReport;
  private readonly answer: Scanner | undefined;
  /** The way in to `answer`. */
  private readonly reader: { push(text: string): unknown } | undefined;
  private readonly thoughts: Scanner | undefined;
  private hasText = false;
  private hasNativeCall = false;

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
    this.reply = new HeldReply(settings.repair.limits.heldText, leakedCalls === "strip");
    this.report = new TextReport(context, calls, this.changesText);
    if (!reads) return;
    const wantsUnmarked = asksForLost || (leakedCalls === "recover" && allowsCalls(request));
    this.answer = this.scanner({ unmarked: wantsUnmarked ? placeForUnmarked(request) : undefined, reply: this.reply });
    this.reader = request.jsonAnswer ? new JsonMask(this.answer, this.reply) : this.answer;
    this.thoughts = allowsCalls(request) ? this.scanner({}) : undefined;
  }

  push(text: string): string {
    this.reader?.push(text);
    return this.shown(text);
  }

  flush(): string {
    this.answer?.flush();
    return this.shown();
  }

  abort(): string {
    this.answer?.abort();
    this.reply.giveUp();
    return this.shown();
  }

  reasoning(text: string): void {
    this.thoughts?.push(text);
  }

  callStarts(): void {
    this.hasNativeCall = true;
    this.answer?.sawNativeCall();
  }

  /** Prose belongs before the native call that follows it. The markup waits to see whether that call runs. */
  moveOn(): string {
    if (this.hasNativeCall) this.reply.releaseProse();
    return this.shown();
  }

  *end(outcome: Outcome): Asking<StageResult> {
    const { reply, report } = this;
    const scan = this.answer?.end();
    const text = this.shown();
    const removed = scan && (yield* this.endAnswer(scan, outcome));
    const wasRescued = yield* this.endRejected(outcome, scan);
    const hasCall = removed !== undefined || wasRescued;
    const held = this.changesText ? reply.textWithout(wasRescued ? ["marked"] : (removed ?? [])) : "";
    const result = report.result(scan !== undefined && this.mayBeWholeAnswer(scan));
    return hasCall ? { ...result, text: text + held } : { ...result, text, withheld: held };
  }

  private scanner(settings: ScanSettings): Scanner {
    const { context } = this;
    return new Scanner(this.grammars, toolsOfStep(context, this.calls), context.settings.repair.limits, settings);
  }

  /** What can be shown now. A stage that only watches shows the text that it was given. */
  private shown(given = ""): string {
    const ready = this.reply.take();
    const text = this.changesText ? ready : given;
    this.hasText ||= /\S/.test(text);
    return text;
  }

  /** Settles the calls in the text. If some call of the response runs, it returns the kinds of markup that go. */
  private *endAnswer(scan: FullScan, { finish, hasCall }: Outcome): Asking<MarkupKind[] | undefined> {
    const { context, reply, report } = this;
    const endedNormally = finish !== "cut";
    report.scanned(reply.isTooLong ? { ...scan, limit: "heldText", passedOver: [], hasLoneMarker: false } : scan);
    const isSilent = !this.hasText && !hasCall && scan.calls.length === 0 && !reply.isHolding;
    if (isSilent && this.thoughts) yield* this.endThought(this.thoughts.end(), endedNormally);

    const permission = { isEnabled: context.settings.leakedCalls === "recover", endedNormally };
    // A call that went out with a reply too long to hold is part of the answer now.
    const calls = scan.calls.filter((call) => !reply.isTooLong || reply.removesAtOnce(kindOf(call)));
    const gated = allOrNoneUnmarked(yield* gate(calls, permission, this.calls, context));
    const someCallRuns = endedNormally && (hasCall || gated.some(hasPassed));
    const keepsUnmarked = gated.some((one) => !one.call.hasMarker && !isSettled(one));
    const removed: MarkupKind[] = keepsUnmarked ? ["marked"] : ["marked", "unmarked"];
    for (const one of gated) {
      const kind = kindOf(one.call);
      if (hasPassed(one)) report.ran(one);
      else
        report.stopped(one, reply.removesAtOnce(kind) || (this.changesText && someCallRuns && removed.includes(kind)));
    }
    return someCallRuns ? removed : undefined;
  }

  private *endThought(thought: FullScan, endedNormally: boolean): Asking<void> {
    const { settings } = this.context;
    this.report.scanned({ ...thought, debris: undefined, passedOver: [] });
    // A call with more thought after it was only considered.
    const last = thought.calls.filter((call) => call.endsText);
    const isEnabled = settings.leakedCalls === "recover" && settings.recoverFromReasoning;
    const gated = yield* gate(last, { isEnabled, endedNormally }, this.calls, this.context);
    if (gated.every(hasPassed)) for (const one of gated) this.report.ran(one);
    else for (const one of gated) this.report.leftInReasoning(one);
  }

  /** Says whether the calls that the server rejected run. */
  private *endRejected({ rejection, leadUp }: Outcome, scan: FullScan | undefined): Asking<boolean> {
    if (rejection?.of !== "call") return false;
    const { text = "", calls = [] } = leadUp ?? {};
    // The driver knows only the text that has gone out.
    const hasHeldText = scan !== undefined && (scan.hasWordsAfter || scan.passedOver.length > 0);
    const before = { text, calls: [...calls, ...(scan?.calls ?? [])], hasText: hasHeldText || /\S/.test(text) };
    const scanner = this.scanner({ unmarked: "message" });
    const passed = yield* rejectedCallsToRun(rejection, before, scanner, this.calls, this.context);
    for (const one of passed) this.report.ran(one, true);
    return passed.length > 0;
  }

  /** Whether another answer would repeat this one, or be joined to it. */
  private mayBeWholeAnswer({ calls, hasWordsBefore, hasWordsAfter, passedOver }: FullScan): boolean {
    // With no marker, `{"action": "search", "query": "shoes"}` is as likely the data that the user asked for.
    const isUnknownFormat = calls.length === 0 && passedOver[0]?.grammar === UNKNOWN_FORMAT.id;
    if (isUnknownFormat && !UNMISTAKABLE.test(firstTag(this.reply.textWithout([])))) return true;
    if (!this.hasText) return false;
    const isHeld = this.changesText && this.reply.isHolding;
    // With nothing held, the reply has gone out to its end, unless that end was a call that was stripped.
    if (!isHeld) return hasWordsAfter || calls.length === 0;
    return hasWordsBefore && (hasWordsAfter || this.context.request.jsonAnswer !== undefined);
  }
}

const kindOf = ({ hasMarker }: { hasMarker: boolean }): MarkupKind => (hasMarker ? "marked" : "unmarked");
const isSettled = (gated: GatedCall): boolean => hasPassed(gated) || gated.reason === "copy";

/** Text with no marker could be an answer, so it stays as it is unless all of its calls run. */
function allOrNoneUnmarked(gated: readonly GatedCall[]): readonly GatedCall[] {
  if (gated.every((one) => one.call.hasMarker || isSettled(one))) return gated;
  const stop = ({ call }: GatedCall): GatedCall => ({ call, reason: "doubtful", standing: "lost" });
  return gated.map((one) => (hasPassed(one) && !one.call.hasMarker ? stop(one) : one));
}

/** A JSON answer is no call among text, and one that could be taken for a call is none at all. */
function placeForUnmarked({ jsonAnswer }: TurnRequest): ScanSettings["unmarked"] {
  if (!jsonAnswer) return "anywhere";
  const { required, declared } = shapeOf(jsonAnswer.schema);
  return required.size === 0 || [...declared].some((key) => HOLDS_ARGUMENTS.test(key)) ? undefined : "message";
}
