import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { BOOLEAN, type Check } from "../../base/option-checks.js";
import { isRecord } from "../../json/value.js";
import { LOG_CHECKS } from "../../node/log-option.js";
import type { ToolRepairOptions } from "../../options.js";
import { Pipeline } from "../../pipeline.js";

export interface Preferences extends ToolRepairOptions {
  /** Mark repaired calls in the transcript. */
  readonly indicator: boolean;
  /** Show each note's text under its mark. */
  readonly showNotes: boolean;
  /** A file to append events to, relative to the settings file. */
  readonly log?: string;
}

// Strict, because pi coerces what it can't validate: `content: null` would be written to disk as "null".
export const DEFAULTS: Preferences = {
  leakedCalls: "ask",
  askAgain: "on-lost-call",
  strict: true,
  notes: true,
  indicator: true,
  showNotes: false,
};

export const PREFERENCE_CHECKS: Record<string, Check> = {
  indicator: BOOLEAN,
  showNotes: BOOLEAN,
  ...LOG_CHECKS,
};

/** Beside pi's own settings. It is never read from a project, which could then switch on running text. */
export function settingsPath(): string {
  const moved = process.env.PI_CODING_AGENT_DIR?.replace(/^~(?=$|[\\/])/, homedir);
  return join(moved || join(homedir(), ".pi", "agent"), "tool-repair.json");
}

/** Throws, naming the file, if it is there and can't be used. */
export function readPreferences(path: string): Preferences {
  return { ...DEFAULTS, ...readStored(path) };
}

/** Changes one setting. The rest of the file is kept, and one that can't be read is not overwritten. */
export function savePreference(path: string, name: string, value: unknown): void {
  const stored = { version: 1, ...readStored(path), [name]: value };
  mkdirSync(dirname(path), { recursive: true });
  const target = existsSync(path) ? realpathSync(path) : path;
  const draft = `${target}.${process.pid}.tmp`;
  writeFileSync(draft, `${JSON.stringify(stored, null, 2)}\n`);
  renameSync(draft, target);
}

function readStored(path: string): Partial<Preferences> {
  if (!existsSync(path)) return {};
  try {
    const stored: unknown = JSON.parse(readFileSync(path, "utf8"));
    if (!isRecord(stored) || stored.version !== 1) throw new Error('It must be an object with "version": 1.');
    const { version: _, ...options } = stored;
    // It throws for a wrong option.
    new Pipeline(options, PREFERENCE_CHECKS);
    return options;
  } catch (error) {
    throw new Error(`${path} can't be used. ${(error as Error).message.replace(/^ai-sdk-tool-repair: /, "")}`);
  }
}
