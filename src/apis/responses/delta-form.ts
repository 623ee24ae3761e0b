import { deltaPattern } from "../http/delta-pattern.js";
import type { SseEvent } from "../http/sse.js";
import type { EventFrame } from "./source.js";

/** Reads a text's deltas with a pattern made from one of them. */
export class DeltaForm {
  private constructor(
    private readonly sample: EventFrame,
    private readonly pattern: RegExp,
  ) {}

  /** Nothing, unless the pattern reads from the sample what parsing did. */
  static of(sample: EventFrame): DeltaForm | undefined {
    const { data } = sample;
    const pattern = data.includes("{", 1) ? undefined : deltaPattern(data, "delta");
    const hasSequence = pattern?.exec(data)?.groups?.sequence !== undefined;
    return pattern && hasSequence === (sample.sequence !== undefined) ? new DeltaForm(sample, pattern) : undefined;
  }

  read({ raw, data }: SseEvent, ordinal: number): EventFrame | undefined {
    const values = this.pattern.exec(data)?.groups;
    if (!values) return undefined;
    const { response, type, outputIndex, contentIndex, item } = this.sample;
    const sequence = values.sequence === undefined ? undefined : Number(values.sequence);
    return { raw, data, response, type, ordinal, sequence, outputIndex, contentIndex, delta: values.text ?? "", item };
  }
}
