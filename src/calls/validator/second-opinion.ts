import type { ToolCall } from "../../base/tool.js";
import type { CallRequest } from "../call-request.js";
import { judge } from "../judge.js";
import type { RepairSettings } from "../options.js";
import type { Verdict } from "../verdict.js";
import type { Asking } from "./question.js";

export type { Asking, Question } from "./question.js";

export function secondOpinion(
  call: ToolCall,
  _: Verdict,
  request: CallRequest,
  settings: RepairSettings,
): Asking<Verdict> {
  return judge({ call, request, settings });
}
