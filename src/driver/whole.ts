// A whole response is a short stream.
import type { Asking } from "../calls/validator/question.js";
import type { CallEnd, FinishPart, Part, Passing, Reasoning, Text, TextEdge } from "./parts.js";
import type { ResponseEnding, Turn } from "./turn.js";

/** For a host that has only JSON Schemas, and so no validator to ask. */
export function unasked<Result>(asking: Asking<Result>): Result {
  for (;;) {
    const step = asking.next(undefined);
    if (step.done) return step.value;
  }
}

/** Puts all the parts of a response through the driver. The last must be its finish. */
export function* driveWhole(turn: Turn, parts: readonly Part[]): Asking<ResponseEnding> {
  const output: Part[] = [];
  for (const part of parts) {
    if (part.type !== "finish") output.push(...turn.push(part));
    else {
      const ending = yield* turn.end(part);
      return { ...ending, parts: [...output, ...ending.parts] };
    }
  }
  throw new TypeError("A response must end with its finish.");
}

export function repairResponse(turn: Turn, parts: readonly Part[]): ResponseEnding {
  return unasked(driveWhole(turn, parts));
}

/** The parts of a text that came whole. */
export function wholeText(text: string, frame?: unknown, isSigned = false): Part[] {
  const block = {};
  return [
    { type: "text-start", block, frame, isSigned },
    { type: "text", block, frame, text },
    { type: "text-end", block, frame },
  ];
}

export type WholePart = Text | Reasoning | Passing | (CallEnd & { readonly input: string });

/** What came back from the driver, with each text in one piece and each call as its end alone. */
export function gather(parts: readonly Part[]): { content: WholePart[]; finish: FinishPart | undefined } {
  const content: WholePart[] = [];
  const texts = new Map<unknown, number>();
  for (const part of parts) {
    if (part.type === "call") content.push({ ...part, input: part.input ?? "" });
    else if (part.type === "reasoning" || part.type === "other" || part.type === "refusal") content.push(part);
    else if (part.type === "text-start" || part.type === "text") {
      const at = texts.get(part.block) ?? content.length;
      texts.set(part.block, at);
      content[at] = joined(content[at] as Text | undefined, part);
    }
  }
  return { content, finish: parts.findLast((part) => part.type === "finish") };
}

function joined(earlier: Text | undefined, part: Text | TextEdge): Text {
  const text = (earlier?.text ?? "") + (part.type === "text" ? part.text : "");
  return { type: "text", block: part.block, frame: earlier?.frame ?? part.frame, text };
}
