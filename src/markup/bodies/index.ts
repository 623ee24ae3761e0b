import type { ToolDefinition } from "../../base/tool.js";
import type { Cursor, RawCall } from "../cursor.js";
import type { Body, Grammar } from "../grammar.js";
import { token } from "../patterns.js";
import { readElements } from "./elements.js";
import { readEnvelopes } from "./envelope.js";
import { readJson } from "./json.js";
import { readBraces } from "./keywords.js";
import { readPython } from "./python.js";
import { readTags } from "./tags.js";

export const BODY_TYPES: readonly Body["type"][] = ["envelope", "json", "python", "braces", "elements", "tags", "none"];

const FENCE = /\s{0,64}```\w{0,16}/;
const FENCE_END = /\s{0,64}(?:```|$)/;

/** Reads an opener and its body. No calls, as opposed to nothing, means debris. */
export function readCalls(cursor: Cursor, { body, fenced }: Grammar, open: RegExp): RawCall[] | undefined {
  const header = cursor.match(open);
  if (!header) return undefined;
  cursor.bodyStart = cursor.pos;
  const name = header.groups?.name?.trim();
  const tool = name === undefined ? undefined : cursor.tool(name);
  if (cursor.unmarked && cursor.namesUnknownTool) return undefined;
  // A fence that follows a marker belongs to the call.
  const mayFence = !cursor.unmarked && (body.type === "envelope" || body.type === "json" || body.type === "python");
  const inFence = fenced || (mayFence && cursor.match(FENCE));

  const calls = readBody(cursor, body, name, tool);
  const disagrees = name !== undefined && calls?.some((call) => call.tool !== tool);
  return disagrees || (calls && inFence && !cursor.match(FENCE_END)) ? undefined : calls;
}

function readBody(
  cursor: Cursor,
  body: Body,
  name: string | undefined,
  tool: ToolDefinition | undefined,
): RawCall[] | undefined {
  const one = (input: string | undefined): RawCall[] | undefined =>
    input === undefined ? undefined : [{ tool, input }];
  switch (body.type) {
    case "envelope":
      return readEnvelopes(cursor, body);
    case "python":
      return readPython(cursor);
    case "json":
      return one(readJson(cursor));
    case "braces":
      return one(readBraces(cursor, tool, body.delimiter));
    case "elements":
      return one(readElements(cursor, tool, body.token, body.root));
    case "tags":
      return one(readTags(cursor, tool, body));
    case "none":
      return name === undefined ? [] : one("{}");
  }
}

/**
 * Raw values have no escapes, so a value that holds its own closers ends the call too soon.
 * The real closer then turns up in the text after it. This is what that looks like.
 */
export function orphanOf(body: Body): RegExp | undefined {
  if (body.type === "tags") return body.valueEnd.source.includes("(?<key>") ? body.end : body.valueEnd;
  if (body.type === "elements") return token(`${body.token}</${body.root}>`);
  if (body.type !== "braces") return undefined;
  return body.delimiter ? token(body.delimiter) : /\}\/>/;
}
