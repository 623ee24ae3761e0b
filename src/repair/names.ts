import type { ToolDefinition } from "../base/tool.js";
import { fold } from "../schema/roles.js";

export interface ResolvedName {
  readonly tool: ToolDefinition;
  /** What followed the name: tokens, attributes, or arguments. */
  readonly tail: string;
}

const LEADING_TOKENS = /^(?:[\s"'`]|<\|?[\w/]{1,32}\|?>|\[TOOL_CALLS\]|<function=|<?invoke name=|to=|name=|call:){0,8}/;
const NAME = /^[^<>"'`({[\n=]{1,200}/;
const NAMESPACE = /^(?:functions?|default_api|tools?)[.:/](?!\d)/i;

// Each step takes off one more thing that models add. The first step that fits any tool decides.
const STEPS: readonly ((name: string) => string)[] = [
  (name) => name,
  (name) => name.replace(NAMESPACE, ""),
  (name) => name.replace(NAMESPACE, ""),
  (name) => name.replace(/:\d{1,6}$/, ""),
  (name) => name.replace(/ ?(?:assistant)?commentary(?: ?json)?$| json$/, ""),
  (name) => name.replace(/^(.+?)[ ._:-]?(?:functions\.)?\1$/, "$1"),
];

/** The one offered tool that a name can mean. There is no edit distance: `board_list` is not `board_link`. */
export function resolveName(sent: string, tools: readonly ToolDefinition[]): ResolvedName | undefined {
  const exact = tools.find((tool) => tool.name === sent);
  if (exact) return { tool: exact, tail: "" };
  const rest = sent.replace(LEADING_TOKENS, "");
  let name = NAME.exec(rest)?.[0] ?? "";
  // In `read path="a"`, the last word belongs to the attribute.
  if (rest[name.length] === "=") name = name.slice(0, Math.max(name.lastIndexOf(" "), 0));
  const tail = rest.slice(name.length);

  name = name.trim();
  let tried: string | undefined;
  for (const step of STEPS) {
    name = step(name);
    if (name === tried) continue;
    tried = name;
    const matches = toolsNamed(name, tools);
    if (matches.length > 0) return only(matches, tail);
  }
  const folded = fold(name);
  return folded === ""
    ? undefined
    : only(
        tools.filter((tool) => fold(withoutServer(tool.name)) === folded),
        tail,
      );
}

function toolsNamed(name: string, tools: readonly ToolDefinition[]): ToolDefinition[] {
  const exact = tools.filter((tool) => tool.name === name);
  const folded = fold(name);
  return exact.length > 0 || folded === "" ? exact : tools.filter((tool) => fold(tool.name) === folded);
}

function only([tool, rival]: ToolDefinition[], tail: string): ResolvedName | undefined {
  return tool && !rival && tool.inputSchema !== undefined ? { tool, tail } : undefined;
}

/** A single underscore marks a server only after `mcp_`: `undo_delete` is not a server's `delete`. */
function withoutServer(name: string): string {
  return /^(?:mcp(__|--))?.{1,64}?(?:__|--)(.+)$/.exec(name)?.[2] ?? /^mcp_[^_]+_(.+)$/.exec(name)?.[1] ?? "";
}
