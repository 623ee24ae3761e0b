import { ANY_TAG, ENDS_MESSAGE, LONGEST_TAG, tagOf } from "./thought-tags.js";

const TAG_START = /[<[◁]/;
const MAY_OPEN_THOUGHT = /^(?:[<◁]|\[(?:[A-Z]|$)|$)/;

/** Where the first tag that ends a thought starts and ends. With no `name`, any such tag will do. */
export function closerIn(text: string, name?: string): readonly [start: number, end: number] | undefined {
  if (!TAG_START.test(text)) return undefined;
  for (const { 0: written, index } of text.matchAll(ANY_TAG)) {
    const tag = tagOf(written);
    const closes = tag?.holds === "thought" && tag.closes && tag.name === (name ?? tag.name);
    if (closes || (name === "|" && ENDS_MESSAGE.has(written))) return [index, index + written.length];
  }
  return undefined;
}

/** The end of a text, from where a tag may have started that the next piece will finish. */
export function possibleTag(text: string): string {
  const end = text.slice(-LONGEST_TAG);
  const start = end.search(TAG_START);
  return start < 0 ? "" : end.slice(start);
}

/** Takes a thought such as `<think>…</think>` off the start of a text, and hands it on as reasoning. */
export class LeadingThought {
  /** The tags that were taken off. */
  tags = "";
  private place: "start" | "inside" | "after" | "past" = "start";
  private held = "";
  private name = "";
  /** What was taken off and not handed on: the thought alone, and as it was written. */
  private waiting: { thought: string; written: string } | undefined;

  /** With `waits`, nothing is handed on before `confirm`, and until then `restore` can give it back. */
  constructor(
    private readonly think: (thought: string) => void,
    waits: boolean,
  ) {
    if (waits) this.waiting = { thought: "", written: "" };
  }

  confirm(): void {
    if (this.waiting?.thought) this.think(this.waiting.thought);
    this.waiting = undefined;
  }

  /** Returns what is waiting, as it was written. */
  restore(): string {
    const written = this.waiting?.written;
    if (!written) return "";
    this.waiting = undefined;
    this.tags = "";
    this.place = "past";
    return written;
  }

  /** Returns the text that is no part of the thought. */
  push(piece: string): string {
    if (this.place === "past") return piece;
    const text = this.held + piece;
    this.held = "";
    if (this.place === "start") return this.open(text);
    if (this.place === "inside") return this.close(text);
    const rest = text.trimStart();
    if (rest !== "") this.place = "past";
    this.takeOff(text.slice(0, text.length - rest.length));
    return rest;
  }

  /** Gives up the little that is held. */
  flush(): string {
    const { held } = this;
    this.held = "";
    if (this.place !== "inside") return held;
    this.takeOff(held, held);
    return "";
  }

  private takeOff(written: string, thought = ""): void {
    if (this.waiting) {
      this.waiting.written += written;
      this.waiting.thought += thought;
    } else if (thought !== "") this.think(thought);
  }

  private open(text: string): string {
    const start = text.trimStart();
    const mayOpen = text.length - start.length <= LONGEST_TAG && MAY_OPEN_THOUGHT.test(start);
    const [written = ""] = (mayOpen && start.slice(0, LONGEST_TAG).match(ANY_TAG)) || [];
    const tag = start.startsWith(written) ? tagOf(written) : undefined;
    if (tag?.holds === "thought" && !tag.closes) {
      this.place = "inside";
      this.name = tag.name;
      this.tags = written;
      this.takeOff(text.slice(0, text.length - start.length) + written);
      return this.push(start.slice(written.length));
    }
    if (mayOpen && start.length < LONGEST_TAG) this.held = text;
    else this.place = "past";
    return this.place === "past" ? text : "";
  }

  private close(text: string): string {
    const closer = closerIn(text, this.name);
    if (!closer) this.held = possibleTag(text);
    const thought = text.slice(0, closer?.[0] ?? text.length - this.held.length);
    this.takeOff(closer ? text.slice(0, closer[1]) : thought, thought);
    if (!closer) return "";
    this.place = "after";
    this.tags += text.slice(...closer);
    return this.push(text.slice(closer[1]));
  }
}
