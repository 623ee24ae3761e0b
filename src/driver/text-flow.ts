import type { Asking } from "../calls/validator/question.js";
import type { Emit, Outgoing, Text, TextEdge } from "./parts.js";
import type { Preamble } from "./preamble.js";
import { QUESTION_REACH } from "./questions.js";
import type { LostCall, Outcome, TextStage } from "./stage.js";
import { TextBlocks, type TextFilter } from "./text-blocks.js";

// Anything longer is an answer, and is not worth a second request or the memory to compare it.
const MAX_PREAMBLE_LENGTH = 16_384;

/** What the text stages made of a response. */
export interface TextEnding {
  withheld: string;
  calls: Outgoing[];
  isAnswer: boolean;
  isFaultyAnswer: boolean;
  warnings: string[];
  lost: LostCall | undefined;
  isRuledOut: boolean;
}

/** The text of one response, on its way through the stages. */
export class TextFlow implements TextFilter {
  /** The start of what this response has shown or repeated. */
  shown = "";
  /** The end of the same text. */
  tail = "";
  /** The model has written more than white space, whatever became of it. */
  hasInput = false;
  hasText = false;
  /** It has shown more than a repeat of the first reply. */
  hasNewText = false;
  private readonly blocks: TextBlocks;
  private readonly changesText: boolean;

  /** `preamble` has the text that has already gone out, from responses before this one. */
  constructor(
    private readonly stages: readonly TextStage[],
    private readonly emit: Emit,
    private readonly preamble: Preamble | undefined,
  ) {
    this.blocks = new TextBlocks(this, emit);
    this.changesText = preamble !== undefined || stages.some((stage) => stage.changesText);
  }

  get isLong(): boolean {
    return this.shown.length > MAX_PREAMBLE_LENGTH;
  }

  get mayAdd(): boolean {
    return this.stages.some((stage) => stage.mayAdd);
  }

  take(part: Text | TextEdge): void {
    if (this.changesText) {
      this.blocks.push(part);
      return;
    }
    if (part.type === "text") this.push(part.text);
    this.emit(part);
  }

  push(text: string): string {
    this.hasInput ||= /\S/.test(text);
    let passed = text;
    for (const stage of this.stages) passed = stage.push(passed);
    return this.show(passed);
  }

  flush(): string {
    return this.show(this.drain((stage) => stage.flush()));
  }

  /** Gives up all that is held, unchanged. */
  abort(): string {
    return this.drain((stage) => stage.abort());
  }

  release(text: string): void {
    this.blocks.release(this.show(text));
  }

  reasoning(text: string): void {
    for (const stage of this.stages) stage.reasoning(text);
    this.blocks.settle();
  }

  callStarts(): void {
    for (const stage of this.stages) stage.callStarts?.();
    this.blocks.release(this.moveOn());
    this.blocks.settle();
  }

  /** Words before a rejected call go out as before any other, and they decide whether it may run. */
  callRejected(): void {
    this.blocks.release(this.moveOn());
  }

  moveOn(): string {
    return this.show(this.drain((stage) => stage.moveOn?.() ?? ""));
  }

  *end(outcome: Outcome): Asking<TextEnding> {
    const ending: TextEnding = {
      withheld: "",
      calls: [],
      isAnswer: false,
      isFaultyAnswer: false,
      warnings: [],
      lost: undefined,
      isRuledOut: false,
    };
    let text = "";
    for (const stage of this.stages) {
      const passed = text === "" ? "" : stage.push(text);
      const result = yield* stage.end({ ...outcome, hasCall: outcome.hasCall || ending.calls.length > 0 });
      text = passed + result.text;
      // A later stage holds only what an earlier one let through, so its text comes first.
      ending.withheld = (result.withheld ?? "") + ending.withheld;
      ending.calls.push(...(result.calls ?? []));
      ending.warnings.push(...(result.warnings ?? []));
      ending.isAnswer ||= result.isAnswer === true;
      ending.isFaultyAnswer ||= result.isFaultyAnswer === true;
      ending.isRuledOut ||= result.isRuledOut === true;
      ending.lost ??= result.lost;
    }
    this.release(text);
    // Where JSON was asked for, words that are all still held are no answer, so one may take their place.
    if (ending.lost && ending.isFaultyAnswer && !this.hasText)
      ending.lost = { ...ending.lost, mayBeWholeAnswer: false };
    return ending;
  }

  close(): void {
    this.blocks.finish();
  }

  private drain(take: (stage: TextStage) => string): string {
    let text = "";
    for (const stage of this.stages) text = (text === "" ? "" : stage.push(text)) + take(stage);
    return text;
  }

  private show(text: string): string {
    if (!this.isLong) this.shown += text;
    this.tail += text;
    if (this.tail.length > 10 * QUESTION_REACH) this.tail = this.tail.trimEnd().slice(-QUESTION_REACH);
    this.hasText ||= /\S/.test(text);
    const fresh = this.preamble ? this.preamble.filter(text) : text;
    this.hasNewText ||= /\S/.test(fresh);
    return fresh;
  }
}
