// The prompted form: the tools stand in the system text, and the model calls them by replying with an envelope.
import { withOneSystemMessage } from "../history/system.js";
import { allowedTools, allowsCalls } from "../request.js";
import { type RequestPlan, type RequestView, type SentTool, toolsIn } from "../view.js";
import { withStepsAsText } from "./history.js";
import { toolsText } from "./wording.js";

/** A tool that the server runs can't be put in words. A request with no tools needs the form only for its past calls. */
export function canBePrompted({ declared, history, hasServerTools }: RequestView): boolean {
  if (hasServerTools || declared.some(({ inputSchema }) => inputSchema === undefined)) return false;
  return declared.length > 0 || history.steps.length > 0;
}

export function inPromptedForm(plan: RequestPlan, view: RequestView): RequestPlan {
  const { request } = view;
  const { toolChoice, jsonAnswer } = request;
  const text = toolsText({
    tools: callableTools(plan, view).map(({ declared, inputSchema }) => ({ ...declared, inputSchema })),
    mayCall: allowsCalls(request),
    mustCall: typeof toolChoice === "object" ? toolChoice.toolName : toolChoice === "required" || undefined,
    answerSchema: jsonAnswer && (jsonAnswer.schema ?? { type: "object" }),
  });
  const history = withOneSystemMessage(withStepsAsText(plan.history, jsonAnswer !== undefined), text).alternating();
  return { ...plan, history, keepsChoice: true, prompted: {} };
}

export function callableTools(plan: RequestPlan, view: RequestView): SentTool[] {
  const allowed = allowedTools(view.request);
  return toolsIn(plan, view).filter(({ declared }) => allowed.has(declared.name));
}
