import type { ToolCall } from "../base/tool.js";
import type { Verdict } from "../calls/verdict.js";
import { makeRecord } from "../events/record.js";
import type { Outgoing } from "./parts.js";

// A small model takes a bare correction for an error, and repeats a call that has already run.
const LEAK_NOTE =
  "You wrote this call as text. It was read as a tool call and its result follows, so do not send it again. Use the tool-calling interface for later calls.";
// A call is replayed as text when the server has no such interface. Small models there tend to claim steps that never ran.
const REPLAYED_NOTE =
  "You wrote this call as text, and it was read as a tool call. If the task needs another step, make the next tool call now. Never report a step that has no result yet.";
const REJECTED_NOTE =
  "The server could not take this call as you wrote it. It was put right and its result follows, so do not send it again.";
/** The first line of the note on a recovered call is one of these. */
export const RECOVERY_NOTES: readonly string[] = [LEAK_NOTE, REPLAYED_NOTE, REJECTED_NOTE];

/** Where a call that isn't native was found. */
export interface FoundCall {
  readonly grammar: string;
  readonly wasRejected: boolean;
  /** What the model wrote, if that is to be kept with the call. */
  readonly text: string | undefined;
}

interface OutgoingDetails {
  readonly notes: boolean;
  readonly found?: FoundCall;
  readonly cutOff?: boolean;
}

/** Turns the verdict on one call into what goes on. */
export function toOutgoing(sent: ToolCall, verdict: Verdict, { notes, found, cutOff }: OutgoingDetails): Outgoing[] {
  const { outcome, error } = verdict;
  if (outcome === "clean" && !found) return [{ toolName: sent.toolName, input: sent.input }];
  const final = verdict.final || verdict.effect !== undefined || undefined;
  const shared = { grammar: found?.grammar, error, cutOff: cutOff || undefined, final };
  if (outcome === "refused") {
    const record = makeRecord({ ...shared, outcome, rules: [], sent: sent.input });
    return [{ toolName: sent.toolName, input: sent.input, record }];
  }
  return verdict.calls.map(({ toolName, input, rules, note }, index) => {
    const record = makeRecord({
      ...shared,
      outcome: found || outcome === "clean" ? "recovered" : outcome,
      rules,
      note: notes ? noteOn(verdict, note, found) : undefined,
      text: index === 0 ? found?.text : undefined,
    });
    return { toolName, input, record, repairs: verdict.repairs };
  });
}

function noteOn(
  { issues, error }: Verdict,
  note: string | undefined,
  found: FoundCall | undefined,
): string | undefined {
  if (!found) return note;
  // A tool with no validator runs all the same, so the note has to carry a recovered call's error.
  if (error !== undefined && issues.some(({ code }) => code !== "unknown-key")) return error;
  return [howItWasFound(found), note].filter(Boolean).join("\n");
}

function howItWasFound({ wasRejected, text }: FoundCall): string {
  if (wasRejected) return REJECTED_NOTE;
  return text === undefined ? LEAK_NOTE : REPLAYED_NOTE;
}
