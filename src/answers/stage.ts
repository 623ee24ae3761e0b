import type { RepairSettings } from "../calls/options.js";
import type { Asking } from "../calls/validator/question.js";
import type { Outcome, ResponseContext, StageResult, Stages, TextStage, TurnContext } from "../driver/stage.js";
import { TextBuffer } from "../driver/text-buffer.js";
import { LeadingThought } from "../markup/leading-thought.js";
import type { Settings } from "../options.js";
import { allowsCalls } from "../request/request.js";
import { AnswerText } from "./answer-text.js";
import { lostAnswer } from "./ask-again.js";
import { type AnswerCandidate, findCandidate, reportCandidate } from "./candidate.js";
import { continuation } from "./continuation.js";
import { type AnswerStandard, answerSettings, UNWRAPPED } from "./judge.js";

const NO_SCHEMA = {};

export function outputStage({ options, structuredOutput }: Settings): Stages["text"][number] {
  let rules: RepairSettings | undefined;
  return (context, _calls, response) => {
    if (structuredOutput === "off" || !context.request.jsonAnswer) return undefined;
    rules ??= answerSettings(options);
    return new AnswerStage(context, response, rules);
  };
}

/** Lets a JSON answer through for as long as it is sound, and repairs the whole at its end. */
class AnswerStage implements TextStage {
  readonly changesText = true;
  private readonly standard: AnswerStandard;
  private readonly thought: LeadingThought | undefined;
  private readonly reasoningText = new TextBuffer();
  private text: AnswerText;
  private hasShownEarlier = false;
  private hasCall = false;
  /** The answer goes on from one block of text to the next. */
  private spansBlocks = false;
  /** Set once the rest of the text goes on unread. It holds what was dropped, which goes out at the end. */
  private ending: string | undefined;

  constructor(
    private readonly context: TurnContext,
    private readonly response: ResponseContext,
    settings: RepairSettings,
  ) {
    const { modelId, jsonAnswer } = context.request;
    const { disabled } = context.settings.repair;
    this.standard = { schema: jsonAnswer?.schema ?? NO_SCHEMA, modelId, settings, disabled };
    // A step that ends in a call goes back to the server, which may reject reasoning that it didn't send.
    if (!disabled.has(UNWRAPPED.rule)) this.thought = new LeadingThought(response.think, allowsCalls(context.request));
    this.text = this.newText();
  }

  get mayAdd(): boolean {
    return this.ending === undefined && this.text.isUnfinished;
  }

  push(piece: string): string {
    if (this.ending !== undefined) return piece;
    if (this.text.all.length + piece.length <= this.standard.settings.limits.inputLength) {
      return this.take(this.thought ? this.thought.push(piece) : piece);
    }
    this.context.reporter.report({ outcome: "limit", reason: "inputLength", answer: true });
    const last = this.flushThought() + this.restoredThought();
    this.ending = (this.thought?.tags ?? "") + this.text.dropped;
    return last + this.text.unsent + piece;
  }

  flush(): string {
    return "";
  }

  callStarts(): void {
    this.hasCall = true;
  }

  /** Words or whole JSON before a call or another block go out as they came, since the answer may be yet to come. */
  moveOn(): string {
    if (this.ending !== undefined || this.spansBlocks) return "";
    const last = this.flushThought();
    if (this.text.all.toString().trim() === "") return this.hasCall ? last + this.restoredThought() : last;
    this.spansBlocks = this.text.mayGoOn;
    return this.spansBlocks ? last : last + this.startAfresh();
  }

  abort(): string {
    if (this.ending !== undefined) return "";
    this.ending = "";
    return this.flushThought() + this.asItCame();
  }

  reasoning(text: string): void {
    if (this.reasoningText.length <= this.standard.settings.limits.inputLength) this.reasoningText.add(text);
  }

  *end(outcome: Outcome): Asking<StageResult> {
    const rejection = outcome.rejection?.of === "answer" ? outcome.rejection : undefined;
    if (this.ending !== undefined && !rejection) return { text: this.ending };
    const last = this.flushThought();
    const { text, thought, response } = this;
    const isAlone = outcome.finish === "stop" && !outcome.hasCall && !outcome.isRefusal && !this.hasShownEarlier;
    const reasoning = isAlone ? this.reasoningText.toString() : undefined;
    const candidate = yield* findCandidate(
      { text: text.all.toString(), reasoning, rejection, isCut: outcome.finish === "cut" },
      { ...this.standard, isAsSent: !thought?.tags && !response.earlierLost },
    );
    const rest = candidate?.answer === undefined ? undefined : this.restOf(candidate.answer);
    if (!candidate || rest === undefined) return this.fail(last, candidate, outcome);

    thought?.confirm();
    if (candidate.thought) response.think(candidate.thought);
    const repairs = [...(thought?.tags ? [UNWRAPPED] : []), ...(candidate.repairs ?? [])];
    reportCandidate(this.context.reporter, { ...candidate, repairs });
    return { text: last + rest, isAnswer: rejection !== undefined || response.earlierLost?.shownAnswer !== undefined };
  }

  /** What is left to send of the answer. After a first reply whose JSON went out, only the same JSON will do. */
  private restOf(answer: string): string | undefined {
    const shown = this.response.earlierLost?.shownAnswer;
    if (!shown) return this.text.restOf(answer);
    return this.hasShownEarlier ? undefined : continuation(shown.json, answer, this.standard.settings.limits.depth);
  }

  /** No answer can go out. `last` is text that was let through at the last moment. */
  private fail(last: string, candidate: AnswerCandidate | undefined, outcome: Outcome): StageResult {
    const rest = this.ending ?? this.asItCame();
    // Beside a call, text is seldom meant as the answer. JSON that went out before must not pass for one either.
    if (outcome.hasCall) return { text: last + (this.response.earlierLost?.shownAnswer?.signOff ?? "") + rest };
    if (!candidate) return { text: last + rest };
    const { sent, answer } = candidate;
    reportCandidate(this.context.reporter, answer === undefined ? candidate : { sent, reason: "already-sent" });
    const shown = this.text.hasShown ? { json: this.text.sent, signOff: rest } : undefined;
    const lost = this.hasShownEarlier ? undefined : lostAnswer(candidate, shown, outcome, this.context.request);
    return { text: lost ? last : last + rest, withheld: lost && rest, lost, isFaultyAnswer: true };
  }

  private newText(): AnswerText {
    const { schema, settings, disabled } = this.standard;
    const streams = this.context.host.holds !== "whole" && this.response.earlierLost?.cause !== "invalid-output";
    return new AnswerText(schema, settings, streams, !disabled.has(UNWRAPPED.rule));
  }

  private take(piece: string): string {
    const end = this.text.endOfThoughtIn(piece);
    if (end === undefined) return this.show(piece);
    return this.show(piece.slice(0, end)) + this.startAfresh() + this.show(piece.slice(end));
  }

  private show(piece: string): string {
    const shown = this.text.push(piece);
    if (shown === "") return "";
    if (!this.text.isJson) return this.restoredThought() + shown;
    this.thought?.confirm();
    return shown;
  }

  private restoredThought(): string {
    return this.thought?.restore() ?? "";
  }

  private flushThought(): string {
    return this.take(this.thought?.flush() ?? "");
  }

  private asItCame(): string {
    return this.restoredThought() + this.text.restAsItCame(this.thought?.tags ?? "");
  }

  private startAfresh(): string {
    const rest = this.asItCame();
    this.text = this.newText();
    this.hasShownEarlier = true;
    return rest;
  }
}
