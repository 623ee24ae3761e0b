import type { Asking } from "../../repair/second-opinion.js";
import type { AskCause } from "../events.js";
import { type Finish, finishOf } from "../finish.js";
import type { Failure, FailurePart, FinishPart, Part } from "../parts.js";
import { type Rejection, rejectionIn } from "../rejections.js";
import { PHANTOM_MESSAGE } from "../reminders.js";
import type { Loss, Stages, TurnContext } from "../stage.js";
import { CallQueue } from "./call-queue.js";
import { type Barren, isPhantom, lossIn } from "./second-chance.js";
import { type TextEnding, TextFlow } from "./text-flow.js";
import { addUsage } from "./usage.js";

/** What is left to do when a response has ended. */
export interface Ending {
  /** They end with the finish, unless there is an `ask`. */
  readonly parts: readonly Part[];
  /** Send the request again with this reminder at its end, and give the response to this turn. */
  readonly ask?: { readonly reminder: string; readonly turn: Turn; readonly cause: AskCause };
}

/** What the responses before this one left. */
interface Earlier {
  readonly asks: number;
  readonly cause: AskCause;
  /** The first response's, which stands if no other brings anything. */
  readonly first: { readonly cause: AskCause; readonly finish: FinishPart; readonly withheld: string };
  readonly shown: string;
  readonly usage: unknown;
  readonly warnings: readonly string[];
}

/**
 * The driver: one response from a model, in no host's shapes and with no I/O. It takes parts and returns the parts
 * that can go on now. In observe mode it returns each as it came.
 */
export class Turn {
  private readonly calls: CallQueue;
  private readonly text: TextFlow;
  private output: Part[] = [];
  private hasFailed = false;
  /** An error that a second request may make up for. */
  private heldFailure: Failure | undefined;
  private isRefusal = false;
  /** The response has ended or we have failed, and parts go on as they come. */
  private isPassing = false;

  constructor(
    readonly context: TurnContext,
    private readonly stages: Stages,
    private readonly earlier?: Earlier,
  ) {
    const calls = stages.calls(context);
    const textStages = stages.text.flatMap((make) => make(context, calls) ?? []);
    this.calls = new CallQueue(context, calls, (part) => this.output.push(part));
    this.text = new TextFlow(
      textStages,
      this.calls.pass,
      context.host.resender === "relay" ? (earlier?.shown ?? "") : "",
    );
  }

  /** Takes any part but the finish. */
  push(part: Exclude<Part, FinishPart>): readonly Part[] {
    if (this.isPassing) return [part];
    if (part.responseId) this.context.reporter.responseId = part.responseId;
    try {
      this.route(part);
    } catch (error) {
      this.abandon(error);
      this.output.push(part);
    }
    return this.take(part);
  }

  /** Nothing has gone out for a while. Returns what may be sent so that the client doesn't give up. */
  keepAlive(): readonly Part[] {
    if (!this.isPassing) this.calls.keepAlive();
    return this.take();
  }

  /** Takes the finish. It yields each question for a tool's own validator, which a host that has none leaves unanswered. */
  *end(given: FinishPart): Asking<Ending> {
    if (this.isPassing) return { parts: [given] };
    if (given.responseId) this.context.reporter.responseId = given.responseId;
    const finish: FinishPart = this.heldFailure ? { ...given, failure: this.heldFailure, isChanged: true } : given;
    let ask: Ending["ask"];
    try {
      ask = yield* this.conclude(finish);
    } catch (error) {
      this.abandon(error);
      this.output.push(finish);
    }
    this.isPassing = true;
    const parts = this.take(given);
    return ask && !this.context.settings.observe ? { parts, ask } : { parts };
  }

  private take(unchanged?: Part): readonly Part[] {
    const { output } = this;
    this.output = [];
    if (!this.context.settings.observe) return output;
    return unchanged ? [unchanged] : [];
  }

  private route(part: Exclude<Part, FinishPart>): void {
    switch (part.type) {
      case "text":
      case "text-start":
      case "text-end":
        this.text.take(part);
        return;
      case "call-start":
        this.text.callStarts();
        this.calls.start(part);
        return;
      case "call-delta":
        this.calls.delta(part);
        return;
      case "call":
        this.text.callStarts();
        this.calls.end(part);
        return;
      case "failure":
        this.fail(part);
        return;
      default:
        if (part.type === "reasoning") this.text.reasoning(part.text);
        this.isRefusal ||= part.type === "refusal";
        this.calls.pass(part);
    }
  }

  private fail(part: FailurePart): void {
    this.hasFailed = true;
    this.calls.isFailing = true;
    if (!this.heldFailure && (this.earlier || this.rejectionIn(part.failure.error))) {
      this.heldFailure = part.failure;
      return;
    }
    this.text.release(this.text.abort());
    this.calls.pass(part);
  }

  /** A call that has gone out may be running, so its response is past helping. */
  private rejectionIn(...said: unknown[]): Rejection | undefined {
    if (this.context.settings.rejectedCalls === "off" || this.calls.hasSentCall) return undefined;
    return rejectionIn(...said);
  }

  private abandon(error: unknown): void {
    this.isPassing = true;
    this.context.reporter.fault(error);
    this.text.release(this.text.abort());
    this.calls.abandon();
  }

  private *conclude(part: FinishPart): Asking<Ending["ask"]> {
    const { calls, text } = this;
    const finish: Finish = this.hasFailed || part.failure ? "cut" : finishOf(part.reason);
    const isAtLimit = (part.outputTokens ?? 0) >= (this.context.request.maxOutputTokens ?? Number.POSITIVE_INFINITY);
    const rejection =
      finish === "cut" && !isAtLimit ? this.rejectionIn(part.failure?.error, part.detail, part.reason) : undefined;
    const broken = finish === "cut" && (part.failure || part.reason === "") ? text.abort() : "";
    if (!rejection) {
      text.release(broken);
      calls.isFailing = finish === "cut";
      calls.endOpenCalls(finish === "cut");
      yield* calls.release(finish === "cut");
    }
    const ending = yield* text.end({
      finish,
      rejection,
      hasCall: calls.hasCall && !rejection,
      isRefusal: this.isRefusal,
    });
    const isRescued = ending.calls.length > 0 || ending.isAnswer;
    if (rejection && !isRescued) ending.withheld = broken + ending.withheld;
    const hasCall = ending.calls.length > 0 || (calls.hasCall && !rejection);
    const { hasText, isLong } = text;
    const barren = {
      ...ending,
      finish,
      rejection,
      hasText,
      isLong,
      isRefusal: this.isRefusal,
      outputTokens: part.outputTokens,
    };
    const loss = hasCall || isRescued ? undefined : lossIn(barren, this.context);
    const willAsk = loss !== undefined && this.mayAsk(loss, part);

    if (rejection && (isRescued || willAsk)) calls.discard();
    else if (rejection) {
      calls.isFailing = true;
      calls.endOpenCalls(true);
      yield* calls.release(true);
    }
    this.reportAsked(hasCall, (hasText || ending.withheld !== "") && !loss && finish !== "cut");
    if (willAsk) return this.askAgain(loss, part, ending);
    this.output.push(this.lastPart(part, ending, hasCall ? undefined : barren));
    return undefined;
  }

  private mayAsk({ cause }: Loss, { hasSiblings }: FinishPart): boolean {
    const { settings, host } = this.context;
    if (hasSiblings || (this.earlier?.asks ?? 0) >= settings.repair.limits.asks) return false;
    return cause === "phantom" || !host.isRequestFixed;
  }

  private askAgain({ cause, reminder }: Loss, finish: FinishPart, ending: TextEnding): Ending["ask"] {
    const { earlier, context, text } = this;
    if (cause === "phantom") context.reporter.report({ outcome: "phantom", reason: "retried" });
    else if (context.settings.observe) context.reporter.report({ outcome: "asked", reason: cause });
    text.close();
    const turn = new Turn(context, this.stages, {
      asks: (earlier?.asks ?? 0) + 1,
      cause,
      first: earlier?.first ?? { cause, finish, withheld: ending.withheld },
      shown: earlier?.shown.trim() || text.shown,
      usage: addUsage(earlier?.usage, finish.usage),
      warnings: [...(earlier?.warnings ?? []), ...ending.warnings],
    });
    return { reminder, turn, cause };
  }

  /** Says how the request before this response turned out. A phantom call has events of its own. */
  private reportAsked(hasCall: boolean, hasAnswer: boolean): void {
    const reason = this.earlier?.cause;
    if (reason === undefined || reason === "phantom") return;
    const otherwise = hasAnswer ? "answer" : "failed";
    this.context.reporter.report({ outcome: "asked", reason, result: hasCall ? "call" : otherwise });
  }

  /** Sends the last text and the recovered calls, and returns the finish. `barren` is given when there is no call. */
  private lastPart(own: FinishPart, ending: TextEnding, barren: Barren | undefined): FinishPart {
    const { earlier, text, calls } = this;
    const first = earlier?.first;
    // With us, a second request that brings nothing must end no worse than the first did.
    const isEmpty = barren !== undefined && !ending.isAnswer && (!text.hasText || barren.rejection !== undefined);
    const fallsBack =
      first !== undefined && first.cause !== "phantom" && isEmpty && !(barren.finish !== "cut" && ending.withheld);
    text.release(fallsBack ? first.withheld : ending.withheld);
    text.close();
    calls.add(ending.calls);

    const changes = fallsBack ? {} : this.changesTo(own, ending, barren);
    const warnings = [...new Set([...(earlier?.warnings ?? []), ...ending.warnings])];
    const { events } = this.context.reporter;
    const finish = fallsBack ? first.finish : own;
    if (!earlier && Object.keys(changes).length === 0) return { ...finish, warnings, events };
    return { ...finish, ...changes, usage: addUsage(earlier?.usage, own.usage), warnings, events, isChanged: true };
  }

  private changesTo(part: FinishPart, ending: TextEnding, barren: Barren | undefined): Partial<FinishPart> {
    const { host } = this.context;
    if (ending.calls.length > 0) return { becomes: "tool-calls", failure: undefined };
    const isNormal = !this.hasFailed && !part.failure && finishOf(part.reason) !== "cut";
    const isKnown = isNormal && host.runsCallsAfter.includes(part.hostReason ?? part.reason);
    if (!barren) return isNormal && !isKnown && this.calls.hasClientCall ? { becomes: "tool-calls" } : {};
    if (ending.isAnswer)
      return (part.hostReason ?? part.reason) === "stop" && isNormal ? {} : { becomes: "stop", failure: undefined };
    if (barren.rejection && !this.earlier) this.context.reporter.report({ outcome: "ignored", reason: "rejected" });
    return isPhantom(barren, this.context) && !part.hasSiblings ? this.endPhantom(ending) : {};
  }

  private endPhantom({ warnings }: TextEnding): Partial<FinishPart> {
    const { settings, reporter } = this.context;
    const hasText = this.text.hasText || Boolean(this.earlier?.shown.trim());
    if (settings.phantomCalls === "retry" && hasText) {
      reporter.report({ outcome: "phantom", reason: "ended" });
      warnings.push(`${PHANTOM_MESSAGE} Its text was taken as the answer.`);
      return { becomes: "stop" };
    }
    reporter.report({ outcome: "phantom", reason: "failed" });
    return { phantom: this.earlier ? "final" : "retryable" };
  }
}
