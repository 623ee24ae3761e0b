import { clip } from "../../calls/messages/wording.js";
import { reportableName } from "../../events/event.js";
import { logLine } from "../../node/log-line.js";
import { isCall, readLogRecord } from "../stats/log-record.js";
import { Names, NO_NAME } from "../stats/tables.js";
import { Tally } from "../stats/tally.js";
import { Examples } from "./examples.js";
import type { Finding, Judgement } from "./judge.js";
import type { Place } from "./records.js";

export interface FilePlace extends Place {
  readonly file: string;
}

/** A call that passes its schema, and would not go on as it is. */
export interface ValidChange extends FilePlace {
  readonly toolCallId: string | undefined;
  readonly model: string;
  readonly tool: string | undefined;
  readonly outcome: string;
  readonly rules: readonly string[];
}

const EXAMPLES_PER_OUTCOME = 3;
const EXAMPLES_OF_VALID = 10;
const MAX_NAME_LENGTH = 200;

export function placeText({ file, line, item }: FilePlace): string {
  return item === undefined ? `${file}:${line}` : `${file}:${line} item ${item}`;
}

/** All that a run keeps of the calls that it has judged. */
export class Findings {
  readonly tally = new Tally();
  readonly validChanges: ValidChange[] = [];
  readonly examples = new Examples(EXAMPLES_PER_OUTCOME);
  readonly validExamples = new Examples(EXAMPLES_OF_VALID);
  /** Calls with no schema, by tool. */
  readonly unchecked = new Map<string, number>();
  private readonly uncheckedNames = new Names(1000);
  calls = 0;
  exempt = 0;
  secondRequests = 0;
  /** Calls in text that were stripped only because `--leaked-calls` is not `recover`. */
  recoverable = 0;

  add({ findings, unchecked, exempt, asksAgain, text }: Judgement, place: FilePlace, time: number): void {
    this.calls += unchecked.length + exempt;
    this.exempt += exempt;
    if (asksAgain) this.secondRequests++;
    for (const sentName of unchecked) {
      const name = this.uncheckedNames.admit(reportableName(sentName) ?? NO_NAME);
      this.unchecked.set(name, (this.unchecked.get(name) ?? 0) + 1);
    }
    for (const finding of findings) this.addOne(finding, text, place, time);
  }

  private addOne(finding: Finding, text: Judgement["text"], place: FilePlace, time: number): void {
    const { event, changesValid } = finding;
    // By way of a log's line, so that the figures are those that `stats` would give after a deploy.
    const record = readLogRecord(logLine(event, new Date(time)));
    if (record === "later-version" || "fault" in record) return;
    this.tally.add(record);
    if (!isCall(record.kind) || record.isAnswer) return;
    this.calls++;
    if (event.reason === "not-enabled") this.recoverable++;
    if (event.outcome === "clean") return;
    (changesValid ? this.validExamples : this.examples).offer(finding, text, placeText(place));
    if (!changesValid) return;
    const { toolCallId, tool, outcome, rules } = event;
    this.validChanges.push({ ...place, toolCallId, model: clip(event.model, MAX_NAME_LENGTH), tool, outcome, rules });
  }
}
