// The library's options as flags, for every command that runs the pipeline.

import { EFFECTS } from "../calls/safety/effects.js";
import {
  ADAPT_MODES,
  ASK_MODES,
  LEAK_MODES,
  PHANTOM_MODES,
  PROMPTED_MODES,
  REPAIR_MODES,
  REPLAY_MODES,
  type ToolRepairOptions,
} from "../options.js";
import { UsageError } from "./command.js";

interface Flag {
  /** What follows the flag, for the help. A flag without one is a switch. */
  readonly value?: string;
  readonly help: string;
  /** Given twice, it takes both values, as if a comma stood between them. Otherwise the last one counts. */
  readonly repeats?: true;
  /** `flag` is the flag's own name, for messages. */
  read(text: string, flag: string): ToolRepairOptions;
}

const FLAGS: Record<string, Flag> = {
  "leaked-calls": {
    value: "MODE",
    help: "For a call printed as text: ask (default), strip, recover or off",
    read: (text, flag) => ({ leakedCalls: oneOf(LEAK_MODES, text, flag) }),
  },
  "phantom-calls": {
    value: "MODE",
    help: "For a claimed call that is missing: retry (default), error or off",
    read: (text, flag) => ({ phantomCalls: oneOf(PHANTOM_MODES, text, flag) }),
  },
  "rejected-calls": {
    value: "MODE",
    help: "For a call that the server refused: repair (default) or off",
    read: (text, flag) => ({ rejectedCalls: oneOf(REPAIR_MODES, text, flag) }),
  },
  "ask-again": {
    value: "MODE",
    help: "When to ask once more: on-lost-call (default), on-error, on-no-call or off",
    read: (text, flag) => ({ askAgain: oneOf(ASK_MODES, text, flag) }),
  },
  "max-asks": {
    value: "N",
    help: "The most extra requests in one turn. Default: 1.",
    read: (text, flag) => ({ limits: { asks: wholeNumber(text, flag) } }),
  },
  "adapt-requests": {
    value: "MODE",
    help: "For a request that the server refuses: on-error (default) or off",
    read: (text, flag) => ({ adaptRequests: oneOf(ADAPT_MODES, text, flag) }),
  },
  "prompted-tools": {
    value: "MODE",
    help: "When to put the tools in the prompt: auto (default), always or off",
    read: (text, flag) => ({ promptedTools: oneOf(PROMPTED_MODES, text, flag) }),
  },
  history: {
    value: "MODE",
    help: "For past calls that a server would reject: repair (default) or off",
    read: (text, flag) => ({ history: oneOf(REPAIR_MODES, text, flag) }),
  },
  "replay-recovered": {
    value: "MODE",
    help: "How a recovered call goes back to the model: call or text",
    read: (text, flag) => ({ replayRecovered: oneOf(REPLAY_MODES, text, flag) }),
  },
  "structured-output": {
    value: "MODE",
    help: "For a faulty JSON answer: repair (default) or off",
    read: (text, flag) => ({ structuredOutput: oneOf(REPAIR_MODES, text, flag) }),
  },
  "tool-effects": {
    value: "A=EFFECT,…",
    help: "What tools do: read, write or destroy. * is every other tool.",
    repeats: true,
    read: (text, flag) => ({
      toolEffects: Object.fromEntries(pairs(text, flag).map(([tool, effect]) => [tool, oneOf(EFFECTS, effect, flag)])),
    }),
  },
  "name-aliases": {
    value: "A=ALIAS,…",
    help: "More names for a tool, as in bash=shell,bash=sh",
    repeats: true,
    read(text, flag) {
      const aliases = new Map<string, string[]>();
      for (const [tool, alias] of pairs(text, flag)) aliases.set(tool, [...(aliases.get(tool) ?? []), alias]);
      return { nameAliases: Object.fromEntries(aliases) };
    },
  },
  "recover-tools": {
    value: "A,B",
    help: "The only tools that a call in text may run",
    read: (text) => ({ recoverTools: list(text) }),
  },
  "exempt-tools": {
    value: "A,B",
    help: "Tools whose calls are never changed",
    read: (text) => ({ exemptTools: list(text) }),
  },
  "disable-rules": { value: "A,B", help: "Rules to switch off", read: (text) => ({ disableRules: list(text) }) },
  strict: { help: "Refuse a call that can't be fixed", read: () => ({ strict: true }) },
};

/** For `parseArgs`. */
export const REPAIR_FLAGS = Object.fromEntries(
  Object.entries(FLAGS).map(([flag, { value, repeats = false }]) => [
    flag,
    { type: value ? "string" : "boolean", multiple: repeats } as const,
  ]),
);

/** Their lines in a command's help. Descriptions start at column 29. */
export const REPAIR_HELP = Object.entries(FLAGS)
  .map(([flag, { value = "", help }]) => `  ${`--${flag} ${value}`.padEnd(26)} ${help}`)
  .join("\n");

/** The options that the flags set. `values` comes from `parseArgs`, and may hold the command's own flags too. */
export function repairOptionsFrom(values: Readonly<Record<string, unknown>>): ToolRepairOptions {
  const given = Object.entries(FLAGS).filter(([flag]) => values[flag] !== undefined);
  return Object.assign({}, ...given.map(([flag, { read }]) => read(String(values[flag]), flag)));
}

/** The library checks its options as it is set up. In a command, a wrong one is a mistake in the arguments. */
export function asUsage<Result>(setUp: () => Result): Result {
  try {
    return setUp();
  } catch (error) {
    throw error instanceof TypeError ? new UsageError(error.message.replace(/^ai-sdk-tool-repair: /, "")) : error;
  }
}

export function oneOf<Mode extends string>(modes: readonly Mode[], text: string, flag: string): Mode {
  const mode = modes.find((one) => one === text);
  if (!mode) throw new UsageError(`--${flag} takes one of ${modes.join(", ")}, not "${text}".`);
  return mode;
}

function wholeNumber(text: string, flag: string): number {
  if (!/^\d+$/.test(text)) throw new UsageError(`--${flag} takes a whole number, not "${text}".`);
  return Number(text);
}

export function list(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

function pairs(text: string, flag: string): [name: string, value: string][] {
  return list(text).map((pair) => {
    const [name, value, ...more] = pair.split("=");
    if (!name || !value || more.length > 0)
      throw new UsageError(`--${flag} takes NAME=VALUE pairs with commas between them, not "${pair}".`);
    return [name, value];
  });
}
