import { Edits } from "../history/past.js";
import { plainNames } from "../plain-names.js";
import { type Adaptation, withHistory, withTools } from "../view.js";

/** Gives each tool a plain name. Servers check the names of past calls too, even those that the model made up. */
export const toolNames: Adaptation = (plan, view) => {
  const { steps } = plan.history;
  const fixed = view.declared.filter((tool) => tool.inputSchema === undefined || tool.hasOwnAddress);
  const kept = new Set(fixed.map(({ name }) => name));
  const used = [...view.declared.map(({ name }) => name), ...steps.map(({ call }) => call.toolName)];
  const names = plainNames(
    used.filter((name) => !kept.has(name)),
    kept,
  );

  const edits = new Edits();
  for (const { call, result } of steps) {
    const toolName = names.get(call.toolName) ?? call.toolName;
    if (toolName === call.toolName || call.message < 0) continue;
    edits.add(call, { toolName });
    if (result) edits.add(result, { toolName });
  }
  const renamed = withTools(plan, view, (tool) => {
    const name = names.get(tool.name) ?? tool.name;
    return name === tool.name ? tool : { ...tool, name };
  });
  return withHistory(renamed, plan.history.edited(edits));
};
