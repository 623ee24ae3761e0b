import type { ToolDefinition } from "../../base/tool.js";
import type { TurnRequest } from "../../request/request.js";
import { type Fields, fieldsOf, listOf, mapList, stringOf, withField } from "../http/fields.js";
import type { RequestChanges } from "../http/wire.js";
import { editHistory } from "./history.js";

export function messagesOf({ messages, model, thread }: Fields): readonly unknown[] | undefined {
  // The server keeps a thread's tools and replies, so we could neither see the schemas nor change its copy of a call.
  if (thread) return undefined;
  // Many other services have a route of this name.
  return Array.isArray(messages) && typeof model === "string" ? messages : undefined;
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

export function writeRequest(body: Fields, { edits, schemaToSend }: RequestChanges): Fields {
  const edited = edits.size > 0 ? { ...body, messages: editHistory(listOf(body.messages), edits) } : body;
  if (!schemaToSend) return edited;
  const rewrite = (holder: unknown, [key, ...path]: readonly string[]): unknown => {
    if (key === undefined) return schemaToSend(holder);
    const fields = fieldsOf(holder);
    return key in fields ? withField(fields, key, rewrite(fields[key], path)) : holder;
  };
  const tools = mapList(body.tools, (tool) => rewrite(tool, ["input_schema"]));
  const sent = rewrite(withField(edited, "tools", tools), ["output_config", "format", "schema"]);
  return fieldsOf(rewrite(sent, ["output_format", "schema"]));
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
