import type { ToolDefinition } from "../base/tool.js";
import { type NamedResult, toolsThatRan } from "./history/results.js";

/**
 * The offered tools, and with no schema those that ran earlier in the conversation and are no longer offered. A name
 * that means one of the latter was switched off, and must not be taken for another tool.
 */
export function withSwitchedOff(
  tools: readonly ToolDefinition[],
  steps: readonly NamedResult[],
): readonly ToolDefinition[] {
  const ran = toolsThatRan(steps);
  for (const { name } of tools) ran.delete(name);
  return ran.size === 0 ? tools : [...tools, ...[...ran].map((name) => ({ name }))];
}
