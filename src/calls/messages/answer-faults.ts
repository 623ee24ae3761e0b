import type { Json } from "../../json/value.js";
import { Checker } from "../../schema/checker.js";
import { findProblems } from "../../schema/problems.js";
import { shapeOf } from "../../schema/shape.js";
import type { ValidatorIssue } from "../validator/validator-issues.js";
import { problemsFrom } from "../validator/validator-problems.js";
import { faultLines } from "./errors.js";
import { MAX_ERROR_LENGTH, sanitize } from "./wording.js";

/**
 * What is wrong with a JSON answer, as a list for the model with one line for each fault. It is blank when nothing is.
 * With the issues from the schema's validator, it lists what that objects to. It throws a `LimitError` past a limit.
 */
export function answerFaults(value: Json, schema: unknown, issues?: readonly ValidatorIssue[]): string {
  const shape = shapeOf(schema);
  const checker = new Checker(JSON.stringify(value).length);
  const problems = issues ? problemsFrom(issues, value, shape, checker) : findProblems(value, shape, checker);
  return sanitize(faultLines(problems, "the answer").join("\n"), MAX_ERROR_LENGTH);
}
