import { isObject, type Json, own } from "../../json/value.js";
import type { Checker } from "../../schema/checker.js";
import { keysOf, type Place } from "../../schema/place.js";
import { findProblems, type Problem } from "../../schema/problems.js";
import type { Shape } from "../../schema/shape.js";
import { objections, type ValidatorIssue } from "./validator-issues.js";

const MAX_ISSUES_LISTED = 20;

/** What a validator objects to: in the schema's terms where that agrees, with the validator's words where they add. */
export function problemsFrom(
  issues: readonly ValidatorIssue[],
  value: Json,
  shape: Shape,
  checker: Checker,
): Problem[] {
  const against = objections(issues);
  const explained = new Set<string>();
  const problems: Problem[] = [];
  for (const problem of findProblems(value, shape, checker)) {
    const path = keysOf(problem.place);
    const objected = against(path);
    if (objected.length === 0 && problem.kind !== "unknown-key") continue;
    const words = objected.filter((issue) => !issue.isVague && !issue.isStock);
    problems.push({ ...problem, message: [...new Set(words.map(({ message }) => message))].join("; ") });
    for (let length = 0; length <= path.length; length++) explained.add(JSON.stringify(path.slice(0, length)));
  }
  const said = new Set(problems.flatMap(({ message = "" }) => message.split("; ")));
  const isNews = ({ path, message, isStock }: ValidatorIssue): boolean =>
    !explained.has(JSON.stringify(path)) || !(isStock || said.has(message));
  const others = issues.filter(isNews).slice(0, MAX_ISSUES_LISTED);
  return [...problems, ...others.map((issue) => problemOf(issue, value, shape))];
}

function problemOf({ path, message, isUnknownKey }: ValidatorIssue, root: Json, rootShape: Shape): Problem {
  let place: Place | undefined;
  let value: Json | undefined = root;
  let shape = rootShape;
  for (const key of path) {
    const within = shape.alternatives().find((option) => option.declared.has(String(key))) ?? shape;
    place = { parent: place, key, within };
    shape = typeof key === "number" ? within.item(key) : within.field(key);
    if (Array.isArray(value)) value = value[Number(key)];
    else value = isObject(value) ? own(value, String(key)) : undefined;
  }
  const problem = { place, expected: "a value that the tool's validator accepts", value, message };
  if (isUnknownKey) return { ...problem, kind: "unknown-key" };
  return { ...problem, kind: value === undefined ? "missing" : "wrong" };
}
