import { LimitError } from "../base/limits.js";
import type { Liberty } from "../json/escapes.js";
import { type Dialect, JsonReader } from "../json/reader.js";
import { isObject, type Json, type JsonObject, parseStrict } from "../json/value.js";
import type { Shape } from "../schema/shape.js";
import { isNoise, isPlainValue } from "./loose-text.js";

export type SyntaxRule = Liberty | "surrounding-text" | "missing-brace" | "escaped-quotes" | "no-arguments";

export interface Reading {
  /** More than one when complete objects came back to back. */
  readonly values: Json[];
  readonly rules: SyntaxRule[];
  readonly sources: Map<Json, string>;
  /** A string had no quotes, so a comma in it may have been read as the start of another field. */
  readonly hasBareStrings: boolean;
}

export type SyntaxFault = "cut-off" | "syntax";

/** What the text is read against. */
export interface Target {
  readonly toolName: string;
  readonly shape: Shape;
  readonly maxDepth: number;
  /** The response ended early, which rules out readings that lack an end mark. */
  readonly mayBeCut: boolean;
}

/** Reads argument text, leniently but without completing anything. */
export function readArguments(text: string, target: Target): Reading | SyntaxFault {
  const { shape, maxDepth, mayBeCut } = target;
  const lone = (value: Json, ...rules: SyntaxRule[]): Reading => {
    return { values: [value], rules, sources: new Map(), hasBareStrings: false };
  };
  const trimmed = text.trim();
  if (trimmed === "" || trimmed === "None") return mayBeCut ? "cut-off" : lone({}, "no-arguments");

  const unescaped = /^\{\s*\\"/.test(trimmed) ? parseStrict(`"${trimmed}"`) : undefined;
  if (typeof unescaped === "string") return lone(unescaped, "escaped-quotes");

  const opensValue = /^(?:["'{]|\[(?!TOOL_CALLS))/.test(trimmed);
  const scalar = opensValue ? undefined : parseStrict(trimmed);
  if (scalar !== undefined) return lone(scalar);
  const start = opensValue ? text.indexOf(trimmed.charAt(0)) : text.indexOf("{");
  if (start < 0) return mayBeCut ? "cut-off" : isPlainValue(trimmed, shape) ? lone(trimmed, "quotes") : "syntax";

  const read = (dialect: Dialect): Reading | SyntaxFault => {
    const reader = new JsonReader(text, start, maxDepth, dialect);
    const reading = readValues(reader, target);
    if (reader.tooDeep) throw new LimitError("depth");
    const rereads = reader.liberties.has("windows-path") && !dialect.pathsAreLiteral;
    return rereads ? read({ ...dialect, pathsAreLiteral: true }) : reading;
  };
  return read({ bareStrings: true });
}

function readValues(reader: JsonReader, { toolName, shape, mayBeCut }: Target): Reading | SyntaxFault {
  const { text } = reader;
  const before = text.slice(0, reader.pos);
  const values: Json[] = [];
  const rules: SyntaxRule[] = [];
  let end: number;
  do {
    const value = reader.value();
    if (value === undefined) {
      const { unclosed } = reader;
      // `{"name": "read"` may be the start of an envelope, even for a tool whose one field is `name`.
      if (!unclosed || mayBeCut || values.length > 0 || unclosed.name === toolName || !hasEveryField(unclosed, shape)) {
        return reader.pos >= text.length || reader.starved ? "cut-off" : "syntax";
      }
      rules.push("missing-brace");
    }
    values.push(value === undefined ? (reader.unclosed as JsonObject) : value);
    while (/[}\]]/.test(reader.skipBlank())) {
      reader.pos++;
      reader.liberties.add("extra-brace");
    }
    end = reader.pos;
    reader.take(",");
  } while (isObject(values[0]) && reader.skipBlank() === "{");

  const hasTrailingComma = end < text.length && reader.skipBlank() === "";
  if (hasTrailingComma && !isObject(values[0])) return "syntax";
  const after = hasTrailingComma ? "" : text.slice(end);
  if (hasTrailingComma) rules.push("trailing-comma");
  if (before.trim() !== "" || after !== "" || before.includes("\uFEFF")) {
    const spaced = /\s/.test(text.charAt(end - 1)) ? ` ${after}` : after;
    if (!isNoise(before, spaced, values[0], toolName, shape)) return "syntax";
    rules.push("surrounding-text");
  }
  return {
    values,
    rules: [...reader.liberties, ...rules],
    sources: reader.sources,
    hasBareStrings: reader.sawBareString,
  };
}

/** With no field left to send, nothing can have been cut off but the brace. */
function hasEveryField(object: JsonObject, shape: Shape): boolean {
  if (shape.branches || shape.extraKeys !== "closed") return false;
  return [...shape.declared].every((field) => Object.hasOwn(object, field));
}
