// A server may quote only the end of what it rejected. What came before that shows whether it was meant to run alone.
import type { ToolCall } from "../base/tool.js";
import type { LeadUp } from "../driver/stage.js";
import { isSameCall, mayBeCopy } from "./copies.js";
import { Prose } from "./prose/prose.js";

/** Whether the calls in a rejection are all that the response asked for, each once, and in no quotation or thought. */
export function standsAlone(rejected: readonly ToolCall[], { text, calls }: LeadUp): boolean {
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
