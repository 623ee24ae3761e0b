import type { ToolDefinition } from "../../base/tool.js";
import { shapeOf } from "../../schema/shape.js";
import type { CallJob } from "../fix-call.js";
import { examine } from "../repair-call.js";
import { type Decline, secondReading, type Verdict } from "../verdict.js";
import { effectOf } from "./effects.js";

const NO_ARGUMENTS = /^\s*(?:\{\s*\}\s*)?$/;

/**
 * Why a repair may not run where nothing has seen the model or its response, as in the hook without the middleware.
 * `bySchema` is the verdict of `examine`.
 */
export function doubtWithoutContext(job: CallJob, tool: ToolDefinition, bySchema: Verdict): Decline | undefined {
  const { call, request, settings } = job;
  const { calls, repairs } = bySchema;

  // Some provider packages turn arguments that they can't parse into `{}`, and a cut-off call may have none yet.
  const takesArguments = shapeOf(tool.inputSchema)
    .alternatives()
    .some(({ declared }) => declared.size > 0);
  const mayBeErased = NO_ARGUMENTS.test(call.input) && NO_ARGUMENTS.test(calls[0]?.input ?? "") && takesArguments;
  if (mayBeErased && effectOf(tool, settings.toolEffects) !== "read") {
    return doubt(tool, "It came with no arguments, so send any that you meant.");
  }
  const showsQuirk = repairs.some(({ rule }) => rule === "template-token");
  if (request.modelId !== undefined && !showsQuirk) return undefined;

  // A value that is data from one model is debris from another.
  const profiles = settings.profiles.map((profile) => ({ ...profile, model: /^/ }));
  const [quirky] = examine({ ...job, settings: { ...settings, profiles } }).verdict.calls;
  if (quirky?.input === calls[0]?.input) return undefined;
  return doubt(tool, "Keep chat-template tokens, a pattern's ^ and $, and HTML entities out of values.");
}

function doubt(tool: ToolDefinition, advice: string): Decline {
  return secondReading(tool, `Use the tool's exact name and schema. ${advice}`);
}
