import type { ToolCall } from "../base/tool.js";
import { clip } from "../calls/messages/wording.js";
import { RuleError } from "../calls/values/custom-rule.js";
import type { Verdict } from "../calls/verdict.js";
import { type EventFacts, type RepairEvent, reportableName, type Tags, toEvent } from "./event.js";

const MAX_DEBUG_LENGTH = 2000;

/** The input before and after a decision, for debug output only. */
export interface Trace {
  readonly sent?: ToolCall;
  readonly ran?: readonly ToolCall[];
  readonly error?: string | undefined;
}

export interface ReportOptions {
  /** Report what would be done, and change nothing. Default: `false`. */
  observe?: boolean;
  /** Called once for each call that was not clean. Events hold no argument values. */
  onRepair?: (event: RepairEvent) => unknown;
  /** Also send `onRepair` a `clean` event for each faultless call, so that rates have a denominator. Default: `false`. */
  reportClean?: boolean;
  /** Print each decision to stderr, with argument values. Default: whether `TOOL_REPAIR_DEBUG` is `1`. */
  debug?: boolean;
  /** Copied to every event, such as `{ team: "billing" }`. */
  tags?: Tags;
}

/** Sends events to the listener and the debug output. Nothing that goes wrong here reaches the request. */
export class Reporter {
  private readonly debug: boolean;

  /** `warned` holds what has been printed, and may be shared with other reporters. */
  constructor(
    private readonly options: ReportOptions,
    readonly warned = new Set<string>(),
  ) {
    this.debug = options.debug ?? isDebugSet();
  }

  /** Returns the event, unless it is a clean one that nobody wants. */
  report(facts: EventFacts, trace: Trace = {}): RepairEvent | undefined {
    const { onRepair, reportClean, observe, tags } = this.options;
    const isWanted = facts.outcome !== "clean" || reportClean;
    if (!isWanted && !this.debug) return undefined;
    const event = toEvent({ ...facts, tags: tags && { ...tags }, observed: observe || undefined });
    const failed = (error: unknown): void => this.warn("The onRepair listener threw.", error);
    try {
      if (this.debug) console.error(debugText(event, trace));
      // The listener gets a copy, since the event also goes into the step's metadata.
      if (isWanted) Promise.resolve(onRepair?.({ ...event })).catch(failed);
    } catch (error) {
      failed(error);
    }
    return event;
  }

  /** Reports the verdict on one native call. */
  verdict(sent: ToolCall & { readonly toolCallId?: string }, verdict: Verdict, model: string): RepairEvent | undefined {
    return this.report({ ...factsOf(sent, verdict), model, toolCallId: sent.toolCallId }, traceOf(sent, verdict));
  }

  /** Reports a fault in our own code or in a user's rule. */
  fault(error: unknown, model: string, tool?: string, more?: Partial<EventFacts>): RepairEvent | undefined {
    const rule = error instanceof RuleError ? error.rule : undefined;
    this.warn(error instanceof RuleError ? error.message : "An internal fault was ignored.", error);
    return this.report({
      ...more,
      outcome: "error",
      model,
      tool,
      repairs: rule === undefined ? [] : [{ rule, path: "" }],
    });
  }

  warn(message: string, ...cause: unknown[]): void {
    if (this.warned.has(message)) return;
    this.warned.add(message);
    console.warn(`ai-sdk-tool-repair: ${message} This is only printed once.`, ...cause);
  }
}

/** What to report of the verdict on one call, native or read in `grammar`. */
export function factsOf(sent: ToolCall, verdict: Verdict, grammar?: string): Omit<EventFacts, "model"> {
  const { tool = reportableName(sent.toolName), repairs, issues, limit, effect } = verdict;
  const outcome = grammar !== undefined && verdict.outcome !== "refused" ? "recovered" : verdict.outcome;
  return { outcome, tool, grammar, repairs, issues, effect, reason: effect ? "tool-effect" : limit };
}

export function traceOf(sent: ToolCall, { outcome, calls, error }: Verdict): Trace {
  return { sent, ran: outcome === "clean" ? [] : calls, error };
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
