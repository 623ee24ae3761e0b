import type { ToolCall } from "../../base/tool.js";
import { grammarSet } from "../../leaks/grammar-set.js";
import { Scanner, type ScanResult } from "../../leaks/scanner.js";
import { findTool } from "../../repair/draft.js";
import { PARALLEL } from "../../repair/several.js";
import { offeredTools } from "../create-scanner.js";
import { Preamble } from "../driver/preamble.js";
import type { Settings } from "../options.js";
import { Calls } from "./calls.js";
import { type Outgoing, toOutgoing } from "./outgoing.js";
import { type Gated, gate, warningFor } from "./recovery.js";
import type { Finish, TurnRequest } from "./request.js";

/** What is left to do when a response has ended. */
export interface Ending<Source> {
  /** The last of the visible text. */
  readonly text: string;
  /** The native calls that were held back, in order, and then the recovered ones. */
  readonly calls: readonly Outgoing<Source>[];
  /** Replaces the finish reason. */
  readonly finish?: "tool-calls" | "stop" | undefined;
  readonly warnings: readonly string[];
  /** The response claimed a call and had none: ask again with `turn.retry()`, or raise `PHANTOM_MESSAGE`. */
  readonly phantom?: "retry" | "retryable-error" | "final-error" | undefined;
}

export const PHANTOM_MESSAGE =
  "The model finished with the reason for a tool call, but its response held no tool call.";
export const SECOND_PHANTOM_MESSAGE = `${PHANTOM_MESSAGE} A second request ended the same way.`;
// Anything longer is an answer, and is not worth a second request or the memory to compare it.
const MAX_PREAMBLE_LENGTH = 16_384;

/**
 * One response from a model, in no host's shapes. An adapter feeds it the text and the calls as they come,
 * and passes on what it returns. In observe mode it returns everything as it came.
 */
export class Turn<Source extends ToolCall = ToolCall> {
  private readonly calls: Calls<Source>;
  private readonly answer: Scanner | undefined;
  private readonly thoughts: Scanner | undefined;
  private shown = "";
  private hasText = false;
  private hasCall = false;
  private hasFailed = false;

  constructor(
    private readonly settings: Settings,
    private readonly request: TurnRequest,
    private readonly firstAttempt?: { readonly preamble: Preamble; readonly hasText: boolean },
  ) {
    this.calls = new Calls(settings, request);
    const {
      leakedCalls,
      options: { grammars },
      repair,
      recoverFromReasoning,
    } = settings;
    if (leakedCalls === "off" || request.jsonResponse || request.tools.length === 0) return;
    const recovers = leakedCalls === "recover" && request.toolChoice !== "none";
    const scanner = (readsUnmarked: boolean): Scanner =>
      new Scanner(grammarSet(grammars), offeredTools(request.tools), repair.limits, readsUnmarked);
    this.answer = scanner(recovers);
    this.thoughts = recovers && recoverFromReasoning ? scanner(false) : undefined;
  }

  /** What this response is judged by. */
  get origin(): { readonly settings: Settings; readonly modelId: string } {
    return { settings: this.settings, modelId: this.request.modelId };
  }

  /** Whether `text` can return anything but its argument. */
  get changesText(): boolean {
    return !this.settings.observe && (this.answer !== undefined || this.firstAttempt !== undefined);
  }

  /** Takes the next piece of the answer, and returns what can be shown now. */
  text(delta: string): string {
    return this.show(this.answer ? this.answer.push(delta) : delta, delta);
  }

  /** A block of text has ended. Returns the rest of it. */
  endText(): string {
    return this.show(this.answer?.flush() ?? "");
  }

  /** Reasoning is read but never changed, since providers sign it. */
  reasoning(delta: string): void {
    this.thoughts?.push(delta);
  }

  /** The name to announce for a call that is starting. There is none for a wrapper round several calls. */
  toolName(sent: string): string | undefined {
    const { observe, repair } = this.settings;
    if (observe) return sent;
    return findTool(sent, this.request.tools, repair)?.tool.name ?? (PARALLEL.test(sent) ? undefined : sent);
  }

  /** Takes a whole native call, and says whether to pass it on now. If not, it comes back in the ending. */
  call(call: Source): boolean {
    this.hasCall = true;
    return this.calls.admit(call) || this.settings.observe;
  }

  /** The response holds a call that is not ours to check, such as one that the provider ran. */
  foreignCall(): void {
    this.hasCall = true;
  }

  /** The response reported an error. Returns the held text; nothing more is recovered or retried. */
  fail(): string {
    this.hasFailed = true;
    return this.show(this.answer?.abort() ?? "");
  }

  end(finish: Finish): Ending<Source> {
    const calls = this.calls.release(finish === "cut");
    const warnings: string[] = [];
    const scan = this.answer?.end();
    let text = this.show(scan?.text ?? "");
    let recovered: Outgoing<Source>[] = [];
    if (scan) {
      const gated = this.gated(scan, this.hasFailed ? "cut" : finish);
      // Text with no marker, and reasoning, stay as they are unless all of their calls run.
      const isRemoved = scan.calls.length > 0 && scan.unmarked === undefined;
      if (isRemoved || gated.every(({ reason }) => !reason))
        recovered = gated.flatMap((one) => this.settle(one, warnings));
      else text += this.show(scan.unmarked ?? "");
    }
    const isPhantom = finish === "tool-calls" && !this.hasCall && recovered.length === 0 && !this.hasFailed;
    const ending = isPhantom
      ? this.phantom(warnings)
      : { finish: recovered.length > 0 ? ("tool-calls" as const) : undefined };
    return this.settings.observe
      ? { text: "", calls: [], warnings: [] }
      : { text, calls: [...calls, ...recovered], warnings, ...ending };
  }

  /** The turn for the second attempt after a phantom call. */
  retry(): Turn<Source> {
    return new Turn(this.settings, this.request, { preamble: new Preamble(this.shown), hasText: this.hasText });
  }

  private show(text: string, unchanged = ""): string {
    if (this.shown.length <= MAX_PREAMBLE_LENGTH) this.shown += text;
    this.hasText ||= /\S/.test(text);
    if (this.settings.observe) return unchanged;
    return this.firstAttempt ? this.firstAttempt.preamble.filter(text) : text;
  }

  private gated(scan: ScanResult, finish: Finish): Gated[] {
    const { reporter } = this.settings;
    const model = this.request.modelId;
    const isSilent = !this.hasText && !this.hasCall && scan.calls.length === 0;
    const thought = isSilent ? this.thoughts?.end() : undefined;
    const { limit, error, calls } = thought ?? scan;
    if (error !== undefined) reporter.fault(error, model);
    if (limit) reporter.report({ outcome: "limit", model, reason: limit });
    if (scan.debris) reporter.report({ outcome: "stripped", model, grammar: scan.debris, reason: "debris" });
    // In reasoning, a call with more thought after it was only considered.
    const leaked = thought ? calls.filter((call) => call.endsText) : calls;
    return gate(leaked, finish, this.calls, this.settings, this.request);
  }

  private settle(gated: Gated, warnings: string[]): Outgoing<Source>[] {
    const { call, reason } = gated;
    const { grammar, toolName: tool } = call;
    if (!reason) {
      this.calls.report(call, gated.verdict, grammar);
      return toOutgoing<Source>(call, gated.verdict, { grammar, notes: this.settings.notes });
    }
    const warning = warningFor(call, reason);
    if (warning && !warnings.includes(warning)) warnings.push(warning);
    this.settings.reporter.report(
      { outcome: "stripped", model: this.request.modelId, tool, grammar, reason },
      { sent: call },
    );
    return [];
  }

  private phantom(warnings: string[]): Pick<Ending<Source>, "finish" | "phantom"> {
    const { settings, request, firstAttempt } = this;
    if (settings.phantomCalls === "off" || request.tools.length === 0 || request.toolChoice === "none") return {};
    const report = (reason: "retried" | "ended" | "failed"): void => {
      settings.reporter.report({ outcome: "phantom", model: request.modelId, reason });
    };
    const isAnswer = this.shown.length > MAX_PREAMBLE_LENGTH || (request.jsonResponse && this.hasText);
    if (settings.phantomCalls === "retry" && !firstAttempt && !isAnswer) {
      report("retried");
      return { phantom: "retry" };
    }
    if (settings.phantomCalls === "retry" && (this.hasText || firstAttempt?.hasText)) {
      report("ended");
      warnings.push(`${PHANTOM_MESSAGE} Its text was taken as the answer.`);
      return { finish: "stop" };
    }
    report("failed");
    return { phantom: firstAttempt ? "final-error" : "retryable-error" };
  }
}
