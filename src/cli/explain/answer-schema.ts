import { isRecord } from "../../json/value.js";
import { UsageError } from "../command.js";
import { parseJson } from "../tools/tool-list.js";

/** The keys that lead from a request to its answer's schema, in each API. None is an object in a schema itself. */
const HOLDERS = ["response_format", "json_schema", "output_config", "output_format", "text", "format", "schema"];

/** Reads an answer's JSON Schema, bare or inside a request or its response format. */
export function parseSchema(text: string, file: string): unknown {
  const schema = innermost(parseJson(text, file, "a JSON Schema"));
  if (!isRecord(schema) || schema.model !== undefined) throw new UsageError(`${file} holds no JSON Schema object.`);
  return schema.type === "json_object" ? {} : schema;
}

function innermost(value: unknown): unknown {
  const inner = isRecord(value) && HOLDERS.map((key) => value[key]).find(isRecord);
  return inner ? innermost(inner) : value;
}
