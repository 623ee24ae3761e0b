import type { ToolCall, ToolDefinition } from "../../base/tool.js";
import { readWhole } from "../../json/reader.js";
import { canonical, isEmpty, isObject, type Json, type JsonObject, write } from "../../json/value.js";
import type { Checker } from "../../schema/checker.js";
import { shapeOf } from "../../schema/shape.js";
import { parseContainer } from "../rules/stringified.js";

export const PARALLEL = /^(?:functions\.)?multi_tool_use[._]parallel$/;

/** The calls that OpenAI's `multi_tool_use.parallel` wrapper lists. */
export function unwrapParallel(input: string, maxDepth: number): ToolCall[] | undefined {
  const { value, reader } = readWhole(input, maxDepth, {});
  const { sources } = reader;
  // A comment between the calls may be about any of them.
  if (reader.liberties.has("comment")) return undefined;
  const opened = (sent?: Json): Json | undefined =>
    typeof sent === "string" ? parseContainer(sent, { maxDepth, sources, effect: "write" }) : sent;
  const root = opened(value);
  const listed = isObject(root) && Object.keys(root).length === 1 ? opened(root.tool_uses) : root;
  const uses = isObject(listed) ? [listed] : listed;
  if (!Array.isArray(uses) || uses.length === 0) return undefined;
  const calls: ToolCall[] = [];
  for (const use of uses) {
    if (!isObject(use)) return undefined;
    const { recipient_name: toolName, parameters = {}, ...rest } = use;
    if (typeof toolName !== "string" || !isEmpty(rest) || PARALLEL.test(toolName)) return undefined;
    calls.push({ toolName, input: sources.get(parameters) ?? write(parameters) });
  }
  return calls;
}

/** Of objects sent back to back, those that are calls: a repeat or a `{}` beside others is a streaming artefact. */
export function distinctObjects(values: readonly Json[]): Json[] {
  const distinct = [...new Map(values.map((value) => [canonical(value), value])).values()];
  return distinct.length > 1 ? distinct.filter((value) => !isEmpty(value)) : distinct;
}

/**
 * Whether objects that each fit the tool are plainly separate calls to it. They may instead be pieces or drafts
 * of one call, or a call to another tool whose name a server lost.
 */
export function areSeparateCalls(
  values: readonly Json[],
  tool: ToolDefinition,
  tools: readonly ToolDefinition[],
  checker: Checker,
): boolean {
  const objects = values.filter(isObject);
  const differs = (a: JsonObject, b: JsonObject): boolean =>
    Object.keys(a).some((key) => Object.hasOwn(b, key) && canonical(a[key] ?? null) !== canonical(b[key] ?? null));
  const fitsAnother = (object: JsonObject): boolean =>
    tools.some((other) => {
      const shape = shapeOf(other.inputSchema);
      const knowsEveryKey = Object.keys(object).every((key) => shape.declared.has(key));
      return other !== tool && knowsEveryKey && checker.accepts(object, shape);
    });
  return objects.slice(1).every((object, at) => differs(object, objects[at] as JsonObject) && !fitsAnother(object));
}
