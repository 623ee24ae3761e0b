// The meaning of a finish: what goes out last, and whether to ask again.
import type { Asking } from "../calls/validator/question.js";
import type { AskCause, RepairEvent } from "../events/event.js";
import type { CallQueue } from "./call-queue.js";
import { type Finish, finishOf } from "./finish.js";
import type { FinishPart } from "./parts.js";
import { type Rejection, rejectionIn } from "./rejections.js";
import { PHANTOM_MESSAGE } from "./reminders.js";
import { type Barren, isPhantom, lossIn } from "./second-chance.js";
import type { LostCall, TurnContext } from "./stage.js";
import type { TextEnding, TextFlow } from "./text-flow.js";
import { addUsage } from "./usage.js";

/** What the responses before this one left. */
export interface Earlier {
  readonly asks: number;
  /** Why the last of them was asked for again. */
  readonly cause: AskCause;
  /** The first response's, which stands if no other brings anything. */
  readonly first: { readonly cause: AskCause; readonly finish: FinishPart; readonly withheld: string };
  readonly shown: string;
  readonly usage: unknown;
  readonly warnings: readonly string[];
}

/** A response that has been read up to its finish. */
export interface ReadResponse {
  readonly context: TurnContext;
  readonly calls: CallQueue;
  readonly text: TextFlow;
  readonly earlier: Earlier | undefined;
  readonly hasFailed: boolean;
  readonly isRefusal: boolean;
}

export type Conclusion = { readonly finish: FinishPart } | { readonly reminder: string; readonly earlier: Earlier };

/** Sends all that was held, and returns either the finish or a second request. */
export function* conclude(response: ReadResponse, part: FinishPart): Asking<Conclusion> {
  const { context, calls, text, isRefusal } = response;
  const finish: Finish = response.hasFailed || part.failure ? "cut" : finishOf(part.reason);
  const rejection = finish === "cut" ? rejectionOf(response, part) : undefined;
  const ending = rejection ? yield* endRejected(response, part, rejection) : yield* endAsUsual(response, part, finish);

  const hasCall = ending.calls.length > 0 || (calls.hasCall && !rejection);
  const { hasText, isLong } = text;
  const facts: Barren = { ...ending, finish, rejection, hasText, isLong, isRefusal, outputTokens: part.outputTokens };
  const barren = hasCall || ending.isAnswer ? undefined : facts;
  const lost = barren && lossIn(barren, context);
  const asksAgain = lost !== undefined && mayAsk(response, lost, part);

  if (rejection && barren && !asksAgain) yield* calls.release(true);
  else if (rejection) calls.discard();
  reportAsked(response, hasCall ? "call" : resultOf(barren, lost));
  return asksAgain ? askAgain(response, lost, part, ending) : { finish: lastPart(response, part, ending, barren) };
}

function* endAsUsual(
  { calls, text, hasFailed, isRefusal }: ReadResponse,
  part: FinishPart,
  finish: Finish,
): Asking<TextEnding> {
  if (brokeOff(part)) text.release(text.abort());
  yield* calls.release(finish === "cut" && (hasFailed || !part.isUnstated));
  return yield* text.end({ finish, rejection: undefined, hasCall: calls.hasCall, isRefusal });
}

/** Held text and calls go on only if nothing takes their place. */
function* endRejected(
  { text, calls, isRefusal }: ReadResponse,
  part: FinishPart,
  rejection: Rejection,
): Asking<TextEnding> {
  const unread = brokeOff(part) ? text.abort() : "";
  const leadUp = { text: text.shown, calls: calls.waiting };
  const ending = yield* text.end({ finish: "cut", rejection, leadUp, hasCall: false, isRefusal });
  const isRescued = ending.calls.length > 0 || ending.isAnswer;
  return isRescued ? ending : { ...ending, withheld: unread + ending.withheld };
}

function brokeOff({ failure, reason, isUnstated }: FinishPart): boolean {
  return failure !== undefined || (reason === "" && !isUnstated);
}

/** A call that has gone out may be running, so its response is past helping. */
export function mayRescue({ settings }: TurnContext, calls: CallQueue): boolean {
  return settings.rejectedCalls !== "off" && !calls.hasSentCall;
}

function rejectionOf(
  { context, calls }: ReadResponse,
  { failure, detail, reason, outputTokens }: FinishPart,
): Rejection | undefined {
  // Gemini calls it malformed when a call is cut off at the token limit.
  const { maxOutputTokens = Number.POSITIVE_INFINITY } = context.request;
  const isAtLimit = (outputTokens ?? 0) >= maxOutputTokens;
  return !isAtLimit && mayRescue(context, calls)
    ? rejectionIn(failure?.error, failure?.detail, detail, reason)
    : undefined;
}

function mayAsk({ context, earlier }: ReadResponse, { cause }: LostCall, { hasSiblings }: FinishPart): boolean {
  if (hasSiblings || (earlier?.asks ?? 0) >= context.settings.repair.limits.asks) return false;
  return cause === "phantom" || !context.host.isRequestFixed;
}

function askAgain(
  { context, earlier, text }: ReadResponse,
  { cause, reminder }: LostCall,
  finish: FinishPart,
  ending: TextEnding,
): Conclusion {
  if (cause === "phantom") context.reporter.report({ outcome: "phantom", reason: "retried" });
  else if (context.settings.observe) context.reporter.report({ outcome: "asked", reason: cause });
  text.close();
  return {
    reminder,
    earlier: {
      asks: (earlier?.asks ?? 0) + 1,
      cause,
      first: earlier?.first ?? { cause, finish, withheld: ending.withheld },
      shown: earlier?.shown.trim() || text.shown,
      usage: addUsage(earlier?.usage, finish.usage),
      warnings: [...(earlier?.warnings ?? []), ...ending.warnings],
    },
  };
}

/** What a response with no call brought. */
function resultOf(barren: Barren | undefined, lost: LostCall | undefined): "answer" | "failed" {
  if (!barren) return "answer";
  const isLostAgain = lost !== undefined && lost.cause !== "no-call";
  return barren.hasText && barren.finish !== "cut" && !isLostAgain ? "answer" : "failed";
}

/** A phantom call has events of its own. */
function reportAsked({ context, earlier }: ReadResponse, result: RepairEvent["result"]): void {
  if (earlier && earlier.cause !== "phantom")
    context.reporter.report({ outcome: "asked", reason: earlier.cause, result });
}

/** Sends the last text and the recovered calls, and returns the finish. `barren` is given when nothing came of the response. */
function lastPart(response: ReadResponse, own: FinishPart, ending: TextEnding, barren: Barren | undefined): FinishPart {
  const { context, earlier, text, calls } = response;
  const first = barren && standingResponse(earlier, barren, ending.withheld);
  text.release(first ? first.withheld : ending.withheld);
  text.close();
  calls.add(ending.calls);

  if (barren?.rejection && !earlier) context.reporter.report({ outcome: "ignored", reason: "rejected" });
  const phantom = barren && standingPhantom(response, own);
  const finish = first?.finish ?? phantom ?? own;
  let changes: Partial<FinishPart> | undefined;
  if (phantom) changes = endPhantom(response, ending);
  else if (!first) changes = changesTo(response, own, ending, barren);
  const warnings = [...new Set([...(earlier?.warnings ?? []), ...ending.warnings])];
  const { events } = context.reporter;
  if (!earlier && !changes) return { ...finish, warnings, events };
  return { ...finish, ...changes, usage: addUsage(earlier?.usage, own.usage), warnings, events, isChanged: true };
}

/** A second request that brings nothing must end no worse than the first did. The first of a phantom call was no end at all. */
function standingResponse(
  earlier: Earlier | undefined,
  barren: Barren,
  withheld: string,
): Earlier["first"] | undefined {
  if (!earlier || earlier.first.cause === "phantom") return undefined;
  const bringsText = barren.hasText || (barren.finish !== "cut" && withheld !== "");
  return bringsText && !barren.rejection ? undefined : earlier.first;
}

/** A phantom call with text was an answer for the plain client, so a second request that fails can't take that away. */
function standingPhantom({ context, earlier, text }: ReadResponse, { failure }: FinishPart): FinishPart | undefined {
  const hasGoneOut = context.host.resender === "relay" && earlier?.first.cause === "phantom" && earlier.shown.trim();
  return failure && hasGoneOut && !text.hasText ? earlier.first.finish : undefined;
}

function changesTo(
  response: ReadResponse,
  part: FinishPart,
  ending: TextEnding,
  barren: Barren | undefined,
): Partial<FinishPart> | undefined {
  const { context, calls } = response;
  if (ending.calls.length > 0) return { becomes: "tool-calls", failure: undefined };
  if (barren) return isPhantom(barren, context) && !part.hasSiblings ? endPhantom(response, ending) : undefined;
  const isNormal = !response.hasFailed && !part.failure && finishOf(part.reason) !== "cut";
  const hostReason = part.hostReason ?? part.reason;
  if (ending.isAnswer) return isNormal && hostReason === "stop" ? undefined : { becomes: "stop", failure: undefined };
  // After a normal stop that it doesn't know, the client would leave the calls without a result.
  const strandsCalls = isNormal && calls.hasClientCall && !context.host.runsCallsAfter.includes(hostReason);
  return strandsCalls ? { becomes: "tool-calls" } : undefined;
}

function endPhantom({ context, text, earlier }: ReadResponse, { warnings }: TextEnding): Partial<FinishPart> {
  const hasText = text.hasText || Boolean(earlier?.shown.trim());
  if (context.settings.phantomCalls === "retry" && hasText) {
    context.reporter.report({ outcome: "phantom", reason: "ended" });
    warnings.push(`${PHANTOM_MESSAGE} Its text was taken as the answer.`);
    return { becomes: "stop" };
  }
  context.reporter.report({ outcome: "phantom", reason: "failed" });
  return { phantom: earlier ? "final" : "retryable" };
}
