// Files that have a row for each step of a run: devtools, spans and Langfuse.
import type { Fields } from "../../../apis/http/fields.js";
import { isRecord } from "../../../json/value.js";
import type { FormatReader, Located, RecordPlace, Saved } from "../saved.js";
import { isDevtoolsStep, readDevtoolsStep } from "./devtools.js";
import { isObservation, readObservation } from "./langfuse.js";
import { isSpan, readSpan } from "./spans.js";

interface RowFormat {
  holds(row: Fields): boolean;
  /** A string says what is wrong. A row that is no model's request gives nothing. */
  read(row: Fields): Saved | string | undefined;
}

const ROW_FORMATS: readonly RowFormat[] = [
  { holds: isDevtoolsStep, read: readDevtoolsStep },
  { holds: isObservation, read: readObservation },
  { holds: isSpan, read: readSpan },
];
/** The keys that lead to the rows, in devtools, OTLP, Tempo, Jaeger, Phoenix and Langfuse. */
const LIST_KEYS = ["steps", "resourceSpans", "scopeSpans", "batches", "spans", "data", "result", "observations"];

export const traces: FormatReader = {
  read(record, place) {
    const rows = rowsIn(record);
    const isTrace = rows.some(formatOf) || record.resourceSpans !== undefined;
    return isTrace ? readRows(rows, place, rows[0] !== record) : undefined;
  },
};

function formatOf(row: Fields): RowFormat | undefined {
  return ROW_FORMATS.find(({ holds }) => holds(row));
}

function rowsIn(value: unknown): Fields[] {
  if (Array.isArray(value)) return value.flatMap(rowsIn);
  if (!isRecord(value)) return [];
  const inner = LIST_KEYS.flatMap((key) => rowsIn(value[key]));
  return inner.some(formatOf) ? inner : [value];
}

function* readRows(rows: readonly Fields[], start: RecordPlace, isList: boolean): Generator<Located> {
  for (const [at, row] of rows.entries()) {
    const read = formatOf(row)?.read(row);
    const place = isList && start.item === undefined ? { line: start.line, item: at + 1 } : start;
    if (read !== undefined) yield typeof read === "string" ? { fault: read, place } : { saved: read, place };
  }
}
