import type { ToolCall } from "../../base/tool.js";
import { shapeOf } from "../../schema/shape.js";
import { sanitize } from "../messages/wording.js";
import type { RepairSettings } from "../options.js";
import { type CallRequest, repairCall } from "../repair-call.js";
import type { Failure } from "../verdict.js";
import { effectOf } from "./effects.js";

const NO_ARGUMENTS = /^\s*(?:\{\s*\}\s*)?$/;

/**
 * Why a repair to the request's one tool may not run where nothing has seen the model or its response,
 * as in the hook without the middleware.
 */
export function doubtWithoutContext(
  call: ToolCall,
  request: CallRequest,
  settings: RepairSettings,
): Failure | undefined {
  const [tool] = request.tools;
  if (!tool) return undefined;
  const { calls, repairs } = repairCall(call, request, settings);

  // Some provider packages turn arguments that they can't parse into `{}`, and a cut-off call may have none yet.
  const takesArguments = shapeOf(tool.inputSchema)
    .alternatives()
    .some(({ declared }) => declared.size > 0);
  const mayBeErased = NO_ARGUMENTS.test(call.input) && NO_ARGUMENTS.test(calls[0]?.input ?? "") && takesArguments;
  if (mayBeErased && effectOf(tool, settings.toolEffects) !== "read") {
    return doubt(tool.name, "It came with no arguments, so send any that you meant.");
  }
  const showsQuirk = repairs.some(({ rule }) => rule === "template-token");
  if (request.modelId !== undefined && !showsQuirk) return undefined;

  // A value that is data from one model is debris from another.
  const profiles = settings.profiles.map((profile) => ({ ...profile, model: /^/ }));
  const [quirky] = repairCall(call, request, { ...settings, profiles }).calls;
  if (quirky?.input === calls[0]?.input) return undefined;
  return doubt(tool.name, "Keep chat-template tokens, a pattern's ^ and $, and HTML entities out of values.");
}

function doubt(tool: string, advice: string): Failure {
  const error = `The call to ${tool} has more than one reading, so nothing ran. Use the tool's exact name and schema. ${advice}`;
  return { tool, issues: [{ code: "ambiguous" }], error: sanitize(error) };
}
