import { JsonTracker } from "../../json/tracker.js";
import { parseStrict } from "../../json/value.js";
import { readLines } from "../read-text.js";

/** In characters, for one line or for one value that spans lines. */
const MAX_VALUE_LENGTH = 64_000_000;
const TOO_LONG = `is over ${MAX_VALUE_LENGTH} characters. Save one conversation on each line, as jq -c ".[]" does`;
const NOT_JSON = "JSON has no comments, single quotes, trailing commas, NaN or Infinity";

export interface ValueListener {
  value(value: unknown, line: number): void;
  /** `fault` completes a sentence that starts with the line. It never quotes the file. */
  fault(fault: string, line: number): void;
}

/** Reads JSON, JSONL or a run of pretty-printed values, and holds only one value at a time. */
export async function readValues(path: string, listener: ValueListener): Promise<void> {
  const values = new Values(listener);
  for await (const lines of readLines(path, MAX_VALUE_LENGTH + 1)) for (const line of lines) values.push(line);
  values.end();
}

/** A value that has started and not yet ended. */
interface Open {
  readonly line: number;
  readonly first: string;
  text: string;
  depth: number;
  hasMore?: boolean;
}

class Values {
  private line = 0;
  private open: Open | undefined;
  private hasOneLiners = false;

  constructor(private readonly listener: ValueListener) {}

  push(raw: string): void {
    this.line++;
    // This also takes off the byte-order marks of files that were joined.
    const text = raw.trim();
    if (this.open && startsAnew(this.open, raw)) this.end();
    if (this.open) this.extend(this.open, text);
    else if (raw.length > MAX_VALUE_LENGTH) this.listener.fault(TOO_LONG, this.line);
    else if (text !== "") this.start(text);
  }

  end(): void {
    const { open } = this;
    this.open = undefined;
    if (open) this.listener.fault(open.text.length > MAX_VALUE_LENGTH ? TOO_LONG : "is cut off", open.line);
  }

  private start(text: string): void {
    const value = parseStrict(text);
    if (value !== undefined) {
      this.hasOneLiners = true;
      this.listener.value(value, this.line);
      return;
    }
    const { depth, isInString } = new JsonTracker().push(text);
    // Among whole lines, one that stays open was torn, and must not swallow those after it.
    const mayGoOn = !isInString && (!this.hasOneLiners || text.length === 1);
    if (!/^[[{]/.test(text)) this.listener.fault("is not JSON", this.line);
    else if (depth === 0) this.listener.fault(`is not valid JSON. ${NOT_JSON}`, this.line);
    else if (mayGoOn) this.open = { line: this.line, first: text, text, depth };
    else this.listener.fault("is cut off", this.line);
  }

  private extend(open: Open, text: string): void {
    if (open.text.length <= MAX_VALUE_LENGTH) open.text += `\n${text}`;
    open.hasMore ||= text !== "";
    open.depth = depthAfter(text, open.depth);
    if (open.depth > 0) return;
    this.open = undefined;
    if (open.text.length > MAX_VALUE_LENGTH) this.listener.fault(TOO_LONG, open.line);
    else this.close(open);
  }

  private close({ text, line }: Open): void {
    let value: unknown;
    try {
      value = JSON.parse(text);
    } catch (error) {
      const position = /at position (\d+)/.exec((error as SyntaxError).message)?.[1];
      const linesBefore = text.slice(0, Number(position ?? 0)).split("\n").length - 1;
      const fault = position === undefined ? "starts a value that is not valid JSON" : "is not valid JSON";
      this.listener.fault(`${fault}. ${NOT_JSON}`, line + linesBefore);
      return;
    }
    this.listener.value(value, line);
  }
}

/** A second line that starts as the first did is the next record of a JSONL file, whose first was torn. */
function startsAnew({ first, hasMore }: Open, raw: string): boolean {
  return !hasMore && first.length > 1 && raw.startsWith(first.charAt(0)) && !raw.trimEnd().endsWith(",");
}

/** Each line is read afresh, since a JSON string never spans lines. */
function depthAfter(line: string, depth: number): number {
  const json = new JsonTracker();
  json.depth = depth;
  return json.push(line).depth;
}
