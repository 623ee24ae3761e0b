import type { Asking } from "../calls/validator/question.js";
import { parseStrict } from "../json/value.js";
import { CallQueue } from "./call-queue.js";
import { conclude, type Earlier, mayRescue } from "./conclusion.js";
import type { Failure, FailurePart, FinishPart, Part } from "./parts.js";
import { Preamble } from "./preamble.js";
import { rejectionIn } from "./rejections.js";
import type { ResponseContext, Stages, TurnContext } from "./stage.js";
import { TextFlow } from "./text-flow.js";

/** What is left to do when a response has ended. */
export interface Ending {
  /** They end with the finish, unless there is an `ask`. */
  readonly parts: readonly Part[];
  /** Send the request again with this reminder at its end, and give the response to this turn. */
  readonly ask?: { readonly reminder: string; readonly turn: Turn };
}

/**
 * The driver: one response from a model, in no host's shapes and with no I/O. It takes parts and returns the parts
 * that can go on now. In observe mode it returns each as it came.
 */
export class Turn {
  /** A fault of ours ended its work, and the rest of the response went on as it came. */
  isAbandoned = false;
  private readonly calls: CallQueue;
  private readonly text: TextFlow;
  private output: Part[] = [];
  private hasFailed = false;
  /** An error that a second request may make up for. */
  private heldFailure: Failure | undefined;
  private isRefusal = false;
  /** The response has ended or we have failed, and parts go on as they come. */
  private isPassing = false;

  constructor(
    readonly context: TurnContext,
    private readonly stages: Stages,
    private readonly earlier?: Earlier,
  ) {
    const calls = stages.calls(context);
    const response: ResponseContext = {
      think: (thought) => this.calls.pass({ type: "other", thought, isChanged: true }),
      hasEarlierAnswer: earlier?.first.cause === "invalid-output" && earlier.first.withheld !== "",
    };
    const textStages = stages.text.flatMap((make) => make(context, calls, response) ?? []);
    this.calls = new CallQueue(context, calls, (part) => this.output.push(part));
    const shown = context.host.resender === "relay" ? earlier?.shown : undefined;
    const preamble = shown
      ? new Preamble(shown, context.request.jsonAnswer !== undefined && parseStrict(shown) !== undefined)
      : undefined;
    this.text = new TextFlow(textStages, this.calls.pass, preamble);
  }

  /** Takes any part but the finish. */
  push(part: Exclude<Part, FinishPart>): readonly Part[] {
    if (this.isPassing) return [part];
    if (part.responseId) this.context.reporter.responseId = part.responseId;
    try {
      this.route(part);
    } catch (error) {
      this.abandon(error);
      this.output.push(part);
    }
    return this.take(part);
  }

  /** Nothing has gone out for a while. Returns what may be sent so that the client doesn't give up. */
  keepAlive(): readonly Part[] {
    if (!this.isPassing) this.calls.keepAlive();
    return this.take();
  }

  /** Takes the finish. It yields each question for a tool's own validator, which a host that has none leaves unanswered. */
  *end(given: FinishPart): Asking<Ending> {
    if (this.isPassing) return { parts: [given] };
    if (given.responseId) this.context.reporter.responseId = given.responseId;
    const finish: FinishPart = this.heldFailure ? { ...given, failure: this.heldFailure, isChanged: true } : given;
    let ask: Ending["ask"];
    try {
      const { context, calls, text, earlier, hasFailed, isRefusal } = this;
      const conclusion = yield* conclude({ context, calls, text, earlier, hasFailed, isRefusal }, finish);
      if ("finish" in conclusion) this.output.push(conclusion.finish);
      else ask = { reminder: conclusion.reminder, turn: new Turn(context, this.stages, conclusion.earlier) };
    } catch (error) {
      this.abandon(error);
      this.output.push(finish);
    }
    this.isPassing = true;
    const parts = this.take(given);
    return ask && !this.context.settings.observe ? { parts, ask } : { parts };
  }

  private take(unchanged?: Part): readonly Part[] {
    const { output } = this;
    this.output = [];
    if (!this.context.settings.observe) return output;
    return unchanged ? [unchanged] : [];
  }

  private route(part: Exclude<Part, FinishPart>): void {
    switch (part.type) {
      case "text":
      case "text-start":
      case "text-end":
        this.text.take(part);
        return;
      case "call-start":
        this.text.callStarts();
        this.calls.start(part);
        return;
      case "call-delta":
        this.calls.delta(part);
        return;
      case "call":
        this.text.callStarts();
        this.calls.end(part);
        return;
      case "failure":
        this.fail(part);
        return;
      default:
        if (part.type === "reasoning") this.text.reasoning(part.text);
        this.isRefusal ||= part.type === "refusal";
        this.calls.pass(part);
    }
  }

  private fail(part: FailurePart): void {
    this.hasFailed = true;
    this.calls.isFailing = true;
    const isRejection =
      mayRescue(this.context, this.calls) && rejectionIn(part.failure.error, part.failure.detail) !== undefined;
    if (!this.heldFailure && (isRejection || this.earlier)) {
      this.heldFailure = part.failure;
      return;
    }
    this.text.release(this.text.abort());
    this.calls.pass(part);
  }

  private abandon(error: unknown): void {
    this.isPassing = this.isAbandoned = true;
    this.context.reporter.fault(error);
    this.text.release(this.text.abort());
    this.text.close();
    this.calls.abandon();
  }
}
