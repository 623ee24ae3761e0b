// Turns the JSON values of one file into conversations.
import { digest } from "../../apis/http/digest.js";
import { type Fields, stringOf } from "../../apis/http/fields.js";
import { isRecord } from "../../json/value.js";
import { withRole } from "./messages.js";
import { PiTools } from "./pi-tools.js";
import { findResponse, findSaved, isMessage, modelIn, opened, type Saved, timeIn } from "./saved.js";

export interface Place {
  readonly line: number;
  /** Which item of the list that starts there, counted from 1. */
  readonly item?: number | undefined;
}

export interface RecordListener {
  conversation(saved: Saved, place: Place): void;
  /** For JSON that holds no conversation. */
  other(place: Place): void;
}

/** The last conversation, which the next record may add to. */
interface Waiting {
  saved: Saved;
  readonly place: Place;
  /** The same list as `saved.messages`, for a file that has its messages one at a time. */
  readonly run?: Fields[];
}

export class Records {
  private waiting: Waiting | undefined;
  private readonly piTools = new PiTools();
  /** A digest of what the user has said so far, and the number of replies. */
  private said = "";
  private replies = 0;

  constructor(private readonly listener: RecordListener) {}

  push(given: unknown, place: Place): void {
    const value = opened(given);
    if (isRecord(value)) this.pushRecord(value, place);
    else if (!Array.isArray(value)) this.listener.other(place);
    else if (value.some(isMessage)) this.wait({ saved: { body: {}, messages: value }, place });
    else if (place.item !== undefined) this.listener.other(place);
    else for (const [at, item] of value.entries()) this.push(item, { line: place.line, item: at + 1 });
  }

  flush(): void {
    this.wait(undefined);
  }

  private wait(next: Waiting | undefined): void {
    const { waiting } = this;
    this.waiting = next;
    if (waiting) this.listener.conversation(waiting.saved, waiting.place);
  }

  private pushRecord(record: Fields, place: Place): void {
    const isEntry = this.piTools.follow(record);
    const message = [record, record.message].find(isMessage);
    const saved = message || isEntry ? undefined : findSaved(record);
    if (saved) this.wait({ saved, place });
    else if (this.answers(record, message, place)) return;
    else if (message) this.pushMessage(withRole(message), record, place);
    else if (!isEntry) this.listener.other(place);
  }

  /** A response on a line of its own answers the request just before it. */
  private answers(record: Fields, message: Fields | undefined, place: Place): boolean {
    const { waiting } = this;
    const isAwaited = waiting !== undefined && !waiting.run && !waiting.saved.response;
    const response = isAwaited || !message ? findResponse(record) : undefined;
    if (!response) return false;
    if (isAwaited) waiting.saved = { ...waiting.saved, response };
    else this.wait({ saved: { body: {}, messages: [], response, time: timeIn(record) }, place });
    return true;
  }

  /** Each reply becomes a short conversation of its own, with the results that follow it. */
  private pushMessage(message: Fields, record: Fields, place: Place): void {
    if (message.role === "user") this.said = digest(this.said + JSON.stringify(message.content ?? message.parts));
    if (message.role !== "assistant" && this.waiting?.run) {
      this.waiting.run.push(message);
      return;
    }
    const run = [message];
    const time = timeIn(record) ?? timeIn(message);
    // A session that was forked holds copies of these entries, with the same ids and times.
    const id = stringOf(record.uuid ?? record.id);
    const origin = id && time ? `${id} ${time}` : `${this.said} ${this.replies++}`;
    const body = { tools: this.piTools.current };
    this.wait({ saved: { body, messages: run, model: modelIn(record), time, origin }, place, run });
  }
}
