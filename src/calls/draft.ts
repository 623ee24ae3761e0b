// The first step in judging a call: which tool it names, and what its text says.
import { LimitError } from "../base/limits.js";
import { offeredName, type ToolCall, type ToolDefinition } from "../base/tool.js";
import { isHazardous, type Json, parseStrict } from "../json/value.js";
import { shapeOf } from "../schema/shape.js";
import type { CallRequest } from "./call-request.js";
import { callRepair } from "./call-rules.js";
import { quote } from "./messages/wording.js";
import { inputWithTail } from "./names/name-tail.js";
import { type ResolvedName, resolveName } from "./names/names.js";
import { distinctObjects, PARALLEL, unwrapParallel } from "./names/several.js";
import type { RepairSettings } from "./options.js";
import { readArguments } from "./syntax/syntax.js";
import type { Repair } from "./values/rule.js";
import { type Decline, faultIn, unknownTool } from "./verdict.js";

/** A call whose name and text have been read, and whose values are yet to be walked. */
export interface Draft {
  readonly call: ToolCall;
  readonly tool: ToolDefinition;
  /** More than one when several objects came back to back. */
  readonly values: readonly Json[];
  readonly repairs: readonly Repair[];
  /** The text of each object and list. */
  readonly sources?: Map<Json, string>;
  /** The strings that had no quotes. */
  readonly bareWords?: readonly string[];
  /** A quote or a comma was missing, so a key that the tool doesn't know is a sign of a wrong reading. */
  readonly isLoose?: boolean;
  /** A key came with two values. The call may be valid as `JSON.parse` reads it, but is never repaired. */
  readonly hasRepeatedKey?: boolean;
}

const INFERS = { class: "infers" } as const;

/** The tool that a name means, unless the rule for names is off or the tool is exempt from it. */
export function findTool(
  name: string,
  tools: readonly ToolDefinition[],
  { disabled, exempt, nameAliases, toolEffects }: RepairSettings,
): ResolvedName | undefined {
  const found = resolveName(name, tools, nameAliases, toolEffects);
  if (!found || isExactName(name, found.tool)) return found;
  return disabled.has("tool-name") || exempt.has(found.tool.name) ? undefined : found;
}

function isExactName(name: string, tool: ToolDefinition): boolean {
  return name === tool.name || name === tool.sentAs;
}

/** The calls inside OpenAI's `multi_tool_use.parallel`, if that is what this call is. */
export function callsInside(call: ToolCall, { disabled, limits }: RepairSettings): ToolCall[] | undefined {
  if (!PARALLEL.test(call.toolName) || disabled.has("parallel-wrapper")) return undefined;
  if (call.input.length > limits.inputLength) throw new LimitError("inputLength");
  const inner = unwrapParallel(call.input, limits.depth);
  if (inner && inner.length > limits.calls) throw new LimitError("calls");
  return inner;
}

/** One draft, or one for each call inside a wrapper. `named` is the tool that has exactly the call's name, if one has. */
export function draftCalls(
  call: ToolCall,
  named: ToolDefinition | undefined,
  request: CallRequest,
  settings: RepairSettings,
): Draft[] | Decline {
  const name = named ? { tool: named, tail: "" } : offeredTool(call.toolName, request, settings);
  if (!("error" in name)) {
    const draft = draftCall(call, name, request, settings);
    return "error" in draft ? draft : [draft];
  }
  const drafts: Draft[] = [];
  for (const { toolName, input } of callsInside(call, settings) ?? []) {
    const inner = offeredTool(toolName, request, settings);
    if ("error" in inner) return inner;
    if (inner.tail !== "" || inner.tool.inputSchema === undefined) return unknownTool(toolName, request.tools);
    const draft = draftCall({ toolName: inner.tool.name, input }, inner, request, settings);
    if ("error" in draft) return draft;
    drafts.push({ ...draft, repairs: [callRepair("parallel-wrapper"), ...draft.repairs] });
  }
  return drafts.length > 0 ? drafts : name;
}

/** A name that may mean a tool which has been switched off is never taken for another tool. */
function offeredTool(
  name: string,
  { tools, knownTools }: CallRequest,
  settings: RepairSettings,
): ResolvedName | Decline {
  const found = findTool(name, tools, settings);
  if (!found) return unknownTool(name, tools);
  const known = isExactName(name, found.tool) ? tools : (knownTools?.() ?? tools);
  const isSame = known === tools || findTool(name, known, settings)?.tool.name === found.tool.name;
  return isSame ? found : { ...unknownTool(name, tools), final: true };
}

function draftCall(
  call: ToolCall,
  name: ResolvedName,
  request: CallRequest,
  settings: RepairSettings,
): Draft | Decline {
  const { tool } = name;
  const { limits, disabled } = settings;
  if (call.input.length + call.toolName.length > limits.inputLength) throw new LimitError("inputLength");
  const input = name.tail === "" ? call.input : inputWithTail(name, call.input, limits);
  if (input === undefined) return faultIn(tool, "syntax");
  const [shape, mayBeCut] = [shapeOf(tool.inputSchema), request.cutOff === true];
  const reading = readArguments(input, { toolName: tool.name, shape, maxDepth: limits.depth, mayBeCut });
  if (typeof reading === "string") return withRepeatedKey(call, tool, settings) ?? faultIn(tool, reading);
  if (reading.values.some((value) => isHazardous(value, limits.depth))) return faultIn(tool, "forbidden-key");

  const repairs = reading.rules.map((rule) => callRepair(rule, reading.inferred.includes(rule) ? INFERS : undefined));
  if (input !== call.input) repairs.unshift(callRepair("arguments-in-name"));
  else if (!isExactName(call.toolName, tool)) {
    repairs.unshift(callRepair("tool-name", { sent: `the name ${quote(call.toolName)}, ran ${calledAs(tool)}` }));
  }
  const values = reading.values.length > 1 ? distinctObjects(reading.values) : reading.values;
  if (values.length < reading.values.length) repairs.push(callRepair("repeated-object"));
  if (values.length > 1) repairs.push(callRepair("several-objects"));
  if (values.length > limits.calls) throw new LimitError("calls");
  if (repairs.some((repair) => disabled.has(repair.rule))) return faultIn(tool, "syntax");
  const { sources, bareWords, isLoose } = reading;
  return { call, tool, values, repairs, sources, bareWords, isLoose };
}

/** Our reader declines a key with two values. `JSON.parse` keeps the last, so the input is JSON after all. */
function withRepeatedKey(call: ToolCall, tool: ToolDefinition, { limits }: RepairSettings): Draft | undefined {
  const value = isExactName(call.toolName, tool) ? parseStrict(call.input) : undefined;
  if (value === undefined || isHazardous(value, limits.depth)) return undefined;
  return { call, tool, values: [value], repairs: [], hasRepeatedKey: true };
}

/** The model must not learn our joined name for a tool that it has to call by two fields. */
function calledAs(tool: ToolDefinition): string {
  const { name, namespace, sentAs } = tool;
  if (!namespace || sentAs) return quote(offeredName(tool));
  return `${quote(name.slice(`${namespace}__`.length))} in the namespace ${quote(namespace)}`;
}
