import { noteAfter, tagged } from "../../events/record.js";
import type { CallFate } from "./encoder.js";
import type { Decision, DshBlock, DshResult } from "./host.js";

/** What the other plugins decided about a result, with the call's note in front. */
export function withFate(decision: Decision, result: DshResult, { record, isDenied }: CallFate): Decision {
  // A denial already says what was wrong.
  const note = isDenied ? undefined : noteAfter(record, result.isError);
  if (!note) return decision;
  const first: DshBlock = { type: "text", text: tagged(note) };
  if (decision.kind === "block") return { ...decision, feedback: [first, ...decision.feedback] };
  // The harness renders a replaced value itself, and takes no content beside it.
  if ("value" in decision) return decision;
  return { ...decision, content: [first, ...(decision.content ?? result.content)] };
}
