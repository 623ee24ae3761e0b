import { isRecord } from "../json/value.js";
import { type Check, isString, listOf } from "./option-checks.js";

/** A tool in another shape would have nothing to be checked against, and every call to it would pass as clean. */
export const TOOLS: Check = listOf("{ name, inputSchema }, where inputSchema is a plain JSON Schema", (tool) => {
  if (!isRecord(tool) || !isString(tool.name)) return false;
  const { inputSchema: schema } = tool;
  if (schema === undefined) return !("parameters" in tool || "input_schema" in tool);
  return !isRecord(schema) || !["safeParse", "~run", "jsonSchema"].some((key) => key in schema);
});
