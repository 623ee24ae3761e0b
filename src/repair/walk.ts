import { LimitError } from "../base/limits.js";
import { hasQuirk, type Quirk } from "../base/profiles.js";
import { equal, isObject, type Json, type JsonObject, setOwn } from "../json/value.js";
import { meets } from "../schema/bounds.js";
import type { Checker } from "../schema/checker.js";
import { fieldName, isOptional, type Place } from "../schema/place.js";
import { isUnknownKey } from "../schema/problems.js";
import { ARRAY, OBJECT, type Shape } from "../schema/shape.js";
import type { AliasTable } from "./aliases.js";
import type { RepairSettings } from "./options.js";
import { type CallContext, type Fix, OMIT, type Repair, type Rule, type Site } from "./rule.js";

type Mended = Json | typeof OMIT;

interface Trial {
  readonly value: Mended;
  readonly valid: boolean;
  readonly repairs: readonly Repair[];
  readonly unknownKeys: number;
}

const MAX_FIXES_PER_VALUE = 16;
const NO_KEYS: readonly string[] = [];

/** Walks one call's arguments beside their schema, and lets the rules fix what they can. */
export class Walk implements CallContext {
  repairs: Repair[] = [];
  unknownKeys = 0;
  readonly aliases: AliasTable;
  readonly maxDepth: number;
  /** Says that the tool's own validator accepts the value at a place, whatever the JSON Schema says. */
  vouchesFor: ((place: Place | undefined) => boolean) | undefined;
  private depth = 0;
  private trials: Map<Json, { shape: Shape; field: string; trial: Trial }[]> | undefined;

  constructor(
    private readonly settings: RepairSettings,
    private readonly checker: Checker,
    readonly toolName: string,
    readonly modelId: string,
    readonly sources: Map<Json, string> = new Map(),
  ) {
    this.aliases = settings.toolAliases.get(toolName) ?? settings.aliases;
    this.maxDepth = settings.limits.depth;
  }

  hasQuirk(quirk: Quirk): boolean {
    return hasQuirk(this.settings.profiles, this.modelId, quirk);
  }

  asField({ shape, place, value: holder }: Site, key: string, value: Json): Mended | undefined {
    const at = { parent: place, key, within: shape };
    const trial = this.attempt(value, shape.field(key), at, isObject(holder) ? holder : undefined);
    return trial.valid ? trial.value : undefined;
  }

  /** The value with every fix that applies. It is the same object if none does, and it may still be invalid. */
  mend(sent: Json, shape: Shape, place?: Place, holder?: JsonObject): Mended {
    this.checker.step();
    if (shape.isFree || (sent === null && shape.nullable)) return sent;
    const known = this.trials && this.recall(sent, shape, place);
    if (known) return this.adopt(known);
    if (shape.branches) return this.mendUnion(sent, shape, place, holder);

    let value = sent;
    for (let fixes = 0; fixes < MAX_FIXES_PER_VALUE; fixes++) {
      const fix = this.firstFix(value, shape, place, holder);
      if (!fix) break;
      if (fix.value === OMIT) return OMIT;
      value = fix.value;
    }
    if (typeof value !== "object" || value === null) return value;

    if (++this.depth > this.maxDepth + 1) throw new LimitError("depth");
    if (Array.isArray(value)) value = shape.admits(ARRAY) ? this.mendItems(value, shape, place) : value;
    else if (isObject(value) && shape.admits(OBJECT)) value = this.mendFields(value, shape, place, holder);
    this.depth--;
    return value;
  }

  private firstFix(value: Json, shape: Shape, place?: Place, holder?: JsonObject): Fix | undefined {
    const { rules } = this.settings;
    const isMismatch = !meets(value, shape) && !this.vouchesFor?.(place);
    const object = isObject(value) && shape.admits(OBJECT) ? value : undefined;
    const strays = object ? straysOf(object, shape) : NO_KEYS;
    const kind = object ? (strays.length > 0 ? "strays" : "object") : typeof value === "string" ? "string" : "other";
    const site: Site = { value, shape, place, holder, strays, call: this };

    for (const rule of rules[isMismatch ? "mismatch" : "match"][kind]) {
      // The lists are sorted by the kind of value that each rule takes.
      const fix = (rule as Rule & { on: "any" }).fix(site);
      if (!fix) continue;
      const changes: readonly Repair["change"][] = fix.changes ?? [{ sent: value, ran: fix.value }];
      for (const change of changes) {
        this.repairs.push({ rule: rule.id, advice: rule.advice, place, change });
      }
      return fix;
    }
    return undefined;
  }

  private mendItems(items: Json[], shape: Shape, parent?: Place): Json[] {
    let result = items;
    for (let key = 0; key < items.length; key++) {
      const item = this.mend(items[key] ?? null, shape.item(key), { parent, key, within: shape });
      if (item === items[key] || item === OMIT) continue;
      if (result === items) result = [...items];
      result[key] = item;
    }
    return result;
  }

  private mendFields(object: JsonObject, shape: Shape, parent?: Place, holder?: JsonObject): Json {
    let result = object;
    let unknownKeys = 0;
    let omitted = false;
    for (const key of Object.keys(object)) {
      const sent = object[key] ?? null;
      if (isUnknownKey(shape, key, sent)) {
        unknownKeys++;
        continue;
      }
      const value = this.mend(sent, shape.field(key), { parent, key, within: shape }, object);
      if (value === sent) continue;
      if (result === object) result = { ...object };
      omitted ||= value === OMIT;
      if (value === OMIT) delete result[key];
      else setOwn(result, key, value);
    }
    // A dropped placeholder frees its field for an alias.
    const freed = omitted && straysOf(result, shape).length > 0 && this.firstFix(result, shape, parent, holder)?.value;
    if (isObject(freed)) return this.mend(freed, shape, parent, holder) as Json;
    this.unknownKeys += unknownKeys;
    return result;
  }

  /** Takes the alternative that needs the fewest changes. Two that tie with different results leave the value alone. */
  private mendUnion(value: Json, union: Shape, place?: Place, holder?: JsonObject): Mended {
    const branches = union.branches ?? [];
    this.checker.enter();
    const accepting = branches.filter((branch) => this.checker.accepts(value, branch));
    const trials = (accepting.length > 0 ? accepting : branches)
      .map((branch) => this.attempt(value, branch, place, holder))
      .filter((trial) => trial.valid);
    this.checker.leave();
    const cost = (trial: Trial): number => trial.repairs.length + 2 * trial.unknownKeys;
    const least = Math.min(...trials.map(cost));
    const [best, ...tied] = trials.filter((trial) => cost(trial) === least);
    const agree = (a: Mended, b: Mended): boolean => (a === OMIT || b === OMIT ? a === b : equal(a, b));
    return best && tied.every((trial) => agree(trial.value, best.value)) ? this.adopt(best) : value;
  }

  /** Mends without recording anything. Objects are remembered, or nested unions would take exponential time. */
  private attempt(sent: Json, shape: Shape, place?: Place, holder?: JsonObject): Trial {
    const known = this.recall(sent, shape, place);
    if (known) return known;
    const { repairs, unknownKeys } = this;
    this.repairs = [];
    this.unknownKeys = 0;
    const value: Mended = this.mend(sent, shape, place, holder);
    const valid = value === OMIT || this.checker.accepts(value, shape);
    const trial: Trial = { value, valid, repairs: this.repairs, unknownKeys: this.unknownKeys };
    this.repairs = repairs;
    this.unknownKeys = unknownKeys;
    if (typeof sent === "object" && sent !== null) {
      this.trials ??= new Map();
      const earlier = this.trials.get(sent) ?? [];
      earlier.push({ shape, field: fieldId(place), trial });
      this.trials.set(sent, earlier);
    }
    return trial;
  }

  private recall(value: Json, shape: Shape, place?: Place): Trial | undefined {
    return this.trials?.get(value)?.find((entry) => entry.shape === shape && entry.field === fieldId(place))?.trial;
  }

  private adopt(trial: Trial): Mended {
    for (const repair of trial.repairs) this.repairs.push(repair);
    this.unknownKeys += trial.unknownKeys;
    return trial.value;
  }
}

/** All that rules read from a place. */
const fieldId = (place?: Place): string => `${typeof place?.key}${isOptional(place)}${fieldName(place)}`;

function straysOf(object: JsonObject, shape: Shape): readonly string[] {
  if (shape.declared.size === 0 && shape.extraKeys !== "closed") return NO_KEYS;
  return Object.keys(object).filter((key) => !shape.declared.has(key));
}
