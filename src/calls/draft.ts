import { LimitError } from "../base/limits.js";
import type { ToolCall, ToolDefinition } from "../base/tool.js";
import { isHazardous, type Json } from "../json/value.js";
import type { Shape } from "../schema/shape.js";
import { callRepair } from "./call-rules.js";
import { quote } from "./messages/wording.js";
import { inputWithTail } from "./names/name-tail.js";
import { type ResolvedName, resolveName } from "./names/names.js";
import { distinctObjects } from "./names/several.js";
import type { RepairSettings } from "./options.js";
import { readArguments } from "./syntax/syntax.js";
import type { Repair } from "./values/rule.js";
import { type Failure, faultIn } from "./verdict.js";

/** A call whose name and text have been read, and whose values are yet to be walked. */
export interface Draft {
  readonly values: readonly Json[];
  readonly repairs: readonly Repair[];
  readonly sources: Map<Json, string>;
  /** A quote or a comma was missing, so a key that the tool doesn't know is a sign of a wrong reading. */
  readonly isLoose: boolean;
}

const INFERS = { class: "infers" } as const;

export function draftCall(
  call: ToolCall,
  name: ResolvedName,
  shape: Shape,
  { limits, disabled }: RepairSettings,
  cutOff: boolean,
): Draft | Failure {
  const tool = name.tool.name;
  if (call.input.length + call.toolName.length > limits.inputLength) throw new LimitError("inputLength");
  const input = name.tail === "" ? call.input : inputWithTail(name, call.input, limits);
  if (input === undefined) return faultIn(tool, "syntax");
  const reading = readArguments(input, { toolName: tool, shape, maxDepth: limits.depth, mayBeCut: cutOff });
  if (typeof reading === "string") return faultIn(tool, reading);
  if (reading.values.some((value) => isHazardous(value, limits.depth))) return faultIn(tool, "forbidden-key");

  const repairs = reading.rules.map((rule) => callRepair(rule, reading.inferred.includes(rule) ? INFERS : undefined));
  if (input !== call.input) repairs.unshift(callRepair("arguments-in-name"));
  else if (tool !== call.toolName) {
    repairs.unshift(callRepair("tool-name", { sent: `the name ${quote(call.toolName)}, ran ${calledAs(name.tool)}` }));
  }
  const values = reading.values.length > 1 ? distinctObjects(reading.values) : reading.values;
  if (values.length < reading.values.length) repairs.push(callRepair("repeated-object"));
  if (values.length > 1) repairs.push(callRepair("several-objects"));
  if (values.length > limits.calls) throw new LimitError("calls");
  if (repairs.some((repair) => disabled.has(repair.rule))) return faultIn(tool, "syntax");
  return { values, repairs, sources: reading.sources, isLoose: reading.isLoose };
}

/** The model must not learn our joined name for a tool that it has to call by two fields. */
function calledAs({ name, namespace }: ToolDefinition): string {
  if (!namespace) return quote(name);
  return `${quote(name.slice(`${namespace}__`.length))} in the namespace ${quote(namespace)}`;
}

/** The tool that a name means, unless the rule for names is off or the tool is exempt from it. */
export function findTool(
  name: string,
  tools: readonly ToolDefinition[],
  { disabled, exempt, nameAliases }: RepairSettings,
): ResolvedName | undefined {
  const found = resolveName(name, tools, nameAliases);
  const mayRename = found && !disabled.has("tool-name") && !exempt.has(found.tool.name);
  return mayRename || found?.tool.name === name ? found : undefined;
}
