import type { ToolDefinition } from "../../base/tool.js";
import { own } from "../../json/value.js";

const TEXT = { type: "string" } as const;
const FLAG = { type: "boolean" } as const;

// Hooks get no schemas. These are the fields of the built-in tools that a valid-but-wrong repair can reach.
const FIELDS: Record<string, Record<string, typeof TEXT | typeof FLAG>> = {
  Read: { file_path: TEXT },
  Write: { file_path: TEXT, content: TEXT },
  Edit: { file_path: TEXT, old_string: TEXT, new_string: TEXT, replace_all: FLAG },
  NotebookEdit: { notebook_path: TEXT, cell_id: TEXT },
  Glob: { pattern: TEXT, path: TEXT },
  Grep: { pattern: TEXT, path: TEXT, glob: TEXT },
  Bash: { command: TEXT },
};

/**
 * The part of a call that we know, and a schema that it satisfies. The rest was valid for the host, whose tools
 * change with its releases, so the engine never sees it.
 */
export function knownPart(
  name: string,
  input: Record<string, unknown>,
): { tool: ToolDefinition; input: Record<string, unknown> } | undefined {
  const fields = own(FIELDS, name);
  if (!fields) return undefined;
  const known = Object.entries(fields).filter(([key, { type }]) => !(key in input) || typeof input[key] === type);
  return {
    tool: { name, inputSchema: { type: "object", properties: Object.fromEntries(known) } },
    input: Object.fromEntries(known.filter(([key]) => key in input).map(([key]) => [key, input[key]])),
  };
}
