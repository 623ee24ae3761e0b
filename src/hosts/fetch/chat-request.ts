import type { ToolDefinition } from "../../base/tool.js";
import { rewritesSchemas, type TurnRequest } from "../../pipeline/old/request.js";
import type { Settings } from "../../pipeline/options.js";
import { withoutAnchors } from "../../schema/anchors.js";
import { type Fields, fieldsOf, listOf, mapList, stringOf, withField } from "./wire.js";

/** A function that declares no parameters takes none. */
const NO_PARAMETERS = { type: "object", properties: {} };

export function isChatRoute(url: string, method: string): boolean {
  return method.toUpperCase() === "POST" && /\/chat\/completions\/?$/.test(url.split(/[?#]/, 1)[0] ?? "");
}

export function turnRequestOf(body: Fields): TurnRequest {
  const offered = listOf(body.tools).flatMap(toolOf);
  const choice = fieldsOf(body.tool_choice);
  const toolName = nameOf(choice);
  const allowed = choice.type === "allowed_tools" && listOf(fieldsOf(choice.allowed_tools).tools).map(nameOf);
  return {
    modelId: stringOf(body.model),
    // Without its schema, a tool that is not allowed this turn is never recovered from text.
    tools: offered.map((tool) => (!allowed || allowed.includes(tool.name) ? tool : { name: tool.name })),
    toolChoice: body.tool_choice === "none" ? "none" : toolName === "" ? undefined : { toolName },
    jsonResponse: stringOf(fieldsOf(body.response_format).type).startsWith("json"),
  };
}

/** The body with the tool and response schemas that this model should see. */
export function withSchemasToSend(body: Fields, settings: Settings, modelId: string): Fields {
  if (!rewritesSchemas(settings, modelId)) return body;
  const rewrite = (fields: Fields, holder: string, key: string): Fields => {
    const inner = fieldsOf(fields[holder]);
    const rewritten = withField(inner, key, withoutAnchors(inner[key]));
    return rewritten === inner ? fields : { ...fields, [holder]: rewritten };
  };
  const tools = mapList(body.tools, (tool) => rewrite(tool, "function", "parameters"));
  const format = fieldsOf(body.response_format);
  const sent = rewrite(format, "json_schema", "schema");
  return withField(sent === format ? body : { ...body, response_format: sent }, "tools", tools);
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
