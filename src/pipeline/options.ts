import { BOOLEAN, type Check, checkOptions, FUNCTION, oneOf, TOOL_NAMES } from "../base/option-checks.js";
import type { Grammar } from "../leaks/grammar.js";
import { GRAMMARS } from "../leaks/grammar-check.js";
import { type GrammarSet, grammarSet } from "../leaks/grammar-set.js";
import { REPAIR_CHECKS, type RepairOptions, type RepairSettings, repairSettings } from "../repair/options.js";
import type { RepairEvent } from "./events.js";
import { Reporter } from "./reporter.js";

export const LEAK_MODES = ["strip", "recover", "off"] as const;
export const PHANTOM_MODES = ["retry", "error", "off"] as const;

/** The options that every entry point takes. */
export interface ToolRepairOptions extends RepairOptions {
  /** Tell the model what was repaired. Default: `true`. */
  notes?: boolean;
  /** Report what would be done, and change nothing. Default: `false`. */
  observe?: boolean;
  /** Called once for each call that was not clean. Events hold no argument values. */
  onRepair?: (event: RepairEvent) => unknown;
  /** Also send `onRepair` a `clean` event for each faultless call, so that rates have a denominator. Default: `false`. */
  reportClean?: boolean;
  /** Print each decision to stderr, with argument values. Default: whether `TOOL_REPAIR_DEBUG` is `1`. */
  debug?: boolean;
  /** For a call printed as text: remove it and warn (the default), also run it, or leave the text alone. */
  leakedCalls?: (typeof LEAK_MODES)[number];
  /** For finish reason `tool-calls` with no call: ask once more (the default), raise a retryable error, or do nothing. */
  phantomCalls?: (typeof PHANTOM_MODES)[number];
  /** The formats to read: ids of built-in ones, and records of your own. Default: all of `builtInGrammars`. */
  grammars?: readonly (string | Grammar)[];
  /** The only tools that a call in text may run. Default: every offered tool. */
  recoverTools?: readonly string[];
  /** Run a call that ends the reasoning, when the response holds nothing else. Default: `true`. */
  recoverFromReasoning?: boolean;
}

export interface Settings {
  readonly repair: RepairSettings;
  readonly notes: boolean;
  readonly observe: boolean;
  readonly reporter: Reporter;
  readonly leakedCalls: (typeof LEAK_MODES)[number];
  readonly phantomCalls: (typeof PHANTOM_MODES)[number];
  readonly grammars: GrammarSet;
  readonly recoverTools: ReadonlySet<string> | undefined;
  readonly recoverFromReasoning: boolean;
}

export const OPTION_CHECKS: Record<keyof ToolRepairOptions, Check> = {
  leakedCalls: oneOf(LEAK_MODES),
  phantomCalls: oneOf(PHANTOM_MODES),
  grammars: GRAMMARS,
  recoverTools: TOOL_NAMES,
  recoverFromReasoning: BOOLEAN,
  notes: BOOLEAN,
  observe: BOOLEAN,
  onRepair: FUNCTION,
  reportClean: BOOLEAN,
  debug: BOOLEAN,
  ...REPAIR_CHECKS,
};

/** Checks the options and fills in the defaults. `extra` names the options that an entry point adds. */
export function resolveOptions(options: ToolRepairOptions, extra: Record<string, Check> = {}): Settings {
  checkOptions(options, { ...OPTION_CHECKS, ...extra });
  return {
    repair: repairSettings(options),
    notes: options.notes ?? true,
    observe: options.observe ?? false,
    reporter: new Reporter(options),
    leakedCalls: options.leakedCalls ?? "strip",
    phantomCalls: options.phantomCalls ?? "retry",
    grammars: grammarSet(options.grammars),
    recoverTools: options.recoverTools && new Set(options.recoverTools),
    recoverFromReasoning: options.recoverFromReasoning ?? true,
  };
}
