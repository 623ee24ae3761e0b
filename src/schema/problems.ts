import { isObject, type Json, type JsonObject, own } from "../json/value.js";
import { meets } from "./bounds.js";
import type { Checker } from "./checker.js";
import { demandsOn } from "./conditions.js";
import { choicesIn, choicesInsteadOf, inBrief } from "./expectation.js";
import { namesIn } from "./keywords.js";
import type { Place } from "./place.js";
import { type Shape, typeOf } from "./shape.js";

export interface Problem {
  readonly kind: "missing" | "wrong" | "unknown-key";
  readonly place: Place | undefined;
  /** In a few words. */
  readonly expected: string;
  /** Everything that would do, in full. Absent where only a validator's message can say. */
  readonly choices?: readonly string[];
  readonly value?: Json | undefined;
  /** A validator's own words. They may quote the value, so they are for the model alone. */
  readonly message?: string;
}

export const MAX_PROBLEMS = 20;

/** Why a value fails its shape, and which of its keys the tool doesn't know. */
export function findProblems(root: Json, shape: Shape, checker: Checker, most = MAX_PROBLEMS): Problem[] {
  const search = new Search(checker, most);
  search.visit(root, shape, undefined);
  return search.problems.slice(0, most);
}

/** A key that the schema forbids, or one that it doesn't mention and that holds a value. */
export function isUnknownKey(shape: Shape, key: string, value: Json): boolean {
  if (shape.declared.has(key)) return false;
  if (shape.extraKeys === "unmentioned") return value !== null && value !== "";
  return shape.field(key).types === 0;
}

class Search {
  readonly problems: Problem[] = [];
  readonly #checker: Checker;
  readonly #most: number;

  constructor(checker: Checker, most: number) {
    this.#checker = checker;
    this.#most = most;
  }

  /** `beside` holds other shapes that the value has, whose keys are known too. */
  visit(value: Json, shape: Shape, place: Place | undefined, beside: readonly Shape[] = []): void {
    this.#checker.step();
    if (this.problems.length >= this.#most || shape.isFree || shape.excuses(value)) return;
    if (shape.branches) {
      this.#visitUnion(value, shape, place, beside);
      return;
    }
    const before = this.problems.length;
    if (!meets(value, shape)) this.#add(value, place, choicesInsteadOf(value, shape));
    else if (this.#checker.cannotCheck(value, shape)) this.#add(value, place, ["a value whose pattern can be checked"]);
    if (!shape.admits(typeOf(value))) return;
    if (isObject(value)) this.#visitFields(value, shape, place, beside);
    if (Array.isArray(value)) {
      for (const [key, item] of value.entries())
        this.visit(item, shape.item(key), { parent: place, key, within: shape });
    }
    if (shape.conditions.length > 0 && !this.#hasFaultSince(before)) this.#visitConditions(value, shape, place, beside);
  }

  #visitFields(object: JsonObject, shape: Shape, parent: Place | undefined, beside: readonly Shape[]): void {
    const dependent = shape.conditions.flatMap((part) => demandsOn(object, part)).flatMap(namesIn);
    for (const key of new Set([...shape.required, ...dependent])) {
      const isMissing = !Object.hasOwn(object, key) && this.problems.length < this.#most;
      if (isMissing) this.#add(undefined, { parent, key, within: shape }, choicesIn([shape.field(key)]));
    }
    for (const key of Object.keys(object)) {
      if (this.problems.length >= this.#most) return;
      const value = object[key] ?? null;
      const place = { parent, key, within: shape };
      if (!isUnknownKey(shape, key, value)) this.visit(value, shape.field(key), place);
      else if (shape.extraKeys !== "unmentioned" || !beside.some((other) => other.declared.has(key))) {
        this.problems.push({ kind: "unknown-key", place, expected: "no such key", value });
      }
    }
  }

  #visitConditions(value: Json, shape: Shape, place: Place | undefined, beside: readonly Shape[]): void {
    const unmet = this.#checker.unmetCondition(value, shape);
    if (!unmet) return;
    const before = this.problems.length;
    this.visit(value, shape.related(unmet.schema), place, [...beside, shape]);
    // A condition says only part of what the fields are, so it can't call a key inside them unknown.
    const found = this.problems.splice(before).filter(({ kind }) => kind !== "unknown-key");
    for (const problem of found) this.problems.push(problem);
    if (found.length === 0) this.#add(value, place, [`a value that meets the schema's "${unmet.keyword}"`]);
  }

  /** Names the faults against one alternative only where the value is plainly meant for it. */
  #visitUnion(value: Json, union: Shape, place: Place | undefined, beside: readonly Shape[]): void {
    const before = this.problems.length;
    const candidates = union.alternatives().filter((shape) => shape.admits(typeOf(value)));
    const fitting = candidates.filter((shape) => this.#checker.accepts(value, shape));
    if (fitting.length === 0 && isObject(value) && this.#findsBadTag(value, candidates, place)) return;

    const hasInsides = Array.isArray(value) || isObject(value);
    const [best, tied] = hasInsides ? this.#closest(value, fitting.length > 0 ? fitting : candidates) : [];
    if (best && (!tied || fitting.length > 0)) this.visit(value, best, place, [...beside, ...fitting]);
    if (this.#hasFaultSince(before) || this.#checker.accepts(value, union)) return;
    // Where the one alternative is all there is to aim at, its unknown keys say enough.
    if (this.problems.length > before && fitting.length === 0) return;
    const choices = choicesInsteadOf(value, union);
    this.#add(value, place, fitting.length > 1 ? [`only one of ${choices.join(", ")}`] : choices);
  }

  /** In a tagged union, a tag that no member takes gets the tags of them all. */
  #findsBadTag(object: JsonObject, members: readonly Shape[], parent: Place | undefined): boolean {
    const [within, second] = members;
    if (!within || !second) return false;
    for (const key of within.required) {
      const tags = members.map((member) => member.field(key));
      const isTag = members.every((member) => member.required.has(key));
      if (!isTag || !tags.every((tag) => tag.options)) continue;
      const sent = own(object, key);
      if (sent !== undefined && tags.some((tag) => this.#checker.accepts(sent, tag))) continue;
      this.#add(sent, { parent, key, within }, choicesIn(tags));
      return true;
    }
    return false;
  }

  /** The alternatives that have the most fields right. */
  #closest(value: Json, candidates: readonly Shape[]): Shape[] {
    const pointsFor = (shape: Shape, [key, item]: [string, Json]): number => {
      if (!shape.declared.has(key)) return 0;
      if (!this.#checker.accepts(item, shape.field(key))) return 1;
      return shape.field(key).options ? 100 : 2;
    };
    const fields = isObject(value) && candidates.length > 1 ? Object.entries(value) : [];
    const scores = candidates.map((shape) => fields.reduce((sum, field) => sum + pointsFor(shape, field), 0));
    const best = Math.max(...scores);
    return candidates.filter((_, at) => scores[at] === best);
  }

  #hasFaultSince(count: number): boolean {
    return this.problems.slice(count).some(({ kind }) => kind !== "unknown-key");
  }

  #add(value: Json | undefined, place: Place | undefined, choices: readonly string[]): void {
    const kind = value === undefined ? "missing" : "wrong";
    this.problems.push({ kind, place, expected: inBrief(choices), choices, value });
  }
}
