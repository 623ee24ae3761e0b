import { LimitError } from "../base/limits.js";
import { isObject, isRecord, type Json, type JsonObject } from "../json/value.js";
import { meets } from "./bounds.js";
import type { Shape } from "./shape.js";

const BASE_STEPS = 200_000;
const STEPS_PER_CHARACTER = 100;
const MAX_NESTED_SUBSCHEMAS = 400;

/** Validates the values of one call. Its memo and step count keep nested unions from taking exponential time. */
export class Checker {
  private steps: number;
  private nesting = 0;
  private unions: Map<Json, Map<Shape, boolean>> | undefined;

  constructor(inputLength: number) {
    this.steps = BASE_STEPS + STEPS_PER_CHARACTER * inputLength;
  }

  step(): void {
    if (--this.steps < 0) throw new LimitError("work");
  }

  /** Unions and conditions use the stack without going any deeper into the value, so they have their own bound. */
  enter(): void {
    if (++this.nesting > MAX_NESTED_SUBSCHEMAS) throw new LimitError("depth");
  }

  leave(): void {
    this.nesting--;
  }

  accepts(value: Json, shape: Shape): boolean {
    this.step();
    if (shape.excuses(value)) return true;
    const { branches } = shape;
    if (branches) return this.acceptsUnion(value, shape, branches);
    if (!meets(value, shape)) return false;
    if (shape.isFree) return true;
    if (Array.isArray(value)) {
      for (let index = 0; index < value.length; index++) {
        if (!this.accepts(value[index] ?? null, shape.item(index))) return false;
      }
    } else if (isObject(value)) {
      for (const key of shape.required) if (!Object.hasOwn(value, key)) return false;
      for (const key of Object.keys(value)) if (!this.accepts(value[key] ?? null, shape.field(key))) return false;
    }
    return shape.conditions.length === 0 || this.unmetCondition(value, shape) === undefined;
  }

  /** The keyword, such as `not` or `if`, whose subschema the value fails. */
  unmetCondition(value: Json, shape: Shape): string | undefined {
    this.enter();
    const holds = (item: Json, schema: unknown): boolean => this.accepts(item, shape.related(schema));
    let unmet: string | undefined;
    for (const part of shape.conditions) {
      if (part.not !== undefined && holds(value, part.not)) unmet = "not";
      else if (part.if !== undefined && !holds(value, holds(value, part.if) ? part.then : part.else)) unmet = "if";
      else if (Array.isArray(value) && part.contains !== undefined && part.minContains !== 0) {
        if (!value.some((item) => holds(item, part.contains))) unmet = "contains";
      } else if (isObject(value)) {
        if (!Object.keys(value).every((key) => holds(key, part.propertyNames))) unmet = "propertyNames";
        else if (!meetsDependencies(value, part, holds)) unmet = "dependencies";
      }
    }
    this.leave();
    return unmet;
  }

  private acceptsUnion(value: Json, shape: Shape, branches: readonly Shape[]): boolean {
    let memo: Map<Shape, boolean> | undefined;
    if (typeof value === "object" && value !== null) {
      this.unions ??= new Map();
      memo = this.unions.get(value) ?? new Map();
      this.unions.set(value, memo);
    }
    const known = memo?.get(shape);
    if (known !== undefined) return known;
    let matches = 0;
    this.enter();
    for (const branch of branches) {
      if (this.accepts(value, branch) && ++matches === (shape.exclusive ? 2 : 1)) break;
    }
    this.leave();
    memo?.set(shape, matches === 1);
    return matches === 1;
  }
}

function meetsDependencies(
  value: JsonObject,
  part: Readonly<Record<string, unknown>>,
  holds: (value: Json, schema: unknown) => boolean,
): boolean {
  const dependencies = [part.dependencies, part.dependentRequired, part.dependentSchemas].filter(isRecord);
  return dependencies
    .flatMap((byKey) => Object.entries(byKey))
    .filter(([key]) => Object.hasOwn(value, key))
    .every(([, needs]) =>
      Array.isArray(needs)
        ? needs.every((key) => typeof key !== "string" || Object.hasOwn(value, key))
        : holds(value, needs),
    );
}
