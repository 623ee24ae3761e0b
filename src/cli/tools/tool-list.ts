import type { ToolDefinition } from "../../base/tool.js";
import { isRecord } from "../../json/value.js";
import { UsageError } from "../command.js";
import { PLAIN_TEXT } from "../read-text.js";

const SCHEMA_KEYS = ["parameters", "input_schema", "inputSchema"];
const NO_ARGUMENTS = { type: "object", properties: {} };

/** Reads the tools from a list as OpenAI, Anthropic or MCP write it, bare or inside a request or response. */
export function parseToolList(text: string, file: string): ToolDefinition[] {
  const entries = entriesIn(parseJson(text, file, "a JSON list of tools"), file);
  const tools = entries.flatMap((entry, at) => toolOf(entry, `Tool ${at + 1} in ${file}`));
  if (tools.length === 0) throw new UsageError(`${file} lists no tools that have a name.`);
  const names = new Set<string>();
  for (const { name } of tools) {
    if (names.has(name)) throw new UsageError(`${file} has two tools named "${name}".`);
    names.add(name);
  }
  return tools;
}

export function parseJson(text: string, file: string, content: string): unknown {
  if (text.trim() === "") throw new UsageError(`${file} is empty. It should hold ${content}.`);
  try {
    return JSON.parse(text);
  } catch (error) {
    const { message } = error as SyntaxError;
    const position = /at position (\d+)/.exec(message)?.[1];
    const line = position === undefined ? "" : ` at line ${text.slice(0, Number(position)).split("\n").length}`;
    const cause = message.replace(/(?: in JSON)? at position .*| is not valid JSON$/, "").replace(/\s+/g, " ");
    const advice = "JSON has no code fences, comments, trailing commas, NaN or Infinity";
    throw new UsageError(`${file} is not valid JSON${line}: ${cause}. ${advice}. ${PLAIN_TEXT}.`);
  }
}

function entriesIn(value: unknown, file: string): unknown[] {
  if (Array.isArray(value)) return value;
  if (isRecord(value)) {
    const list = [value.tools, value.functions, isRecord(value.result) && value.result.tools].find(Array.isArray);
    if (list) return list;
    if (isRecord(value.function) || SCHEMA_KEYS.some((key) => key in value)) return [value];
    if (value.jsonrpc && value.error) throw new UsageError(`${file} holds a JSON-RPC error, not a list of tools.`);
    if (value.mcpServers) throw new UsageError(`${file} configures MCP servers. Give a server's answer to tools/list.`);
    if (value.properties) {
      throw new UsageError(`${file} is a bare schema. Give it a name: [{ "name": "…", "inputSchema": { … } }].`);
    }
  }
  throw new UsageError(`${file} holds no list of tools. Expected an array, or an object with a "tools" array.`);
}

function toolOf(entry: unknown, where: string): ToolDefinition[] {
  if (!isRecord(entry)) throw new UsageError(`${where} is not an object.`);
  const body = [entry.function, entry.custom].find(isRecord) ?? entry;
  const { name } = body;
  const isFunction = entry.type === "function" || isRecord(entry.function);
  // Such as `{ "type": "web_search" }`. The provider defines these, and they have no schema to repair against.
  const isBuiltIn = !isFunction && typeof entry.type === "string";
  if (typeof name !== "string" || name === "") {
    if (isBuiltIn) return [];
    throw new UsageError(`${where} has no "name".`);
  }
  const inputSchema = schemaIn(body, `${where} ("${name}")`) ?? (isFunction ? NO_ARGUMENTS : undefined);
  if (inputSchema) return [{ name, inputSchema, annotations: hintsIn(body.annotations) }];
  if (isBuiltIn) return [{ name }];
  throw new UsageError(`${where} ("${name}") has no schema under any of ${SCHEMA_KEYS.join(", ")}.`);
}

function schemaIn(tool: Record<string, unknown>, where: string): unknown {
  const key = SCHEMA_KEYS.find((candidate) => tool[candidate] !== undefined && tool[candidate] !== null);
  if (key === undefined) return undefined;
  if (isRecord(tool[key])) return tool[key];
  throw new UsageError(`${where} has a "${key}" that is not a JSON Schema object.`);
}

/** What MCP's annotations say about a tool's effect. */
export function hintsIn(annotations: unknown): ToolDefinition["annotations"] {
  if (!isRecord(annotations)) return undefined;
  const { readOnlyHint, destructiveHint } = annotations;
  return {
    ...(typeof readOnlyHint === "boolean" && { readOnlyHint }),
    ...(typeof destructiveHint === "boolean" && { destructiveHint }),
  };
}
