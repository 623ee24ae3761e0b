import type { ToolCall } from "../base/tool.js";
import { type Json, type JsonValue, plain, write } from "../json/value.js";
import { Checker } from "../schema/checker.js";
import { keysOf } from "../schema/place.js";
import { findProblems, type Problem } from "../schema/problems.js";
import { type Shape, shapeOf } from "../schema/shape.js";
import { draftCall } from "./draft.js";
import type { ResolvedName } from "./names.js";
import type { RepairSettings } from "./options.js";
import type { Repair } from "./rule.js";
import { problemOf, schemaFrom, touchesAny, type ValidatorIssue } from "./validator-issues.js";
import { failed, faultIn, invalid, repaired, type Verdict } from "./verdict.js";
import { Walk } from "./walk.js";

/** A tool's own validator. No issues means that it accepts the value. */
export type Validate = (value: JsonValue) => Promise<readonly ValidatorIssue[]>;

// One fix may uncover the next, as when a parsed string has faults inside.
const MAX_ROUNDS = 8;
const MAX_ISSUES_LISTED = 20;

/** Repairs a call with the same rules, but only where its validator objects, and lets that validator have the last word. */
export async function repairValidated(
  call: ToolCall,
  name: ResolvedName,
  validate: Validate,
  modelId: string,
  settings: RepairSettings,
): Promise<Verdict> {
  const tool = name.tool.name;
  const shape = shapeOf(name.tool.inputSchema);
  const checker = new Checker((call.input.length + call.toolName.length) * MAX_ROUNDS);
  const draft = draftCall(call, name, shape, settings, false);
  if ("error" in draft) return failed(call, draft, settings.strict);
  if (draft.values.length > 1) return failed(call, faultIn(tool, "ambiguous"), settings.strict);

  let value = draft.values[0] as Json;
  let repairs: readonly Repair[] = draft.repairs;
  let issues = await validate(plain(value));
  const mend = (against: Shape): boolean => {
    const walk = new Walk(settings, checker, tool, modelId, draft.sources);
    const isObjectedTo = touchesAny(issues);
    walk.vouchesFor = (place) => !isObjectedTo(keysOf(place));
    value = walk.mend(value, against) as Json;
    repairs = [...repairs, ...walk.repairs];
    return walk.repairs.length > 0;
  };
  // Where the JSON Schema already objects, the rules have had their say with more to go on.
  const unexplained = (): readonly ValidatorIssue[] => (checker.accepts(value, shape) ? issues : []);
  for (let round = 0; round < MAX_ROUNDS && (mend(shape) || mend(shapeOf(schemaFrom(unexplained(), value)))); round++) {
    issues = await validate(plain(value));
  }

  const problems = findProblems(value, shape, checker);
  const unknown = problems.filter((problem) => problem.kind === "unknown-key");
  if (draft.hasBareStrings && unknown.length > 0) return failed(call, faultIn(tool, "syntax"), settings.strict);
  // A validator that strips a key accepts the call, but running without the key's value would be a guess.
  const losesValue = unknown.some(({ place }) => settings.strict || place?.within.extraKeys === "closed");
  if (issues.length === 0 && repairs.length > 0 && !losesValue) {
    return repaired([{ toolName: tool, input: write(value), repairs, problems: unknown }]);
  }
  return failed(call, invalid(tool, blocking(issues, problems, value, shape)), settings.strict);
}

/** What the validator objects to: in the schema's terms where it agrees, and otherwise in the validator's own words. */
function blocking(
  issues: readonly ValidatorIssue[],
  problems: readonly Problem[],
  value: Json,
  shape: Shape,
): Problem[] {
  const isObjectedTo = touchesAny(issues);
  const agreed = problems.filter(({ kind, place }) => kind === "unknown-key" || isObjectedTo(keysOf(place)));
  const isExplained = touchesAny(agreed.map(({ place }) => ({ path: keysOf(place), message: "" })));
  const others = issues.filter(({ path }) => !isExplained(path)).slice(0, MAX_ISSUES_LISTED);
  return [...agreed, ...others.map((issue) => problemOf(issue, value, shape))];
}
