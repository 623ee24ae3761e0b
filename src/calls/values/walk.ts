import { LimitError } from "../../base/limits.js";
import { hasQuirk, type Quirk } from "../../base/profiles.js";
import type { ToolDefinition, ToolEffect } from "../../base/tool.js";
import { Digits, isObject, type Json, type JsonObject, setOwn } from "../../json/value.js";
import { meets } from "../../schema/bounds.js";
import type { Checker } from "../../schema/checker.js";
import type { Place } from "../../schema/place.js";
import { isUnknownKey } from "../../schema/problems.js";
import { ARRAY, OBJECT, type Shape } from "../../schema/shape.js";
import type { RepairSettings, ValueKind } from "../options.js";
import { effectOf } from "../safety/effects.js";
import { type Act, hasActed } from "./acts.js";
import type { AliasTable } from "./aliases.js";
import { type CallContext, type Fix, type Mended, OMIT, type Repair, type Rule, type Site } from "./rule.js";
import { cheapest, type Trial, Trials } from "./trials.js";

const MAX_FIXES_PER_VALUE = 16;
const NO_KEYS: readonly string[] = [];

/** Walks one call's arguments beside their schema, and lets the rules fix what they can. */
export class Walk implements CallContext {
  repairs: Repair[] = [];
  unknownKeys = 0;
  /** Some object lacks a declared field, so this model doesn't send a placeholder for every field that it leaves unused. */
  omitsField = false;
  readonly toolName: string;
  readonly effect: ToolEffect;
  readonly aliases: AliasTable;
  readonly maxDepth: number;
  wholeNumbers = false;
  isValid = false;
  /** The walk met a number. `JSON.parse` doesn't say how one was written. */
  sawNumber = false;
  #depth = 0;
  /** What users' rules did to the values that the walk is now inside. */
  readonly #acts: Act[] = [];
  #trials: Trials | undefined;
  readonly #settings: RepairSettings;
  readonly #checker: Checker;

  constructor(
    settings: RepairSettings,
    checker: Checker,
    tool: ToolDefinition,
    readonly modelId: string,
    readonly sources: Map<Json, string> = new Map(),
  ) {
    this.#settings = settings;
    this.#checker = checker;
    this.toolName = tool.name;
    this.effect = effectOf(tool, settings.toolEffects);
    this.aliases = settings.toolAliases.get(tool.name) ?? settings.aliases;
    this.maxDepth = settings.limits.depth;
  }

  hasQuirk(quirk: Quirk): boolean {
    return hasQuirk(this.#settings.profiles, this.modelId, quirk);
  }

  accepts(value: Json, shape: Shape): boolean {
    return this.#checker.accepts(value, shape);
  }

  asField({ shape, place, value: holder }: Site, key: string, value: Json): Mended | undefined {
    const at = { parent: place, key, within: shape };
    const trial = this.#attempt(value, shape.field(key), at, isObject(holder) ? holder : undefined);
    return trial.valid ? trial.value : undefined;
  }

  /** The value with every fix that applies. It is the same object if none does, and it may still be invalid. */
  mend(sent: Json, shape: Shape, place?: Place, holder?: JsonObject): Mended {
    this.#checker.step();
    if (shape.isFree || (sent === null && shape.nullable)) return sent;
    const known = this.#trials?.get(sent, shape, place);
    if (known) return this.#adopt(known);
    if (shape.branches) return this.#mendUnion(sent, shape, place, holder);

    const earlierActs = this.#acts.length;
    const fixed = this.#applyFixes(sent, shape, place, holder);
    const value = Array.isArray(fixed) || isObject(fixed) ? this.#mendChildren(fixed, shape, place, holder) : fixed;
    while (this.#acts.length > earlierActs) this.#acts.pop();
    return value;
  }

  #applyFixes(sent: Json, shape: Shape, place?: Place, holder?: JsonObject): Mended {
    let value: Mended = sent;
    for (let fixes = 0; fixes < MAX_FIXES_PER_VALUE && value !== OMIT; fixes++) {
      const fix = this.#firstFix(value, shape, place, holder);
      if (!fix) break;
      value = fix.value;
    }
    return value;
  }

  #firstFix(value: Json, shape: Shape, place?: Place, holder?: JsonObject): Fix | undefined {
    if (typeof value === "number") this.sawNumber = true;
    const isMismatch = !meets(value, shape);
    const object = isObject(value) && shape.admits(OBJECT) ? value : undefined;
    const keys = object ? Object.keys(object) : NO_KEYS;
    const strays = straysAmong(keys, shape);
    const kind = object ? objectKind(strays) : scalarKind(value);
    const site: Site = { value, shape, place, holder, keys, strays, call: this };

    for (const rule of this.#settings.rules[isMismatch ? "mismatch" : "match"][kind]) {
      if (rule.on === "any" && hasActed(this.#acts, rule, site)) continue;
      // The lists are sorted by the kind of value that each rule takes.
      const fix = (rule as Rule & { on: "any" }).fix(site);
      if (!fix) continue;
      this.#record(rule, site, fix);
      return fix;
    }
    return undefined;
  }

  #record(rule: Rule, site: Site, fix: Fix): void {
    if (rule.on === "any") this.#acts.push({ rule, site, ran: fix.value });
    const changes: readonly Repair["change"][] = fix.changes ?? [{ sent: site.value, ran: fix.value }];
    const ruleClass = fix.class ?? rule.class;
    let account: Fix | undefined = fix;
    for (const change of changes) {
      this.repairs.push({ rule: rule.id, advice: rule.advice, class: ruleClass, place: site.place, change, account });
      account = undefined;
    }
  }

  #mendChildren(value: Json, shape: Shape, place?: Place, holder?: JsonObject): Mended {
    if (++this.#depth > this.maxDepth + 1) throw new LimitError("depth");
    let mended: Mended = value;
    if (Array.isArray(value) && shape.admits(ARRAY)) mended = this.#mendItems(value, shape, place);
    else if (isObject(value) && shape.admits(OBJECT)) {
      this.omitsField ||= lacksField(value, shape);
      mended = this.#mendFields(value, shape, place, holder);
    }
    this.#depth--;
    return mended;
  }

  #mendItems(items: Json[], shape: Shape, parent?: Place): Json[] {
    let result = items;
    for (let key = 0; key < items.length; key++) {
      const item = this.mend(items[key] ?? null, shape.item(key), { parent, key, within: shape });
      if (item === items[key] || item === OMIT) continue;
      if (result === items) result = [...items];
      result[key] = item;
    }
    return result;
  }

  /** On a second pass over an object, `settled` holds the fields that the first has mended. */
  #mendFields(object: JsonObject, shape: Shape, parent?: Place, holder?: JsonObject, settled?: JsonObject): Mended {
    let changes: Map<string, Mended> | undefined;
    let unknownKeys = 0;
    for (const key of Object.keys(object)) {
      const sent = object[key] ?? null;
      const isUnknown = isUnknownKey(shape, key, sent);
      if (isUnknown) unknownKeys++;
      if (isUnknown || settled?.[key] === sent) continue;
      const value = this.mend(sent, shape.field(key), { parent, key, within: shape }, object);
      if (value !== sent) changes = (changes ?? new Map()).set(key, value);
    }
    const result = changes ? withChanges(object, changes) : object;
    // A dropped placeholder frees its field for an alias.
    const mayBeFreed = unknownKeys > 0 && changes && [...changes.values()].includes(OMIT);
    const freed = mayBeFreed ? this.#applyFixes(result, shape, parent, holder) : result;
    if (freed !== result && isObject(freed)) return this.#mendFields(freed, shape, parent, holder, result);
    this.unknownKeys += unknownKeys;
    return freed;
  }

  /** Takes the alternative that needs the fewest changes. Two that tie with different results leave the value alone. */
  #mendUnion(value: Json, union: Shape, place?: Place, holder?: JsonObject): Mended {
    const branches = union.branches ?? [];
    this.#checker.enter();
    const accepting = branches.filter((branch) => this.#checker.accepts(value, branch));
    const trials = (accepting.length > 0 ? accepting : branches)
      .map((branch) => this.#attempt(value, branch, place, holder))
      .filter((trial) => trial.valid);
    this.#checker.leave();
    const best = cheapest(trials);
    return best ? this.#adopt(best) : value;
  }

  /** Mends without recording anything. */
  #attempt(sent: Json, shape: Shape, place?: Place, holder?: JsonObject): Trial {
    const known = this.#trials?.get(sent, shape, place);
    if (known) return known;
    const { repairs, unknownKeys, omitsField } = this;
    this.repairs = [];
    this.unknownKeys = 0;
    this.omitsField = false;
    const value: Mended = this.mend(sent, shape, place, holder);
    const valid = value === OMIT || this.#checker.accepts(value, shape);
    const trial: Trial = {
      value,
      valid,
      repairs: this.repairs,
      unknownKeys: this.unknownKeys,
      omitsField: this.omitsField,
    };
    this.repairs = repairs;
    this.unknownKeys = unknownKeys;
    this.omitsField = omitsField;
    this.#trials ??= new Trials();
    this.#trials.add(sent, shape, place, trial);
    return trial;
  }

  #adopt(trial: Trial): Mended {
    for (const repair of trial.repairs) this.repairs.push(repair);
    this.unknownKeys += trial.unknownKeys;
    this.omitsField ||= trial.omitsField;
    return trial.value;
  }
}

/** Built anew, since `delete` would leave an object that is slow to read and to write out. */
function withChanges(object: JsonObject, changes: ReadonlyMap<string, Mended>): JsonObject {
  const result: JsonObject = {};
  for (const key of Object.keys(object)) {
    const value = changes.has(key) ? changes.get(key) : object[key];
    if (value !== OMIT) setOwn(result, key, value as Json);
  }
  return result;
}

function lacksField(object: JsonObject, { declared }: Shape): boolean {
  for (const field of declared) if (!Object.hasOwn(object, field)) return true;
  return false;
}

const objectKind = (strays: readonly string[]): ValueKind => (strays.length > 0 ? "strays" : "object");

function scalarKind(value: Json): ValueKind {
  if (typeof value === "string") return "string";
  return value instanceof Digits ? "digits" : "other";
}

function straysAmong(keys: readonly string[], shape: Shape): readonly string[] {
  if (keys.length === 0 || (shape.declared.size === 0 && shape.extraKeys !== "closed")) return NO_KEYS;
  return keys.filter((key) => !shape.declared.has(key));
}
