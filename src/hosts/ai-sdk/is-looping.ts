import { checkOptions } from "../../base/option-checks.js";
import { isRecord } from "../../json/value.js";
import { isSameData, isSameSet, RoundCounter } from "../../request/history/rounds.js";
import { markIn } from "../../request/refusal.js";

/** What a stop condition reads of a step. */
interface FinishedStep {
  readonly content: readonly unknown[];
}

/**
 * A condition for `stopWhen`. It holds once one to four steps have come `rounds` times running, with the same calls and
 * the same results. Polling whose result changes is no loop.
 */
export function isLooping(options: { rounds?: number } = {}): (run: { steps: readonly FinishedStep[] }) => boolean {
  checkOptions(options, {
    rounds: ["a whole number from 2 up", (value) => Number.isInteger(value) && Number(value) >= 2],
  });
  const { rounds = 8 } = options;
  return ({ steps }) => {
    const counter = new RoundCounter<unknown[]>((step, other) => step.length > 0 && isSameSet(step, other, isSameData));
    return steps.reduce((_, step) => counter.add(outcomesOf(step)), 0) >= rounds;
  };
}

function outcomesOf({ content }: FinishedStep): unknown[] {
  return content.filter(isRecord).flatMap(({ type, toolName, input, output, error }) => {
    if (type === "tool-result") return [{ toolName, input, output }];
    // An error about a refused call has a random mark in it, and so have that call's arguments.
    return type === "tool-error"
      ? [withoutMarks({ toolName, input, error: error instanceof Error ? error.message : JSON.stringify(error) })]
      : [];
  });
}

function withoutMarks(failure: { toolName: unknown; input: unknown; error: string }): unknown {
  const mark = markIn(`${failure.toolName} ${failure.input}`);
  return mark ? JSON.stringify(failure).replaceAll(mark, "") : failure;
}
