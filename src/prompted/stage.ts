// The replies of a model whose tools stand in its prompt.
import type { ToolCall } from "../base/tool.js";
import { effectOf } from "../calls/safety/effects.js";
import type { Asking } from "../calls/validator/question.js";
import type { Outgoing } from "../driver/parts.js";
import type { CallStage, Outcome, StageResult, Stages, TextStage, TurnContext } from "../driver/stage.js";
import { isObject, write } from "../json/value.js";
import { promptedCallId } from "../request/prompted/ids.js";
import { REMINDER } from "../request/prompted/wording.js";
import { allowsCalls, type PromptedTry } from "../request/request.js";
import { shapeOf } from "../schema/shape.js";
import { callsIn, soleField } from "./envelope.js";
import { firstGuess } from "./guesses.js";
import { EnvelopeWatcher, hasOpener } from "./watcher.js";

const GRAMMAR = "prompted";
const HAS_CALL_KEY = /\b(?:tool|name|arguments)["']?\s{0,8}:/;
const OPENS_ANSWER = /^\W{0,8}(?:json\W{1,8})?answer"\s{0,8}:/;
const WAS_A_GUESS =
  "The model wrote a call before it had seen the result of a read, with a value that is nowhere in the conversation. That call and those after it did not run.";
const DID_NOT_RUN = "The model's reply was not a sound envelope of calls and nothing else, so nothing in it ran.";

export const promptedStage: Stages["text"][number] = (context, calls, { think }) => {
  const { prompted } = context.request;
  return prompted && new PromptedReply(context, calls, prompted, new EnvelopeWatcher(think, prompted.isSecondTry));
};

class PromptedReply implements TextStage {
  readonly changesText = true;
  private isPastLimit = false;

  constructor(
    private readonly context: TurnContext,
    private readonly calls: CallStage,
    private readonly form: PromptedTry,
    private readonly watcher: EnvelopeWatcher,
  ) {}

  push(text: string): string {
    if (this.isPastLimit) return text;
    const shown = this.watcher.push(text);
    if (this.watcher.size <= this.context.settings.repair.limits.heldText) return shown;
    this.isPastLimit = true;
    this.context.reporter.report({ outcome: "limit", reason: "heldText" });
    return shown + this.watcher.takeAll();
  }

  flush(): string {
    return this.watcher.hasWords && !this.watcher.isHolding ? this.watcher.takeAll() : "";
  }

  abort(): string {
    return this.watcher.takeAll();
  }

  reasoning(): void {}

  *end({ finish, hasCall }: Outcome): Asking<StageResult> {
    const { watcher } = this;
    watcher.end();
    const isWhole = finish !== "cut" && !watcher.hasWords && !hasCall;
    const calls = isWhole && this.mayCall ? callsIn(watcher.held) : undefined;
    const answer = isWhole && !calls ? this.wrappedAnswer() : undefined;
    if (calls || answer !== undefined) watcher.confirm();
    if (calls) return yield* this.upToGuess(calls);
    if (answer !== undefined) return { text: answer };
    return !hasCall && this.wasAttempt() ? this.lost(finish === "cut") : { text: watcher.takeAll() };
  }

  /** Where the JSON answer itself has a field `calls`, only a second try tells the two apart, since it wraps an answer. */
  private get mayCall(): boolean {
    return allowsCalls(this.context.request) && (this.form.isSecondTry || !this.answerDeclares("calls"));
  }

  private answerDeclares(key: string): boolean {
    const { jsonAnswer } = this.context.request;
    return jsonAnswer !== undefined && shapeOf(jsonAnswer.schema).declared.has(key);
  }

  private wrappedAnswer(): string | undefined {
    const answer = this.form.isSecondTry ? soleField(this.watcher.held, "answer") : undefined;
    if (answer === undefined || (this.answerDeclares("answer") && !isObject(answer))) return undefined;
    return typeof answer === "string" ? answer : write(answer);
  }

  /** `{"calls": 3}` is data. With nothing round it and no JSON asked for, even that can only be a try at a call. */
  private wasAttempt(): boolean {
    const { held, hasWords, isHolding } = this.watcher;
    const { jsonAnswer } = this.context.request;
    if (this.form.isSecondTry && OPENS_ANSWER.test(held)) return !this.answerDeclares("answer");
    if (!isHolding || !hasOpener(held)) return false;
    return HAS_CALL_KEY.test(held) || (!hasWords && !jsonAnswer && !/"calls"\s{0,8}:\s{0,8}[^\s[{]/.test(held));
  }

  private lost(isCut: boolean): StageResult {
    const { hasWords, held } = this.watcher;
    const hasWordsAfter = /[\p{L}\p{N}]/u.test(held.slice(held.lastIndexOf("}") + 1));
    this.context.reporter.report({ outcome: "ignored", grammar: GRAMMAR, reason: isCut ? "cut-off" : "damaged" });
    const lost = { cause: "lost-call", reminder: REMINDER, mayBeWholeAnswer: hasWords && hasWordsAfter } as const;
    return { text: "", withheld: this.watcher.takeAll(), lost, warnings: [DID_NOT_RUN] };
  }

  /**
   * Where we moved a model to this form because it prints its calls, none of them would have run without us. So a
   * guess is left out there, and the model can make that call once it has the read's result.
   */
  private *upToGuess(calls: readonly ToolCall[]): Asking<StageResult> {
    const { request, settings, reporter } = this.context;
    const isRead = ({ toolName }: ToolCall): boolean =>
      request.tools.some((tool) => tool.name === toolName && effectOf(tool, settings.repair.toolEffects) === "read");
    const guess = this.form.holdsForConversation ? firstGuess(calls, isRead, this.form.messages) : -1;
    if (guess < 0) return { text: "", calls: yield* this.judged(calls) };
    reporter.report({ outcome: "ignored", grammar: GRAMMAR, reason: "doubtful" });
    return { text: "", calls: yield* this.judged(calls.slice(0, guess)), warnings: [WAS_A_GUESS] };
  }

  /** From here on, a call is a native one. */
  private *judged(calls: readonly ToolCall[]): Asking<Outgoing[]> {
    const newId = (): string => promptedCallId(this.context.request.modelId, this.form.holdsForConversation);
    const outgoing: Outgoing[] = [];
    for (const call of calls) {
      const id = newId();
      const settled = yield* this.calls.settle(this.calls.check({ ...call, id }), { isCut: false });
      for (const [at, one] of settled.entries()) outgoing.push({ ...one, newId: at === 0 ? id : newId() });
    }
    return outgoing;
  }
}
