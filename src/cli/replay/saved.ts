// Finds the conversation in a saved record, whatever a logger has wrapped round it.
import { type Fields, fieldsOf, listOf, stringOf } from "../../apis/http/fields.js";
import { isRecord, parseStrict } from "../../json/value.js";
import { asResponse, type LoggedResponse } from "./responses.js";

export interface Saved {
  /** The request, or whatever else holds the messages. */
  readonly body: Fields;
  readonly messages: readonly unknown[];
  /** The answer to that request, where it was logged too. */
  readonly response?: LoggedResponse | undefined;
  readonly model?: string | undefined;
  readonly time?: number | undefined;
  /** Stands for what came before these messages, in a file that has them one at a time. */
  readonly origin?: string | undefined;
}

const MESSAGE_KEYS = ["messages", "input", "prompt", "conversation", "conversations", "history"];
const RESPONSE_KEY =
  /^res$|(?:resp|response|outputs?|reply|result|completion|chunks)(?:_?(?:body|json|obj|data|text))?$/i;
const TIME_KEYS = ["timestamp", "time", "ts", "created", "created_at", "createdAt", "startTime", "start_time"];
const MAX_WRAPPERS = 3;
// A time with no zone is taken as UTC, so that the report doesn't depend on where it is made.
const DATE_AND_TIME = /^\d{4}-\d\d-\d\d[T ][\d:.]+(?<zone>Z|[+-]\d\d:?\d\d)?$/;
const [YEAR_2000, YEAR_2100] = [Date.UTC(2000, 0), Date.UTC(2100, 0)];

export function isMessage(value: unknown): value is Fields {
  return isRecord(value) && typeof value.role === "string";
}

/** Each wrapper, from the innermost out, gives what is still missing. */
export function findSaved(given: unknown, depth = 0): Saved | undefined {
  const record = opened(given);
  if (!isRecord(record) || depth > MAX_WRAPPERS) return undefined;
  const answerKeys = Object.keys(record).filter((key) => RESPONSE_KEY.test(key));
  const otherKeys = Object.keys(record).filter((key) => !RESPONSE_KEY.test(key));
  const inside = (keys: string[]): Saved | undefined => firstOf(keys, (key) => findSaved(record[key], depth + 1));
  const request = asRequest(record) ?? inside(otherKeys);
  const answers = answerKeys.map((key) => opened(record[key]));
  const saved = request ? withAnswer(request, answers) : inside(answerKeys);
  if (!saved) return undefined;
  return {
    ...saved,
    body: saved.body.tools ? saved.body : { ...saved.body, tools: record.tools },
    model: saved.model ?? modelIn(record),
    time: saved.time ?? timeIn(record),
  };
}

function withAnswer(saved: Saved, answers: readonly unknown[]): Saved {
  const response = saved.response ?? firstOf(answers, (answer) => search(answer, asResponse));
  if (response) return { ...saved, response };
  // The AI SDK's results, and some traces, hold the messages that a response added.
  const added = answers
    .map((answer) => listOf(fieldsOf(answer).messages ?? answer))
    .find((list) => list.some(isMessage));
  return added ? { ...saved, messages: [...saved.messages, ...added] } : saved;
}

/** A response that was logged apart from its request. */
export function findResponse(record: Fields): LoggedResponse | undefined {
  return search(record, (value) => {
    const response = asResponse(value);
    return response?.isCompletion ? response : undefined;
  });
}

function asRequest(body: Fields): Saved | undefined {
  const messages = MESSAGE_KEYS.map((key) => listOf(opened(body[key]))).find((list) => list.some(isMessage));
  if (messages) return { body, messages };
  // On the Responses API, the input may be the user's text alone, or only the results of the last calls.
  const isResponses = Array.isArray(body.tools) && (typeof body.input === "string" || Array.isArray(body.input));
  if (!isResponses) return undefined;
  return { body, messages: Array.isArray(body.input) ? body.input : [{ role: "user", content: body.input }] };
}

function search<Found>(given: unknown, read: (value: unknown) => Found | undefined, depth = 0): Found | undefined {
  const value = opened(given);
  const found = read(value);
  if (found || depth === MAX_WRAPPERS || !isRecord(value)) return found;
  return firstOf(Object.values(value), (inner) => search(inner, read, depth + 1));
}

function firstOf<Item, Found>(items: readonly Item[], find: (item: Item) => Found | undefined): Found | undefined {
  for (const item of items) {
    const found = find(item);
    if (found !== undefined) return found;
  }
  return undefined;
}

/** Loggers and databases often keep a body as the text of its JSON. */
export function opened(value: unknown): unknown {
  return typeof value === "string" && /^\s*[[{]/.test(value) ? (parseStrict(value) ?? value) : value;
}

export function modelIn({ model, modelId, metadata }: Fields): string | undefined {
  const more = fieldsOf(metadata);
  return [model, modelId, fieldsOf(model).modelId, more.model, more.modelId].map(stringOf).find(Boolean);
}

export function timeIn(fields: Fields): number | undefined {
  const times = TIME_KEYS.flatMap((key) => readingsOf(fields[key]));
  return times.find((time) => time >= YEAR_2000 && time < YEAR_2100);
}

/** A number may count seconds or milliseconds. Only one of the two is in this century. */
function readingsOf(time: unknown): number[] {
  if (typeof time === "number") return [time, time * 1000];
  const match = DATE_AND_TIME.exec(stringOf(time));
  return match ? [Date.parse(match.groups?.zone ? match[0] : `${match[0]}Z`)] : [];
}
