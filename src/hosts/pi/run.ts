import type { Turn } from "../../driver/turn.js";
import { repairResponse } from "../../driver/whole.js";
import type { RepairEvent } from "../../events/event.js";
import type { Pipeline } from "../../pipeline.js";
import { Attempts } from "../../request/attempts.js";
import type { TurnRequest } from "../../request/request.js";
import { isSameOffer } from "../harness/same-request.js";
import { CallTexts } from "./call-texts.js";
import { decodeMessage, type Encoded, encodeMessage, PI_NEEDS } from "./codec.js";
import { makeEntry, type RepairEntry } from "./entry.js";
import { viewOf, writeMessages } from "./history.js";
import type { AssistantMessage, Block, Message, ResultMessage } from "./host.js";

const isText = (block: Block): boolean => block.type === "text" && block.text.trim() !== "";

/** pi's work on one prompt. It follows each request to its response, its tools' results and the end of its turn. */
export class Run {
  readonly texts = new CallTexts();
  private attempts: Attempts | undefined;
  private events: RepairEvent[] = [];
  private last: Encoded | undefined;
  private unanswered: Encoded["calls"][number][] = [];
  private ask: { readonly reminder: string; readonly turn: Turn } | undefined;
  /** The text of a response that was taken back to be asked for again. */
  private withdrawn: readonly Block[] = [];

  /** The last response must be dropped, and its request sent again. */
  get isAsking(): boolean {
    return this.ask !== undefined;
  }

  /** The transcript as the model should see it. */
  messagesToSend(messages: readonly Message[], pipeline: Pipeline, modelId: string): Message[] {
    this.attempts = new Attempts(viewOf(messages, modelId), pipeline.settings);
    if (this.ask) this.attempts.askAgain(this.ask.reminder);
    return writeMessages(this.attempts.plan);
  }

  repair(sent: AssistantMessage, pipeline: Pipeline, offer: TurnRequest): AssistantMessage {
    const { attempts, withdrawn } = this;
    const request = { ...offer, steps: () => attempts?.view.history.steps ?? [] };
    const waiting = this.ask?.turn;
    const turn =
      waiting && isSameOffer(waiting.context.request, offer)
        ? waiting
        : pipeline.turn(request, PI_NEEDS, (event) => this.events.push(event), attempts);
    const parts = decodeMessage(sent, (call) => this.texts.of(call));
    const ending = repairResponse(turn, parts);
    this.last = encodeMessage(sent, ending.parts);
    this.unanswered = [...this.last.calls];
    this.ask = ending.ask && { reminder: ending.ask.reminder, turn };
    const message = withEarlierText(this.last.message, withdrawn);
    this.withdrawn = this.ask ? message.content.filter(isText) : [];
    // pi doesn't go on after an error.
    if (this.ask) return { ...message, content: [], stopReason: "stop", errorMessage: undefined };
    // The driver has seen the user's abort only as a second request that brought nothing.
    return sent.stopReason === "aborted"
      ? { ...message, stopReason: "aborted", errorMessage: sent.errorMessage }
      : message;
  }

  /** The result with its call's record, if there is one. Some servers repeat ids, but results come in order. */
  withRecord(result: ResultMessage): ResultMessage | undefined {
    const at = this.unanswered.findIndex(({ block }) => block.id === result.toolCallId);
    const record = at < 0 ? undefined : this.unanswered.splice(at, 1)[0]?.record;
    return record && { ...result, toolRepair: record };
  }

  /** What to store about the turn that has ended, if anything happened in it. */
  takeEntry(): RepairEntry | undefined {
    const { last, events } = this;
    this.last = undefined;
    this.events = [];
    return last && events.length > 0 ? makeEntry(last, events) : undefined;
  }
}

/** The text that was taken back returns, unless the second response has its own. */
function withEarlierText(message: AssistantMessage, withdrawn: readonly Block[]): AssistantMessage {
  if (withdrawn.length === 0 || message.content.some(isText)) return message;
  const thoughts = message.content.filter(({ type }) => type === "thinking");
  const rest = message.content.filter(({ type }) => type !== "thinking");
  return { ...message, content: [...thoughts, ...withdrawn, ...rest] };
}
