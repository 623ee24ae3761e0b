import type { Asking } from "../calls/validator/question.js";
import { parseStrict } from "../json/value.js";
import { allowsCalls } from "../request/request.js";
import { asksFor, canAsk, type JudgedReply } from "./ask-again.js";
import { CallQueue } from "./call-queue.js";
import { type Finish, finishOf } from "./finish.js";
import { HeldParts } from "./held-parts.js";
import type { Failure, FailurePart, FinishPart, Part } from "./parts.js";
import { Preamble } from "./preamble.js";
import { endsInQuestion } from "./questions.js";
import { type Rejection, rejectionIn, silentRejection } from "./rejections.js";
import type { ModelReply } from "./reply.js";
import type { ResponseContext, Stages, TurnContext } from "./stage.js";
import { type TextEnding, TextFlow } from "./text-flow.js";

/** One response, on its way through the stages. `first` is given when it answers a second request. */
export class ResponseReader {
  readonly output: HeldParts;
  private readonly calls: CallQueue;
  private readonly text: TextFlow;
  private hasFailed = false;
  /** An error that a second request may make up for. */
  private heldFailure: Failure | undefined;
  private isRefusal = false;
  private hasReasoning = false;
  private hasOtherContent = false;
  /** The step allows no call, and a native one would be asked for again. */
  private wantsNoCall: boolean;

  constructor(
    private readonly context: TurnContext,
    stages: Stages,
    first?: JudgedReply,
  ) {
    this.wantsNoCall = wantsNoCall(context);
    this.output = new HeldParts();
    if (this.wantsNoCall) this.output.holds = "calls";
    if (first) this.output.holds = "everything";
    const calls = stages.calls(context);
    const response: ResponseContext = {
      think: (thought) => this.calls.pass({ type: "other", thought, isChanged: true }),
      earlierLost: first?.lost,
    };
    const textStages = stages.text.flatMap((make) => make(context, calls, response) ?? []);
    this.calls = new CallQueue(context, calls, this.output.add);
    this.text = new TextFlow(textStages, this.calls.pass, first && preambleOf(first, context));
  }

  push(part: Exclude<Part, FinishPart>): void {
    switch (part.type) {
      case "text":
      case "text-start":
      case "text-end":
        this.text.take(part);
        return;
      case "call-start":
        this.callStarts(part.isForeign);
        this.calls.start(part);
        return;
      case "call-delta":
        this.calls.delta(part);
        return;
      case "call":
        this.callStarts(part.isForeign);
        this.calls.end(part);
        return;
      case "failure":
        this.fail(part);
        return;
      case "reasoning":
        this.hasReasoning = true;
        this.text.reasoning(part.text);
        this.calls.pass(part);
        return;
      default:
        this.isRefusal ||= part.type === "refusal";
        this.hasOtherContent ||= part.isContent === true;
        this.calls.pass(part);
    }
  }

  keepAlive(): void {
    this.calls.keepAlive();
    // The AI SDK's timeouts count only content, and its parts need no order among themselves.
    if (this.context.host.holds === "calls") this.output.releaseProgress(!this.wantsNoCall);
  }

  /** Takes the finish, and sends all but what depends on whether the reply stands. `complete` or `setAside` follows. */
  *end(given: FinishPart): Asking<ModelReply> {
    const { calls, text, isRefusal } = this;
    const finishPart: FinishPart = this.heldFailure ? { ...given, failure: this.heldFailure, isChanged: true } : given;
    const finish = this.hasFailed || finishPart.failure ? "cut" : finishOf(finishPart.reason);
    const rejection = finish === "cut" ? this.rejectionIn(finishPart) : undefined;
    const ending = yield* rejection ? this.endRejected(finishPart, rejection) : this.endAsUsual(finishPart, finish);
    const hasUnwantedCall = this.wantsNoCall && calls.hasClientCall && !rejection;
    const hasWithheld = /\S/.test(ending.withheld);
    return {
      ...ending,
      finishPart,
      finish,
      rejection,
      hasCall: ending.calls.length > 0 || (calls.hasCall && !rejection && !hasUnwantedCall),
      hasClientCall: calls.hasClientCall,
      hasUnwantedCall,
      shown: text.shown,
      hasText: text.hasText,
      hasNewText: text.hasNewText || hasWithheld,
      isLong: text.isLong,
      isEmpty: !text.hasText && !hasWithheld && !this.hasOtherContent,
      isQuestion: endsInQuestion(rejection ? (rejection.text ?? "") : text.tail + ending.withheld),
      isRefusal,
    };
  }

  /** The reply stands: sends all that was held, and the calls that were recovered. */
  *complete({ rejection, isAnswer, withheld, calls }: ModelReply): Asking<void> {
    this.output.release();
    if (rejection && (isAnswer || calls.length > 0)) this.calls.discard();
    else if (rejection) yield* this.calls.release(true);
    this.text.release(withheld);
    this.text.close();
    this.calls.add(calls);
  }

  /** Another reply takes its place: ends what has begun to go out, and sends nothing that was held. */
  setAside({ rejection }: ModelReply): void {
    if (rejection) this.calls.discard();
    this.text.close();
  }

  /** After a fault of ours: sends all that was held, as it came. */
  abandon(): void {
    this.output.release();
    this.text.release(this.text.abort());
    this.text.close();
    this.calls.abandon();
  }

  private callStarts(isForeign = false): void {
    // The provider has run a tool, so the request won't be sent again.
    if (isForeign && this.output.holds === "calls") this.output.release();
    this.wantsNoCall &&= !isForeign;
    this.text.callStarts();
  }

  private fail(part: FailurePart): void {
    this.hasFailed = true;
    this.calls.isFailing = true;
    if (!this.heldFailure && this.rejectionIn({ type: "finish", reason: "error", failure: part.failure })) {
      this.heldFailure = part.failure;
      return;
    }
    if (this.output.holds === "calls") this.output.release();
    this.text.release(this.text.abort());
    this.calls.pass(part);
  }

  private rejectionIn(part: FinishPart): Rejection | undefined {
    const { settings, request } = this.context;
    const { failure, thrown, detail, reason, outputTokens = 0 } = part;
    // A call that has gone out may be running, so its response is past helping.
    if (settings.rejectedCalls === "off" || this.calls.hasSentCall) return undefined;
    // Gemini calls it malformed when a call is cut off at the token limit.
    if (outputTokens >= (request.maxOutputTokens ?? Number.POSITIVE_INFINITY)) return undefined;
    const stated = rejectionIn(failure?.error, failure?.detail, thrown?.error, detail, reason);
    const isOnlyReasoning = this.hasReasoning && !this.text.hasInput && !this.calls.hasBegun && !this.hasOtherContent;
    const hasOtherError = this.hasFailed && !failure;
    return stated ?? (isOnlyReasoning && !hasOtherError && allowsCalls(request) ? silentRejection(part) : undefined);
  }

  private *endAsUsual(part: FinishPart, finish: Finish): Asking<TextEnding> {
    const { calls, text, isRefusal } = this;
    if (brokeOff(part)) text.release(text.abort());
    yield* calls.release(finish === "cut" && (this.hasFailed || !part.isUnstated));
    const hasCall = calls.hasCall && !this.wantsNoCall;
    return yield* text.end({ finish, rejection: undefined, hasCall, isRefusal });
  }

  private *endRejected(part: FinishPart, rejection: Rejection): Asking<TextEnding> {
    const { calls, text, isRefusal } = this;
    if (rejection.of === "call") text.callRejected();
    const unread = brokeOff(part) ? text.abort() : "";
    const leadUp = { text: text.shown, calls: calls.waiting };
    const ending = yield* text.end({ finish: "cut", rejection, leadUp, hasCall: false, isRefusal });
    const isRescued = ending.calls.length > 0 || ending.isAnswer;
    return isRescued ? ending : { ...ending, withheld: unread + ending.withheld };
  }
}

function brokeOff({ failure, reason, isUnstated }: FinishPart): boolean {
  return failure !== undefined || (reason === "" && !isUnstated);
}

/** A request with no tools is a last step only if the conversation has used some. */
function wantsNoCall(context: TurnContext): boolean {
  const { request, settings, host } = context;
  if (allowsCalls(request) || host.resender !== "relay") return false;
  if (!asksFor("lost-call", settings) || !canAsk({ cause: "lost-call" }, context)) return false;
  return request.toolChoice === "none" || (request.steps?.().length ?? 0) > 0;
}

/** A host that resends drops the first reply, and the stage for JSON answers knows what it has shown. */
function preambleOf({ reply, lost }: JudgedReply, { host, request }: TurnContext): Preamble | undefined {
  if (host.resender === "host" || lost?.cause === "invalid-output" || !reply.hasText) return undefined;
  return new Preamble(reply.shown, request.jsonAnswer !== undefined && parseStrict(reply.shown) !== undefined);
}
