import type { OfferedTools } from "../../markup/cursor.js";
import type { GrammarSet } from "../grammars/grammar-set.js";
import { attempt, type ScanSource } from "./attempt.js";
import { type PassedOver, passedOver } from "./passed-over.js";

// `{"name": "Ada", …}` is a record, and `print(end="")` is code.
const TOOL_LIKE_NAME = /^[a-z_][\w.-]*$/;
export const JSON_OR_LIST = /^[{[]/;

/** A whole message with no marker that would be a call, if its tool had been offered. */
export function unknownUnmarked(source: ScanSource, grammars: GrammarSet, offset: number): PassedOver | undefined {
  const start = source.text.search(/\S/);
  if (!JSON_OR_LIST.test(source.text.charAt(start))) return undefined;
  const anyName: OfferedTools = { tools: [], find: (name) => ({ name, inputSchema: {} }) };
  const found = attempt({ ...source, offered: anyName }, start, grammars.unmarked);
  if (found.kind !== "read") return undefined;
  const names = found.calls.map(({ tool }) => tool?.name ?? "");
  const toolName = names.find((name) => !source.offered.find(name));
  if (toolName === undefined || !TOOL_LIKE_NAME.test(toolName)) return undefined;
  return passedOver("unknown-tool", { grammar: found.grammar, toolName }, offset + start);
}
