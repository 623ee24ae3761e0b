import type { TurnRequest } from "../../request/request.js";
import { type Fields, fieldsOf, listOf, mapList, stringOf, withField } from "../http/fields.js";
import { holdsTools, type Offered, type Toolbox } from "./toolbox.js";

export function readRequest(body: Fields, toolbox: Toolbox): Omit<TurnRequest, "steps"> {
  const choice = fieldsOf(body.tool_choice);
  const listed = listOf(choice.tools).flatMap((entry) => allowedTools(fieldsOf(entry), toolbox));
  const allowed = choice.type === "allowed_tools" ? new Set(listed.map(({ toolName }) => toolName)) : undefined;
  const format = fieldsOf(fieldsOf(body.text).format);
  const limit = body.max_output_tokens;
  return {
    modelId: stringOf(body.model),
    // Without its schema, a tool that is not allowed this turn is never recovered from text.
    tools: toolbox.definitions.map((tool) =>
      !allowed || allowed.has(tool.name) ? tool : { name: tool.name, namespace: tool.namespace },
    ),
    toolChoice: choiceOf(body.tool_choice, toolbox),
    jsonAnswer: stringOf(format.type).startsWith("json") ? { schema: format.schema } : undefined,
    maxOutputTokens: typeof limit === "number" && limit > 0 ? limit : undefined,
  };
}

function choiceOf(given: unknown, toolbox: Toolbox): TurnRequest["toolChoice"] {
  if (given === "none" || given === "required") return given;
  const choice = fieldsOf(given);
  if (choice.type === "allowed_tools") return choice.mode === "required" ? "required" : undefined;
  if (!choice.type || choice.type === "auto") return undefined;
  const isNamed = choice.type === "function" || choice.type === "custom";
  return { toolName: chosenTool(choice, toolbox)?.toolName ?? stringOf(isNamed ? choice.name : choice.type) };
}

/** The tool that `tool_choice`, or an entry of its list, names. It may leave out the namespace. */
export function chosenTool(choice: Fields, toolbox: Toolbox): Offered | undefined {
  if (choice.type !== "function" && choice.type !== "custom") return undefined;
  const namesakes = choice.namespace ? [] : toolbox.offered.filter(({ address }) => address.name === choice.name);
  return toolbox.at(choice) ?? (namesakes.length === 1 ? namesakes[0] : undefined);
}

export function allowedTools(entry: Fields, toolbox: Toolbox): Offered[] {
  if (entry.type === "namespace") return toolbox.offered.filter(({ address }) => address.namespace === entry.name);
  const tool = chosenTool(entry, toolbox);
  return tool ? [tool] : [];
}

/** The request with each of its schemas replaced, or the request itself if none changes. */
export function withSchemas(body: Fields, schemaToSend: (schema: unknown) => unknown): Fields {
  const inTool = (tool: Fields): Fields =>
    tool.type === "function" ? withField(tool, "parameters", schemaToSend(tool.parameters)) : inTools(tool);
  const inTools = (holder: Fields): Fields => withField(holder, "tools", mapList(holder.tools, inTool));
  const input = mapList(body.input, (item) => (holdsTools(item) ? inTools(item) : item));
  const sent = withField(inTools(body), "input", input);
  const text = fieldsOf(body.text);
  const given = fieldsOf(text.format);
  const format = withField(given, "schema", schemaToSend(given.schema));
  return format === given ? sent : { ...sent, text: { ...text, format } };
}
