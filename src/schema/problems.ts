import { isObject, type Json } from "../json/value.js";
import { describe, expectation, meets } from "./bounds.js";
import type { Checker } from "./checker.js";
import type { Place } from "./place.js";
import { type Shape, typeOf } from "./shape.js";

export interface Problem {
  readonly kind: "missing" | "wrong" | "unknown-key";
  readonly place: Place | undefined;
  readonly expected: string;
  readonly value?: Json | undefined;
  /** A validator's own words. They may quote the value, so they are for the model alone. */
  readonly message?: string;
}

/** What is expected, where only a validator's message can say. */
export const BY_VALIDATOR = "a value that the tool's validator accepts";

const MAX_PROBLEMS = 20;

/** Why a value fails its shape, and which of its keys the tool doesn't know. */
export function findProblems(root: Json, rootShape: Shape, checker: Checker, most = MAX_PROBLEMS): Problem[] {
  const problems: Problem[] = [];
  const add = (problem: Problem): void => void (problems.length < most && problems.push(problem));

  function visit(value: Json, shape: Shape, place: Place | undefined): void {
    checker.step();
    if (problems.length >= most || shape.isFree || shape.excuses(value)) return;
    const wrong = (expected: string): void => add({ kind: "wrong", place, expected, value });
    if (shape.branches) {
      const before = problems.length;
      const branch = closestBranch(value, shape, checker);
      if (branch) visit(value, branch, place);
      if (problems.length === before && !checker.accepts(value, shape)) wrong(describe(shape));
      return;
    }
    if (!meets(value, shape)) wrong(expectation(value, shape));
    if (!shape.admits(typeOf(value))) return;
    if (Array.isArray(value)) {
      for (const [key, item] of value.entries()) visit(item, shape.item(key), { parent: place, key, within: shape });
    } else if (isObject(value)) {
      for (const key of shape.required) {
        if (Object.hasOwn(value, key)) continue;
        add({ kind: "missing", place: { parent: place, key, within: shape }, expected: describe(shape.field(key)) });
      }
      for (const [key, item] of Object.entries(value)) {
        const child = { parent: place, key, within: shape };
        if (isUnknownKey(shape, key, item))
          add({ kind: "unknown-key", place: child, expected: "no such key", value: item });
        else visit(item, shape.field(key), child);
      }
    }
    const keyword = checker.unmetCondition(value, shape);
    if (keyword) wrong(`a value that meets the schema's "${keyword}"`);
  }

  visit(root, rootShape, undefined);
  return problems;
}

/** A key that the schema forbids, or one that it doesn't mention and that holds a value. */
export function isUnknownKey(shape: Shape, key: string, value: Json): boolean {
  if (shape.declared.has(key)) return false;
  if (shape.extraKeys === "unmentioned") return value !== null && value !== "";
  return shape.field(key).types === 0;
}

/** The alternative that the model most likely aimed at: one that fits, or else the one with the most fields right. */
function closestBranch(value: Json, union: Shape, checker: Checker): Shape | undefined {
  const score = (shape: Shape): number => {
    let points = checker.accepts(value, shape) ? 1e6 : 0;
    for (const [key, item] of isObject(value) ? Object.entries(value) : []) {
      if (!shape.declared.has(key)) continue;
      const field = shape.field(key);
      points += checker.accepts(item, field) ? (field.options ? 100 : 2) : 1;
    }
    return points;
  };
  const candidates = union.alternatives().filter((shape) => shape.admits(typeOf(value)));
  const [best, next] = candidates.map((shape) => ({ shape, points: score(shape) })).sort((a, b) => b.points - a.points);
  return best && (best.points > 0 || !next) ? best.shape : undefined;
}
