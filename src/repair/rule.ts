import type { Quirk } from "../base/profiles.js";
import type { Json, JsonObject } from "../json/value.js";
import type { Place } from "../schema/place.js";
import type { Shape } from "../schema/shape.js";
import type { AliasTable } from "./aliases.js";

/** One value in a call's arguments, and what the schema asks of it. A union is offered one alternative at a time. */
export interface Site<Value extends Json = Json> {
  readonly value: Value;
  readonly shape: Shape;
  readonly place: Place | undefined;
  /** The object that holds the value, if it is a field. */
  readonly holder: JsonObject | undefined;
  /** The keys of an object that its shape doesn't declare. */
  readonly strays: readonly string[];
  readonly call: CallContext;
}

export interface CallContext {
  readonly toolName: string;
  readonly modelId: string;
  readonly aliases: AliasTable;
  readonly maxDepth: number;
  /** The text of each object and array, as it was sent. */
  readonly sources: Map<Json, string>;
  hasQuirk(quirk: Quirk): boolean;
  /** What `value` would be at this field of the site, once repaired. Nothing, if it can't be made valid there. */
  asField(site: Site, key: string, value: Json): Json | typeof OMIT | undefined;
}

/** As a fix's value: leave the field out. */
export const OMIT = Symbol("omit");

export interface Fix {
  readonly value: Json | typeof OMIT;
  /** What changed, in words, when "sent this value, ran that one" doesn't say it well. */
  readonly changes?: readonly string[];
}

interface RuleOn<Trigger, Value extends Json> {
  /** Stable: users name it in options and read it in events. */
  readonly id: string;
  /** What the model should send next time. */
  readonly advice: string;
  readonly on: Trigger;
  /** Returns nothing unless exactly one reading fits. */
  fix(site: Site<Value>): Fix | undefined;
}

/**
 * `mismatch` rules see a value that its shape rejects. The others also see valid input, so they must be narrow:
 * `strays` rules an object with undeclared keys, `object` and `string` rules every such value, `any` rules all.
 */
export type Rule =
  RuleOn<"mismatch" | "any", Json> | RuleOn<"strays" | "object", JsonObject> | RuleOn<"string", string>;

/** One change that was made, for the note and the event. */
export interface Repair {
  readonly rule: string;
  readonly advice: string;
  readonly place?: Place | undefined;
  readonly change: string | { readonly sent: Json; readonly ran: Json | typeof OMIT };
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
