import type { ToolDefinition } from "../../base/tool.js";
import type { TurnRequest } from "../../request/request.js";
import { type DeclaredTool, plannedTools, type RequestPlan, sentName } from "../../request/view.js";
import { type Fields, fieldsOf, listOf, stringOf, withField, withoutFields } from "../http/fields.js";

/** The first place is that of the system text. It is left empty, since some clients change theirs on every request. */
export function messagesOf({ messages, model, thread }: Fields): readonly unknown[] | undefined {
  // The server keeps a thread's tools and replies, so we could neither see the schemas nor change its copy of a call.
  if (thread) return undefined;
  // Many other services have a route of this name.
  return Array.isArray(messages) && typeof model === "string" ? [undefined, ...messages] : undefined;
}

export function readRequest(body: Fields): Omit<TurnRequest, "steps"> {
  const { max_tokens: limit } = body;
  // `output_format` is the field's name in the beta.
  const format = fieldsOf(fieldsOf(body.output_config).format ?? body.output_format);
  return {
    modelId: stringOf(body.model),
    tools: toolsOf(body),
    toolChoice: choiceOf(fieldsOf(body.tool_choice)),
    jsonAnswer: format.type === "json_schema" ? { schema: format.schema } : undefined,
    maxOutputTokens: typeof limit === "number" && limit > 0 ? limit : undefined,
  };
}

export function readTools({ tools }: Fields): DeclaredTool[] {
  return listOf(tools).map((source) => {
    const { name, description, input_schema: inputSchema } = fieldsOf(source);
    return { source, name: stringOf(name), description: stringOf(description), inputSchema };
  });
}

export function writeRequest(body: Fields, plan: RequestPlan): Fields {
  const [system, ...messages] = plan.history.messages;
  const sent = withField({ ...body, messages }, "system", fieldsOf(system).content);
  if (plan.prompted) {
    const { grammar: schema } = plan.prompted;
    const bare = withoutFields(sent, ["tools", "tool_choice", "output_format", "output_config"]);
    const config = withoutFields(fieldsOf(body.output_config), ["format"]);
    const wanted = schema ? { ...config, format: { type: "json_schema", schema } } : config;
    return Object.keys(wanted).length > 0 ? { ...bare, output_config: wanted } : bare;
  }
  if (!plan.tools) return sent;
  const tools = plannedTools(listOf(body.tools), plan, (given, { name, inputSchema }) => ({
    ...fieldsOf(given),
    name,
    input_schema: inputSchema,
  }));
  return withField({ ...sent, tools }, "tool_choice", choiceToSend(body.tool_choice, plan));
}

function choiceToSend(given: unknown, plan: RequestPlan): unknown {
  const { name, ...choice } = fieldsOf(given);
  if (plan.keepsChoice) return { ...choice, type: "auto" };
  return name === undefined ? given : { ...choice, name: sentName(stringOf(name), plan) };
}

function choiceOf({ type, name }: Fields): TurnRequest["toolChoice"] {
  if (type === "none") return "none";
  if (type === "any") return "required";
  return type === "tool" ? { toolName: stringOf(name) } : undefined;
}

/** Without its schema, a tool that the model may not call is never repaired, and never recovered from text. */
function toolsOf({ tools, messages }: Fields): ToolDefinition[] {
  const declared = new Map(listOf(tools).map((tool) => [stringOf(fieldsOf(tool).name), fieldsOf(tool)]));
  const removed = new Set<string>();
  for (const { type, tool } of listOf(messages).flatMap(toolChangesIn)) {
    const { definition } = fieldsOf(tool);
    const name = stringOf(fieldsOf(definition ?? tool).name);
    if (definition) declared.set(name, fieldsOf(definition));
    if (type === "tool_removal") removed.add(name);
    else removed.delete(name);
  }
  declared.delete("");
  return [...declared].map(([name, { input_schema: inputSchema, allowed_callers: callers }]) => {
    const isForCodeOnly = Array.isArray(callers) && !callers.includes("direct");
    return isForCodeOnly || removed.has(name) ? { name } : { name, inputSchema };
  });
}

/** A conversation can add and remove tools as it goes, and a compaction lists the changes that it replaced. */
function toolChangesIn(message: unknown): Fields[] {
  const blocks = listOf(fieldsOf(message).content).flatMap((block) => fieldsOf(block).tool_changes ?? block);
  return blocks.map(fieldsOf).filter(({ type }) => type === "tool_addition" || type === "tool_removal");
}
