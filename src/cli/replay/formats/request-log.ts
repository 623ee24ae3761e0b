// Requests and their responses, whatever a logger has wrapped round them, and bare messages one to a line.
import { type Fields, fieldsOf, listOf } from "../../../apis/http/fields.js";
import { isRecord } from "../../../json/value.js";
import { asResponse, type LoggedResponse } from "../responses.js";
import {
  type FormatReader,
  isMessage,
  type Located,
  modelIn,
  opened,
  type RecordPlace,
  type Saved,
  timeIn,
} from "../saved.js";
import { entryIn, Thread } from "./thread.js";

const MESSAGE_KEYS = ["messages", "input", "prompt", "conversation", "conversations", "history"];
const RESPONSE_KEY =
  /^res$|(?:resp|response|outputs?|reply|result|completion|chunks)(?:_?(?:body|json|obj|data|text))?$/i;
const MAX_WRAPPERS = 3;

export class RequestLog implements FormatReader {
  private readonly thread = new Thread();
  /** The last request, whose response may be the next record. */
  private unanswered: { readonly saved: Saved; readonly place: RecordPlace } | undefined;

  read(record: Fields, place: RecordPlace): Located[] | undefined {
    const message = [record, record.message].find(isMessage);
    const saved = message ? undefined : findSaved(record);
    if (saved) return this.add(saved, place);
    const { unanswered } = this;
    const response = unanswered || !message ? findResponse(record) : undefined;
    if (response) {
      this.unanswered = undefined;
      const { saved: request = { body: {}, messages: [], time: timeIn(record) }, place: at = place } = unanswered ?? {};
      return this.add({ ...request, response }, at);
    }
    return message && [...this.endRequest(), ...this.thread.add(message, entryIn(record), place)];
  }

  /** Takes a whole conversation. */
  add(saved: Saved, place: RecordPlace): Located[] {
    const before = this.end();
    if (saved.response) return [...before, { saved, place }];
    this.unanswered = { saved, place };
    return before;
  }

  end(): Located[] {
    return [...this.endRequest(), ...this.thread.end()];
  }

  private endRequest(): Located[] {
    const { unanswered } = this;
    this.unanswered = undefined;
    return unanswered ? [unanswered] : [];
  }
}

/** Each wrapper, from the innermost out, gives what is still missing. */
function findSaved(given: unknown, depth = 0): Saved | undefined {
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
function findResponse(record: Fields): LoggedResponse | undefined {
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
