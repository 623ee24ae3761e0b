import type { Limits } from "../base/limits.js";
import type { ToolDefinition } from "../base/tool.js";
import { grammarSet } from "./grammar-set.js";
import { Scanner } from "./scanner.js";

/** The arguments of text that is one call to this tool, in any built-in grammar, and nothing else. */
export function readWholeCall(text: string, tool: ToolDefinition, limits: Limits): string | undefined {
  const offered = { tools: [tool], find: (name: string) => (name === tool.name ? tool : undefined) };
  const scanner = new Scanner(grammarSet(undefined), offered, limits, true);
  const shown = scanner.push(text);
  const { text: rest, calls } = scanner.end();
  return (shown + rest).trim() === "" && calls.length === 1 ? calls[0]?.input : undefined;
}
