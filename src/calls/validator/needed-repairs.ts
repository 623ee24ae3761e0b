import { hasDigits, isObject, type Json, type JsonObject, own, setOwn } from "../../json/value.js";
import type { Checker } from "../../schema/checker.js";
import { keysOf } from "../../schema/place.js";
import { findProblems } from "../../schema/problems.js";
import type { Shape } from "../../schema/shape.js";
import { RULES } from "../rules/index.js";
import type { RepairedCall } from "../safety/loss.js";
import { OMIT, type Repair } from "../values/rule.js";
import type { Asking, AskValidator, ValidatorReply } from "./question.js";
import { type Key, objections, type ValidatorIssue } from "./validator-issues.js";

/** A value that a rule changed because the JSON Schema rejects it. The validator may accept it. */
interface Reshaped {
  readonly path: readonly Key[];
  readonly sent: Json;
  readonly wasDropped: boolean;
}

/** Arguments, and what the validator said of them. */
export interface Validation {
  readonly value: Json;
  readonly issues: ValidatorReply;
  /** The issues come from a check that only the validator has, and that a repair would get round. */
  readonly isGuard?: boolean;
}

// One answer may uncover the next, as when a parsed string has faults inside.
const MAX_ROUNDS = 16;
const MAX_ASKED_ALONE = 16;
// The other rules repair keys, or take debris off valid input.
const RESHAPING_RULES = new Set(RULES.filter(({ on }) => on === "mismatch").map(({ id }) => id));

/**
 * Finds the repairs that the validator needs. It undoes every reshaped value, and redoes those where the
 * validator then objects, until it objects to none of the rest.
 */
export function* validateLeastRepaired({ ran, repairs }: RepairedCall, ask: AskValidator): Asking<Validation> {
  let open = repairs.flatMap(reshapedBy);
  for (let round = 0; round < MAX_ROUNDS && open.length > 0; round++) {
    const undone = outermost(open);
    const value = undo(ran, undone);
    const issues = yield* ask(value);
    const against = objections(issues ?? []);
    const guards = undone.flatMap(({ path, wasDropped }) => (wasDropped ? guardsAmong(against(path)) : []));
    if (guards.length > 0) return { value, issues, isGuard: true };

    const needed = new Set(
      issues ? undone.filter(({ path }) => against(path).length > 0) : yield* failingAlone(ran, undone, ask),
    );
    if (needed.size === 0) return { value, issues };
    open = open.filter((reshaped) => !needed.has(reshaped));
  }
  return { value: ran, issues: yield* ask(ran) };
}

/**
 * Makes a private shape accept whatever the validator saw and had nothing against, and says whether there was any
 * such value. Unknown keys stay unknown.
 */
export function waiveAccepted({ value, issues }: Validation, root: Shape, checker: Checker): boolean {
  if (!issues) return false;
  const against = objections(issues);
  const accepted = findProblems(value, root, checker, Infinity).filter(({ kind, place, value: found }) => {
    if (kind === "unknown-key" || against(keysOf(place)).length > 0) return false;
    // A validator that stopped at another fault may not have looked for a missing field.
    if (kind === "missing") return issues.length === 0;
    // The validator saw such a number only after it was rounded.
    return !hasDigits(found, ({ lossy }) => lossy);
  });
  for (const { kind, place, value: found = null } of accepted) {
    if (!place) root.waive(found);
    else if (typeof place.key === "number") place.within.item(place.key).waive(found);
    else if (kind === "wrong") place.within.field(place.key).waive(found);
    else place.within.required.delete(place.key);
  }
  return accepted.length > 0;
}

function reshapedBy({ rule, place, change }: Repair): Reshaped[] {
  if (!RESHAPING_RULES.has(rule) || typeof change === "string") return [];
  return [{ path: keysOf(place), sent: change.sent, wasDropped: change.ran === OMIT }];
}

/** Where a refinement alone rejects a value, the tool's author has ruled on that very value. */
function guardsAmong(issues: readonly ValidatorIssue[]): readonly ValidatorIssue[] {
  return issues.every((issue) => issue.isRefinement) ? issues : [];
}

/** A validator that throws names no path, as when a `preprocess` calls `trim` on null. */
function* failingAlone(mended: Json, changes: readonly Reshaped[], ask: AskValidator): Asking<readonly Reshaped[]> {
  const failing: Reshaped[] = [];
  for (const change of changes.slice(0, MAX_ASKED_ALONE)) {
    if (!(yield* ask(undo(mended, [change])))) failing.push(change);
  }
  return failing.length > 0 ? failing : changes;
}

/** Rules work from the outside in, so a change comes before those at or below its path, and undoes them too. */
function outermost(changes: readonly Reshaped[]): Reshaped[] {
  const taken = new Set<string>();
  return changes.filter(({ path }) => {
    for (let length = 0; length <= path.length; length++) {
      if (taken.has(JSON.stringify(path.slice(0, length)))) return false;
    }
    taken.add(JSON.stringify(path));
    return true;
  });
}

function undo(mended: Json, changes: readonly Reshaped[]): Json {
  const top: JsonObject = { root: copy(mended) };
  for (const { path, sent } of changes) {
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
