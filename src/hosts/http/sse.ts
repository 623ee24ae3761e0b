export interface SseEvent {
  /** The event as it came, with the blank line that ended it. */
  readonly raw: string;
  readonly data: string;
}

const LINE_END = /\r\n|\r|\n/g;
const DATA_FIELD = /^data(?:: ?|$)/;

/** Splits a byte stream into server-sent events, and keeps the text of each so that it can go on unchanged. */
export class SseReader {
  private readonly decoder = new TextDecoder();
  private raw = "";
  private line = "";
  private data: string[] = [];
  /** A carriage return that ended a chunk, and may be half of a line end. */
  private carried = "";

  push(bytes: Uint8Array): SseEvent[] {
    const text = this.carried + this.decoder.decode(bytes, { stream: true });
    this.carried = text.endsWith("\r") ? "\r" : "";
    return this.read(text.slice(0, text.length - this.carried.length));
  }

  /** The last events, and then whatever no blank line ended. */
  end(): { events: SseEvent[]; rest: SseEvent } {
    const events = this.read(this.carried + this.decoder.decode());
    this.carried = "";
    this.endLine();
    return { events, rest: this.take() };
  }

  private read(text: string): SseEvent[] {
    const events: SseEvent[] = [];
    let start = 0;
    for (const { index, 0: ending } of text.matchAll(LINE_END)) {
      this.line += text.slice(start, index);
      this.raw += text.slice(start, index + ending.length);
      start = index + ending.length;
      if (this.line === "") events.push(this.take());
      else this.endLine();
    }
    this.line += text.slice(start);
    this.raw += text.slice(start);
    return events;
  }

  private endLine(): void {
    if (DATA_FIELD.test(this.line)) this.data.push(this.line.replace(DATA_FIELD, ""));
    this.line = "";
  }

  private take(): SseEvent {
    const event = { raw: this.raw, data: this.data.join("\n") };
    this.raw = "";
    this.data = [];
    return event;
  }
}

/** An event with `data`, which is one line, and the other fields of the event that it replaces. */
export function writeEvent(data: string, replaced?: SseEvent): string {
  const others = replaced?.raw.split(LINE_END).filter((line) => line !== "" && !DATA_FIELD.test(line)) ?? [];
  return `${[...others, `data: ${data}`].join("\n")}\n\n`;
}
