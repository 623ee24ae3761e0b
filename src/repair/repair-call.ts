import { LimitError } from "../base/limits.js";
import { checkOptions, isString, optionError } from "../base/option-checks.js";
import type { ToolCall, ToolDefinition } from "../base/tool.js";
import { TOOLS } from "../base/tool-check.js";
import { isHazardous, type Json, parseStrict, write } from "../json/value.js";
import { Checker } from "../schema/checker.js";
import { findProblems } from "../schema/problems.js";
import { type Shape, shapeOf } from "../schema/shape.js";
import { callRepair } from "./call-rules.js";
import { draftCall, findTool } from "./draft.js";
import type { ResolvedName } from "./names.js";
import { REPAIR_CHECKS, type RepairOptions, type RepairSettings, repairSettings } from "./options.js";
import { areSeparateCalls, PARALLEL, unwrapParallel } from "./several.js";
import {
  type Failure,
  type FixedCall,
  failed,
  faultIn,
  invalid,
  repaired,
  unchanged,
  unknownTool,
  type Verdict,
} from "./verdict.js";
import { Walk } from "./walk.js";

export interface CallRequest {
  /** The tools that the model was offered. */
  readonly tools: readonly ToolDefinition[];
  /** Selects the model's profile. */
  readonly modelId?: string;
  /** The response ended early, as at a token limit. Blank or unterminated input is then never taken as complete. */
  readonly cutOff?: boolean;
  /** The client rejects `5000.0` even where the schema says `number`, so it is written `5000` there too. */
  readonly wholeNumbers?: boolean;
}

// Below this, our own reader is quick enough, and a failed `JSON.parse` would cost more than the whole repair.
const SHORT_INPUT = 400;

/** Makes a function that checks one call and repairs it if exactly one reading fits. It keeps no state. */
export function createCallRepair(options: RepairOptions = {}): (call: ToolCall, request: CallRequest) => Verdict {
  checkOptions(options, REPAIR_CHECKS);
  const settings = repairSettings(options);
  const checked = new WeakSet<object>();
  return (call, request) => {
    if (!isString(call?.toolName) || !isString(call.input)) {
      throw optionError("a call must be { toolName, input }, with the arguments as text");
    }
    if (!checked.has(request?.tools)) {
      checkOptions({ tools: request?.tools ?? null }, { tools: TOOLS });
      checked.add(request.tools);
    }
    return repairCall(call, request, settings);
  };
}

export function repairCall(call: ToolCall, request: CallRequest, settings: RepairSettings): Verdict {
  try {
    const name = findTool(call.toolName, request.tools, settings);
    if (name?.tool.name === call.toolName && isClean(call, name.tool, request, settings))
      return unchanged(call, "clean");
    const result = name ? fixCall(call, name, request, settings) : fixParallel(call, request, settings);
    if (!Array.isArray(result)) return failed(call, result, settings.strict);
    return result[0]?.repairs.length === 0 ? unchanged(call, "clean") : repaired(result);
  } catch (error) {
    return limitVerdict(call, error);
  }
}

/** The verdict for an error that means a limit was reached. Any other is thrown on. */
export function limitVerdict(call: ToolCall, error: unknown): Verdict {
  if (error instanceof LimitError) return unchanged(call, "limit", error.limit);
  throw error;
}

/** The quick way out for a long, valid call. */
function isClean({ input }: ToolCall, tool: ToolDefinition, request: CallRequest, settings: RepairSettings): boolean {
  if (tool.inputSchema === undefined || settings.exempt.has(tool.name)) return true;
  if (input.length < SHORT_INPUT || input.length > settings.limits.inputLength) return false;
  const value = parseStrict(input);
  const shape = shapeOf(tool.inputSchema);
  const checker = new Checker(input.length, settings.strict);
  if (value === undefined || isHazardous(value, settings.limits.depth) || !checker.accepts(value, shape)) return false;
  const walk = new Walk(settings, checker, tool.name, request.modelId ?? "");
  return walk.mend(value, shape) === value && walk.unknownKeys === 0;
}

function fixCall(
  call: ToolCall,
  name: ResolvedName,
  request: CallRequest,
  settings: RepairSettings,
): FixedCall[] | Failure {
  const { tool } = name;
  const shape = shapeOf(tool.inputSchema);
  const checker = new Checker(call.input.length + call.toolName.length, settings.strict);
  const draft = draftCall(call, name, shape, settings, request.cutOff === true);
  if ("error" in draft) return lastValueWins(call, tool, shape, checker, settings) ?? draft;

  const fixed: FixedCall[] = [];
  const values: Json[] = [];
  for (const sent of draft.values) {
    const walk = new Walk(settings, checker, tool.name, request.modelId ?? "", draft.sources);
    const value = walk.mend(sent, shape) as Json;
    const isValid = checker.accepts(value, shape);
    const problems = isValid && walk.unknownKeys === 0 ? [] : findProblems(value, shape, checker);
    const repairs = draft.repairs.length > 0 ? [...draft.repairs, ...walk.repairs] : walk.repairs;
    // Where the reading itself was loose, an unknown key is a sign that it was wrong.
    if (draft.hasBareStrings && problems.some(({ kind }) => kind === "unknown-key"))
      return faultIn(tool.name, "syntax");
    const toleratesUnknown = !settings.strict && repairs.length > 0 && draft.values.length === 1;
    if (!isValid || (problems.length > 0 && !toleratesUnknown)) {
      return invalid(tool.name, problems, value === sent ? problems : findProblems(sent, shape, checker));
    }
    const isSameText = repairs.every(({ rule }) => rule === "tool-name");
    fixed.push({ toolName: tool.name, input: isSameText ? call.input : write(value), repairs, problems });
    values.push(value);
  }
  return values.length === 1 || areSeparateCalls(values, tool, request.tools, checker)
    ? fixed
    : faultIn(tool.name, "ambiguous");
}

/** Our reader declines a key with two values. `JSON.parse` keeps the last, and then the input is JSON after all. */
function lastValueWins(
  call: ToolCall,
  tool: ToolDefinition,
  shape: Shape,
  checker: Checker,
  { limits }: RepairSettings,
): FixedCall[] | Failure | undefined {
  const value = tool.name === call.toolName ? parseStrict(call.input) : undefined;
  if (value === undefined || isHazardous(value, limits.depth)) return undefined;
  const problems = findProblems(value, shape, checker);
  return problems.length > 0 ? invalid(tool.name, problems) : [{ ...call, repairs: [], problems }];
}

function fixParallel(call: ToolCall, request: CallRequest, settings: RepairSettings): FixedCall[] | Failure {
  const isWrapper = PARALLEL.test(call.toolName) && !settings.disabled.has("parallel-wrapper");
  if (isWrapper && call.input.length > settings.limits.inputLength) throw new LimitError("inputLength");
  const inner = isWrapper ? unwrapParallel(call.input, settings.limits.depth) : undefined;
  if (!inner) return unknownTool(call.toolName, request.tools);
  if (inner.length > settings.limits.calls) throw new LimitError("calls");

  const fixed: FixedCall[] = [];
  for (const { toolName, input } of inner) {
    const name = findTool(toolName, request.tools, settings);
    if (name?.tail !== "" || name.tool.inputSchema === undefined) return unknownTool(toolName, request.tools);
    const result = fixCall({ toolName: name.tool.name, input }, name, request, settings);
    if (!Array.isArray(result)) return { ...result, note: undefined };
    for (const one of result) fixed.push({ ...one, repairs: [callRepair("parallel-wrapper"), ...one.repairs] });
  }
  return fixed;
}
