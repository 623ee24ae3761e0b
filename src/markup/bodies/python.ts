import { type Cursor, LIST_END, type RawCall } from "../cursor.js";
import { NAME } from "../parts.js";
import { re } from "../patterns.js";
import { readParenthesised } from "./keywords.js";

const CALL = re`(?<print>print\()?${NAME}\(`;
// A second bracket has no other reading.
const LIST_START = /\[{1,2}/;
const SEPARATOR = /[ \t]{0,8}[,;\r\n]\s{0,64}/;

/** Python calls with keyword literals. A variable or an expression means that there is no call. */
export function readPython(cursor: Cursor): RawCall[] | undefined {
  cursor.dialect = { python: true };
  const inList = cursor.skipSpace() && cursor.match(LIST_START) && cursor.skipSpace();
  const calls: RawCall[] = [];
  do {
    const call = readCall(cursor);
    if (!call) return undefined;
    calls.push(call);
  } while (startsNextCall(cursor));
  return !inList || cursor.match(LIST_END) ? calls : undefined;
}

function readCall(cursor: Cursor): RawCall | undefined {
  const { name, print } = cursor.match(CALL)?.groups ?? {};
  if (name === undefined) return undefined;
  const tool = cursor.tool(name);
  if (cursor.unmarked && !tool) return undefined;
  const input = readParenthesised(cursor, tool);
  return input === undefined || (print && !cursor.take(")")) ? undefined : { tool, input };
}

function startsNextCall(cursor: Cursor): boolean {
  const { pos } = cursor;
  if (cursor.match(SEPARATOR) && cursor.sees(CALL)) return true;
  cursor.pos = pos;
  return false;
}
