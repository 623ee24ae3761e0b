import {
  BOOLEAN,
  type Check,
  checkOptions,
  FUNCTION,
  isString,
  listOf,
  oneOf,
  TOOL_NAMES,
} from "./base/option-checks.js";
import { hasQuirk } from "./base/profiles.js";
import { REPAIR_CHECKS, type RepairOptions, type RepairSettings, repairSettings } from "./calls/options.js";
import { Reporter, type ReportOptions } from "./events/reporter.js";
import { isRecord } from "./json/value.js";
import type { Grammar } from "./markup/grammar.js";

// The default comes first.
export const LEAK_MODES = ["ask", "strip", "recover", "off"] as const;
export const PHANTOM_MODES = ["retry", "error", "off"] as const;
export const ASK_MODES = ["on-lost-call", "on-error", "on-no-call", "off"] as const;
export const REPAIR_MODES = ["repair", "off"] as const;
export const ADAPT_MODES = ["on-error", "off"] as const;
export const PROMPTED_MODES = ["auto", "always", "off"] as const;
export const REPLAY_MODES = ["call", "text"] as const;

/** The options that every entry point takes. */
export interface ToolRepairOptions extends RepairOptions, ReportOptions {
  /** Tell the model what was repaired. Default: `true`. */
  notes?: boolean;
  /** For a call printed as text: ask for it again and keep the text unless a reply replaces it (the default), always remove it, run it, or leave the text alone. */
  leakedCalls?: (typeof LEAK_MODES)[number];
  /** For finish reason `tool-calls` with no call: ask once more (the default), raise a retryable error, or do nothing. */
  phantomCalls?: (typeof PHANTOM_MODES)[number];
  /** For a call that the server itself refused: run it or ask again (the default), or pass the error on. */
  rejectedCalls?: (typeof REPAIR_MODES)[number];
  /** When to send a second request: after a lost call or what would be an error (the default), only after the latter, also after any reply with no call, or never. */
  askAgain?: (typeof ASK_MODES)[number];
  /** For past calls that a server would reject: mend them in the outgoing request (the default), or leave them. */
  history?: (typeof REPAIR_MODES)[number];
  /** For a request that the server refuses in words that we know: change it and send it again (the default), or pass the error on. */
  adaptRequests?: (typeof ADAPT_MODES)[number];
  /** When to put the tools in the prompt: when the server has none or the model keeps printing its calls (the default), always, or never. */
  promptedTools?: (typeof PROMPTED_MODES)[number];
  /** How a recovered call goes back to the model. Default: as the model's profile says, and otherwise `"call"`. */
  replayRecovered?: (typeof REPLAY_MODES)[number];
  /** For a faulty JSON answer: repair it (the default), or leave it. */
  structuredOutput?: (typeof REPAIR_MODES)[number];
  /** The formats to read: ids of built-in ones, and records of your own. Default: all of `builtInGrammars`. */
  grammars?: readonly (string | Grammar)[];
  /** The only tools that a call in text may run. Default: every offered tool. */
  recoverTools?: readonly string[];
  /** Run a call that ends the reasoning, when the response holds nothing else. Default: `true`. */
  recoverFromReasoning?: boolean;
}

type WithDefault =
  | "notes"
  | "observe"
  | "leakedCalls"
  | "phantomCalls"
  | "rejectedCalls"
  | "askAgain"
  | "history"
  | "adaptRequests"
  | "promptedTools"
  | "structuredOutput"
  | "recoverFromReasoning";

export interface Settings extends Readonly<Required<Pick<ToolRepairOptions, WithDefault>>> {
  /** As the user gave them. */
  readonly options: ToolRepairOptions;
  readonly repair: RepairSettings;
  readonly reporter: Reporter;
  readonly recoverTools: ReadonlySet<string> | undefined;
}

const isTag = (value: unknown): boolean => ["string", "number", "boolean"].includes(typeof value);

export const OPTION_CHECKS: Record<keyof ToolRepairOptions, Check> = {
  leakedCalls: oneOf(LEAK_MODES),
  phantomCalls: oneOf(PHANTOM_MODES),
  rejectedCalls: oneOf(REPAIR_MODES),
  askAgain: oneOf(ASK_MODES),
  history: oneOf(REPAIR_MODES),
  adaptRequests: oneOf(ADAPT_MODES),
  promptedTools: oneOf(PROMPTED_MODES),
  replayRecovered: oneOf(REPLAY_MODES),
  structuredOutput: oneOf(REPAIR_MODES),
  // The pipeline checks them in full. Doing so here would put every grammar into the hook's bundle.
  grammars: listOf("grammar ids and records", (grammar) => isString(grammar) || isRecord(grammar)),
  recoverTools: TOOL_NAMES,
  recoverFromReasoning: BOOLEAN,
  notes: BOOLEAN,
  observe: BOOLEAN,
  onRepair: FUNCTION,
  reportClean: BOOLEAN,
  debug: BOOLEAN,
  tags: ["an object of strings, numbers and booleans", (tags) => isRecord(tags) && Object.values(tags).every(isTag)],
  ...REPAIR_CHECKS,
};

/** Checks the options and fills in the defaults. `extra` names the options that an entry point adds. */
export function resolveOptions(
  options: ToolRepairOptions,
  extra: Record<string, Check> = {},
  warned?: Set<string>,
): Settings {
  checkOptions(options, { ...OPTION_CHECKS, ...extra });
  return {
    options,
    repair: repairSettings(options),
    reporter: new Reporter(options, warned),
    notes: options.notes ?? true,
    observe: options.observe ?? false,
    leakedCalls: options.leakedCalls ?? "ask",
    phantomCalls: options.phantomCalls ?? "retry",
    rejectedCalls: options.rejectedCalls ?? "repair",
    askAgain: options.askAgain ?? "on-lost-call",
    history: options.history ?? "repair",
    adaptRequests: options.adaptRequests ?? "on-error",
    promptedTools: options.promptedTools ?? "auto",
    structuredOutput: options.structuredOutput ?? "repair",
    recoverTools: options.recoverTools && new Set(options.recoverTools),
    recoverFromReasoning: options.recoverFromReasoning ?? true,
  };
}

/** Whether the model's profile calls for schemas to be rewritten. */
export function rewritesSchemas({ observe, repair }: Settings, modelId: string): boolean {
  return !observe && hasQuirk(repair.profiles, modelId, "anchors");
}

export function replaysText({ options, repair }: Settings, modelId: string): boolean {
  const profile = repair.profiles.findLast(
    ({ model, replayRecovered }) => replayRecovered && modelId.search(model) >= 0,
  );
  return (options.replayRecovered ?? profile?.replayRecovered) === "text";
}
