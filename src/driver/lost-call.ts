// What a reply lost, if anything. Whether that is worth another request is for `ask-again.ts`.
import { allowsCalls, demandsCall } from "../request/request.js";
import { faultIn, REMINDERS } from "./reminders.js";
import type { ModelReply } from "./reply.js";
import type { LostCall, TurnContext } from "./stage.js";

/** Reasoning, from a server that leaves it in the text. */
const ONLY_A_THOUGHT = /^\s*<think>(?:(?!<\/think>).)*<\/think>\s*$/s;

/** The reply ends with the reason for a tool call, and has none. */
export function isPhantom({ finish, hasCall, isAnswer }: ModelReply, { settings, request }: TurnContext): boolean {
  return finish === "tool-calls" && !hasCall && !isAnswer && settings.phantomCalls !== "off" && allowsCalls(request);
}

export function lostIn(reply: ModelReply, context: TurnContext): LostCall | undefined {
  const { request } = context;
  const { rejection, lost } = reply;
  if (reply.hasCall || reply.isAnswer) return undefined;
  if (isPhantom(reply, context)) {
    const mayBeWholeAnswer = reply.hasText || lost?.mayBeWholeAnswer === true;
    return { ...lost, cause: "phantom", reminder: REMINDERS.phantom, mayBeWholeAnswer };
  }
  if (rejection?.of === "call") {
    if (!allowsCalls(request)) return { cause: "rejected", reminder: REMINDERS.lastStep };
    const fault = lost?.fault ?? faultIn(rejection.words, request.tools);
    return { cause: "rejected", reminder: REMINDERS.rejected, fault };
  }
  if (lost?.cause === "invalid-output") return lost;
  if (reply.finish === "cut") return undefined;
  if (!allowsCalls(request)) return lostOnLastStep(reply, context);
  if (!demandsCall(request)) return reply.isRuledOut ? undefined : lostOnOpenStep(reply, context);
  return { mayBeWholeAnswer: !lost && reply.hasText, ...lost, cause: "required", reminder: REMINDERS.required };
}

/** The step allows no call, so what was lost is its answer. */
function lostOnLastStep(
  { lost, hasUnwantedCall, isEmpty }: ModelReply,
  { request }: TurnContext,
): LostCall | undefined {
  if (!lost && !hasUnwantedCall && !(isEmpty && request.tools.length > 0)) return undefined;
  return { cause: "lost-call", reminder: REMINDERS.lastStep, mayBeWholeAnswer: lost?.mayBeWholeAnswer === true };
}

/** The model was free to call or to answer. */
function lostOnOpenStep(
  { lost, isEmpty, finish, shown, isLong }: ModelReply,
  { settings, request }: TurnContext,
): LostCall | undefined {
  if (lost) return lost;
  // Under `phantomCalls: "off"`, a phantom call goes on as it came.
  if (finish === "tool-calls") return undefined;
  // A thought that has gone out would spoil any JSON after it.
  const isOnlyThought = !isLong && !request.jsonAnswer && ONLY_A_THOUGHT.test(shown);
  if (isEmpty || isOnlyThought) return { cause: "lost-call", reminder: REMINDERS.empty };
  if (settings.askAgain !== "on-no-call" || request.jsonAnswer) return undefined;
  return { cause: "no-call", reminder: REMINDERS.noCall, mayBeWholeAnswer: true };
}
