// When a response that brought no call is worth a second request.

import { allowsCalls, demandsCall } from "../request/request.js";
import type { Finish } from "./finish.js";
import type { Rejection } from "./rejections.js";
import { REMINDERS } from "./reminders.js";
import type { LostCall, TurnContext } from "./stage.js";

/** Some models end a finished task with an empty reply of two or three tokens. More than this went somewhere. */
const FEW_TOKENS = 8;

/** A response with no call in it. */
export interface Barren {
  readonly finish: Finish;
  readonly rejection: Rejection | undefined;
  /** What a stage saw go wrong. */
  readonly lost: LostCall | undefined;
  /** It held a call that must not run. */
  readonly isRuledOut: boolean;
  readonly isRefusal: boolean;
  readonly hasText: boolean;
  /** It has too much text to take for a preamble. */
  readonly isLong: boolean;
  readonly outputTokens: number | undefined;
}

export function isPhantom({ finish }: Barren, { settings, request }: TurnContext): boolean {
  return finish === "tool-calls" && settings.phantomCalls !== "off" && allowsCalls(request);
}

/** What the options would have us ask about, if there is a request left to do it with. */
export function lossIn(response: Barren, context: TurnContext): LostCall | undefined {
  const { settings, request } = context;
  const { finish, rejection, lost, isRefusal } = response;
  if (isPhantom(response, context)) return phantomCall(response, context);
  if (settings.askAgain === "off" || isRefusal) return undefined;
  if (rejection?.of === "call") {
    return { cause: "rejected", reminder: allowsCalls(request) ? REMINDERS.rejected : REMINDERS.rejectedWithoutTools };
  }
  if (lost?.cause === "invalid-output") return lost;
  if (finish === "cut" || !allowsCalls(request)) return undefined;
  if (demandsCall(request)) return { cause: "required", reminder: REMINDERS.required };
  return settings.askAgain === "on-error" || response.isRuledOut ? undefined : lostCall(response, context);
}

function phantomCall({ isLong, hasText }: Barren, { settings, request }: TurnContext): LostCall | undefined {
  const isAnswer = isLong || (request.jsonAnswer !== undefined && hasText);
  return settings.phantomCalls === "retry" && !isAnswer ? { cause: "phantom", reminder: REMINDERS.phantom } : undefined;
}

function lostCall(
  { lost, hasText, outputTokens = 0 }: Barren,
  { settings, request }: TurnContext,
): LostCall | undefined {
  if (lost) return lost;
  if (!hasText && outputTokens > FEW_TOKENS) return { cause: "lost-call", reminder: REMINDERS.empty };
  const isFinalAnswer = request.jsonAnswer !== undefined && hasText;
  return settings.askAgain === "on-no-call" && !isFinalAnswer
    ? { cause: "no-call", reminder: REMINDERS.noCall }
    : undefined;
}
