import type { ToolDefinition } from "../../base/tool.js";
import type { TurnRequest } from "../../request/request.js";
import { type DeclaredTool, plannedTools, type RequestPlan, sentName } from "../../request/view.js";
import { type Fields, fieldsOf, listOf, stringOf, withField, withoutFields } from "../http/fields.js";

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

export function readTools({ tools }: Fields): DeclaredTool[] {
  return listOf(tools).map((source) => {
    const [{ name, inputSchema } = { name: "" }] = toolOf(source);
    return { source, name, inputSchema, description: stringOf(fieldsOf(fieldsOf(source).function).description) };
  });
}

export function writeRequest(body: Fields, plan: RequestPlan): Fields {
  const sent = withField(body, "messages", plan.history.messages);
  if (plan.prompted) {
    const { grammar: schema } = plan.prompted;
    const bare = withoutFields(sent, ["tools", "tool_choice", "parallel_tool_calls", "response_format"]);
    return schema
      ? { ...bare, response_format: { type: "json_schema", json_schema: { name: "reply", schema } } }
      : bare;
  }
  if (!plan.tools) return sent;
  const tools = plannedTools(listOf(body.tools), plan, (given, { name, inputSchema, declared }) => {
    const schema = inputSchema !== declared.inputSchema && { parameters: inputSchema };
    return { ...fieldsOf(given), function: { ...fieldsOf(fieldsOf(given).function), name, ...schema } };
  });
  return withField({ ...sent, tools }, "tool_choice", plan.keepsChoice ? "auto" : renamed(body.tool_choice, plan));
}

/** A tool choice, or an entry in its list, under the names that the server gets. */
function renamed(given: unknown, plan: RequestPlan): unknown {
  const choice = fieldsOf(given);
  if (choice.function) return { ...choice, function: { name: sentName(nameOf(choice), plan) } };
  if (!choice.allowed_tools) return given;
  const allowed = fieldsOf(choice.allowed_tools);
  return { ...choice, allowed_tools: { ...allowed, tools: listOf(allowed.tools).map((one) => renamed(one, plan)) } };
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
