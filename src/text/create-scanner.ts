import type { Limits } from "../base/limits.js";
import { BOOLEAN, checkOptions, LIMITS, resolveLimits } from "../base/option-checks.js";
import type { ToolDefinition } from "../base/tool.js";
import { TOOLS } from "../base/tool-check.js";
import { type NameAliases, resolveName } from "../calls/names/names.js";
import { own } from "../json/value.js";
import type { OfferedTools } from "../markup/cursor.js";
import type { Grammar } from "../markup/grammar.js";
import { GRAMMARS } from "./grammars/grammar-check.js";
import { grammarSet } from "./grammars/grammar-set.js";
import type { LeakedCall as FullCall } from "./scanner/findings.js";
import { type ScanResult as FullResult, Scanner } from "./scanner/scanner.js";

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
export interface LeakedCall extends Omit<FullCall, "ambiguous" | "markup"> {}

export interface ScanResult extends Omit<FullResult, "calls" | "passedOver"> {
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
  const { grammars, limits, unmarked = true } = options;
  const scanner = new Scanner(grammarSet(grammars), offeredTools(options.tools), resolveLimits(limits), unmarked);
  return { push: (chunk) => scanner.push(chunk), end: () => publicResult(scanner.end()) };
}

function publicResult({ calls, passedOver: _, ...rest }: FullResult): ScanResult {
  // The caller has no gate for a tool's effect, so a second reading counts as doubt.
  const publicCall = ({ ambiguous, markup: _, ...call }: FullCall): LeakedCall => ({
    ...call,
    doubtful: call.doubtful || ambiguous,
  });
  return { ...rest, calls: calls.map(publicCall) };
}

/** The tools that a call in text can name. One with no schema is run by its provider, so it is not among them. */
export function offeredTools(all: readonly ToolDefinition[], aliases: NameAliases = {}): OfferedTools {
  let last: [name: string, tool: ToolDefinition | undefined] | undefined;
  return {
    tools: all,
    aliases: all.flatMap(({ name }) => own(aliases, name) ?? []),
    find(name) {
      // Held text is read many times, and each reading asks for the same name.
      if (last?.[0] !== name) {
        const found = resolveName(name, all, aliases);
        last = [name, found?.tail === "" && found.tool.inputSchema !== undefined ? found.tool : undefined];
      }
      return last[1];
    },
  };
}
