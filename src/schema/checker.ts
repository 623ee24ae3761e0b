import { LimitError } from "../base/limits.js";
import { isObject, type Json } from "../json/value.js";
import { boundsThatSay, meets } from "./bounds.js";
import { type Holds, type Unmet, unmetIn } from "./conditions.js";
import { testPattern } from "./pattern.js";
import type { Shape } from "./shape.js";

const BASE_STEPS = 200_000;
const STEPS_PER_CHARACTER = 100;
const MAX_NESTED_SUBSCHEMAS = 400;

/** Validates the values of one call. Its memo and step count keep nested unions from taking exponential time. */
export class Checker {
  #steps: number;
  #nesting = 0;
  #doubts = 0;
  #memo: Map<Json, Map<Shape, boolean>> | undefined;
  readonly #strict: boolean;

  /** Under `strict`, a value fails a pattern that can't be checked. Otherwise it passes. */
  constructor(inputLength: number, strict = false) {
    this.#strict = strict;
    this.#steps = BASE_STEPS + STEPS_PER_CHARACTER * inputLength;
  }

  step(): void {
    if (--this.#steps < 0) throw new LimitError("work");
  }

  /** Unions and conditions use the stack without going any deeper into the value, so they have their own bound. */
  enter(): void {
    if (++this.#nesting > MAX_NESTED_SUBSCHEMAS) throw new LimitError("depth");
  }

  leave(): void {
    this.#nesting--;
  }

  accepts(value: Json, shape: Shape): boolean {
    this.step();
    if (shape.excuses(value)) return true;
    if (!shape.branches && shape.conditions.length === 0) return this.#acceptsPlainly(value, shape);
    // A scalar has no insides to look at twice, unless unions are nested in conditions.
    if (shape.branches && shape.conditions.length === 0 && (typeof value !== "object" || value === null)) {
      return this.#acceptsUnion(value, shape, shape.branches);
    }

    this.#memo ??= new Map();
    const memo = this.#memo.get(value) ?? new Map<Shape, boolean>();
    const known = memo.get(shape);
    if (known !== undefined) return known;
    const doubts = this.#doubts;
    const accepts = shape.branches
      ? this.#acceptsUnion(value, shape, shape.branches)
      : this.#acceptsPlainly(value, shape) && !this.unmetCondition(value, shape);
    if (doubts === this.#doubts) this.#memo.set(value, memo.set(shape, accepts));
    return accepts;
  }

  /** The condition, such as `not` or `if`, that the value fails. */
  unmetCondition(value: Json, shape: Shape): Unmet | undefined {
    this.enter();
    const doubts = this.#doubts;
    const holds: Holds = (item, schema) => this.accepts(item, shape.related(schema));
    let unmet: Unmet | undefined;
    for (const part of shape.conditions) unmet ??= unmetIn(part, value, shape, holds);
    this.leave();
    // Under `not`, failing a pattern that can't be checked would be a way to pass.
    return unmet ?? (this.#doubts > doubts ? { keyword: "pattern" } : undefined);
  }

  /** Under `strict`: the value, or one of its keys, is under a pattern that can't be checked. */
  cannotCheck(value: Json, shape: Shape): boolean {
    if (!this.#strict) return false;
    const keys = shape.keyPatterns.length > 0 && isObject(value) ? Object.keys(value) : [];
    const isUnchecked = (key: string): boolean =>
      shape.keyPatterns.some((one) => testPattern(one, key, shape) === undefined);
    const cannot = keys.some(isUnchecked) || boundsThatSay(undefined, value, shape).length > 0;
    if (cannot) this.#doubts++;
    return cannot;
  }

  #acceptsPlainly(value: Json, shape: Shape): boolean {
    if (!meets(value, shape) || this.cannotCheck(value, shape)) return false;
    if (shape.isFree) return true;
    if (Array.isArray(value)) return value.every((item, index) => this.accepts(item, shape.item(index)));
    if (!isObject(value)) return true;
    for (const key of shape.required) if (!Object.hasOwn(value, key)) return false;
    for (const key of Object.keys(value)) if (!this.accepts(value[key] ?? null, shape.field(key))) return false;
    return true;
  }

  #acceptsUnion(value: Json, shape: Shape, branches: readonly Shape[]): boolean {
    let matches = 0;
    this.enter();
    for (const branch of branches) {
      if (this.accepts(value, branch) && ++matches === (shape.exclusive ? 2 : 1)) break;
    }
    this.leave();
    return matches === 1;
  }
}
