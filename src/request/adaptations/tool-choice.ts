import { allowedTools, demandsCall } from "../request.js";
import { type Adaptation, toolsIn } from "../view.js";

/** Lets the model choose, among only the tools that the request allows. The driver asks again if it calls none. */
export const toolChoice: Adaptation = (plan, view) => {
  if (!demandsCall(view.request)) return plan;
  const allowed = allowedTools(view.request);
  const isNamed = view.request.toolChoice !== "required";
  // A demand for any call leaves the model the tools that its server runs, too.
  const tools = toolsIn(plan, view).map((tool) => {
    const isOffered = allowed.has(tool.declared.name) || (!isNamed && tool.inputSchema === undefined);
    return isOffered ? tool : { ...tool, isLeftOut: true };
  });
  return tools.every(({ isLeftOut }) => isLeftOut) ? plan : { ...plan, tools, keepsChoice: true };
};
