import { hasDigits, isObject, type Json, type JsonObject, own, setOwn } from "../../json/value.js";
import type { Checker } from "../../schema/checker.js";
import { keysOf } from "../../schema/place.js";
import { findProblems } from "../../schema/problems.js";
import type { Shape } from "../../schema/shape.js";
import type { Answer, Ask, Asking } from "./question.js";
import { type Key, objections, type ValidatorIssue } from "./validator-issues.js";

/** A value that a rule changed because the JSON Schema rejects it. The validator may not. */
export interface Doubt {
  readonly path: readonly Key[];
  readonly sent: Json;
  readonly wasDropped: boolean;
}

/** Arguments, and what the validator said of them. */
export interface Heard {
  readonly value: Json;
  readonly issues: Answer;
  /** The issues come from a check that only the validator has, and that a repair would get round. */
  readonly isGuard?: boolean;
}

// One answer may uncover the next, as when a parsed string has faults inside.
const MAX_ROUNDS = 16;
const MAX_ASKED_ALONE = 16;

/**
 * Finds the repairs that the validator needs. It undoes every doubtful one, and redoes those where the
 * validator then objects, until it objects to none of the rest.
 */
export function* hear(mended: Json, doubts: readonly Doubt[], ask: Ask): Asking<Heard> {
  let open = doubts;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const undone = outermost(open);
    const value = undo(mended, undone);
    const issues = yield* ask(value);
    const against = objections(issues ?? []);
    const guards = undone.flatMap(({ path, wasDropped }) => (wasDropped ? guardsAmong(against(path)) : []));
    if (guards.length > 0) return { value, issues, isGuard: true };

    const needed = new Set(
      issues ? undone.filter(({ path }) => against(path).length > 0) : yield* failingAlone(mended, undone, ask),
    );
    if (needed.size === 0) return { value, issues };
    open = open.filter((doubt) => !needed.has(doubt));
  }
  return { value: mended, issues: yield* ask(mended) };
}

/** Makes a private shape accept whatever the validator saw and had nothing against. Unknown keys stay unknown. */
export function waiveAccepted({ value, issues }: Heard, root: Shape, checker: Checker): void {
  if (!issues) return;
  const against = objections(issues);
  for (const { kind, place, value: found = null } of findProblems(value, root, checker, Infinity)) {
    if (kind === "unknown-key" || against(keysOf(place)).length > 0) continue;
    // The validator saw such a number only after it was rounded.
    if (hasDigits(found, ({ lossy }) => lossy)) continue;
    if (!place) root.waive(found);
    else if (typeof place.key === "number") place.within.item(place.key).waive(found);
    else if (kind === "wrong") place.within.field(place.key).waive(found);
    // A validator that stopped at another fault may not have looked for the field.
    else if (issues.length === 0) place.within.required.delete(place.key);
  }
}

/** Where a refinement alone rejects a value, the tool's author has ruled on that very value. */
function guardsAmong(issues: readonly ValidatorIssue[]): readonly ValidatorIssue[] {
  return issues.every((issue) => issue.isRefinement) ? issues : [];
}

/** A validator that throws names no path, as when a `preprocess` calls `trim` on null. */
function* failingAlone(mended: Json, doubts: readonly Doubt[], ask: Ask): Asking<readonly Doubt[]> {
  const failing: Doubt[] = [];
  for (const doubt of doubts.slice(0, MAX_ASKED_ALONE)) {
    if (!(yield* ask(undo(mended, [doubt])))) failing.push(doubt);
  }
  return failing.length > 0 ? failing : doubts;
}

/** Rules work from the outside in, so a doubt comes before those at or below its path, and undoes them too. */
function outermost(doubts: readonly Doubt[]): Doubt[] {
  const taken = new Set<string>();
  return doubts.filter(({ path }) => {
    for (let length = 0; length <= path.length; length++) {
      if (taken.has(JSON.stringify(path.slice(0, length)))) return false;
    }
    taken.add(JSON.stringify(path));
    return true;
  });
}

function undo(mended: Json, doubts: readonly Doubt[]): Json {
  const top: JsonObject = { root: copy(mended) };
  for (const { path, sent } of doubts) {
    const keys = ["root", ...path.map(String)];
    const holder = keys.slice(0, -1).reduce<Json | undefined>(child, top);
    if (isHolder(holder)) setOwn(holder, keys.at(-1) as string, sent);
  }
  return top.root ?? null;
}

const isHolder = (value: Json | undefined): value is JsonObject => isObject(value) || Array.isArray(value);
const child = (value: Json | undefined, key: string): Json | undefined =>
  isHolder(value) ? own(value, key) : undefined;

function copy(value: Json): Json {
  if (Array.isArray(value)) return value.map(copy);
  return isObject(value) ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copy(item)])) : value;
}
