import { digest } from "../../../apis/http/digest.js";
import { type Fields, stringOf } from "../../../apis/http/fields.js";
import { isOutputItem, withRole } from "../messages.js";
import { type Located, modelIn, type RecordPlace, type Saved, timeIn } from "../saved.js";

/** What a file says of one message, outside the message itself. */
export type ThreadEntry = Partial<Omit<Saved, "messages">> & { readonly id?: string };

export function entryIn(record: Fields): ThreadEntry {
  return { id: stringOf(record.uuid ?? record.id), model: modelIn(record), time: timeIn(record) };
}

/** For a file that has its messages one at a time. Each reply becomes a piece of its own, with what follows it. */
export class Thread {
  private piece: { readonly saved: Saved & { messages: Fields[] }; readonly place: RecordPlace } | undefined;
  /** A digest of what the user has said so far, and the number of pieces. */
  private said = "";
  private pieces = 0;

  /** Returns the piece before this message, if the message starts another. */
  add(given: Fields, { id, body = {}, ...entry }: ThreadEntry, place: RecordPlace): Located[] {
    const message = withRole(given);
    if (message.role === "user") this.said = digest(this.said + JSON.stringify(message.content ?? message.parts));
    if (this.piece && !startsReply(message, this.piece.saved.messages)) {
      this.piece.saved.messages.push(message);
      return [];
    }
    const before = this.end();
    const time = entry.time ?? timeIn(message);
    // A session that was forked holds copies of these entries, with the same ids and times.
    const origin = id && time ? `${id} ${time}` : `${this.said} ${this.pieces++}`;
    this.piece = { saved: { ...entry, body, messages: [message], time, origin, thread: this }, place };
    return before;
  }

  /** The messages of the piece that is still open. */
  get open(): Fields[] {
    return this.piece?.saved.messages ?? [];
  }

  end(): Located[] {
    const { piece } = this;
    this.piece = undefined;
    return piece ? [piece] : [];
  }
}

function startsReply(message: Fields, before: readonly Fields[]): boolean {
  return isOutputItem(message) ? !isOutputItem(before.at(-1) ?? {}) : message.role === "assistant";
}
