import type { SseEvent } from "../http/sse.js";
import type { EventFrame } from "./source.js";

/** The values that change from one delta of a text to the next. A string with an escape in it is not matched. */
const CHANGING = /"(delta|obfuscation)": ?"[^"\\]*"|"(sequence_number)": ?\d+/g;
const PLAIN_STRING = '[^"\\\\\\x00-\\x1f]';
const VALUES = new Map([
  ["delta", `"(?<delta>${PLAIN_STRING}+)"`],
  ["obfuscation", `"${PLAIN_STRING}*"`],
  ["sequence_number", "(?<sequence>0|[1-9]\\d*)"],
]);
const MAX_SAMPLE_LENGTH = 1000;

/** Reads a text's deltas with a pattern made from one of them. Parsing each instead makes a stream a quarter slower. */
export class DeltaForm {
  private constructor(
    private readonly sample: EventFrame,
    private readonly pattern: RegExp,
  ) {}

  /** Nothing, unless each key that changes stands once in the sample, with the value that parsing gave. */
  static of(sample: EventFrame): DeltaForm | undefined {
    const { data } = sample;
    if (data.length > MAX_SAMPLE_LENGTH || data.includes("\\") || data.includes("{", 1)) return undefined;
    const keys = new Set<string>();
    let [source, end] = ["", 0];
    for (const { 0: found, 1: textKey, 2: numberKey, index } of data.matchAll(CHANGING)) {
      const key = textKey ?? numberKey ?? "";
      if (data.indexOf(`"${key}"`) !== data.lastIndexOf(`"${key}"`)) return undefined;
      keys.add(key);
      source += `${escaped(data.slice(end, index))}"${key}": ?${VALUES.get(key)}`;
      end = index + found.length;
    }
    const isComplete = keys.has("delta") && keys.has("sequence_number") === (sample.sequence !== undefined);
    return isComplete ? new DeltaForm(sample, new RegExp(`^${source}${escaped(data.slice(end))}$`)) : undefined;
  }

  read({ raw, data }: SseEvent, ordinal: number): EventFrame | undefined {
    const values = this.pattern.exec(data)?.groups;
    if (!values) return undefined;
    const { response, type, outputIndex, contentIndex, item } = this.sample;
    const sequence = values.sequence === undefined ? undefined : Number(values.sequence);
    return { raw, data, response, type, ordinal, sequence, outputIndex, contentIndex, delta: values.delta ?? "", item };
  }
}

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
