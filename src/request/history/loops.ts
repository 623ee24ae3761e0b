// A model that makes the same calls and gets the same results, round after round.

import { tagged } from "../../events/record.js";
import { parseStrict } from "../../json/value.js";
import { listIn } from "../../schema/keywords.js";
import { isTextPart } from "./content.js";
import type { History } from "./history.js";
import { byResponse, Edits, type PastCall, type PastResult, type Step } from "./past.js";
import { isSameData, isSameSet, RoundCounter } from "./rounds.js";

const ROUNDS_FOR_A_NOTE = 3;
const LOOP_NOTE = tagged(
  "You have now made the same calls three times running, with the same results. Take another approach, or answer with what you have.",
);

/** The last result of a response that ends at least three rounds. */
export interface LoopEnd {
  readonly toolName: string;
  readonly result: PastResult;
  /** The response before it ended no loop. */
  readonly isStart: boolean;
}

/** Follows a conversation one response at a time. */
export class LoopWatch {
  private readonly counter = new RoundCounter<Step[]>((steps, others) => isSameSet(steps, others, isSameStep));
  private wasLooping = false;

  /** Takes the steps of one response. */
  add(steps: Step[]): LoopEnd | undefined {
    const isStart = !this.wasLooping;
    this.wasLooping = this.counter.add(steps) >= ROUNDS_FOR_A_NOTE;
    const last = this.wasLooping ? steps.reduce(laterAnswered) : undefined;
    return last?.result && { toolName: last.call.toolName, result: last.result, isStart };
  }

  /** The user has spoken. */
  restart(): void {
    this.counter.restart();
  }
}

/** Each depends only on what comes before it, so every later request finds the same. */
export function loopEnds(history: History): LoopEnd[] {
  const watch = new LoopWatch();
  let read = 0;
  const ends: LoopEnd[] = [];
  for (const steps of byResponse(history.steps)) {
    const { call } = steps[0] as Step;
    for (; read < call.message; read++) if (history.speakerAt(read) === "user") watch.restart();
    const end = watch.add(steps);
    if (end) ends.push(end);
  }
  return ends;
}

export function withLoopNotes(history: History, ends: readonly LoopEnd[]): History {
  const edits = new Edits();
  for (const { result } of ends) {
    if (result.takes !== "nothing" && !result.text.startsWith(LOOP_NOTE)) edits.add(result, { note: LOOP_NOTE });
  }
  return history.edited(edits);
}

function laterAnswered(step: Step, next: Step): Step {
  return (next.result?.message ?? 0) >= (step.result?.message ?? 0) ? next : step;
}

function isSameStep({ call, result }: Step, other: Step): boolean {
  if (!result || !other.result || call.toolName !== other.call.toolName) return false;
  return isSameInput(call, other.call) && isSameResult(result, other.result);
}

function isSameInput({ input }: PastCall, { input: other }: PastCall): boolean {
  if (!("text" in input && "text" in other)) return isSameData(input, other);
  if (input.text === other.text) return true;
  // Only another order of keys is worth parsing for, and that takes two keys and keeps the length.
  const mayBeReordered = input.text.length === other.text.length && input.text.includes(",");
  const value = mayBeReordered ? parseStrict(input.text) : undefined;
  return value !== undefined && isSameData(value, parseStrict(other.text));
}

/** A screenshot that changes is no loop, although the text beside it stays the same. */
function isSameResult(result: PastResult, other: PastResult): boolean {
  const pictures = ({ content, takes }: PastResult): unknown =>
    takes === "any-text" ? [] : listIn(content).filter((part) => !isTextPart(part));
  return ownText(result) === ownText(other) && isSameData(pictures(result), pictures(other));
}

/** A result may have had its notes from a layer of ours further out, and a note is given only once. */
function ownText({ text }: PastResult): string {
  return text.replace(/^(?:<repair_note>[^<]*<\/repair_note>\n?)+/, "");
}
