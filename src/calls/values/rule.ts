import type { Quirk } from "../../base/profiles.js";
import type { ToolEffect } from "../../base/tool.js";
import { type Digits, equal, type Json, type JsonObject } from "../../json/value.js";
import type { Place } from "../../schema/place.js";
import type { Shape } from "../../schema/shape.js";
import type { AliasTable } from "./aliases.js";

/** One value in a call's arguments, and what the schema asks of it. A union is offered one alternative at a time. */
export interface Site<Value extends Json = Json> {
  readonly value: Value;
  readonly shape: Shape;
  readonly place: Place | undefined;
  /** The object that holds the value, if it is a field. */
  readonly holder: JsonObject | undefined;
  /** The keys of an object. */
  readonly keys: readonly string[];
  /** The keys of an object that its shape doesn't declare. */
  readonly strays: readonly string[];
  readonly call: CallContext;
}

export interface CallContext {
  readonly toolName: string;
  readonly effect: ToolEffect;
  readonly modelId: string;
  readonly aliases: AliasTable;
  readonly maxDepth: number;
  /** The text of each object and array, as it was sent. */
  readonly sources: Map<Json, string>;
  /** The client rejects `5000.0` for any number, and not only for an integer. */
  readonly wholeNumbers: boolean;
  /** The whole input is known to be valid. */
  readonly isValid: boolean;
  hasQuirk(quirk: Quirk): boolean;
  /** Whether the whole value is valid, its fields and items included. */
  accepts(value: Json, shape: Shape): boolean;
  /** What `value` would be at this field of the site, once repaired. Nothing, if it can't be made valid there. */
  asField(site: Site, key: string, value: Json): Mended | undefined;
}

/** As a fix's value: leave the field out. */
export const OMIT = Symbol("omit");

export type Mended = Json | typeof OMIT;

export const agree = (a: Mended, b: Mended): boolean => (a === OMIT || b === OMIT ? a === b : equal(a, b));

/**
 * What a repair loses, which decides the tools that it may act on:
 * - `keeps` changes only the form.
 * - `drops` leaves out a placeholder, such as a `null` in an optional field.
 * - `infers` takes the likely meaning, and so acts only on tools that read.
 */
export type RuleClass = "keeps" | "drops" | "infers";

export interface Dropped {
  readonly place: Place | undefined;
  readonly value: Json;
}

/** What a fix does to the values that were sent, apart from moving them. Any other loss declines the call. */
export interface Account {
  /** Values that it writes in another form. */
  readonly converts?: { readonly from: readonly Json[]; readonly to: readonly Json[] };
  /** Values that it leaves out because the call holds them twice. */
  readonly copies?: readonly Json[];
  /** Values that it leaves out because they describe the call and are no argument, such as the tool's name. */
  readonly labels?: readonly Json[];
  /** Placeholders that it leaves out. */
  readonly drops?: readonly Dropped[];
  /** It makes a list of a value that stood alone. */
  readonly makesList?: boolean;
}

export interface Fix extends Account {
  readonly value: Mended;
  /** For a fix that loses more than its rule's class says. */
  readonly class?: RuleClass | undefined;
  /** What changed, in words, when "sent this value, ran that one" doesn't say it well. */
  readonly changes?: readonly string[];
}

/** The fix that writes a value in another form. */
export function convert(sent: Json, value: Json, ruleClass?: RuleClass): Fix {
  return { value, class: ruleClass, converts: { from: [sent], to: [value] } };
}

interface RuleOn<Trigger, Value extends Json> {
  /** Stable: users name it in options and read it in events. */
  readonly id: string;
  /** What the model should send next time. */
  readonly advice: string;
  /** Only a user's rule may be `exempt`. */
  readonly class: RuleClass | "exempt";
  readonly on: Trigger;
  /** Returns nothing unless exactly one reading fits. */
  fix(site: Site<Value>): Fix | undefined;
}

/**
 * `mismatch` rules see a value that its shape rejects. The others also see valid input, so they must be narrow:
 * `strays` rules an object with undeclared keys, `object` and `string` rules every such value, and `digits` rules a
 * number that isn't written in its shortest form. `any` is for users' rules, which see every value once.
 */
export type Rule =
  | RuleOn<"mismatch" | "any", Json>
  | RuleOn<"strays" | "object", JsonObject>
  | RuleOn<"string", string>
  | RuleOn<"digits", Digits>;

/** One change that was made, for the note, the event and the check of what was lost. */
export interface Repair {
  readonly rule: string;
  readonly advice: string;
  readonly class: Rule["class"];
  readonly place?: Place | undefined;
  readonly change: string | { readonly sent: Json; readonly ran: Mended };
  /** A fix that makes several changes gives its account with the first. */
  readonly account?: Account | undefined;
}

/** The object fails its shape on its keys alone. Rules that restructure it wait for this. */
export function hasWrongKeys({ value, shape, strays }: Site<JsonObject>): boolean {
  if (shape.extraKeys === "closed" && strays.length > 0) return true;
  for (const key of shape.required) if (!Object.hasOwn(value, key)) return true;
  return false;
}

export function isNullWord(value: Json): boolean {
  return value === "null" || value === "None";
}
