import type { ToolCall } from "../../base/tool.js";
import type { Verdict } from "../../repair/verdict.js";
import type { RepairEvent } from "../events.js";
import { newCallId } from "../ids.js";
import { makeRecord, type RepairRecord } from "../record.js";
import { standIn } from "../refusal.js";

/** A call as it leaves us. */
export interface Outgoing<Source> extends ToolCall {
  /** The native call that it came from. A recovered call has none. */
  readonly source?: Source | undefined;
  /** Set when the call needs an id of its own: it was recovered, or split from another. */
  readonly newId?: string | undefined;
  /** Absent for a call that goes on untouched and unremarked. */
  readonly record?: RepairRecord | undefined;
}

// A small model takes a bare correction for an error, and repeats a call that has already run.
const LEAK_NOTE =
  "You wrote this call as text. It was read as a tool call and its result follows, so do not send it again. Use the tool-calling interface for later calls.";

export function outcomeOf({ outcome }: Verdict, grammar: string | undefined): RepairEvent["outcome"] {
  return grammar !== undefined && outcome !== "refused" ? "recovered" : outcome;
}

/** Turns the verdict on one call, native or read in `grammar`, into what goes on. */
export function toOutgoing<Source extends ToolCall>(
  sent: ToolCall,
  verdict: Verdict,
  { source, grammar, notes, cutOff }: { source?: Source; grammar?: string; notes: boolean; cutOff?: boolean },
): Outgoing<Source>[] {
  const outcome = outcomeOf(verdict, grammar);
  const shared = {
    grammar,
    error: verdict.error,
    cutOff: cutOff || undefined,
    final: verdict.effect && (true as const),
  };
  if (outcome === "refused") {
    // No host can be told not to run a call, but none can run arguments that aren't JSON.
    const record = makeRecord({ ...shared, outcome, rules: [], sent: sent.input });
    return [
      {
        toolName: sent.toolName,
        input: standIn(verdict.error ?? "").input,
        source,
        newId: source ? undefined : newCallId(),
        record,
      },
    ];
  }
  // A tool with no validator runs all the same, so the note has to carry a recovered call's error.
  const isInvalid = verdict.issues.some(({ code }) => code !== "unknown-key");
  return verdict.calls.map(({ toolName, input, rules, note }, index) => {
    const told = !grammar ? [note] : isInvalid ? [verdict.error] : [LEAK_NOTE, note];
    const lines = notes ? told.filter(Boolean).join("\n") : undefined;
    const record =
      outcome === "clean"
        ? undefined
        : makeRecord({ ...shared, outcome: outcome as RepairRecord["outcome"], rules, note: lines });
    return { toolName, input, source, newId: source && index === 0 ? undefined : newCallId(), record };
  });
}
