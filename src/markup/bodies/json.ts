import { isObject } from "../../json/value.js";
import type { Cursor } from "../cursor.js";

const BRACE = /\{/;
const QUOTED_KEY = /\{\s{0,64}["']/;
const SURPLUS_BRACES = /(?:\s{0,8}\}){0,4}/;
// More of an object after its end means that a quote or a brace inside it was misread.
const MORE_FIELDS = /["']|\s{0,8},\s{0,64}(?:["']|\w{1,64}[:=])/;
const QUOTE = /\s{0,64}["']/;
// One quote before the call's closer can't start or end anything.
const STRAY_QUOTE = /["']\s{0,8}<[/|｜][\w:▁]{0,12}(?:call|function|CALL)/;

/** Reads an object of arguments and returns its text as it was written. */
export function readJson(cursor: Cursor): string | undefined {
  if (!cursor.skipSpace() || cursor.peek() !== "{") return undefined;
  const start = cursor.pos;
  if (cursor.sees(QUOTED_KEY)) cursor.commit();
  cursor.dialect = { bareStrings: !cursor.unmarked };
  if (!isObject(cursor.value())) return undefined;
  cursor.commit();
  const input = cursor.text.slice(start, cursor.pos);
  return endsCleanly(cursor) && !cursor.sees(BRACE) ? input : undefined;
}

export function endsCleanly(cursor: Cursor): boolean {
  cursor.match(SURPLUS_BRACES);
  if (cursor.sees(STRAY_QUOTE)) return cursor.match(QUOTE) !== undefined;
  return !cursor.match(MORE_FIELDS);
}
