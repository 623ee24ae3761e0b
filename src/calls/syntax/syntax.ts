import { LimitError } from "../../base/limits.js";
import type { Liberty } from "../../json/escapes.js";
import { JsonReader } from "../../json/reader.js";
import { isObject, type Json, type JsonObject, parseStrict } from "../../json/value.js";
import type { Shape } from "../../schema/shape.js";
import { isPlainValue, kindOfNoise } from "./loose-text.js";

export type SyntaxRule = Liberty | "surrounding-text" | "missing-brace" | "no-arguments";

export interface ReadArguments {
  /** More than one when complete objects came back to back. */
  readonly values: Json[];
  readonly rules: SyntaxRule[];
  /** The rules that had to infer, although their class is `keeps`. */
  readonly inferred: SyntaxRule[];
  /** The strings that had no quotes. */
  readonly bareWords: readonly string[];
  readonly sources: Map<Json, string>;
  /** A quote or a comma was missing, so text inside a value may have been read as another field. */
  readonly isLoose: boolean;
}

export type SyntaxFault = "cut-off" | "syntax";

/** What the text is read against. */
export interface ReadingTarget {
  readonly toolName: string;
  readonly shape: Shape;
  readonly maxDepth: number;
  /** The response ended early, which rules out readings that lack an end mark. */
  readonly mayBeCut: boolean;
}

const OPENS_VALUE = /^(?:["'{]|\[(?!TOOL_CALLS))/;
const OPENS_ESCAPED_OBJECT = /^\{(?:\s|\\[nrt]){0,64}\\"/;

/** Reads argument text, leniently but without completing anything. */
export function readArguments(text: string, target: ReadingTarget): ReadArguments | SyntaxFault {
  const trimmed = text.trim();
  if (trimmed === "") return target.mayBeCut ? "cut-off" : lone({}, ["no-arguments"]);
  const unescaped = OPENS_ESCAPED_OBJECT.test(trimmed) ? parseStrict(`"${trimmed}"`) : undefined;
  if (typeof unescaped === "string") return lone(unescaped, ["escaped-quotes"]);
  if (OPENS_VALUE.test(trimmed)) return readFrom(text, text.indexOf(trimmed.charAt(0)), target);

  const scalar = parseStrict(trimmed);
  if (scalar !== undefined) return lone(scalar, []);
  if (text.includes("{")) return readFrom(text, text.indexOf("{"), target);
  if (target.mayBeCut) return "cut-off";
  if (trimmed === "None") return lone(null, ["python-literal"]);
  // Nothing shows that bare text is whole.
  return isPlainValue(trimmed, target.shape) ? lone(trimmed, ["quotes"], ["quotes"]) : "syntax";
}

function lone(value: Json, rules: SyntaxRule[], inferred: SyntaxRule[] = []): ReadArguments {
  return { values: [value], rules, inferred, bareWords: [], sources: new Map(), isLoose: false };
}

function readFrom(
  text: string,
  start: number,
  target: ReadingTarget,
  pathsAreLiteral = false,
): ReadArguments | SyntaxFault {
  const reader = new JsonReader(text, start, target.maxDepth, { bareStrings: true, pathsAreLiteral });
  const first = reader.value();
  const reading = first === undefined ? readUnclosed(reader, target) : readOn(first, reader);
  if (reader.tooDeep) throw new LimitError("depth");
  if (reader.needsRereading) return readFrom(text, start, target, true);
  if (!reading) return reader.pos >= text.length || reader.starved ? "cut-off" : "syntax";
  return withSurroundings(reading, text.slice(0, start), reader, target);
}

function readingOf(values: Json[], reader: JsonReader): ReadArguments {
  return {
    values,
    rules: [...reader.liberties],
    inferred: reader.mixesEscapes ? ["control-character"] : [],
    bareWords: reader.bareWords,
    sources: reader.sources,
    isLoose: reader.sawBareString || reader.sawLooseKey,
  };
}

function readUnclosed(reader: JsonReader, { toolName, shape, mayBeCut }: ReadingTarget): ReadArguments | undefined {
  const { unclosed } = reader;
  // An object that names the tool may be an envelope, even for a tool with a field called `name`.
  if (!unclosed || mayBeCut || unclosed.name === toolName || !hasEveryField(unclosed, shape)) return undefined;
  const reading = readingOf([unclosed], reader);
  reading.rules.push("missing-brace");
  return reading;
}

/** Reads past surplus closers, and any objects that follow the first back to back. */
function readOn(first: Json, reader: JsonReader): ReadArguments | undefined {
  const values = [first];
  skipClosers(reader);
  while (isObject(first) && reachesNextObject(reader)) {
    const value = reader.value();
    if (value === undefined) return undefined;
    values.push(value);
    skipClosers(reader);
  }
  return readingOf(values, reader);
}

function skipClosers(reader: JsonReader): void {
  for (let next = reader.skipBlank(); next === "}" || next === "]"; next = reader.skipBlank()) {
    reader.pos++;
    reader.liberties.add("extra-brace");
  }
}

/** Steps over a comma, if another object or the end of the text follows it. */
function reachesNextObject(reader: JsonReader): boolean {
  const end = reader.pos;
  const hasComma = reader.take(",");
  const next = reader.skipBlank();
  if (next === "" && hasComma) reader.liberties.add("trailing-comma");
  if (next !== "" && next !== "{") reader.pos = end;
  return next === "{";
}

/** Drops the text before and after what was read, if that can't be part of the call. */
function withSurroundings(
  reading: ReadArguments,
  before: string,
  reader: JsonReader,
  target: ReadingTarget,
): ReadArguments | SyntaxFault {
  const { text, pos } = reader;
  if (before.trim() === "" && pos === text.length && !before.includes("\uFEFF")) return reading;
  const isSpaced = /\s/.test(text.charAt(pos - 1)) || /^\\[nrt]$/.test(text.slice(pos - 2, pos));
  const after = isSpaced ? ` ${text.slice(pos)}` : text.slice(pos);
  const noise = kindOfNoise(before, after, reading.values[0], target.toolName, target.shape);
  if (!noise) return "syntax";
  reading.rules.push("surrounding-text");
  if (noise === "prose") reading.inferred.push("surrounding-text");
  return reading;
}

/** With no field left to send, nothing can have been cut off but the brace. */
function hasEveryField(object: JsonObject, shape: Shape): boolean {
  if (shape.branches || shape.extraKeys !== "closed") return false;
  return [...shape.declared].every((field) => Object.hasOwn(object, field));
}
