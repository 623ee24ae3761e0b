import { TextBuffer } from "../../driver/text-buffer.js";
import { thoughtDone, thoughtPart } from "./item-events.js";
import { fieldsOfSent, type Output, type SentItem } from "./output.js";
import { ITEM_ADDED, ITEM_DONE, type SourceItem } from "./source.js";

const FIRST = { summary_index: 0 };

/** A thought that the driver took out of the text, as a reasoning item. It is a summary, since more clients show those. */
export class ThoughtWriter {
  private readonly sent: SentItem;
  private readonly text = new TextBuffer();

  constructor(private readonly output: Output) {
    this.sent = output.place(undefined, { type: "reasoning" });
    this.sent.changed = { type: "reasoning", summary: [] };
    const part = { type: "response.reasoning_summary_part.added", ...FIRST, part: thoughtPart("summary", "") };
    output.write([{ type: ITEM_ADDED, item: fieldsOfSent(this.sent) }, part], this.sent);
  }

  add(delta: string): void {
    this.text.add(delta);
    this.output.write([{ type: "response.reasoning_summary_text.delta", ...FIRST, delta }], this.sent);
  }

  end(): void {
    const { sent, output } = this;
    const text = this.text.toString();
    sent.changed = { type: "reasoning", summary: [thoughtPart("summary", text)] };
    output.write([...thoughtDone("summary", text, 0), { type: ITEM_DONE, item: fieldsOfSent(sent) }], sent);
  }
}

/** Ends one of the server's reasoning items, which it left open. */
export function closeThought(source: SourceItem, sent: SentItem, output: Output): void {
  const { thought, isDone, fields, closing } = source;
  if (thought && !isDone) {
    const { field, texts } = thought;
    sent.unfinished = { ...fields, [field]: [...texts.values()].map((text) => thoughtPart(field, text.toString())) };
    const came = new Set(closing.map(({ type, contentIndex = 0 }) => `${type} ${contentIndex}`));
    for (const [index, text] of texts) {
      const missing = thoughtDone(field, text.toString(), index).filter(({ type }) => !came.has(`${type} ${index}`));
      output.write(missing, sent);
    }
  }
  output.write([{ type: ITEM_DONE, item: fieldsOfSent(sent) }], sent);
}
