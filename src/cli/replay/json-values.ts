import { JsonTracker } from "../../json/tracker.js";
import { parseStrict } from "../../json/value.js";
import { readLines } from "../read-text.js";

/** In characters, for one line or for one value that spans lines. */
const MAX_VALUE_LENGTH = 64_000_000;
const TOO_LONG = `is over ${MAX_VALUE_LENGTH} characters. Save one conversation or step on each line, as jq -c ".[]" does`;
const NOT_JSON = "JSON has no comments, single quotes, trailing commas, NaN or Infinity";

/** `fault` completes a sentence that starts with the line. It never quotes the file. */
export type ValueAtLine = { readonly line: number } & ({ readonly value: unknown } | { readonly fault: string });

/** Reads JSON, JSONL or a run of pretty-printed values, and holds only the values of one piece of the file at a time. */
export async function* readValues(path: string): AsyncGenerator<ValueAtLine[]> {
  const values = new Values();
  for await (const lines of readLines(path, MAX_VALUE_LENGTH + 1)) {
    for (const line of lines) values.push(line);
    yield values.found.splice(0);
  }
  values.end();
  yield values.found;
}

/** A value that has started and not yet ended. */
interface OpenValue {
  readonly line: number;
  readonly first: string;
  text: string;
  depth: number;
  hasMore?: boolean;
}

class Values {
  readonly found: ValueAtLine[] = [];
  private line = 0;
  private open: OpenValue | undefined;
  private hasOneLiners = false;

  push(raw: string): void {
    this.line++;
    // This also takes off the byte-order marks of files that were joined.
    const text = raw.trim();
    if (this.open && startsAnew(this.open, raw)) this.end();
    if (this.open) this.extend(this.open, text);
    else if (raw.length > MAX_VALUE_LENGTH) this.fault(TOO_LONG, this.line);
    else if (text !== "") this.start(text);
  }

  end(): void {
    const { open } = this;
    this.open = undefined;
    if (open) this.fault(open.text.length > MAX_VALUE_LENGTH ? TOO_LONG : "is cut off", open.line);
  }

  private fault(fault: string, line: number): void {
    this.found.push({ fault, line });
  }

  private start(text: string): void {
    const value = parseStrict(text);
    if (value !== undefined) {
      this.hasOneLiners = true;
      this.found.push({ value, line: this.line });
      return;
    }
    const { depth, isInString } = new JsonTracker().push(text);
    // Among whole lines, one that stays open was torn, and must not swallow those after it.
    const mayGoOn = !isInString && (!this.hasOneLiners || text.length === 1);
    if (!/^[[{]/.test(text)) this.fault("is not JSON", this.line);
    else if (depth === 0) this.fault(`is not valid JSON. ${NOT_JSON}`, this.line);
    else if (mayGoOn) this.open = { line: this.line, first: text, text, depth };
    else this.fault("is cut off", this.line);
  }

  private extend(open: OpenValue, text: string): void {
    if (open.text.length <= MAX_VALUE_LENGTH) open.text += `\n${text}`;
    open.hasMore ||= text !== "";
    open.depth = depthAfter(text, open.depth);
    if (open.depth > 0) return;
    this.open = undefined;
    if (open.text.length > MAX_VALUE_LENGTH) this.fault(TOO_LONG, open.line);
    else this.close(open);
  }

  private close({ text, line }: OpenValue): void {
    let value: unknown;
    try {
      value = JSON.parse(text);
    } catch (error) {
      const position = /at position (\d+)/.exec((error as SyntaxError).message)?.[1];
      const linesBefore = text.slice(0, Number(position ?? 0)).split("\n").length - 1;
      const fault = position === undefined ? "starts a value that is not valid JSON" : "is not valid JSON";
      this.fault(`${fault}. ${NOT_JSON}`, line + linesBefore);
      return;
    }
    this.found.push({ value, line });
  }
}

/** A second line that starts as the first did is the next record of a JSONL file, whose first was torn. */
function startsAnew({ first, hasMore }: OpenValue, raw: string): boolean {
  return !hasMore && first.length > 1 && raw.startsWith(first.charAt(0)) && !raw.trimEnd().endsWith(",");
}

/** Each line is read afresh, since a JSON string never spans lines. */
function depthAfter(line: string, depth: number): number {
  const json = new JsonTracker();
  json.depth = depth;
  return json.push(line).depth;
}
