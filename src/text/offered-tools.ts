import type { ToolDefinition, ToolEffect } from "../base/tool.js";
import { type NameAliases, resolveName } from "../calls/names/names.js";
import type { CallStage, TurnContext } from "../driver/stage.js";
import { own } from "../json/value.js";
import type { OfferedTools } from "../markup/cursor.js";

/** The tools that a call in text can name. One with no schema is run by its provider, so it is not among them. */
export function offeredTools(
  all: readonly ToolDefinition[],
  aliases: NameAliases = {},
  toolEffects?: ReadonlyMap<string, ToolEffect>,
): OfferedTools {
  let last: [name: string, tool: ToolDefinition | undefined] | undefined;
  return {
    tools: all,
    aliases: all.flatMap(({ name }) => own(aliases, name) ?? []),
    find(name) {
      // Held text is read many times, and each reading asks for the same name.
      if (last?.[0] !== name) {
        const found = resolveName(name, all, aliases, toolEffects);
        last = [name, found?.tail === "" && found.tool.inputSchema !== undefined ? found.tool : undefined];
      }
      return last[1];
    },
  };
}

/** The tools that a call in this step's text can name. */
export function toolsOfStep({ request: { tools }, settings }: TurnContext, calls: CallStage): OfferedTools {
  const { nameAliases, toolEffects } = settings.repair;
  // On a last step with no tools, a call to one that the history used is still markup, although it can't run.
  const used = (): ToolDefinition[] => calls.known.map(({ name }) => ({ name, inputSchema: {} }));
  const offered = offeredTools(tools.length > 0 ? tools : used(), nameAliases, toolEffects);
  if (tools.length === 0 || calls.known === tools) return offered;
  return {
    ...offered,
    find(name) {
      // A misspelt name may fit a tool that is switched off as well as it fits one on offer.
      const tool = offered.find(name);
      return tool && (tool.name === name || calls.nameFor(name) === tool.name) ? tool : undefined;
    },
  };
}
