import { checkOptions, isString, optionError } from "../base/option-checks.js";
import type { ToolCall } from "../base/tool.js";
import { TOOLS } from "../base/tool-check.js";
import type { CallRequest } from "./call-request.js";
import { draftCalls, findTool } from "./draft.js";
import { type CallJob, declined, type Examination, fixDrafts, isClean } from "./fix-call.js";
import { toolCalled } from "./names/names.js";
import { isStrictFor, REPAIR_CHECKS, type RepairOptions, repairSettings } from "./options.js";
import { limitVerdict, unchanged, type Verdict } from "./verdict.js";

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
    return examine({ call, request, settings }).verdict;
  };
}

/** Judges a call by its tool's JSON Schema alone. `judge` goes on from here to the tool's own validator. */
export function examine(job: CallJob): Examination {
  const { call, request, settings } = job;
  const only = (verdict: Verdict): Examination => ({ verdict, drafts: [], walked: [] });
  try {
    const tool = toolCalled(call.toolName, request.tools);
    if (tool && isClean(job, tool)) return only(unchanged({ toolName: tool.name, input: call.input }, "clean"));
    const drafts = draftCalls(call, tool, request, settings);
    return Array.isArray(drafts) ? fixDrafts(job, drafts) : only(declined(job, drafts));
  } catch (error) {
    return only(pastLimit(job, error));
  }
}

/** The verdict for an error that means a limit was reached. Any other is thrown on. */
export function pastLimit({ call, request, settings }: CallJob, error: unknown): Verdict {
  return limitVerdict(call, error, isStrictFor(findTool(call.toolName, request.tools, settings)?.tool, settings));
}
