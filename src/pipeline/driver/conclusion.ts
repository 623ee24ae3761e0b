// The meaning of a finish: what goes out last, and whether to ask again.
import type { Asking } from "../../repair/question.js";
import type { AskCause } from "../events.js";
import { type Finish, finishOf } from "../finish.js";
import type { FinishPart } from "../parts.js";
import { type Rejection, rejectionIn } from "../rejections.js";
import { PHANTOM_MESSAGE } from "../reminders.js";
import type { Loss, TurnContext } from "../stage.js";
import type { CallQueue } from "./call-queue.js";
import { type Barren, isPhantom, lossIn } from "./second-chance.js";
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
  const brokeOff = part.failure !== undefined || (part.reason === "" && !part.isUnstated);
  const unread = brokeOff ? text.abort() : "";
  if (!rejection) {
    text.release(unread);
    yield* calls.release(finish === "cut" && (response.hasFailed || !part.isUnstated));
  }

  const hasNativeCall = calls.hasCall && !rejection;
  const ending = yield* text.end({ finish, rejection, hasCall: hasNativeCall, isRefusal });
  const hasCall = hasNativeCall || ending.calls.length > 0;
  const isFruitful = hasCall || ending.isAnswer;
  if (rejection && !isFruitful) ending.withheld = unread + ending.withheld;
  const { hasText, isLong } = text;
  const barren = { ...ending, finish, rejection, hasText, isLong, isRefusal, outputTokens: part.outputTokens };
  const loss = isFruitful ? undefined : lossIn(barren, context);
  const asksAgain = loss !== undefined && mayAsk(response, loss, part);

  if (rejection && (isFruitful || asksAgain)) calls.discard();
  else if (rejection) yield* calls.release(true);
  reportAsked(response, hasCall, loss === undefined || loss.cause === "no-call" ? barren : undefined);
  if (asksAgain) return askAgain(response, loss, part, ending);
  return { finish: lastPart(response, part, ending, isFruitful ? undefined : barren) };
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
  return !isAtLimit && mayRescue(context, calls) ? rejectionIn(failure?.error, detail, reason) : undefined;
}

function mayAsk({ context, earlier }: ReadResponse, { cause }: Loss, { hasSiblings }: FinishPart): boolean {
  if (hasSiblings || (earlier?.asks ?? 0) >= context.settings.repair.limits.asks) return false;
  return cause === "phantom" || !context.host.isRequestFixed;
}

function askAgain(
  { context, earlier, text }: ReadResponse,
  { cause, reminder }: Loss,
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

/** Says how the request for this response turned out. `sound` is given when nothing was lost in it again. */
function reportAsked({ context, earlier }: ReadResponse, hasCall: boolean, sound: Barren | undefined): void {
  // A phantom call has events of its own.
  if (earlier === undefined || earlier.cause === "phantom") return;
  const otherwise = sound?.hasText && sound.finish !== "cut" ? "answer" : "failed";
  context.reporter.report({ outcome: "asked", reason: earlier.cause, result: hasCall ? "call" : otherwise });
}

/** Sends the last text and the recovered calls, and returns the finish. `barren` is given when nothing came of the response. */
function lastPart(response: ReadResponse, own: FinishPart, ending: TextEnding, barren: Barren | undefined): FinishPart {
  const { context, earlier, text, calls } = response;
  const first = barren && standingResponse(earlier, barren, ending.withheld);
  text.release(first ? first.withheld : ending.withheld);
  text.close();
  calls.add(ending.calls);

  const finish = first?.finish ?? own;
  const changes = first ? undefined : changesTo(response, own, ending, barren);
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

function changesTo(
  response: ReadResponse,
  part: FinishPart,
  ending: TextEnding,
  barren: Barren | undefined,
): Partial<FinishPart> | undefined {
  const { context, calls, earlier } = response;
  const hostReason = part.hostReason ?? part.reason;
  const isNormal = !response.hasFailed && !part.failure && finishOf(part.reason) !== "cut";
  if (ending.calls.length > 0) return { becomes: "tool-calls", failure: undefined };
  if (calls.hasClientCall && !ending.isAnswer) {
    // The client would leave the calls without a result after a normal stop that it doesn't know.
    return isNormal && !context.host.runsCallsAfter.includes(hostReason) ? { becomes: "tool-calls" } : undefined;
  }
  if (ending.isAnswer) return isNormal && hostReason === "stop" ? undefined : { becomes: "stop", failure: undefined };
  if (barren?.rejection && !earlier) context.reporter.report({ outcome: "ignored", reason: "rejected" });
  return barren && isPhantom(barren, context) && !part.hasSiblings ? endPhantom(response, ending) : undefined;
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
