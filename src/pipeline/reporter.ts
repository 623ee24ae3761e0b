import type { ToolCall } from "../base/tool.js";
import { RuleError } from "../repair/custom-rule.js";
import type { Verdict } from "../repair/verdict.js";
import { clip } from "../repair/wording.js";
import { type EventFacts, type RepairEvent, reportableName, toEvent } from "./events.js";
import type { ToolRepairOptions } from "./options.js";
import { outcomeOf } from "./outgoing.js";

const MAX_DEBUG_LENGTH = 2000;

/** The input before and after a decision, for debug output only. */
export interface Trace {
  readonly sent?: ToolCall;
  readonly ran?: readonly ToolCall[];
  readonly error?: string | undefined;
}

/** Sends events to the listener and the debug output. Nothing that goes wrong here reaches the request. */
export class Reporter {
  private readonly debug: boolean;
  private readonly warned = new Set<string>();

  constructor(private readonly options: ToolRepairOptions) {
    this.debug = options.debug ?? isDebugSet();
  }

  report(facts: EventFacts, trace: Trace = {}): void {
    const { onRepair, reportClean, observe = false } = this.options;
    const listener = facts.outcome !== "clean" || reportClean ? onRepair : undefined;
    if (!listener && !this.debug) return;
    const failed = (error: unknown): void => this.warn("The onRepair listener threw.", error);
    try {
      const event = toEvent(facts, observe);
      if (this.debug) console.error(debugText(event, trace));
      Promise.resolve(listener?.(event)).catch(failed);
    } catch (error) {
      failed(error);
    }
  }

  /** Reports the verdict on one call, native or read in `grammar`. */
  verdict(sent: ToolCall, verdict: Verdict, model: string, grammar?: string): void {
    const { tool = reportableName(sent.toolName), repairs, issues, limit, effect, calls, error } = verdict;
    const reason = effect ? "tool-effect" : limit;
    const outcome = outcomeOf(verdict, grammar);
    this.report(
      { outcome, model, tool, grammar, repairs, issues, reason, effect },
      { sent, ran: outcome === "clean" ? [] : calls, error },
    );
  }

  /** Reports a fault in our own code or in a user's rule. */
  fault(error: unknown, model: string, tool?: string): void {
    const rule = error instanceof RuleError ? error.rule : undefined;
    this.warn(error instanceof RuleError ? error.message : "An internal fault was ignored.", error);
    this.report({ outcome: "error", model, tool, repairs: rule === undefined ? [] : [{ rule, path: "" }] });
  }

  private warn(message: string, error: unknown): void {
    if (this.warned.has(message)) return;
    this.warned.add(message);
    console.warn(`ai-sdk-tool-repair: ${message} This is only printed once.`, error);
  }
}

function debugText({ outcome, tool, model, grammar, reason, rules, observed }: RepairEvent, trace: Trace): string {
  const show = (label: string, call: ToolCall): string =>
    `  ${label} ${call.toolName} ${clip(call.input, MAX_DEBUG_LENGTH)}`;
  const heading = ["[tool-repair]", observed && "would be", outcome, tool, `(${model})`, grammar, reason, ...rules];
  const lines = [
    heading.filter(Boolean).join(" "),
    trace.sent && show("before:", trace.sent),
    ...(trace.ran ?? []).map((call) => show("after: ", call)),
    trace.error && `  error:  ${trace.error}`,
  ];
  // A model's control characters must not reach the terminal.
  const text = lines.filter(Boolean).join("\n");
  return text.replace(/[^\P{Cc}\n\t]/gu, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function isDebugSet(): boolean {
  try {
    return (
      (globalThis as { process?: { env?: Record<string, string | undefined> } }).process?.env?.TOOL_REPAIR_DEBUG === "1"
    );
  } catch {
    // Deno throws without permission to read the environment.
    return false;
  }
}
