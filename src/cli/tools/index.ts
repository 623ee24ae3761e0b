import type { ToolDefinition } from "../../base/tool.js";
import { nameOf, readText } from "../read-text.js";
import { parseToolList } from "./tool-list.js";
import { loadToolModule } from "./tool-module.js";

const MODULE = /\.(?:[cm]?[jt]s|[jt]sx)$/i;

/** The lines of `--tools` in a command's help. */
export const TOOLS_HELP = `  --tools FILE               The tools: JSON as OpenAI, Anthropic or MCP write it, or a JavaScript or
                             TypeScript module that exports an AI SDK tool set. That module is run,
                             and so are its schemas' checks. No tool is called.`;

export async function readTools(path: string | undefined): Promise<ToolDefinition[]> {
  if (path === undefined) return [];
  return MODULE.test(path) ? loadToolModule(path) : parseToolList(await readText(path), nameOf(path));
}
