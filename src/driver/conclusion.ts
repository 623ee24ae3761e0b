// The finish that the client gets for the reply that stands.
import { isPhantom } from "./lost-call.js";
import type { FinishPart } from "./parts.js";
import { PHANTOM_MESSAGE } from "./reminders.js";
import type { ModelReply } from "./reply.js";
import type { TurnContext } from "./stage.js";

const WITHOUT_ERROR = { failure: undefined, thrown: undefined };

/** What must change in the reply's own finish, if anything. */
export function finishChanges(
  reply: ModelReply,
  hasAsked: boolean,
  context: TurnContext,
): Partial<FinishPart> | undefined {
  const { finish, finishPart } = reply;
  const hostReason = finishPart.hostReason ?? finishPart.reason;
  if (reply.calls.length > 0) return { becomes: "tool-calls", ...WITHOUT_ERROR };
  if (reply.isAnswer)
    return finish !== "cut" && hostReason === "stop" ? undefined : { becomes: "stop", ...WITHOUT_ERROR };
  if (isPhantom(reply, context) && !finishPart.hasSiblings) return endPhantom(reply, hasAsked, context);
  // Clients such as OpenCode end their loop on `stop`, and would leave the calls without a result.
  const strandsCalls = finish !== "cut" && reply.hasClientCall && !context.host.runsCallsAfter.includes(hostReason);
  return strandsCalls ? { becomes: "tool-calls" } : undefined;
}

function endPhantom(reply: ModelReply, hasAsked: boolean, { settings, reporter }: TurnContext): Partial<FinishPart> {
  if (settings.phantomCalls === "retry" && (!reply.isEmpty || reply.isRefusal)) {
    reporter.report({ outcome: "phantom", reason: "ended" });
    return { becomes: "stop", warnings: [`${PHANTOM_MESSAGE} Its text was taken as the answer.`] };
  }
  reporter.report({ outcome: "phantom", reason: "failed" });
  return { phantom: hasAsked ? "final" : "retryable" };
}
