import type { Asking } from "../calls/validator/question.js";
import { Adapting } from "./adapting.js";
import { ADAPTED, counts, isPrintedAgain, type JudgedReply, type NextRequest, nextRequest } from "./ask-again.js";
import { Asks, resultOf } from "./asks.js";
import { finishChanges } from "./conclusion.js";
import { lostIn } from "./lost-call.js";
import { type FinishPart, NewBlock, type Part } from "./parts.js";
import type { ModelReply } from "./reply.js";
import { ResponseReader } from "./response.js";
import type { Stages, TurnContext } from "./stage.js";
import { TextBuffer } from "./text-buffer.js";
import { totalUsage } from "./usage.js";

/** What is left to do when a response has ended. */
export interface ResponseEnding {
  /** They end with the finish, unless there is an `ask`. */
  readonly parts: readonly Part[];
  readonly ask?: NextRequest;
}

/** The first reply of a turn that has asked again. It waits, unfinished, until a later one counts or none can. */
interface FirstReply extends JudgedReply {
  readonly response: ResponseReader;
}

/**
 * The driver: one request of a client's, and every response that it takes, in no host's shapes and with no I/O. It
 * takes parts and returns the parts that can go on now. In observe mode it returns each as it came.
 */
export class Turn {
  /** The host should give its client the first response as it came, and not what comes back from here. */
  leavesResponse: boolean;
  private response: ResponseReader;
  private first: FirstReply | undefined;
  private readonly adapting: Adapting | undefined;
  private readonly asks: Asks;
  private usage: unknown;
  /** A host that resends drops the first response, so its text is kept in case it stands. */
  private readonly firstText = new TextBuffer();
  /** The size of a later response, all of which is held. */
  private heldLength = 0;
  /** What becomes of the parts that come: the turn reads them, or passes them on, or drops a later response's. */
  private state: "reading" | "passing" | "dropping" = "reading";

  constructor(
    readonly context: TurnContext,
    private readonly stages: Stages,
  ) {
    this.leavesResponse = context.settings.observe;
    this.asks = new Asks(context);
    this.adapting = context.attempts && new Adapting(context.attempts, context);
    this.response = this.nextResponse();
  }

  /** Takes any part but the finish. */
  push(part: Exclude<Part, FinishPart>): readonly Part[] {
    if (this.state !== "reading") return this.state === "passing" ? [part] : [];
    if (part.responseId) this.context.reporter.responseId = part.responseId;
    try {
      if (this.first && "text" in part) this.hold(part.text.length);
      if (this.adapting) this.adapting.push(part, this.read);
      else this.response.push(part);
    } catch (error) {
      this.abandon(error);
      this.response.output.add(part);
    }
    return this.context.settings.observe ? this.asItCame(part) : this.take();
  }

  /** Nothing has gone out for a while. Returns what may be sent so that the client doesn't give up. */
  keepAlive(): readonly Part[] {
    if (this.state !== "reading" || this.context.settings.observe) return [];
    this.response.keepAlive();
    return this.take();
  }

  /** Takes the finish. It yields each question for a tool's own validator, which a host that has none leaves unanswered. */
  *end(given: FinishPart): Asking<ResponseEnding> {
    if (this.state === "passing") return { parts: [given] };
    const finish = this.unlessAdapted(given);
    if (finish) return yield* this.endReply(finish, given);
    const parts = this.take();
    this.response = this.nextResponse();
    return { parts, ask: ADAPTED };
  }

  private readonly read = (part: Exclude<Part, FinishPart>): void => this.response.push(part);

  private nextResponse(): ResponseReader {
    const { context, adapting } = this;
    this.heldLength = 0;
    return new ResponseReader(
      adapting ? { ...context, request: adapting.nextResponse() } : context,
      this.stages,
      this.first,
    );
  }

  /** Nothing comes back when the server refused the request, and an adapted one is to follow. */
  private unlessAdapted(finish: FinishPart): FinishPart | undefined {
    try {
      return this.adapting && this.state === "reading" ? this.adapting.end(finish, this.read) : finish;
    } catch (error) {
      this.abandon(error);
      return finish;
    }
  }

  private *endReply(finish: FinishPart, given: FinishPart): Asking<ResponseEnding> {
    if (finish.responseId) this.context.reporter.responseId = finish.responseId;
    this.usage = totalUsage(this.usage, finish.usage, this.context.host);
    let ending: ResponseEnding | undefined;
    try {
      if (this.state === "reading") ending = yield* this.conclude(yield* this.response.end(finish));
    } catch (error) {
      this.abandon(error);
    }
    if (!ending && this.first) {
      this.asks.reportResult("failed");
      ending = { parts: yield* this.keepFirst(this.first) };
    }
    ending ??= { parts: [...this.take(), finish] };
    if (ending.ask && !this.context.settings.observe) return ending;
    if (this.state === "reading") this.state = "passing";
    return this.context.settings.observe ? { parts: this.asItCame(given) } : ending;
  }

  private *conclude(reply: ModelReply): Asking<ResponseEnding> {
    const { context, first, response } = this;
    const judged = { reply, lost: lostIn(reply, context) };
    const isPrompted = first && isPrintedAgain(judged, first, context) && context.attempts?.prompt();
    const request = isPrompted ? ADAPTED : nextRequest(judged, this.asks.countAfter(judged), context);
    const stands = !request && (!first || counts(judged, first, context));
    this.asks.reportResult(resultOf(judged, stands));
    if (request) return this.ask(request, judged);
    if (first && !stands) return { parts: yield* this.keepFirst(first) };

    const isIgnored = !first && reply.rejection && !reply.hasCall && !reply.isAnswer;
    if (isIgnored) context.reporter.report({ outcome: "ignored", reason: "rejected" });
    first?.response.setAside(first.reply);
    yield* response.complete(reply);
    const closing = first && context.host.resender === "relay" ? first.response.output.take() : [];
    // The warnings of a reply are about its held text, unless it has none.
    const warnings = first?.reply.withheld === "" ? first.reply.warnings : [];
    return { parts: [...closing, ...this.take(), this.finishOf(reply, warnings)] };
  }

  private ask(request: NextRequest, judged: JudgedReply): ResponseEnding {
    const { context, response } = this;
    if (!this.first && context.host.resender === "host") response.setAside(judged.reply);
    const parts = this.take();
    this.first ??= { ...judged, response };
    this.asks.add(request, judged.reply.finishPart);
    if (request !== ADAPTED) context.attempts?.askAgain(request.reminder, request.cause === "invalid-output");
    this.response = this.nextResponse();
    return { parts, ask: request };
  }

  /** No later reply counts, so the client gets what it would have had if we had not asked. */
  private *keepFirst({ response, reply }: FirstReply): Asking<Part[]> {
    this.state = "dropping";
    this.first = undefined;
    if (this.context.host.resender === "host")
      return [...newText(this.firstText.toString() + reply.withheld), this.finishOf(reply)];
    yield* response.complete(reply);
    return [...response.output.take(), this.finishOf(reply)];
  }

  private finishOf(reply: ModelReply, earlierWarnings: readonly string[] = []): FinishPart {
    const { hasAsked } = this.asks;
    const changes = finishChanges(reply, hasAsked, this.context);
    const warnings = [
      ...new Set([
        ...(this.adapting?.warnings ?? []),
        ...earlierWarnings,
        ...reply.warnings,
        ...(changes?.warnings ?? []),
      ]),
    ];
    const finish = { ...reply.finishPart, ...changes, warnings, events: this.context.reporter.events };
    return hasAsked || changes ? { ...finish, usage: this.usage, isChanged: true } : finish;
  }

  private hold(length: number): void {
    const { heldText, inputLength } = this.context.settings.repair.limits;
    this.heldLength += length;
    if (this.heldLength <= heldText + inputLength) return;
    this.context.reporter.report({ outcome: "limit", reason: "heldText" });
    this.state = "dropping";
  }

  private take(): readonly Part[] {
    const parts = this.response.output.take();
    if (this.context.host.resender === "host" && !this.first)
      for (const part of parts) if (part.type === "text") this.firstText.add(part.text);
    return parts;
  }

  private asItCame(part: Part): readonly Part[] {
    this.response.output.take();
    return [part];
  }

  /** After a fault of ours, a first response goes on as it came, and a later one doesn't count. */
  private abandon(error: unknown): void {
    this.context.reporter.fault(error);
    this.state = this.first ? "dropping" : "passing";
    if (this.first) return;
    this.leavesResponse = true;
    this.response.abandon();
  }
}

function newText(text: string): Part[] {
  if (text === "") return [];
  const own = { block: new NewBlock(), isChanged: true } as const;
  return [
    { type: "text-start", ...own },
    { type: "text", text, ...own },
    { type: "text-end", ...own },
  ];
}
