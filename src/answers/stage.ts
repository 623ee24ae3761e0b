import { LimitError } from "../base/limits.js";
import type { RepairSettings } from "../calls/options.js";
import type { Asking } from "../calls/validator/question.js";
import type { Rejection } from "../driver/rejections.js";
import type { Outcome, ResponseContext, StageResult, Stages, TextStage, TurnContext } from "../driver/stage.js";
import { TextBuffer } from "../driver/text-buffer.js";
import { parseStrict } from "../json/value.js";
import type { Settings } from "../options.js";
import { allowsCalls } from "../request/request.js";
import { AnswerText } from "./answer-text.js";
import {
  ANSWER,
  answerSettings,
  type Judgement,
  judgeReasoning,
  judgeText,
  noAnswer,
  type Standard,
  UNWRAPPED,
} from "./judge.js";
import { answerReminder, isRefusalInWords } from "./reminder.js";
import { LeadingThought } from "./thought.js";

/** A text that was judged as the answer. */
interface Candidate extends Judgement {
  readonly sent: string;
  /** Where it came from, if not from the response's text, or why its repair can't be used. */
  readonly reason?: "in-reasoning" | "rejected" | "already-sent";
}

const NO_SCHEMA = {};

export function outputStage({ options, structuredOutput }: Settings): Stages["text"][number] {
  let rules: RepairSettings | undefined;
  return (context, _calls, response) => {
    if (structuredOutput === "off" || !context.request.jsonAnswer) return undefined;
    rules ??= answerSettings(options);
    return new Output(context, response, rules);
  };
}

/** Lets a JSON answer through for as long as it is sound, and repairs the whole at its end. */
class Output implements TextStage {
  readonly changesText = true;
  private readonly standard: Standard;
  private readonly thought: LeadingThought | undefined;
  private readonly thoughts = new TextBuffer();
  private text: AnswerText;
  private hasShownEarlier = false;
  private hasCall = false;
  /** The answer goes on from one block of text to the next. */
  private spansBlocks = false;
  /** Set once text goes on unread: what must end it. */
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

  /** Words or whole JSON with something else after them are left where they are, and the answer may be yet to come. */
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
    if (this.thoughts.length <= this.standard.settings.limits.inputLength) this.thoughts.add(text);
  }

  *end(outcome: Outcome): Asking<StageResult> {
    const rejection = outcome.rejection?.of === "answer" ? outcome.rejection : undefined;
    if (this.ending !== undefined && !rejection) return { text: this.ending };
    const last = this.flushThought();
    const candidate = yield* this.judge(outcome, rejection);
    const rest = candidate?.answer === undefined ? undefined : this.text.restOf(candidate.answer);
    if (candidate && rest !== undefined) {
      this.thought?.confirm();
      if (candidate.thought) this.response.think(candidate.thought);
      this.report(candidate);
      return { text: last + rest, isAnswer: rejection !== undefined };
    }
    // Beside a call, text is seldom meant as the answer.
    if (candidate && !outcome.hasCall) {
      const { sent, answer } = candidate;
      this.report(answer === undefined ? candidate : { sent, reason: "already-sent" });
    }
    return this.failure(last + (this.ending ?? this.asItCame()), candidate, outcome);
  }

  private newText(): AnswerText {
    const { schema, settings, disabled } = this.standard;
    const streams = this.context.host.holds !== "whole" && !this.response.hasEarlierAnswer;
    return new AnswerText(schema, settings.limits.depth, streams, !disabled.has(UNWRAPPED.rule));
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

  private *judge(outcome: Outcome, rejection: Rejection | undefined): Asking<Candidate | undefined> {
    const sent = rejection ? (rejection.text ?? "") : this.text.all.toString();
    try {
      if (rejection) return { ...(yield* this.judgeRejected(sent, rejection)), sent, reason: "rejected" };
      if (sent.trim() === "") return yield* this.judgeThoughts(outcome);
      const standard = { ...this.standard, isAsSent: !this.thought?.tags };
      if (outcome.finish !== "cut") return { ...(yield* judgeText(sent, standard)), sent };
      return parseStrict(sent) === undefined ? { ...noAnswer("cut-off"), sent } : undefined;
    } catch (error) {
      if (error instanceof LimitError) return { sent, limit: error.limit };
      throw error;
    }
  }

  private *judgeRejected(text: string, { brokeSchema }: Rejection): Asking<Judgement> {
    const judgement = yield* judgeText(text, { ...this.standard, mayBeCut: true });
    // If we find no fault in what the server checked, it saw one that we can't.
    return brokeSchema && !judgement.repairs?.length ? { ...judgement, answer: undefined } : judgement;
  }

  private *judgeThoughts({ finish, hasCall, isRefusal }: Outcome): Asking<Candidate | undefined> {
    const { thoughts, standard } = this;
    const isAlone = finish === "stop" && !hasCall && !isRefusal && !this.hasShownEarlier;
    if (!isAlone || thoughts.length > standard.settings.limits.inputLength) return undefined;
    const judgement = yield* judgeReasoning(thoughts.toString(), standard);
    return judgement && { ...judgement, sent: thoughts.toString(), reason: "in-reasoning" };
  }

  private failure(text: string, candidate: Candidate | undefined, { finish, hasCall }: Outcome): StageResult {
    if (hasCall) return { text };
    const shown = this.response.hasEarlierAnswer ? "" : text;
    if (!candidate || this.hasShownEarlier || this.text.hasShown) return { text: shown };
    const { reason, sent, faults } = candidate;
    const isWorthAsking = reason === "rejected" ? !isRefusalInWords(sent) : faults !== undefined && finish === "stop";
    if (!isWorthAsking) return { text: shown };
    const reminder = answerReminder(faults, this.context.request.jsonAnswer?.schema);
    return { text: "", withheld: shown, lost: { cause: "invalid-output", reminder } };
  }

  private report({ sent, answer, repairs = [], issues, limit, reason, faults }: Candidate): void {
    const lostThought = answer !== undefined && this.thought?.tags ? [UNWRAPPED] : [];
    const all = [...lostThought, ...repairs];
    let outcome: "clean" | "repaired" | "declined" | "limit" = limit ? "limit" : "declined";
    if (answer !== undefined && (all.length > 0 || reason)) outcome = "repaired";
    else if (answer !== undefined && !issues?.length) outcome = "clean";
    const ran = outcome === "repaired" ? [{ toolName: ANSWER, input: answer ?? "" }] : [];
    this.context.reporter.report(
      { outcome, answer: true, repairs: all, issues, reason: limit ?? reason },
      { sent: { toolName: ANSWER, input: sent }, ran, error: faults },
    );
  }
}
