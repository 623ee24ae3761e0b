import { clashes, isObject, type Json, type JsonObject, merge, setOwn, without, write } from "../../json/value.js";
import { type Cursor, LIST_END, type RawCall } from "../cursor.js";
import type { Body } from "../grammar.js";
import { endsCleanly } from "./json.js";

type EnvelopeBody = Extract<Body, { type: "envelope" }>;

const NAME_KEYS = ["name", "tool_name", "tool", "function"];
const ARGUMENT_KEYS = ["arguments", "parameters", "args", "input"];
const LABEL_KEYS = ["id", "type", "tool_call_id", "call_id", "index"];
const KNOWN_KEYS = new Set([...NAME_KEYS, ...ARGUMENT_KEYS, ...LABEL_KEYS]);
const ENVELOPE_START = /\{{1,2}\s{0,64}/;
const CLOSING_TAG = /<\/\w{1,32}>/;
const END_OF_ITEM = /\s{0,64}(?:\]|,\s{0,64}\{)/;
const NEXT_ENVELOPE = /\s{0,64}[,;]?\s{0,64}(?=\{)/;

export function readEnvelopes(cursor: Cursor, body: EnvelopeBody): RawCall[] | undefined {
  cursor.dialect = { bareStrings: !body.strict };
  const inList = cursor.skipSpace() && cursor.take("[") && cursor.skipSpace();
  const calls: RawCall[] = [];
  do {
    const fields = readFields(cursor, body, inList);
    const call = fields && callIn(fields, cursor, body);
    cursor.isOtherData ||= fields !== undefined && !call;
    if (!call || !endsCleanly(cursor)) return undefined;
    calls.push(call);
  } while (cursor.match(NEXT_ENVELOPE));
  return !inList || cursor.match(LIST_END) ? calls : undefined;
}

/** Reads the envelope key by key, so that ordinary JSON is let go at its first foreign key or name. */
function readFields(cursor: Cursor, { strict, nameIsKey }: EnvelopeBody, inList: boolean): JsonObject | undefined {
  if (!cursor.match(ENVELOPE_START)) return undefined;
  const fields: JsonObject = {};
  while (!cursor.take("}")) {
    const key = cursor.key();
    cursor.isOtherData = key !== undefined && strict === true && !KNOWN_KEYS.has(key);
    if (key === undefined || cursor.isOtherData || cursor.skipBlank() !== ":") return undefined;
    cursor.pos++;
    if (nameIsKey) cursor.tool(key);
    if (!strict || ARGUMENT_KEYS.includes(key)) cursor.commit();
    if (strict && LABEL_KEYS.includes(key) && /[{[]/.test(cursor.skipBlank())) return undefined;
    const value = cursor.value();
    if (value === undefined || clashes(fields, key, value)) return undefined;
    setOwn(fields, key, value);
    if (key === "name" && typeof value === "string" && !cursor.tool(withoutNamespace(value)) && strict)
      return undefined;
    // An end mark where the envelope's last brace should be: the arguments are whole all the same.
    const endMark = inList && !strict ? END_OF_ITEM : CLOSING_TAG;
    if (ARGUMENT_KEYS.includes(key) && isObject(value) && cursor.sees(endMark)) break;
    if (!cursor.separator("}")) return undefined;
  }
  return fields;
}

function callIn(envelope: JsonObject, cursor: Cursor, { strict, nameIsKey }: EnvelopeBody): RawCall | undefined {
  const textOf = (value: Json): string =>
    typeof value === "string" ? value : (cursor.sources.get(value) ?? write(value));
  if (nameIsKey) {
    const [entry, another] = Object.entries(envelope);
    return entry && !another ? { tool: cursor.tool(entry[0]), input: textOf(entry[1]) } : undefined;
  }
  const fields = isObject(envelope.function) ? merge(without(envelope, ["function"]), envelope.function) : envelope;
  const nameKey = fields && NAME_KEYS.find((key) => typeof fields[key] === "string");
  if (!fields || !nameKey) return undefined;
  const argumentKey = ARGUMENT_KEYS.find((key) => Object.hasOwn(fields, key));
  const sent = argumentKey ? (fields[argumentKey] ?? null) : undefined;
  const beside = without(fields, argumentKey ? [nameKey, argumentKey, ...LABEL_KEYS] : [nameKey]);
  const hasMore = Object.keys(beside).length > 0;
  if (isDefinition(sent, beside) || (strict && (hasMore || !isArgumentObject(sent)))) return undefined;

  // Keys beside the arguments hold values, so they go along for the repair to judge.
  const merged = hasMore
    ? isObject(sent ?? {})
      ? merge(beside, (sent ?? {}) as JsonObject)
      : undefined
    : (sent ?? {});
  return merged === undefined
    ? undefined
    : { tool: cursor.tool(withoutNamespace(fields[nameKey] as string)), input: textOf(merged) };
}

const withoutNamespace = (name: string): string => name.replace(/^functions\./, "");
const isArgumentObject = (value: Json | undefined): boolean =>
  isObject(value) || (typeof value === "string" && value.startsWith("{"));

/** A tool's declaration has the same outline as a call to it. */
function isDefinition(parameters: Json | undefined, beside: JsonObject): boolean {
  if (!isObject(parameters)) return false;
  const isSchema = (value: Json | undefined): boolean => isObject(value) && typeof value.type === "string";
  const declaresFields = isObject(parameters.properties) && Object.values(parameters.properties).every(isSchema);
  return (parameters.type === "object" && declaresFields) || Object.hasOwn(beside, "description");
}
