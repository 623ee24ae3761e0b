import { Preamble } from "../../pipeline/driver/preamble.js";
import type { RepairEvent } from "../../pipeline/events.js";
import type { TurnRequest } from "../../pipeline/old/request.js";
import { Turn } from "../../pipeline/old/turn.js";
import type { Settings } from "../../pipeline/options.js";
import { CallTexts } from "./call-texts.js";
import { makeEntry, type RepairEntry } from "./entry.js";
import type { AssistantMessage, Block, ResultMessage } from "./host.js";
import { type NativeCall, type Repaired, repairMessage } from "./message.js";

const isText = (block: Block): boolean => block.type === "text" && block.text.trim() !== "";

/** Follows each response from its end, through its tools' results, to the end of its turn. */
export class Responses {
  readonly texts = new CallTexts();
  private events: RepairEvent[] = [];
  private last: Repaired | undefined;
  private unanswered: Repaired["calls"][number][] = [];
  /** The text of a phantom response, while it is being asked for again. */
  private withdrawn: Block[] | undefined;

  report(event: RepairEvent): void {
    if (event.outcome !== "clean") this.events.push(event);
  }

  startRun(): void {
    this.withdrawn = undefined;
  }

  repair(sent: AssistantMessage, settings: Settings, request: TurnRequest): AssistantMessage {
    const { withdrawn } = this;
    // pi can take a message back, so the retry has no preamble to leave out.
    const firstAttempt = withdrawn && { preamble: new Preamble(""), hasText: withdrawn.length > 0 };
    this.last = repairMessage(sent, new Turn<NativeCall>(settings, request, firstAttempt), this.texts);
    const { message, calls, ending } = this.last;
    this.unanswered = [...calls];
    this.withdrawn = ending.phantom === "retry" ? message.content.filter(isText) : undefined;
    if (this.withdrawn) return { ...message, content: [] };
    if (!withdrawn || message.content.some(isText)) return message;
    const thoughts = message.content.filter(({ type }) => type === "thinking");
    const rest = message.content.filter(({ type }) => type !== "thinking");
    return withdrawn.length > 0 ? { ...message, content: [...thoughts, ...withdrawn, ...rest] } : message;
  }

  /** The result with its call's record, if there is one. Some servers repeat ids, but results come in order. */
  withRecord(result: ResultMessage): ResultMessage | undefined {
    const at = this.unanswered.findIndex(({ block }) => block.id === result.toolCallId);
    const record = at < 0 ? undefined : this.unanswered.splice(at, 1)[0]?.record;
    return record && { ...result, toolRepair: record };
  }

  /** What to store about the turn, if anything happened, and whether to ask for it again. */
  endTurn(): { entry: RepairEntry | undefined; retries: boolean } {
    const { last, events } = this;
    this.last = undefined;
    this.events = [];
    return {
      entry: last && events.length > 0 ? makeEntry(last, events) : undefined,
      retries: last?.ending.phantom === "retry",
    };
  }
}
