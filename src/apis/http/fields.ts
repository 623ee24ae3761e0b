// Reading and writing the JSON of a wire format without losing what we don't know.
import { MAX_DEPTH } from "../../base/limits.js";
import { readWhole } from "../../json/reader.js";
import { isRecord, type Json, mapChanged, parseStrict, write } from "../../json/value.js";

/** An object from the wire. Fields that we don't know are carried along. */
export type Fields = Readonly<Record<string, unknown>>;

const LONG_INTEGER = /[:,[]\s*-?\d{16}/;

/** The quick way to read a JSON object, for one that won't be written again. */
export function parseFields(text: string): Fields | undefined {
  const value = parseStrict(text);
  return isRecord(value) ? value : undefined;
}

/** `fields`, which came from `text`, in a form for which `writeFields` gives back every digit of a 64-bit seed or id. */
export function withDigits(fields: Fields, text: string): Fields {
  return (LONG_INTEGER.test(text) && exactFields(text)) || fields;
}

/** Reads a JSON object with every number as it was written, such as `1.10`. `writeFields` gives those back. */
export function exactFields(text: string): Fields | undefined {
  const { value } = readWhole(text, MAX_DEPTH, {});
  return isRecord(value) ? value : parseFields(text);
}

export function readFields(text: string): Fields | undefined {
  const fields = parseFields(text);
  return fields && withDigits(fields, text);
}

export function writeFields(fields: Fields): string {
  return write(fields as Json);
}

export function fieldsOf(value: unknown): Fields {
  return isRecord(value) ? value : {};
}

export function listOf(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

export function stringOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

/** Maps the objects in a list. Anything else, and a list with no change, comes back as it is. */
export function mapList(list: unknown, change: (item: Fields) => unknown): unknown {
  return Array.isArray(list) ? mapChanged(list, (item) => (isRecord(item) ? change(item) : item)) : list;
}

/** Sets a field in a copy, or returns the same object when it has that value. */
export function withField(fields: Fields, key: string, value: unknown): Fields {
  return fields[key] === value ? fields : { ...fields, [key]: value };
}

export function withoutFields(fields: Fields, keys: readonly string[]): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([key]) => !keys.includes(key)));
}

/** The text of a message's content, which is a string or a list of parts. */
export function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  return listOf(content)
    .map((part) => stringOf(fieldsOf(part).text))
    .join("");
}

/** Whether a request has the server itself call an MCP server. An error doesn't say which of those calls have run. */
export function offersHostedMcp({ tools }: Fields): boolean {
  return listOf(tools).some((tool) => fieldsOf(tool).type === "mcp");
}
