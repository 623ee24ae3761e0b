import type { ToolCall, ToolDefinition } from "../base/tool.js";
import { isHazardous, type Json, parseStrict, write } from "../json/value.js";
import { Checker } from "../schema/checker.js";
import { findProblems, type Problem } from "../schema/problems.js";
import { type Shape, shapeOf } from "../schema/shape.js";
import { type Draft, draftCall } from "./draft.js";
import type { ResolvedName } from "./names/names.js";
import { areSeparateCalls } from "./names/several.js";
import type { RepairSettings } from "./options.js";
import type { CallRequest } from "./repair-call.js";
import { holdsEdgeToken, templateToken } from "./rules/template-token.js";
import { MAY_HOLD_WHOLE_FLOAT } from "./rules/whole-number.js";
import { checkLoss, type RepairedCall, secondReading } from "./safety/loss.js";
import { fixTextCall } from "./syntax/text-tool.js";
import { Walk } from "./values/walk.js";
import { type Failure, type FixedCall, faultIn, invalid } from "./verdict.js";

/** What one call is checked against. */
interface Job {
  readonly tool: ToolDefinition;
  readonly shape: Shape;
  readonly checker: Checker;
  readonly request: CallRequest;
  readonly settings: RepairSettings;
}

interface ValidCall extends RepairedCall {
  /** Unknown keys that the schema lets through. */
  readonly problems: readonly Problem[];
}

// Below this, our own reader is quick enough, and a failed `JSON.parse` would cost more than the whole repair.
const SHORT_INPUT = 400;

/** The quick way out for a long, valid call. */
export function isClean(call: ToolCall, tool: ToolDefinition, request: CallRequest, settings: RepairSettings): boolean {
  const { input } = call;
  if (tool.inputSchema === undefined || settings.exempt.has(tool.name)) return true;
  if (input.length < SHORT_INPUT || input.length > settings.limits.inputLength) return false;
  const value = parseStrict(input);
  if (value === undefined || isHazardous(value, settings.limits.depth)) return false;
  const job = jobFor(call, tool, request, settings);
  if (!job.checker.accepts(value, job.shape)) return false;
  const walk = walkFor(job);
  walk.isValid = true;
  if (walk.mend(value, job.shape) !== value || walk.unknownKeys > 0) return false;
  return !(walk.sawNumber && MAY_HOLD_WHOLE_FLOAT.test(input));
}

/** Reads a call to a known tool, mends its values, and checks that they are valid and that nothing was lost. */
export function fixCall(
  call: ToolCall,
  name: ResolvedName,
  request: CallRequest,
  settings: RepairSettings,
): FixedCall[] | Failure {
  const { tool } = name;
  const job = jobFor(call, tool, request, settings);
  const draft = draftCall(call, name, job.shape, settings, request.cutOff === true);
  if ("error" in draft) return lastValueWins(call, job) ?? draft;
  if (tool.textKey !== undefined) return fixTextCall(call, draft, { ...tool, textKey: tool.textKey }, settings);

  const valid: ValidCall[] = [];
  for (const sent of draft.values) {
    const result = mendValue(sent, draft, job);
    if ("error" in result) return result;
    valid.push(result);
  }
  const values = valid.map(({ ran }) => ran);
  if (values.length > 1 && !areSeparateCalls(values, tool, request.tools, job.checker)) {
    return faultIn(tool.name, "ambiguous");
  }
  for (const one of valid) {
    const loss = checkLoss(one, settings);
    if (loss) return loss;
  }
  return valid.map(({ ran, repairs, problems }) => {
    const isSameText = repairs.every(({ rule }) => rule === "tool-name");
    return { toolName: tool.name, input: isSameText ? call.input : write(ran), repairs, problems };
  });
}

function jobFor(call: ToolCall, tool: ToolDefinition, request: CallRequest, settings: RepairSettings): Job {
  const checker = new Checker(call.input.length + call.toolName.length, settings.strict);
  return { tool, shape: shapeOf(tool.inputSchema), checker, request, settings };
}

function walkFor({ tool, checker, request, settings }: Job, sources?: Draft["sources"]): Walk {
  const walk = new Walk(settings, checker, tool.name, request.modelId ?? "", sources);
  walk.wholeNumbers = request.wholeNumbers === true;
  return walk;
}

function mendValue(sent: Json, draft: Draft, job: Job): ValidCall | Failure {
  const { tool, shape, checker, settings } = job;
  const walk = walkFor(job, draft.sources);
  const ran = walk.mend(sent, shape) as Json;
  const isValid = checker.accepts(ran, shape);
  const problems = isValid && walk.unknownKeys === 0 ? [] : findProblems(ran, shape, checker);
  const repairs = draft.repairs.length > 0 ? [...draft.repairs, ...walk.repairs] : walk.repairs;
  if (draft.isLoose && problems.some(({ kind }) => kind === "unknown-key")) return faultIn(tool.name, "syntax");
  // A token on one value shows that the same on another is debris too, even where the schema would take it.
  if (repairs.some(({ rule }) => rule === templateToken.id) && holdsEdgeToken(ran)) {
    return secondReading(tool.name, templateToken.advice);
  }
  const toleratesUnknown = !settings.strict && repairs.length > 0 && draft.values.length === 1;
  if (isValid && (problems.length === 0 || toleratesUnknown)) return { tool, sent, ran, repairs, problems };
  return invalid(tool.name, problems, ran === sent ? problems : findProblems(sent, shape, checker));
}

/** Our reader declines a key with two values. `JSON.parse` keeps the last, and then the input is JSON after all. */
function lastValueWins(call: ToolCall, { tool, shape, checker, settings }: Job): FixedCall[] | Failure | undefined {
  const value = tool.name === call.toolName ? parseStrict(call.input) : undefined;
  if (value === undefined || isHazardous(value, settings.limits.depth)) return undefined;
  const problems = findProblems(value, shape, checker);
  return problems.length > 0 ? invalid(tool.name, problems) : [{ ...call, repairs: [], problems }];
}
