import type { Limits } from "../base/limits.js";
import { BOOLEAN, checkOptions, LIMITS, resolveLimits } from "../base/option-checks.js";
import type { ToolCall, ToolDefinition } from "../base/tool.js";
import { TOOLS } from "../base/tool-check.js";
import { effectOf } from "../calls/safety/effects.js";
import type { Grammar } from "../markup/grammar.js";
import { GRAMMARS } from "./grammars/grammar-check.js";
import { grammarSet } from "./grammars/grammar-set.js";
import { offeredTools } from "./offered-tools.js";
import { type FullScan, Scanner } from "./scanner/scanner.js";
import { formAllows } from "./scanner/surroundings.js";

export interface ScannerOptions {
  /** The tools that the model was offered. Markup that names any other stays in the text. */
  tools: readonly ToolDefinition[];
  /** Ids of built-in grammars, and records of your own. Default: all of `builtInGrammars`. */
  grammars?: readonly (string | Grammar)[];
  /** Also read a whole message that is a call with no marker, such as bare JSON. Default: `true`. */
  unmarked?: boolean;
  limits?: Partial<Limits>;
}

/** A call that was found in text. */
export interface LeakedCall extends ToolCall {
  /** The id of the grammar that read it. */
  readonly grammar: string;
  /**
   * Don't run it. It may be a draft, a part of another call or a reply to a made-up result, or there is more text round
   * it than its tool's effect allows.
   */
  readonly doubtful: boolean;
  /** No prose comes after it. */
  readonly endsText: boolean;
}

export interface ScanResult extends Pick<FullScan, "text" | "unmarked" | "debris" | "limit" | "error"> {
  readonly calls: readonly LeakedCall[];
}

export interface TextScanner {
  /** Takes the next piece of the message, and returns the text that can be shown now. */
  push(chunk: string): string;
  end(): ScanResult;
}

/** Makes a scanner for one message. It finds calls; whether to run them is for the caller to decide. */
export function createScanner(options: ScannerOptions): TextScanner {
  checkOptions(
    { ...options, tools: options?.tools ?? null },
    { tools: TOOLS, grammars: GRAMMARS, unmarked: BOOLEAN, limits: LIMITS },
  );
  const { grammars, limits, tools } = options;
  const unmarked = options.unmarked === false ? undefined : "message";
  const scanner = new Scanner(grammarSet(grammars), offeredTools(tools), resolveLimits(limits), { unmarked });
  return { push: (chunk) => scanner.push(chunk), end: () => publicResult(scanner.end(), tools) };
}

function publicResult(scan: FullScan, tools: readonly ToolDefinition[]): ScanResult {
  const { text, unmarked, debris, limit, error } = scan;
  const calls = scan.calls.map(({ toolName, input, grammar, doubt, replyForm, endsText }): LeakedCall => {
    const tool = tools.find(({ name }) => name === toolName);
    const isSure = tool !== undefined && !doubt && formAllows(replyForm, effectOf(tool, new Map()));
    return { toolName, input, grammar, doubtful: !isSure, endsText };
  });
  return { text, calls, unmarked, debris, limit, error };
}
