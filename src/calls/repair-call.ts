import { LimitError, type LimitName } from "../base/limits.js";
import { checkOptions, isString, optionError } from "../base/option-checks.js";
import type { ToolCall, ToolDefinition } from "../base/tool.js";
import { TOOLS } from "../base/tool-check.js";
import { callRepair } from "./call-rules.js";
import { findTool } from "./draft.js";
import { fixCall, isClean } from "./fix-call.js";
import { PARALLEL, unwrapParallel } from "./names/several.js";
import { REPAIR_CHECKS, type RepairOptions, type RepairSettings, repairSettings } from "./options.js";
import { type Failure, type FixedCall, failed, repaired, unchanged, unknownTool, type Verdict } from "./verdict.js";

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

const PAST_LIMIT: Record<LimitName, string> = {
  inputLength: "The arguments are too long to check, so nothing ran. Send them in smaller parts.",
  heldText: "The call is too long to check, so nothing ran. Send it in smaller parts.",
  depth: "The arguments are nested too deeply to check, so nothing ran. Send a flatter value.",
  calls: "There are too many calls to check, so this one did not run. Send fewer at a time.",
  work: "The arguments are too complex to check, so nothing ran. Send a smaller call, exactly as its schema asks.",
};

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
    return limitVerdict(call, error, settings.strict);
  }
}

/** The verdict for an error that means a limit was reached. Any other is thrown on. */
export function limitVerdict(call: ToolCall, error: unknown, strict: boolean): Verdict {
  if (!(error instanceof LimitError)) throw error;
  const { limit } = error;
  // What couldn't be checked must not run under `strict`.
  return strict
    ? { ...failed(call, { issues: [], error: PAST_LIMIT[limit] }, true), limit }
    : unchanged(call, "limit", limit);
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
