// The gates for calls that a server rejected and quoted back in its error.
import type { ToolCall } from "../base/tool.js";
import type { Asking } from "../calls/validator/question.js";
import type { Rejection } from "../driver/rejections.js";
import type { CallStage, LeadUp, TurnContext } from "../driver/stage.js";
import { isSameCall, mayBeCopy } from "./copies.js";
import { effectOfTool, gate, hasPassed, type PassedCall } from "./gates.js";
import { Prose } from "./prose/prose.js";
import type { Scanner } from "./scanner/scanner.js";

/** The rejected text runs only if it is nothing but whole calls, and each of them is then valid. */
export function* rejectedCallsToRun(
  rejection: Rejection,
  leadUp: LeadUp & { readonly hasText: boolean },
  scanner: Scanner,
  calls: CallStage,
  context: TurnContext,
): Asking<PassedCall[]> {
  const prose = scanner.push(rejection.text ?? "");
  const scan = scanner.end();
  if (/\S/.test(prose + scan.text) || scan.debris || scan.limit || scan.error !== undefined) return [];
  const gated = yield* gate(scan.calls, { isEnabled: true, endedNormally: true }, calls, context);
  const wanted = gated.filter(({ reason }) => reason !== "copy");
  const rejected = wanted.map(({ call }) => call);
  const onlyReads = rejected.every(({ toolName }) => effectOfTool(toolName, context) === "read");
  const isWholeReply = gated.length === 1 && !rejection.isPartial && !leadUp.hasText;
  if (!(onlyReads || isWholeReply) || !standsAlone(rejected, leadUp)) return [];
  return wanted.every(hasPassed) && wanted.every((one) => isSound(one, rejection)) ? wanted : [];
}

function isSound({ verdict: { issues, outcome } }: PassedCall, { brokeSchema }: Rejection): boolean {
  return issues.length === 0 && (outcome === "repaired" || (outcome === "clean" && !brokeSchema));
}

/** Whether the calls in a rejection are all that the response asked for, each once, and in no quotation or thought. */
function standsAlone(rejected: readonly ToolCall[], { text, calls }: LeadUp): boolean {
  // A model that goes round in a loop is a common cause of a rejection.
  const loops = rejected.some((call, at) => rejected.slice(0, at).some((other) => isSameCall(call, other)));
  const leavesOneOut = calls.some((begun) => !rejected.some((call) => mayBeCopy(call, begun)));
  return !loops && !leavesOneOut && !endsInAside(text);
}

function endsInAside(text: string): boolean {
  const prose = new Prose();
  for (let at = 0; at < text.length; at++) prose.read(text.charCodeAt(at));
  return prose.aside !== undefined;
}
