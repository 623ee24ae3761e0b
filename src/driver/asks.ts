import type { RepairEvent } from "../events/event.js";
import { ADAPTED, type JudgedReply, type NextRequest } from "./ask-again.js";
import type { FinishPart } from "./parts.js";
import type { TurnContext } from "./stage.js";

/** The times that one turn has asked again, and their events. */
export class Asks {
  /** Each request, with the finish of the response that came before it. */
  private readonly sent: { readonly request: NextRequest; readonly after: FinishPart }[] = [];

  constructor(private readonly context: TurnContext) {}

  get hasAsked(): boolean {
    return this.sent.length > 0;
  }

  /**
   * How many count towards `limits.asks` after this reply. The move to the prompted form doesn't, and a model that has
   * then tried to write an envelope gets that form's own second try.
   */
  countAfter({ lost }: JudgedReply): number {
    const moved = this.sent.findIndex(({ request }) => request === ADAPTED);
    if (moved < 0) return this.sent.length;
    return this.sent.length - 1 - (lost?.isPrintedCall ? 0 : moved);
  }

  add(request: NextRequest, after: FinishPart): void {
    const { reporter, settings } = this.context;
    const usage = usageOf(after);
    if (request.cause === "phantom") reporter.report({ outcome: "phantom", reason: "retried", usage });
    else if (settings.observe) reporter.report({ outcome: "asked", reason: request.cause, usage });
    this.sent.push({ request, after });
  }

  /** Says what came of the last one. A phantom call and an adaptation have events of their own. */
  reportResult(result: RepairEvent["result"]): void {
    const last = this.sent.at(-1);
    if (!last || last.request.cause === "phantom" || last.request === ADAPTED) return;
    this.context.reporter.report({ outcome: "asked", reason: last.request.cause, result, usage: usageOf(last.after) });
  }
}

export function resultOf({ reply, lost }: JudgedReply, stands: boolean): RepairEvent["result"] {
  if (reply.hasCall) return stands ? "call" : "failed";
  const isAnswer = reply.isAnswer || (!reply.isEmpty && !reply.isFaultyAnswer && reply.finish !== "cut");
  return isAnswer && (!lost || lost.cause === "no-call") ? "answer" : "failed";
}

function usageOf({ inputTokens, outputTokens }: FinishPart): RepairEvent["usage"] {
  if (inputTokens === undefined && outputTokens === undefined) return undefined;
  return { inputTokens: inputTokens ?? 0, outputTokens: outputTokens ?? 0 };
}
