import type { ToolCall } from "../../base/tool.js";
import type { LeakedCall } from "../../leaks/findings.js";
import type { Verdict } from "../../repair/verdict.js";
import type { StripReason } from "../events.js";
import type { Settings } from "../options.js";
import { isSameCall, mayBeCopy } from "../stages/copies.js";
import type { Calls } from "./calls.js";
import type { Finish, TurnRequest } from "./request.js";

/** A call in text, with the verdict on its arguments if it may run, or else the gate that stopped it. */
export type Gated =
  | { readonly call: LeakedCall; readonly verdict: Verdict; readonly reason?: undefined }
  | { readonly call: LeakedCall; readonly reason: StripReason };

const WARNINGS: Partial<Record<StripReason, string>> = {
  "not-enabled": 'Set leakedCalls: "recover" to run such calls.',
  "finish-reason": "The response did not end normally.",
  "tool-choice": "toolChoice rules it out.",
  "not-allowed": "The tool is not in recoverTools, or is in exemptTools.",
  doubtful: "The text after it suggests that it was not a whole call.",
};

export function warningFor({ toolName }: ToolCall, reason: StripReason): string | undefined {
  const why = WARNINGS[reason];
  return why && `The model printed a call to "${toolName}" as text. It was removed and did not run. ${why}`;
}

/** Puts calls found in text through every gate between text and execution. */
export function gate(
  leaked: readonly LeakedCall[],
  finish: Finish,
  calls: Calls<ToolCall>,
  { leakedCalls, recoverTools, repair }: Settings,
  { toolChoice }: TurnRequest,
): Gated[] {
  const closedGate = ({ toolName, doubtful }: LeakedCall): StripReason | undefined => {
    if (leakedCalls !== "recover") return "not-enabled";
    if (finish !== "stop" && finish !== "tool-calls") return "finish-reason";
    if (toolChoice === "none" || (toolChoice && toolChoice.toolName !== toolName)) return "tool-choice";
    if (repair.exempt.has(toolName) || recoverTools?.has(toolName) === false) return "not-allowed";
    return doubtful ? "doubtful" : undefined;
  };
  let previous: ToolCall | undefined;
  return leaked.map((call): Gated => {
    const reason = closedGate(call);
    const verdict = reason && calls.native.length === 0 ? undefined : calls.judge(call);
    if (verdict?.outcome !== "limit") {
      const current = verdict?.calls[0] ?? call;
      const isCopy = isSameCall(current, previous) || calls.native.some((native) => mayBeCopy(current, native));
      previous = current;
      if (isCopy) return { call, reason: "copy" };
    }
    // Text must not run unchecked, so a limit or a fault stops it where a native call would go on.
    return reason || !verdict || verdict.outcome === "limit"
      ? { call, reason: reason ?? "doubtful" }
      : { call, verdict };
  });
}
