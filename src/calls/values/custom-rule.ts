import { LimitError } from "../../base/limits.js";
import {
  equal,
  isEmpty,
  isHazardous,
  isObject,
  isRecord,
  type Json,
  type JsonValue,
  parseStrict,
  plain,
  without,
} from "../../json/value.js";
import { keysOf } from "../../schema/place.js";
import { convert, type Fix, OMIT, type Rule, type RuleClass, type Site } from "./rule.js";

/** One value in a call's arguments, as a custom rule sees it. */
export interface RuleContext {
  /** A copy, so changing it does nothing. */
  readonly value: JsonValue;
  /** Where it sits, such as `["edits", 0, "oldText"]`. Empty for the arguments as a whole. */
  readonly path: readonly (string | number)[];
  /** The JSON Schema for this value, with `$ref` followed. Several schemas for one value come as an `allOf`. */
  readonly schema: Readonly<Record<string, unknown>>;
  readonly toolName: string;
  readonly modelId: string;
  /** Whether a value, this one or a replacement, is valid here, with all its fields and items. */
  fits(value: JsonValue): boolean;
}

export interface CustomRule {
  readonly id: string;
  /** What the model should send next time. */
  readonly advice: string;
  /** What the rule loses. With a class, it is held to the tool's effect as built-in rules are. Without, it is exempt. */
  readonly class?: RuleClass;
  /** Returns the replacement, `{ value: undefined }` to leave the field out, or nothing to pass. It acts once on a value. */
  fix(context: RuleContext): { value: JsonValue | undefined } | undefined;
}

/** A user's rule threw. */
export class RuleError extends Error {
  constructor(
    readonly rule: string,
    cause: unknown,
  ) {
    super(`The rule "${rule}" threw.`, { cause });
  }
}

export function fromCustomRule(rule: CustomRule): Rule {
  return {
    id: rule.id,
    advice: rule.advice,
    class: rule.class ?? "exempt",
    on: "any",
    fix(site) {
      try {
        const value = replacement(rule, site);
        return value === undefined ? undefined : accountFor(value, site);
      } catch (error) {
        throw error instanceof LimitError ? error : new RuleError(rule.id, error);
      }
    },
  };
}

function replacement(rule: CustomRule, { value, shape, place, call }: Site): Fix["value"] | undefined {
  const { toolName, modelId } = call;
  const fits = (candidate: JsonValue): boolean => call.accepts(candidate, shape);
  const fix: unknown = rule.fix({
    value: plain(value),
    path: keysOf(place),
    schema: shape.schema,
    toolName,
    modelId,
    fits,
  });
  if (!fix) return undefined;
  if (!isRecord(fix) || !("value" in fix) || fix.value instanceof Promise) {
    // Nobody else holds the promise, so its rejection would go unhandled.
    Promise.resolve(isRecord(fix) ? (fix.value ?? fix) : fix).catch(() => {});
    throw new TypeError("A rule returns { value } or nothing, and is not async.");
  }
  if (fix.value === undefined) return typeof place?.key === "string" ? OMIT : undefined;
  const fixed: Json = parseStrict(JSON.stringify(fix.value)) ?? null;
  return isHazardous(fixed, call.maxDepth) || equal(fixed, plain(value)) ? undefined : fixed;
}

/** A user's rule gives no account, so it is read from the result: a placeholder whose key has gone was dropped. */
function accountFor(value: Fix["value"], { value: sent, shape, place }: Site): Fix {
  if (value === OMIT) return { value, drops: [{ place, value: sent }] };
  if (!isObject(sent) || !isObject(value)) return convert(sent, value);
  const gone = Object.keys(sent).filter((key) => !Object.hasOwn(value, key) && isEmpty(sent[key]));
  const drops = gone.map((key) => ({ place: { parent: place, key, within: shape }, value: sent[key] ?? null }));
  return { ...convert(without(sent, gone), value), drops };
}
