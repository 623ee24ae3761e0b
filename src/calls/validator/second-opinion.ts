import type { ToolCall } from "../../base/tool.js";
import type { RepairSettings } from "../options.js";
import type { CallRequest } from "../repair-call.js";
import type { Verdict } from "../verdict.js";
import { type Asking, validatorOf } from "./question.js";
import { repairValidated } from "./repair-validated.js";

export type { Asking, Question } from "./question.js";

/**
 * The verdict that stands once the tool's own validator has had its say on `repairCall`'s.
 * It asks nothing about a clean call, so ordinary traffic runs no refinement twice.
 */
export function* secondOpinion(
  call: ToolCall,
  verdict: Verdict,
  request: CallRequest,
  settings: RepairSettings,
): Asking<Verdict> {
  if (verdict.outcome === "clean" || verdict.limit || verdict.tool === undefined) return verdict;
  // A parallel wrapper holds calls to more tools than the one that the verdict names.
  const names = new Set([verdict.tool, ...verdict.calls.map(({ toolName }) => toolName)]);
  const canAsk = request.tools.some(({ name, inputSchema }) => names.has(name) && validatorOf(inputSchema));
  return canAsk ? yield* repairValidated(call, request, settings) : verdict;
}
