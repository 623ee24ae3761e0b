// The second step in judging a call: walk its values, and check that they are valid and that nothing was lost.
import type { ToolCall, ToolDefinition } from "../base/tool.js";
import { isHazardous, type Json, parseStrict, write } from "../json/value.js";
import { Checker } from "../schema/checker.js";
import { findProblems, type Problem } from "../schema/problems.js";
import { type Shape, shapeOf } from "../schema/shape.js";
import type { CallRequest } from "./call-request.js";
import type { Draft } from "./draft.js";
import { areSeparateCalls } from "./names/several.js";
import { isStrictFor, type RepairSettings } from "./options.js";
import { holdsEdgeToken, templateToken } from "./rules/template-token.js";
import { MAY_HOLD_WHOLE_FLOAT } from "./rules/whole-number.js";
import { checkLoss, type RepairedCall } from "./safety/loss.js";
import { fixTextCall } from "./syntax/text-tool.js";
import { Walk } from "./values/walk.js";
import {
  type Decline,
  type FixedCall,
  failed,
  faultIn,
  invalid,
  repaired,
  secondReading,
  unchanged,
  type Verdict,
} from "./verdict.js";

/** One call, and all that it is judged by. */
export interface CallJob {
  readonly call: ToolCall;
  readonly request: CallRequest;
  readonly settings: RepairSettings;
}

/** One object of arguments after the walk. Most calls have one. */
export interface WalkedArguments extends RepairedCall {
  readonly draft: Draft;
  readonly shape: Shape;
  readonly isValid: boolean;
  /** Its faults, and the unknown keys that the schema lets through. */
  readonly problems: readonly Problem[];
}

/** The verdict by JSON Schema, with the work behind it, which the tool's validator may build on. */
export interface Examination {
  readonly verdict: Verdict;
  readonly drafts: readonly Draft[];
  readonly walked: readonly WalkedArguments[];
}

// Below this, our own reader is quick enough, and a failed `JSON.parse` would cost more than the whole repair.
const SHORT_INPUT = 400;

/** The quick way out for a long, valid call. */
export function isClean(job: CallJob, tool: ToolDefinition): boolean {
  const { input } = job.call;
  const { exempt, limits } = job.settings;
  if (tool.inputSchema === undefined || exempt.has(tool.name)) return true;
  if (input.length < SHORT_INPUT || input.length > limits.inputLength || job.request.failedValidation) return false;
  const value = parseStrict(input);
  if (value === undefined || isHazardous(value, limits.depth)) return false;
  const [shape, checker] = [shapeOf(tool.inputSchema), checkerFor(job, tool)];
  if (!checker.accepts(value, shape)) return false;
  const walk = walkFor(job, tool, checker);
  walk.isValid = true;
  if (walk.mend(value, shape) !== value || walk.unknownKeys > 0) return false;
  return !(walk.sawNumber && MAY_HOLD_WHOLE_FLOAT.test(input));
}

/** `shapes` stands in for the JSON Schemas of the tools that it has. */
export function fixDrafts(job: CallJob, drafts: readonly Draft[], shapes?: Map<ToolDefinition, Shape>): Examination {
  const walked: WalkedArguments[] = [];
  const fixed: FixedCall[] = [];
  let verdict: Verdict | undefined;
  for (const draft of drafts) {
    const { tool } = draft;
    const [shape, checker] = [shapes?.get(tool) ?? shapeOf(tool.inputSchema), checkerFor(job, tool)];
    const all =
      tool.textKey === undefined ? draft.values.map((sent) => walkValue(job, sent, draft, shape, checker)) : [];
    const result =
      tool.textKey === undefined
        ? fixedCalls(job, draft, all, checker)
        : fixTextCall(draft, tool.textKey, job.settings);
    walked.push(...all);
    if (Array.isArray(result)) fixed.push(...result);
    else verdict ??= declined(job, result, shape);
  }
  const [first] = fixed;
  verdict ??= first?.repairs.length === 0 ? unchanged(first, "clean") : repaired(fixed);
  return { verdict, drafts, walked };
}

export function checkerFor({ call, settings }: CallJob, tool: ToolDefinition): Checker {
  return new Checker(call.input.length + call.toolName.length, isStrictFor(tool, settings));
}

/** The call goes on as it came, or is refused where that is asked for. */
export function declined(job: CallJob, decline: Decline, shape?: Shape): Verdict {
  const { call, request, settings } = job;
  const tool = request.tools.find(({ name }) => name === decline.tool);
  const isRefused = settings.strict || (tool?.isStrict === true && !hasOnlyUnknownKeys(job, tool, shape));
  // The note is for a tool that takes the call all the same, and under a wrong name none will.
  const note = call.toolName === tool?.name || call.toolName === tool?.sentAs ? decline.note : undefined;
  return failed(
    call.toolName === tool?.sentAs ? { ...call, toolName: tool.name } : call,
    { ...decline, note },
    isRefused,
  );
}

/** Most validators strip such keys, so the user who didn't ask for `strict` expects the call to run. */
function hasOnlyUnknownKeys(job: CallJob, tool: ToolDefinition, shape: Shape | undefined): boolean {
  const value = parseStrict(job.call.input);
  if (!shape || value === undefined || isHazardous(value, job.settings.limits.depth)) return false;
  return findProblems(value, shape, checkerFor(job, tool), Infinity).every(({ kind }) => kind === "unknown-key");
}

function walkFor({ request, settings }: CallJob, tool: ToolDefinition, checker: Checker, draft?: Draft): Walk {
  const walk = new Walk(settings, checker, tool, request.modelId ?? "", draft?.sources);
  walk.wholeNumbers = request.wholeNumbers === true;
  return walk;
}

function walkValue(job: CallJob, sent: Json, draft: Draft, shape: Shape, checker: Checker): WalkedArguments {
  const { tool, bareWords, hasRepeatedKey } = draft;
  const walk = walkFor(job, tool, checker, draft);
  const ran = hasRepeatedKey ? sent : (walk.mend(sent, shape) as Json);
  const isValid = checker.accepts(ran, shape);
  const problems = isValid && walk.unknownKeys === 0 && !hasRepeatedKey ? [] : findProblems(ran, shape, checker);
  const repairs = draft.repairs.length > 0 ? [...draft.repairs, ...walk.repairs] : walk.repairs;
  return { draft, tool, shape, sent, ran, repairs, bareWords, omitsField: walk.omitsField, isValid, problems };
}

function fixedCalls(job: CallJob, draft: Draft, all: WalkedArguments[], checker: Checker): FixedCall[] | Decline {
  const { tool, call } = draft;
  for (const one of all) {
    const fault = faultOf(one, job.settings, checker);
    if (fault) return fault;
  }
  const values = all.map(({ ran }) => ran);
  if (values.length > 1 && !areSeparateCalls(values, tool, job.request.tools, checker))
    return faultIn(tool, "ambiguous");
  for (const one of all) {
    const loss = checkLoss(one, job.settings);
    if (loss) return loss;
  }
  return all.map(({ ran, repairs, problems }) => {
    const isSameText = repairs.every(({ rule }) => rule === "tool-name" || rule === "parallel-wrapper");
    return { toolName: tool.name, input: isSameText ? call.input : write(ran), repairs, problems };
  });
}

function faultOf(walked: WalkedArguments, { strict }: RepairSettings, checker: Checker): Decline | undefined {
  const { draft, tool, shape, sent, ran, repairs, problems } = walked;
  if (draft.isLoose && problems.some(({ kind }) => kind === "unknown-key")) return faultIn(tool, "syntax");
  // A token on one value shows that the same on another is debris too, even where the schema would take it.
  if (repairs.some(({ rule }) => rule === templateToken.id) && holdsEdgeToken(ran)) {
    return secondReading(tool, templateToken.advice);
  }
  const isRepaired = repairs.some(({ rule }) => rule !== "parallel-wrapper");
  const toleratesUnknown = !strict && isRepaired && draft.values.length === 1;
  if (walked.isValid && (problems.length === 0 || toleratesUnknown)) return undefined;
  return invalid(tool, problems, ran === sent ? problems : findProblems(sent, shape, checker));
}
