import { clashes, isObject, type Json, type JsonObject, merge, setOwn, without } from "../../json/value.js";
import { type Cursor, LIST_END, type RawCall } from "../cursor.js";
import type { EnvelopeBody } from "../grammar.js";
import { re } from "../patterns.js";
import { endsCleanly } from "./json.js";

const NAME_KEYS = ["name", "tool_name", "tool", "function"];
const ARGUMENT_KEYS = ["arguments", "parameters", "args", "input"];
const LABEL_KEYS = ["id", "type", "tool_call_id", "call_id", "index"];
const ENVELOPE_START = /\{{1,2}\s{0,64}/;
const NEXT_ENVELOPE = re` [,;]? (?=\{)`;
// These may stand where an envelope's last brace should be: its arguments are whole all the same.
const END_MARK = /<\/[\w-]{1,32}>|<\|\w{1,32}\|>|$/;
const END_OF_ITEM = re` (?:\]|, \{)`;
// An object that holds nothing but the calls, as a chat message does.
const WRAPPER_START = re`\{ (?:"content" : (?:""|null) , )?"(?:tool|function)_calls?" :`;
const WRAPPER_END = re`(?: , "content" : (?:""|null))? \}`;

const nameKeys = ({ nameKey }: EnvelopeBody): readonly string[] => (nameKey ? [nameKey] : NAME_KEYS);
const argumentKeys = ({ argumentsKey }: EnvelopeBody): readonly string[] =>
  argumentsKey ? [argumentsKey] : ARGUMENT_KEYS;

export function readEnvelopes(cursor: Cursor, body: EnvelopeBody): RawCall[] | undefined {
  cursor.dialect = { bareStrings: !body.strict };
  const isWrapped = cursor.skipSpace() && cursor.match(WRAPPER_START);
  if (!isWrapped) return readList(cursor, body, false);
  const calls = readList(cursor, body, true);
  if (!calls) return undefined;
  const isClosed = cursor.match(WRAPPER_END) || cursor.sees(END_MARK);
  cursor.isOtherData = !isClosed;
  return isClosed && endsCleanly(cursor) ? calls : undefined;
}

function readList(cursor: Cursor, body: EnvelopeBody, isWrapped: boolean): RawCall[] | undefined {
  const inList = cursor.skipSpace() && cursor.take("[") && cursor.skipSpace();
  const endMark = inList && !body.strict ? END_OF_ITEM : END_MARK;
  if (isWrapped && !inList) {
    // The next brace is the wrapper's, and no surplus one.
    const only = readEnvelope(cursor, body, endMark);
    return only && [only];
  }
  const calls: RawCall[] = [];
  do {
    const call = readEnvelope(cursor, body, endMark);
    if (!call || !endsCleanly(cursor)) return undefined;
    calls.push(call);
  } while (cursor.match(NEXT_ENVELOPE));
  return !inList || cursor.match(LIST_END) ? calls : undefined;
}

function readEnvelope(cursor: Cursor, body: EnvelopeBody, endMark: RegExp): RawCall | undefined {
  const fields = readFields(cursor, body, endMark);
  if (!fields) return undefined;
  const call = body.nameIsKey ? callUnderName(fields, cursor) : callIn(fields, cursor, body);
  cursor.isOtherData = !call;
  return call;
}

/** Reads the envelope key by key, so that ordinary JSON is let go at its first foreign key or name. */
function readFields(cursor: Cursor, body: EnvelopeBody, endMark: RegExp): JsonObject | undefined {
  if (!cursor.match(ENVELOPE_START)) return undefined;
  const fields: JsonObject = {};
  while (!cursor.take("}")) {
    const key = readKey(cursor, body);
    const value = key === undefined ? undefined : cursor.value();
    if (key === undefined || value === undefined || clashes(fields, key, value)) return undefined;
    setOwn(fields, key, value);
    if (namesUnknownTool(cursor, body, key, value) && body.strict) return undefined;
    if (holdsArguments(body, key, value) && cursor.sees(endMark)) break;
    if (!cursor.separator("}")) return undefined;
  }
  return fields;
}

/** Reads a key and its colon, if an envelope may have that key. */
function readKey(cursor: Cursor, body: EnvelopeBody): string | undefined {
  const key = cursor.key();
  if (key === undefined) return undefined;
  const isArguments = argumentKeys(body).includes(key);
  const isLabel = !isArguments && LABEL_KEYS.includes(key);
  cursor.isOtherData = body.strict === true && !isArguments && !isLabel && !nameKeys(body).includes(key);
  if (cursor.isOtherData || cursor.skipBlank() !== ":") return undefined;
  cursor.pos++;
  if (body.nameIsKey) cursor.tool(key);
  if (!body.strict || isArguments) cursor.commit();
  return body.strict && isLabel && /[{[]/.test(cursor.skipBlank()) ? undefined : key;
}

function namesUnknownTool(cursor: Cursor, { nameKey = "name" }: EnvelopeBody, key: string, value: Json): boolean {
  return key === nameKey && typeof value === "string" && !cursor.tool(value);
}

function holdsArguments(body: EnvelopeBody, key: string, value: Json): boolean {
  if (!isObject(value)) return false;
  const keys = argumentKeys(body);
  return key === "function" ? keys.some((inner) => Object.hasOwn(value, inner)) : keys.includes(key);
}

function callUnderName(envelope: JsonObject, cursor: Cursor): RawCall | undefined {
  const [entry, another] = Object.entries(envelope);
  return entry && !another ? callOf(cursor, entry[0], entry[1]) : undefined;
}

function callIn(envelope: JsonObject, cursor: Cursor, body: EnvelopeBody): RawCall | undefined {
  const fields = isObject(envelope.function) ? merge(without(envelope, ["function"]), envelope.function) : envelope;
  const nameKey = fields && nameKeys(body).find((key) => typeof fields[key] === "string");
  if (!fields || !nameKey) return undefined;
  const name = fields[nameKey] as string;
  const argumentKey = argumentKeys(body).find((key) => Object.hasOwn(fields, key));
  const sent = argumentKey ? (fields[argumentKey] ?? null) : undefined;
  const beside = without(fields, argumentKey ? [nameKey, argumentKey, ...LABEL_KEYS] : [nameKey]);
  const hasMore = Object.keys(beside).length > 0;
  if (isDefinition(sent, beside) || (body.strict && (hasMore || !isArgumentObject(sent)))) return undefined;
  const input = sent ?? {};
  if (!hasMore) return callOf(cursor, name, input);
  // Keys beside the arguments hold values, so they go along for the repair to judge.
  const merged = isObject(input) ? merge(beside, input) : undefined;
  return merged && callOf(cursor, name, merged);
}

function callOf(cursor: Cursor, name: string, value: Json): RawCall | undefined {
  const tool = cursor.tool(name);
  const written = typeof value === "string" ? value : cursor.sources.get(value);
  // Written again, a bare word would reach the repair as a sound string.
  const input = written ?? (cursor.sawBareString ? undefined : cursor.rewritten(value));
  return input === undefined ? undefined : { tool, input };
}

const isArgumentObject = (value: Json | undefined): boolean =>
  isObject(value) || (typeof value === "string" && value.startsWith("{"));

/** A tool's declaration has the same outline as a call to it. */
function isDefinition(parameters: Json | undefined, beside: JsonObject): boolean {
  if (!isObject(parameters)) return false;
  const isSchema = (value: Json | undefined): boolean => isObject(value) && typeof value.type === "string";
  const declaresFields = isObject(parameters.properties) && Object.values(parameters.properties).every(isSchema);
  return (parameters.type === "object" && declaresFields) || Object.hasOwn(beside, "description");
}
