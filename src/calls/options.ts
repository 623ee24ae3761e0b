import type { Limits } from "../base/limits.js";
import {
  BOOLEAN,
  type Check,
  isString,
  LIMITS,
  listOf,
  optionError,
  resolveLimits,
  TOOL_NAMES,
} from "../base/option-checks.js";
import { type ModelProfile, modelProfiles, QUIRKS } from "../base/profiles.js";
import type { ToolDefinition, ToolEffect } from "../base/tool.js";
import { isRecord } from "../json/value.js";
import { CALL_RULES } from "./call-rules.js";
import type { NameAliases } from "./names/names.js";
import { RULES } from "./rules/index.js";
import { EFFECTS } from "./safety/effects.js";
import { type Aliases, type AliasTable, aliasTable } from "./values/aliases.js";
import { type CustomRule, fromCustomRule } from "./values/custom-rule.js";
import type { Rule, RuleClass } from "./values/rule.js";

export interface RepairOptions {
  /** Refuse a call that can't be fixed, or that has an unknown key, instead of passing it on. Default: `false`. */
  strict?: boolean;
  /** What each tool does, which decides how much a repair may lose. `"*"` stands for every other tool. */
  toolEffects?: Readonly<Record<string, ToolEffect>>;
  /** Ids of rules to switch off. */
  disableRules?: readonly string[];
  /** Your own rules. They run before the built-in ones. */
  rules?: readonly CustomRule[];
  /** More names for a field, in every tool: `{ path: ["location"] }`. */
  aliases?: Aliases;
  /** More names for a field, by tool: `{ read: { path: ["location"] } }`. */
  toolAliases?: Readonly<Record<string, Aliases>>;
  /** More names for a tool: `{ bash: ["shell"] }`. An offered tool's own name always wins. */
  nameAliases?: NameAliases;
  /** Tools whose native calls are never changed, refused or reported, and that text can never run. */
  exemptTools?: readonly string[];
  /** Which models have which quirks. It replaces `modelProfiles`; spread that in to extend it. */
  profiles?: readonly ModelProfile[];
  limits?: Partial<Limits>;
}

export type ValueKind = "strays" | "object" | "string" | "digits" | "other";

export interface RepairSettings {
  readonly strict: boolean;
  readonly toolEffects: ReadonlyMap<string, ToolEffect>;
  readonly disabled: ReadonlySet<string>;
  /** The rules to try, by whether the value fits its shape and by what kind of value it is. */
  readonly rules: Record<"match" | "mismatch", Record<ValueKind, readonly Rule[]>>;
  readonly aliases: AliasTable;
  readonly toolAliases: ReadonlyMap<string, AliasTable>;
  readonly nameAliases: NameAliases | undefined;
  readonly exempt: ReadonlySet<string>;
  readonly profiles: readonly ModelProfile[];
  readonly limits: Limits;
}

/** Whether a call to this tool is refused when it is faulty or can't be checked. */
export function isStrictFor(tool: ToolDefinition | undefined, { strict }: RepairSettings): boolean {
  return strict || tool?.isStrict === true;
}

export const RULE_IDS: readonly string[] = [...new Set([...Object.keys(CALL_RULES), ...RULES.map((rule) => rule.id)])];

const isAliases = (value: unknown): boolean =>
  isRecord(value) && Object.values(value).every((names) => Array.isArray(names) && names.every(isString));

function isProfile(profile: unknown): boolean {
  if (!isRecord(profile) || !(profile.model instanceof RegExp) || !Array.isArray(profile.quirks)) return false;
  const replays = [undefined, "call", "text"].includes(profile.replayRecovered as string);
  return replays && profile.quirks.every((quirk) => QUIRKS.includes(quirk));
}

function isCustomRule(rule: unknown): boolean {
  if (!isRecord(rule) || !isString(rule.id) || !isString(rule.advice) || typeof rule.fix !== "function") return false;
  return [undefined, "keeps", "drops", "infers"].includes(rule.class as RuleClass);
}

export const REPAIR_CHECKS: Record<keyof RepairOptions, Check> = {
  strict: BOOLEAN,
  toolEffects: [
    'an object that gives tools "read", "write" or "destroy"',
    (value) => isRecord(value) && Object.values(value).every((effect) => EFFECTS.includes(effect as ToolEffect)),
  ],
  disableRules: listOf("rule ids", isString),
  rules: listOf('{ id, advice, fix }, with an optional class of "keeps", "drops" or "infers"', isCustomRule),
  aliases: ['an object such as { path: ["location"] }', isAliases],
  toolAliases: [
    'an object such as { read: { path: ["location"] } }',
    (value) => isRecord(value) && Object.values(value).every(isAliases),
  ],
  nameAliases: ['an object such as { bash: ["shell"] }', isAliases],
  exemptTools: TOOL_NAMES,
  profiles: listOf(
    `{ model: RegExp, quirks }, with quirks from ${QUIRKS.join(", ")} and an optional replayRecovered of "call" or "text"`,
    isProfile,
  ),
  limits: LIMITS,
};

export function repairSettings(options: RepairOptions): RepairSettings {
  const custom = (options.rules ?? []).map(fromCustomRule);
  const ids = [...RULE_IDS, ...custom.map((rule) => rule.id)];
  const disabled = new Set(options.disableRules);
  for (const id of disabled) {
    if (!ids.includes(id)) throw optionError(`disableRules has no rule "${id}". The rules are ${ids.join(", ")}`);
  }
  const active = [...custom, ...RULES].filter((rule) => !disabled.has(rule.id));
  const byKind = (...triggers: Rule["on"][]): Record<ValueKind, Rule[]> => {
    const on = (...more: Rule["on"][]): Rule[] => active.filter((rule) => [...triggers, ...more].includes(rule.on));
    return {
      strays: on("strays", "object"),
      object: on("object"),
      string: on("string"),
      digits: on("digits"),
      other: on(),
    };
  };
  const forTools = Object.entries(options.toolAliases ?? {});
  return {
    strict: options.strict ?? false,
    toolEffects: new Map(Object.entries(options.toolEffects ?? {})),
    disabled,
    rules: { match: byKind("any"), mismatch: byKind("any", "mismatch") },
    aliases: aliasTable(options.aliases),
    toolAliases: new Map(forTools.map(([tool, aliases]) => [tool, aliasTable(options.aliases, aliases)])),
    nameAliases: options.nameAliases,
    exempt: new Set(options.exemptTools),
    profiles: options.profiles ?? modelProfiles,
    limits: resolveLimits(options.limits),
  };
}
