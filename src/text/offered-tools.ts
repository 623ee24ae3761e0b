import { offeredName, type ToolDefinition, type ToolEffect } from "../base/tool.js";
import { type NameAliases, resolveName } from "../calls/names/names.js";
import type { CallStage, TurnContext } from "../driver/stage.js";
import { own } from "../json/value.js";
import type { OfferedTools } from "../markup/cursor.js";
import { fold } from "../schema/roles.js";

/** What chat templates put before the name of any tool. */
const NAMESPACES = ["functions.", "default_api."];

/** The tools that a call in text can name. One with no schema is run by its provider, so it is not among them. */
export function offeredTools(
  all: readonly ToolDefinition[],
  aliases: NameAliases = {},
  toolEffects?: ReadonlyMap<string, ToolEffect>,
): OfferedTools {
  let last: [name: string, tool: ToolDefinition | undefined] | undefined;
  const namesOf = (tool: ToolDefinition): string[] => [
    tool.name,
    offeredName(tool),
    tool.name.slice(tool.name.lastIndexOf(".") + 1),
    ...(own(aliases, tool.name) ?? []),
  ];
  return {
    tools: all,
    mayStartName(start) {
      const startsAlike = (name: string): boolean => fold(name).startsWith(fold(start));
      const mayHaveNamespace = NAMESPACES.some((namespace) => startsAlike(namespace) || start.startsWith(namespace));
      return mayHaveNamespace || all.some((tool) => namesOf(tool).some(startsAlike));
    },
    isAsOffered: (name, tool) =>
      namesOf(tool).some((offered) =>
        ["", ...NAMESPACES].some((namespace) => fold(namespace + offered) === fold(name)),
      ),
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
