// The one shape that every format is read into, and what the readers of formats share.
import { type Fields, fieldsOf, stringOf } from "../../apis/http/fields.js";
import { isRecord, parseStrict } from "../../json/value.js";
import type { LoggedResponse } from "./responses.js";

/** A conversation, or the next piece of one. */
export interface Saved {
  /** The request, or whatever else holds the tools. */
  readonly body: Fields;
  readonly messages: readonly unknown[];
  /** The answer to that request, where it was logged too. */
  readonly response?: LoggedResponse | undefined;
  readonly model?: string | undefined;
  readonly time?: number | undefined;
  /** Every reply has a record of its own, as in a trace, so those among `messages` are not counted from here. */
  readonly isOneStep?: boolean;
  /** Stands for what came before these messages, in a file that has them one at a time. */
  readonly origin?: string | undefined;
  /** In such a file, the same object for each piece of one conversation. */
  readonly thread?: object;
  /** The model had tools that `body` doesn't list. */
  readonly hasMoreTools?: boolean;
  /** The program whose usual tools stand in `body`, since the file holds none. */
  readonly assumedToolsOf?: string;
}

export interface RecordPlace {
  readonly line: number;
  /** Which item of the list that starts there, counted from 1. */
  readonly item?: number | undefined;
}

/** A conversation, or a fault that completes a sentence which starts with the place. */
export type Located = { readonly place: RecordPlace } & ({ readonly saved: Saved } | { readonly fault: string });

/** Reads the records of one file, in order. */
export interface FormatReader {
  /** What this record completes, if anything. `undefined` for a record of another format. */
  read(record: Fields, place: RecordPlace): Iterable<Located> | undefined;
  /** What was still waiting for a later record. */
  end?(): Iterable<Located>;
}

const TIME_KEYS = [
  ...["timestamp", "time", "ts", "created", "created_at", "createdAt"],
  ...["startTime", "start_time", "started_at", "startTimeUnixNano"],
];
// A time with no zone is taken as UTC, so that the report doesn't depend on where it is made.
const DATE_AND_TIME = /^\d{4}-\d\d-\d\d[T ][\d:.]+(?<zone>Z|[+-]\d\d:?\d\d)?$/;
const [YEAR_2000, YEAR_2100] = [Date.UTC(2000, 0), Date.UTC(2100, 0)];

export function isMessage(value: unknown): value is Fields {
  return isRecord(value) && typeof value.role === "string";
}

/** Loggers and databases often keep a body as the text of its JSON, and some encode that text once more. */
export function opened(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*"?[[{]/.test(value)) return value;
  const inner = parseStrict(value) ?? value;
  return inner === value ? value : opened(inner);
}

export function modelIn({ model, modelId, metadata }: Fields): string | undefined {
  const more = fieldsOf(metadata);
  return [model, modelId, fieldsOf(model).modelId, more.model, more.modelId].map(stringOf).find(Boolean);
}

export function timeIn(fields: Fields): number | undefined {
  const times = TIME_KEYS.flatMap((key) => readingsOf(fields[key]));
  return times.find((time) => time >= YEAR_2000 && time < YEAR_2100);
}

/** A number may count anything from seconds to nanoseconds. Only one reading is in this century. */
function readingsOf(time: unknown): number[] {
  if (time === undefined) return [];
  const match = DATE_AND_TIME.exec(stringOf(time));
  if (match) return [Date.parse(match.groups?.zone ? match[0] : `${match[0]}Z`)];
  const count = typeof time === "number" ? time : Number(stringOf(time));
  return [1e3, 1, 1e-3, 1e-6].map((toMilliseconds) => count * toMilliseconds);
}
