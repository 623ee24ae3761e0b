import type { ToolDefinition } from "../../base/tool.js";
import type { RepairEvent } from "../../pipeline/events.js";
import type { Outgoing } from "../../pipeline/old/outgoing.js";
import { Turn } from "../../pipeline/old/turn.js";
import { resolveOptions } from "../../pipeline/options.js";
import { type Reason, reasonsInText } from "./reasons.js";

export interface Question {
  readonly tools: readonly ToolDefinition[];
  /** With a tool's name, `input` is the arguments of a call to it. Without, it is the text of a reply. */
  readonly tool: string | undefined;
  readonly input: string;
  readonly model: string;
  readonly strict: boolean;
}

export interface ExplainedCall {
  readonly outcome: RepairEvent["outcome"];
  /** It passes the tool's schema as it goes on. */
  readonly valid: boolean;
  readonly tool: string;
  /** The arguments as they go on, or as they came if the call is refused. */
  readonly input: string;
  readonly rules: readonly string[];
  readonly grammar: string | undefined;
  readonly note: string | undefined;
  readonly error: string | undefined;
}

/** What `explain --json` prints. */
export interface Explanation {
  readonly version: 1;
  readonly calls: readonly ExplainedCall[];
  /** What is left of a reply for the user to read. */
  readonly text: string | undefined;
  readonly reasons: readonly Reason[];
  /** What `onRepair` would get. Their fingerprints match those in a log. */
  readonly events: readonly RepairEvent[];
}

/** Puts the input through the same `Turn` as the middleware, as a response that ended normally. */
export function explainInput({ tools, tool, input, model, strict }: Question): Explanation {
  const events: RepairEvent[] = [];
  const onRepair = (event: RepairEvent): number => events.push(event);
  const settings = resolveOptions({ leakedCalls: "recover", strict, reportClean: true, debug: false, onRepair });
  const turn = new Turn(settings, { modelId: model, tools, acceptsBlankInput: true });

  if (tool !== undefined) {
    const call = { toolName: tool, input };
    const calls = turn.call(call) ? [call] : turn.end("tool-calls").calls;
    const isUnchecked = tools.some(({ name, inputSchema }) => name === tool && inputSchema === undefined);
    const unchecked = { code: "no-schema", message: "The tool has no schema, so its arguments are never checked." };
    const reasons = [...(isUnchecked ? [unchecked] : []), ...events.flatMap(reasonIn)];
    return { version: 1, calls: calls.map(explainCall), text: undefined, reasons, events };
  }
  const shown = turn.text(input) + turn.endText();
  const { calls, text } = turn.end("stop");
  const misses = reasonsInText(input, tools, settings, calls.length > 0);
  const reasons = [...events.flatMap(reasonIn), ...misses];
  if (calls.length === 0 && reasons.length === 0) {
    const hint = /^\s*\{/.test(input) ? " If it is the arguments of a call, name the tool with --tool." : "";
    reasons.push({ code: "no-call", message: `The reply holds no call in any known format.${hint}` });
  }
  return { version: 1, calls: calls.map(explainCall), text: shown + text, reasons, events };
}

function explainCall({ toolName: tool, input, record }: Outgoing<unknown>): ExplainedCall {
  const { outcome = "clean", rules = [], grammar, note, error, sent } = record ?? {};
  const valid = ["clean", "repaired", "recovered"].includes(outcome) && error === undefined;
  return { outcome, valid, tool, input: outcome === "refused" ? (sent ?? "") : input, rules, grammar, note, error };
}

function reasonIn({ outcome, reason, tool, grammar }: RepairEvent): Reason[] {
  if (outcome === "limit")
    return [{ code: "limit", message: `The ${reason} limit was reached, so the rest goes on unread.` }];
  if (outcome !== "stripped" || reason === undefined) return [];
  if (reason === "debris")
    return [{ code: reason, message: `A stray ${grammar} marker holds no call, and is removed.` }];
  const why = reason === "copy" ? "it repeats the call before it" : "it may be part of a call or a discarded thought";
  return [{ code: reason, message: `A ${grammar} call to ${tool} is removed, because ${why}.` }];
}
