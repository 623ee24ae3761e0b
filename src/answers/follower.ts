import { parseStrict } from "../json/value.js";
import { shapeOf } from "../schema/shape.js";
import { Container } from "./container.js";
import type { StrayKeys } from "./stray-keys.js";

type NextInJson = "value" | "key" | "colon" | "comma" | "key-text" | "string" | "word" | "nothing";

// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON forbids them inside strings
const STRING_TEXT = /(?:[^"\\\x00-\x1f]+|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*/y;
const HALF_AN_ESCAPE = /^(?:\\(?:u[\da-fA-F]{0,3})?)?$/;
const WORD = /[\w.+-]*/y;

/**
 * Follows strict JSON as it streams, and lets through what no repair is likely to change. It stops for good at the
 * first fault. What it has let through always ends after a value or inside a string, so any repair can go on from there.
 */
export class Follower {
  /** The open objects and lists, outermost first. */
  readonly open: Container[] = [];
  expected: NextInJson = "value";
  private container: Container;
  /** Nothing has been read since an opening bracket. */
  private isEmpty = false;
  /** The key, word or string being read. A string is kept only while it is held. */
  private token = "";
  private lengthToHold = 0;
  private held = "";
  private unread = "";
  /** How much of the current piece can go out, after all that is held. It is -1 while not even that can. */
  private releasedTo = -1;

  /** With no `strays`, it follows any JSON. With `keepsBlank`, white space after the whole value goes out too. */
  constructor(
    private readonly maxDepth: number,
    strays?: StrayKeys,
    private readonly keepsBlank = false,
  ) {
    this.container = new Container([strays?.shape ?? shapeOf({})], strays);
  }

  /** Returns the text that can go out now. */
  push(piece: string): string {
    const text = this.unread + piece;
    this.unread = "";
    this.releasedTo = -1;
    for (let at = 0; at < text.length && this.expected !== "nothing"; ) at = this.read(text, at);
    const { held, releasedTo } = this;
    const rest =
      this.expected === "nothing" ? "" : text.slice(Math.max(releasedTo, 0), text.length - this.unread.length);
    this.held = releasedTo < 0 ? held + rest : rest;
    return releasedTo < 0 ? "" : held + text.slice(0, releasedTo);
  }

  /** Reads on from `at`, and returns where it got to. */
  private read(text: string, at: number): number {
    const { expected } = this;
    if (expected === "string" || expected === "key-text") return this.readString(text, at);
    if (expected === "word") return this.readWord(text, at);
    const char = text.charAt(at);
    if (char !== " " && char !== "\n" && char !== "\t" && char !== "\r") this.expected = this.readMark(char, at + 1);
    else if (this.keepsBlank && expected === "comma" && this.open.length === 0) this.releasedTo = at + 1;
    return at + 1;
  }

  private readMark(char: string, end: number): NextInJson {
    const { expected, container, isEmpty } = this;
    this.isEmpty = false;
    this.token = "";
    if (char === container.closer && (isEmpty || expected === "comma")) return this.close(end);
    if (expected === "value") return this.startValue(char, end);
    if (expected === "key" && char === '"') return "key-text";
    if (expected === "colon" && char === ":") return "value";
    if (expected !== "comma" || char !== "," || !container.closer) return "nothing";
    return container.keys ? "key" : "value";
  }

  private startValue(char: string, end: number): NextInJson {
    const { container } = this;
    container.startValue();
    if (char === '"') {
      const lengthToHold = container.lengthToHold();
      this.lengthToHold = lengthToHold ?? 0;
      if (lengthToHold === 0) this.release(end);
      return lengthToHold === undefined ? "nothing" : "string";
    }
    if (char !== "{" && char !== "[") {
      this.token = char;
      return "word";
    }
    const inner = this.open.length < this.maxDepth ? container.enter(char) : undefined;
    if (!inner) return "nothing";
    this.open.push(inner);
    this.container = inner;
    this.isEmpty = true;
    return inner.keys ? "key" : "value";
  }

  private close(end: number): NextInJson {
    if (!this.container.isComplete() || (this.open.length === 1 && this.container.hasOnlyStrays)) return "nothing";
    this.open.pop();
    this.container = this.open.at(-1) ?? new Container([], undefined);
    return this.accept(true, end);
  }

  private readString(text: string, at: number): number {
    const end = endOf(STRING_TEXT, text, at);
    const isKey = this.expected === "key-text";
    if (isKey || this.lengthToHold > 0) this.token += text.slice(at, end);
    if (this.token.length > this.lengthToHold) this.lengthToHold = 0;
    const flows = !isKey && this.lengthToHold === 0;
    if (flows && end > at) this.release(end);
    if (text.charAt(end) !== '"') {
      this.unread = text.slice(end);
      if (!HALF_AN_ESCAPE.test(this.unread)) this.expected = "nothing";
      return text.length;
    }
    if (isKey) this.expected = this.container.takesKey(decoded(this.token)) ? "colon" : "nothing";
    else this.expected = this.accept(flows || this.container.takesScalar(decoded(this.token)), end + 1);
    return end + 1;
  }

  private readWord(text: string, at: number): number {
    const end = endOf(WORD, text, at);
    this.token += text.slice(at, end);
    if (end === text.length) return end;
    const value = parseStrict(this.token);
    this.expected = this.accept(value !== undefined && this.container.takesScalar(value), end);
    return end;
  }

  private accept(fits: boolean, end: number): NextInJson {
    if (fits) this.release(end);
    return fits ? "comma" : "nothing";
  }

  /** An object with no known key yet may be a wrapper, an error or a call's arguments, so none of it goes out. */
  private release(end: number): void {
    if (!this.open[0]?.hasOnlyStrays) this.releasedTo = end;
  }
}

function endOf(run: RegExp, text: string, at: number): number {
  run.lastIndex = at;
  run.test(text);
  return run.lastIndex;
}

const decoded = (text: string): string => (text.includes("\\") ? JSON.parse(`"${text}"`) : text);
