import { ANY_TAG, ENDS_MESSAGE, LONGEST_TAG, tagOf } from "../../../leaks/prose/tags.js";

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

/** Takes a thought such as `<think>…</think>` off the start of a text, and hands it on as it arrives. */
export class LeadingThought {
  /** The tags that were taken off. */
  tags = "";
  private place: "start" | "inside" | "after" | "past" = "start";
  private held = "";
  private name = "";

  constructor(private readonly think: (thought: string) => void) {}

  /** Returns the text that is no part of the thought. */
  push(piece: string): string {
    if (this.place === "past") return piece;
    const text = this.held + piece;
    this.held = "";
    if (this.place === "start") return this.open(text);
    if (this.place === "inside") return this.close(text);
    if (text.trim() !== "") this.place = "past";
    return text.trimStart();
  }

  /** Gives up the little that is held. */
  flush(): string {
    const { held } = this;
    this.held = "";
    if (this.place !== "inside") return held;
    if (held !== "") this.think(held);
    return "";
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
    if (thought !== "") this.think(thought);
    if (!closer) return "";
    this.place = "after";
    this.tags += text.slice(...closer);
    return this.push(text.slice(closer[1]));
  }
}
