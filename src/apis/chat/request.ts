import type { ToolDefinition } from "../../base/tool.js";
import type { TurnRequest } from "../../request/request.js";
import { type Fields, fieldsOf, listOf, mapList, stringOf, withField } from "../http/fields.js";
import type { RequestChanges } from "../http/wire.js";
import { editHistory } from "./history.js";

/** A function that declares no parameters takes none. */
const NO_PARAMETERS = { type: "object", properties: {} };

export function readRequest(body: Fields): Omit<TurnRequest, "steps"> {
  const offered = listOf(body.tools).flatMap(toolOf);
  const choice = fieldsOf(body.tool_choice);
  const allowed = choice.type === "allowed_tools" && listOf(fieldsOf(choice.allowed_tools).tools).map(nameOf);
  const format = fieldsOf(body.response_format);
  const limit = body.max_completion_tokens ?? body.max_tokens;
  return {
    modelId: stringOf(body.model),
    // Without its schema, a tool that is not allowed this turn is never recovered from text.
    tools: offered.map((tool) => (!allowed || allowed.includes(tool.name) ? tool : { name: tool.name })),
    toolChoice: choiceOf(body.tool_choice),
    jsonAnswer: stringOf(format.type).startsWith("json")
      ? { schema: fieldsOf(format.json_schema).schema ?? format.schema }
      : undefined,
    maxOutputTokens: typeof limit === "number" && limit > 0 ? limit : undefined,
  };
}

export function writeRequest(body: Fields, { edits, schemaToSend }: RequestChanges): Fields {
  const edited = edits.size > 0 ? { ...body, messages: editHistory(listOf(body.messages), edits) } : body;
  if (!schemaToSend) return edited;
  const rewrite = (fields: Fields, holder: string, key: string): Fields => {
    const inner = fieldsOf(fields[holder]);
    const rewritten = withField(inner, key, schemaToSend(inner[key]));
    return rewritten === inner ? fields : { ...fields, [holder]: rewritten };
  };
  const tools = mapList(body.tools, (tool) => rewrite(tool, "function", "parameters"));
  const format = fieldsOf(body.response_format);
  const sent = rewrite(format, "json_schema", "schema");
  return withField(sent === format ? edited : { ...edited, response_format: sent }, "tools", tools);
}

function choiceOf(choice: unknown): TurnRequest["toolChoice"] {
  if (choice === "none") return "none";
  // Mistral says "any".
  if (choice === "required" || choice === "any" || fieldsOf(fieldsOf(choice).allowed_tools).mode === "required")
    return "required";
  const toolName = nameOf(choice);
  return toolName === "" ? undefined : { toolName };
}

function nameOf(tool: unknown): string {
  const { function: declared, custom } = fieldsOf(tool);
  return stringOf(fieldsOf(declared ?? custom).name);
}

function toolOf(tool: unknown): ToolDefinition[] {
  const name = nameOf(tool);
  const { type = "function", function: declared } = fieldsOf(tool);
  if (name === "") return [];
  return [type === "function" ? { name, inputSchema: fieldsOf(declared).parameters ?? NO_PARAMETERS } : { name }];
}
