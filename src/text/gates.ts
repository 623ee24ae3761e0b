import type { ToolCall } from "../base/tool.js";
import { effectOf } from "../calls/safety/effects.js";
import type { Asking } from "../calls/validator/second-opinion.js";
import type { Verdict } from "../calls/verdict.js";
import type { CallStage, TurnContext } from "../driver/stage.js";
import type { StripReason } from "../events/event.js";
import { isSameCall, mayBeCopy } from "./copies.js";
import type { LeakedCall } from "./scanner/findings.js";

/** A call in text, with the verdict on its arguments if it may run, or else the gate that stopped it. */
export type Gated =
  | { readonly call: LeakedCall; readonly verdict: Verdict; readonly reason?: undefined }
  | {
      readonly call: LeakedCall;
      readonly reason: StripReason;
      /** Only the user's choice not to run text stopped it, so the model may be asked to make it properly. */
      readonly isLost: boolean;
    };

/** Whether text may run at all. */
export interface Permission {
  readonly isEnabled: boolean;
  readonly endedNormally: boolean;
}

const WARNINGS: Partial<Record<StripReason, string>> = {
  "not-enabled": 'Set leakedCalls: "recover" to run such calls.',
  "finish-reason": "The response did not end normally.",
  "tool-choice": "toolChoice rules it out.",
  "not-allowed": "The tool is not in recoverTools, or is in exemptTools.",
  doubtful: "The text round it suggests that it was not a whole call, or was not meant to run.",
};

export function warningFor({ toolName }: ToolCall, reason: StripReason): string | undefined {
  const why = WARNINGS[reason];
  return why && `The model printed a call to "${toolName}" as text. It was removed and did not run. ${why}`;
}

/** The option, if any, that keeps text from running this tool. A tool that isn't known has no name. */
export function optionAgainst(
  toolName: string | undefined,
  { settings, request }: TurnContext,
): StripReason | undefined {
  const { toolChoice, tools } = request;
  if (toolChoice === "none" || tools.length === 0) return "tool-choice";
  if (typeof toolChoice === "object" && toolChoice.toolName !== toolName) return "tool-choice";
  const name = toolName ?? "";
  return settings.repair.exempt.has(name) || settings.recoverTools?.has(name) === false ? "not-allowed" : undefined;
}

/** Puts calls found in text through every gate between text and execution. */
export function* gate(
  leaked: readonly LeakedCall[],
  permission: Permission,
  calls: CallStage,
  context: TurnContext,
): Asking<Gated[]> {
  const gated: Gated[] = [];
  let previous: ToolCall | undefined;
  for (const call of leaked) {
    const objection = objectionTo(call, permission, context);
    const reason = permission.isEnabled ? objection : "not-enabled";
    // One that can't run is judged only to tell whether it is a copy of a native call.
    const verdict = reason && calls.native.length === 0 ? undefined : yield* calls.judge(call);
    const current = verdict?.calls[0] ?? call;
    const isCopy = !verdict?.limit && isCopyOf(current, previous, calls.native);
    // The call after a draft is no copy of it.
    previous = call.doubtful ? undefined : current;
    gated.push(decide(call, verdict, isCopy ? "copy" : reason, objection === undefined));
  }
  return gated;
}

function isCopyOf(call: ToolCall, previous: ToolCall | undefined, native: readonly ToolCall[]): boolean {
  return isSameCall(call, previous) || native.some((other) => mayBeCopy(call, other));
}

function decide(
  call: LeakedCall,
  verdict: Verdict | undefined,
  reason: StripReason | undefined,
  isLost: boolean,
): Gated {
  if (reason) return { call, reason, isLost };
  // Text must not run unchecked, so a limit or a fault stops it where a native call would go on.
  return verdict && !verdict.limit ? { call, verdict } : { call, reason: "doubtful", isLost: false };
}

function objectionTo(call: LeakedCall, { endedNormally }: Permission, context: TurnContext): StripReason | undefined {
  if (!endedNormally) return "finish-reason";
  const isDoubtful = call.doubtful || (call.ambiguous && !onlyReads(call.toolName, context));
  return optionAgainst(call.toolName, context) ?? (isDoubtful ? "doubtful" : undefined);
}

function onlyReads(toolName: string, { request, settings }: TurnContext): boolean {
  const tool = request.tools.find(({ name }) => name === toolName);
  return tool !== undefined && effectOf(tool, settings.repair.toolEffects) === "read";
}
