export interface SseEvent {
  /** The event as it came, with the blank line that ended it. */
  readonly raw: string;
  readonly data: string;
}

/** In characters. An event that is longer ends the stream with an error, since it can be neither checked nor kept. */
export const MAX_EVENT_LENGTH = 64_000_000;

const LINE_END = /\r\n|\r|\n/;
const EVENT_END = /(?:\r\n|\r(?!\n)|\n){2}/g;
const DATA_FIELD = /^data(?:: ?|$)/;
const FIRST_NON_ASCII = 0x80;

/** Splits a byte stream into server-sent events, and keeps the text of each so that it can go on unchanged. */
export class SseReader {
  private readonly decoder = new TextDecoder();
  private readonly wholeDecoder = new TextDecoder("utf-8", { ignoreBOM: true });
  /** The last chunk ended on a whole character. The first doesn't count, so that the decoder sees any byte order mark. */
  private isBetweenCharacters = false;
  /** The start of an event whose end has not come. */
  private held = "";
  /** The line ends that came last. They are read again, since they may be the first half of an event's end. */
  private carried = "";

  push(bytes: Uint8Array): SseEvent[] {
    const events = this.read(this.decode(bytes), false);
    if (this.held.length > MAX_EVENT_LENGTH) {
      this.held = "";
      throw new RangeError(`ai-sdk-tool-repair: the server sent an event of over ${MAX_EVENT_LENGTH} characters.`);
    }
    return events;
  }

  /** The last events, and then whatever no blank line ended. */
  end(): { events: SseEvent[]; rest: SseEvent } {
    const events = this.read(this.decoder.decode(), true);
    const rest = toEvent(this.held + this.carried);
    this.held = this.carried = "";
    return { events, rest };
  }

  /** Decoding as a stream costs several times as much, so it is kept for chunks that may split a character. */
  private decode(bytes: Uint8Array): string {
    const startsWhole = this.isBetweenCharacters;
    this.isBetweenCharacters = (bytes.at(-1) ?? FIRST_NON_ASCII) < FIRST_NON_ASCII;
    if (startsWhole && this.isBetweenCharacters) return this.wholeDecoder.decode(bytes);
    return this.decoder.decode(bytes, { stream: true });
  }

  private read(more: string, isLast: boolean): SseEvent[] {
    const text = this.carried + more;
    const endOfEvent = text.includes("\r") ? endWithReturns : endWithNewlines;
    const events: SseEvent[] = [];
    let start = 0;
    for (let end = endOfEvent(text, 0, isLast); end > 0; end = endOfEvent(text, start, isLast)) {
      events.push(toEvent(this.held + text.slice(start, end)));
      this.held = "";
      start = end;
    }
    let end = text.length;
    while (end > start && (text[end - 1] === "\n" || text[end - 1] === "\r")) end--;
    this.held += text.slice(start, end);
    this.carried = text.slice(end);
    return events;
  }
}

function endWithNewlines(text: string, from: number): number {
  const at = text.indexOf("\n\n", from);
  return at < 0 ? -1 : at + 2;
}

function endWithReturns(text: string, from: number, isLast: boolean): number {
  EVENT_END.lastIndex = from;
  if (!EVENT_END.test(text)) return -1;
  const mayBeHalfALineEnd = !isLast && EVENT_END.lastIndex === text.length && text.endsWith("\r");
  return mayBeHalfALineEnd ? -1 : EVENT_END.lastIndex;
}

function toEvent(raw: string): SseEvent {
  // Nearly every event is one line of data, after one line with its name or none.
  const start = raw.startsWith("event:") ? raw.indexOf("\n") + 1 : 0;
  if (
    raw.startsWith("data: ", start) &&
    raw.indexOf("\n", start) === raw.length - 2 &&
    raw.endsWith("\n\n") &&
    !raw.includes("\r")
  )
    return { raw, data: raw.slice(start + 6, -2) };
  const lines = raw.split(LINE_END).filter((line) => DATA_FIELD.test(line));
  return { raw, data: lines.map((line) => line.replace(DATA_FIELD, "")).join("\n") };
}

/** An event with `data`, which is one line, and the other fields of the event that it replaces. */
export function writeEvent(data: string, replaced?: SseEvent): string {
  const others = replaced?.raw.split(LINE_END).filter((line) => line !== "" && !DATA_FIELD.test(line)) ?? [];
  return `${[...others, `data: ${data}`].join("\n")}\n\n`;
}
