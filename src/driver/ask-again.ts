// What request comes after a reply, and whether a later reply takes the place of the first.
import type { AskCause } from "../events/event.js";
import type { Settings } from "../options.js";
import { allowsCalls } from "../request/request.js";
import { isKnownCut } from "./finish.js";
import type { ModelReply } from "./reply.js";
import type { LostCall, TurnContext } from "./stage.js";

/** Send the request again, and give the response to the same turn. The turn's `attempts` have planned it. */
export interface NextRequest {
  readonly cause: AskCause | "adapted";
  /** For a host that has no `attempts`, to put at the end of its request. It is empty for an adapted one. */
  readonly reminder: string;
}

export const ADAPTED: NextRequest = { cause: "adapted", reminder: "" };

/** A reply, and what it lost. */
export interface JudgedReply {
  readonly reply: ModelReply;
  readonly lost: LostCall | undefined;
}

/** `asks` is the number of times that this turn has asked again. */
export function nextRequest({ reply, lost }: JudgedReply, asks: number, context: TurnContext): NextRequest | undefined {
  if (!lost || asks >= context.settings.repair.limits.asks) return undefined;
  if (!asksFor(lost.cause, context.settings) || !canAsk(lost, context) || isFinal(reply, lost, context))
    return undefined;
  const { cause, reminder, fault } = lost;
  return { cause, reminder: fault ? `${reminder} What was wrong: ${fault}` : reminder };
}

/** A call that is printed twice running shows a server that doesn't parse this model's calls. */
export function isPrintedAgain({ reply, lost }: JudgedReply, first: JudgedReply, context: TurnContext): boolean {
  if (!first.lost?.isPrintedCall || !lost?.isPrintedCall) return false;
  return canAsk(lost, context) && !isFinal(reply, lost, context);
}

export function asksFor(cause: AskCause, { askAgain, phantomCalls }: Settings): boolean {
  if (cause === "phantom") return phantomCalls === "retry";
  if (askAgain === "on-error") return cause !== "lost-call" && cause !== "no-call";
  return askAgain !== "off";
}

/** Whether the host can send the request again, and any reply to it could count. */
export function canAsk(lost: Omit<LostCall, "reminder">, { host, request }: TurnContext): boolean {
  if (host.isRequestFixed && lost.cause !== "phantom") return false;
  const needsCall = host.countsOnlyCalls || lost.mayBeWholeAnswer;
  return !needsCall || (allowsCalls(request) && lost.cause !== "invalid-output");
}

/** The model has had its say. A reply that its server says was cut off or filtered has lost nothing, so it never gets here. */
function isFinal(reply: ModelReply, { cause }: LostCall, { request }: TurnContext): boolean {
  if (reply.isQuestion || reply.isRefusal || reply.finishPart.hasSiblings) return true;
  // Servers misreport the reason for a reply that hit the token limit.
  if ((reply.finishPart.outputTokens ?? 0) >= (request.maxOutputTokens ?? Number.POSITIVE_INFINITY)) return true;
  return cause === "phantom" && (reply.isLong || (request.jsonAnswer !== undefined && reply.hasText));
}

/** Whether a later reply takes the place of the first. If not, the client gets the first, and nothing of the later one. */
export function counts(later: JudgedReply, first: JudgedReply, { host }: TurnContext): boolean {
  if (later.reply.hasCall && isWhole(later.reply)) return true;
  if (host.countsOnlyCalls || first.lost?.mayBeWholeAnswer) return false;
  // An empty phantom call would end in an error of our own, so any end is better.
  if (first.lost?.cause === "phantom" && first.reply.isEmpty) return true;
  return answers(later, first.reply);
}

function answers({ reply, lost }: JudgedReply, first: ModelReply): boolean {
  if (reply.isAnswer) return true;
  const isLostAgain = lost !== undefined && lost.cause !== "no-call";
  if (reply.hasCall || !(reply.isRefusal || (reply.hasNewText && !isLostAgain))) return false;
  if (isWhole(reply) && !reply.isFaultyAnswer) return true;
  // An answer that is faulty, or that reached the token limit, is better only than no text at all.
  return first.isEmpty && (isWhole(reply) || isKnownCut(reply.finishPart.reason));
}

/** It neither broke nor was cut off. A call that was rescued from an error is whole too. */
function isWhole({ finish, finishPart, calls }: ModelReply): boolean {
  return calls.length > 0 || (!finishPart.thrown && (finish !== "cut" || finishPart.isUnstated === true));
}
