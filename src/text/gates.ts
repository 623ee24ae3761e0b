// The gates between a call in text and its execution.
import type { ToolCall, ToolEffect } from "../base/tool.js";
import { effectOf } from "../calls/safety/effects.js";
import type { Asking } from "../calls/validator/question.js";
import type { Verdict } from "../calls/verdict.js";
import type { CallStage, TurnContext } from "../driver/stage.js";
import type { StripReason } from "../events/event.js";
import { allowsCalls } from "../request/request.js";
import { isSameCall, mayBeCopy } from "./copies.js";
import { formAllows, type PrintedCall } from "./scanner/surroundings.js";

export interface PassedCall {
  readonly call: PrintedCall;
  readonly verdict: Verdict;
  readonly reason?: undefined;
}

export interface StoppedCall {
  readonly call: PrintedCall;
  readonly reason: StripReason;
  readonly standing: Standing;
}

export type GatedCall = PassedCall | StoppedCall;

/**
 * What a call that doesn't run means for a second request. A `lost` one is asked for again. One that the model only
 * drafted or quoted is `not-meant`. Beside a `forbidden` one, the model must not be urged to call anything.
 */
export type Standing = "lost" | "not-meant" | "forbidden";

/** Whether text may run at all. */
export interface TextPermission {
  readonly isEnabled: boolean;
  readonly endedNormally: boolean;
}

export const hasPassed = (gated: GatedCall): gated is PassedCall => gated.reason === undefined;

/** The option, if any, that keeps text from running this tool. A tool that isn't known has no name. */
function optionAgainst(toolName: string | undefined, { settings, request }: TurnContext): StripReason | undefined {
  const { toolChoice } = request;
  if (!allowsCalls(request)) return "tool-choice";
  if (typeof toolChoice === "object" && toolChoice.toolName !== toolName) return "tool-choice";
  const name = toolName ?? "";
  return settings.repair.exempt.has(name) || settings.recoverTools?.has(name) === false ? "not-allowed" : undefined;
}

/** The standing of a call that the model meant. On a step that allows no call, the second request asks for words. */
export function standingOf(toolName: string | undefined, context: TurnContext): Standing {
  return allowsCalls(context.request) && optionAgainst(toolName, context) ? "forbidden" : "lost";
}

export function effectOfTool(toolName: string, { request, settings }: TurnContext): ToolEffect {
  const tool = request.tools.find(({ name }) => name === toolName);
  return tool ? effectOf(tool, settings.repair.toolEffects) : "destroy";
}

/** Puts calls found in text through every gate. */
export function* gate(
  printed: readonly PrintedCall[],
  permission: TextPermission,
  calls: CallStage,
  context: TurnContext,
): Asking<GatedCall[]> {
  const gated: GatedCall[] = [];
  let previous: ToolCall | undefined;
  let followsDoubt = false;
  for (const call of printed) {
    const objection = objectionTo(call, followsDoubt, permission, context);
    const reason = permission.isEnabled ? objection : "not-enabled";
    // One that can't run is judged only to tell whether it is a copy of a native call.
    const verdict = reason && calls.native.length === 0 ? undefined : yield* calls.judge(call);
    const current = verdict?.calls[0] ?? call;
    const isCopy = !verdict?.limit && isCopyOf(current, previous, calls.native);
    // The call after a draft is no copy of it.
    previous = call.doubt ? undefined : current;
    const one = decide(call, verdict, isCopy ? "copy" : reason, standingOfCall(call, permission, context));
    followsDoubt ||= one.reason === "doubtful" && call.doubt !== "aside";
    gated.push(one);
  }
  return gated;
}

function isCopyOf(call: ToolCall, previous: ToolCall | undefined, native: readonly ToolCall[]): boolean {
  return isSameCall(call, previous) || native.some((other) => mayBeCopy(call, other));
}

function decide(
  call: PrintedCall,
  verdict: Verdict | undefined,
  reason: StripReason | undefined,
  standing: Standing,
): GatedCall {
  if (reason) return { call, reason, standing };
  // Text must not run unchecked, so a limit or a fault stops it where a native call would go on.
  return verdict && !verdict.limit ? { call, verdict } : { call, reason: "doubtful", standing: "forbidden" };
}

/** With `followsDoubt`, an earlier call was stopped. This one may depend on it, as `rm` does on a backup. */
function objectionTo(
  { toolName, doubt, replyForm }: PrintedCall,
  followsDoubt: boolean,
  { endedNormally }: TextPermission,
  context: TurnContext,
): StripReason | undefined {
  if (!endedNormally) return "finish-reason";
  const isSure = !doubt && formAllows(followsDoubt ? "mixed" : replyForm, effectOfTool(toolName, context));
  return optionAgainst(toolName, context) ?? (isSure ? undefined : "doubtful");
}

function standingOfCall({ toolName, doubt }: PrintedCall, permission: TextPermission, context: TurnContext): Standing {
  if (!permission.endedNormally) return "forbidden";
  return doubt === "aside" || doubt === "after-result" ? "not-meant" : standingOf(toolName, context);
}
