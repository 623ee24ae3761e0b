import { clip } from "../../calls/messages/wording.js";
import { type RepairEvent, reportableName, toEvent } from "../../events/event.js";
import { logLine } from "../../node/log-line.js";
import { isCall, readLogRecord } from "../stats/log-record.js";
import { Names, NO_NAME } from "../stats/tables.js";
import { Tally } from "../stats/tally.js";
import type { SavedLoop } from "./conversation.js";
import { Examples } from "./examples.js";
import type { ReplayedEvent, ReplayedTurn } from "./replayer.js";
import type { RecordPlace } from "./saved.js";

export interface FilePlace extends RecordPlace {
  readonly file: string;
}

/** A call that its tool takes, and that would not go on as it is. */
export interface ValidChange extends FilePlace {
  readonly toolCallId: string | undefined;
  readonly model: string;
  readonly tool: string | undefined;
  readonly outcome: string;
  readonly rules: readonly string[];
}

/** A request that would have been sent again. */
export interface AskedAgain extends FilePlace {
  readonly model: string;
  readonly reason: string;
}

const EXAMPLES_PER_OUTCOME = 3;
const EXAMPLES_OF_VALID = 10;
const MAX_NAME_LENGTH = 200;
const MAX_PLACES_KEPT = 1000;

export function placeText({ file, line, item }: FilePlace): string {
  return item === undefined ? `${file}:${line}` : `${file}:${line} item ${item}`;
}

/** All that is kept of the replies that have been played. */
export class ReplayResults {
  readonly tally = new Tally();
  readonly validChanges: ValidChange[] = [];
  /** The first few. */
  readonly askedAgain: AskedAgain[] = [];
  readonly examples = new Examples(EXAMPLES_PER_OUTCOME);
  readonly validExamples = new Examples(EXAMPLES_OF_VALID);
  /** Calls with no schema, by tool. */
  readonly unchecked = new Map<string, number>();
  private readonly uncheckedNames = new Names(1000);
  calls = 0;
  exempt = 0;
  runAsSent = 0;
  lostTurns = 0;
  secondRequests = 0;

  add(turn: ReplayedTurn, place: FilePlace, time: number): void {
    const { unchecked, exempt, askCause: reason } = turn;
    this.calls += unchecked.length + exempt;
    this.exempt += exempt;
    if (turn.isLost) this.lostTurns++;
    for (const sentName of unchecked) {
      const name = this.uncheckedNames.admit(reportableName(sentName) ?? NO_NAME);
      this.unchecked.set(name, (this.unchecked.get(name) ?? 0) + 1);
    }
    for (const event of turn.events) this.addEvent(event, turn.text, place, time);
    if (reason === undefined) return;
    const model = clip(turn.model, MAX_NAME_LENGTH);
    if (this.secondRequests++ < MAX_PLACES_KEPT) this.askedAgain.push({ ...place, model, reason });
    // The pipeline reports a second request when its reply has come. The other two have events of their own.
    if (reason !== "phantom" && reason !== "adapted") this.count(toEvent({ outcome: "asked", model, reason }), time);
  }

  addLoop({ loopsOn, model }: SavedLoop, time: number): void {
    this.count(toEvent({ outcome: "loop", model, tool: reportableName(loopsOn), reason: "begins" }), time);
  }

  /** Returns whether the event is about a call. */
  private count(event: RepairEvent, time: number): boolean {
    // By way of a log's line, so that the figures are those that `stats` would give after a deploy.
    const record = readLogRecord(logLine(event, new Date(time)));
    if (record === "later-version" || "fault" in record) return false;
    this.tally.add(record);
    return isCall(record.kind) && !record.isAnswer;
  }

  private addEvent(replayed: ReplayedEvent, text: ReplayedTurn["text"], place: FilePlace, time: number): void {
    const { event, changesValid, runsAsSent } = replayed;
    const isCounted = this.count(runsAsSent ? { ...event, outcome: "clean" } : event, time);
    if (isCounted) this.calls++;
    if (runsAsSent) this.runAsSent++;
    const isShown = isCounted ? event.outcome !== "clean" && !runsAsSent : event.outcome === "ignored";
    if (isShown) (changesValid ? this.validExamples : this.examples).offer(replayed, text, placeText(place));
    if (!changesValid) return;
    const { toolCallId, tool, outcome, rules } = event;
    this.validChanges.push({ ...place, toolCallId, model: clip(event.model, MAX_NAME_LENGTH), tool, outcome, rules });
  }
}
