// The option `plainTools`: a request with nothing but plain functions, for a server that drops any other tool.

import { plainName } from "../../request/plain-names.js";
import { type Fields, fieldsOf, listOf, mapList, stringOf, withField } from "../http/fields.js";
import { allowedTools, chosenTool, describe } from "./request.js";
import { holdsTools, type Offered, PLAIN_KEY, type Toolbox, textSchema } from "./toolbox.js";

/** It returns the request itself when that is plain already. */
export function withPlainTools(request: Fields, toolbox: Toolbox): Fields {
  const added = listOf(request.input).filter(isAddition);
  const declared = added.length > 0 ? [request, ...added].flatMap((one) => listOf(fieldsOf(one).tools)) : request.tools;
  const items = added.length > 0 ? listOf(request.input).filter((item) => !isAddition(item)) : request.input;
  const input = mapList(items, (item) => plainItem(item, toolbox));
  const sent = withField(withField(request, "tools", plainTools(declared, toolbox)), "input", input);
  return withField(sent, "tool_choice", plainChoice(request.tool_choice, toolbox));
}

function isAddition(item: unknown): boolean {
  return fieldsOf(item).type === "additional_tools";
}

function plainTools(tools: unknown, toolbox: Toolbox): unknown {
  const needsChange = ({ type }: Fields): boolean => type === "namespace" || type === "custom";
  const given = listOf(tools).map(fieldsOf);
  if (!given.some(needsChange)) return tools;
  const seen = new Set<Offered>();
  const flatten = (fields: Fields, namespace: unknown): Fields[] => {
    const tool = toolbox.at({ namespace, name: fields.name });
    return tool && seen.size < seen.add(tool).size ? [asFunction(tool, fields, toolbox)] : [];
  };
  return given.flatMap((tool) => {
    if (tool.type === "namespace") return listOf(tool.tools).flatMap((inner) => flatten(fieldsOf(inner), tool.name));
    return tool.type === "custom" ? flatten(tool, undefined) : [tool];
  });
}

function asFunction(tool: Offered, { format: _format, ...fields }: Fields, toolbox: Toolbox): Fields {
  return {
    ...fields,
    type: "function",
    name: toolbox.plainNameOf(tool),
    description: describe(tool, PLAIN_KEY),
    ...(tool.isCustom && { parameters: textSchema(PLAIN_KEY), strict: false }),
  };
}

function plainItem(item: Fields, toolbox: Toolbox): Fields {
  if (holdsTools(item)) return withField(item, "tools", plainTools(item.tools, toolbox));
  if (item.type === "custom_tool_call_output") return asFunctionOutput(item);
  const isCustom = item.type === "custom_tool_call";
  if (!isCustom && !(item.type === "function_call" && item.namespace)) return item;
  const { namespace, input: _input, ...rest } = item;
  const tool = toolbox.at(item);
  const formerName = namespace ? plainName(`${stringOf(namespace)}__${stringOf(item.name)}`) : item.name;
  const name = tool ? toolbox.plainNameOf(tool) : formerName;
  return { ...rest, type: "function_call", name, ...(isCustom && { arguments: toolbox.read(item).input }) };
}

export function asFunctionOutput({ name: _name, ...output }: Fields): Fields {
  return { ...output, type: "function_call_output" };
}

function plainChoice(given: unknown, toolbox: Toolbox): unknown {
  const choice = fieldsOf(given);
  const isPlain = ({ type, namespace }: Fields): boolean => type !== "custom" && type !== "namespace" && !namespace;
  const reference = (tool: Offered): Fields => ({ type: "function", name: toolbox.plainNameOf(tool) });
  const chosen = chosenTool(choice, toolbox);
  if (chosen) return isPlain(choice) && !chosen.group ? given : reference(chosen);
  const listed = listOf(choice.tools).map(fieldsOf);
  const isKept = (entry: Fields): boolean => isPlain(entry) && !chosenTool(entry, toolbox)?.group;
  if (listed.every(isKept)) return given;
  const tools = listed.flatMap((entry) => (isKept(entry) ? [entry] : allowedTools(entry, toolbox).map(reference)));
  return { ...choice, tools };
}
