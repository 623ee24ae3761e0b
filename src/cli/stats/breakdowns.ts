import { describeFault, type LogRecord } from "./log-record.js";
import { Commonest, NO_NAME } from "./tables.js";

type Row<Names extends string, Counters extends string = never> = Readonly<Record<Names, string>> &
  Record<Counters | "count", number>;

/** The tables of a report that are not about what became of each call. Each has its commonest row first. */
export interface BreakdownRows {
  /** Calls with a repair that their tool's effect doesn't allow. */
  readonly effects: readonly Row<"tool" | "effect">[];
  /** Second requests, by what they brought. Observe mode sends none, so its rows have only a count. */
  readonly asked: readonly Row<"model" | "reason", "call" | "answer" | "failed">[];
  /** What was done when the server refused the model's own call or answer. */
  readonly rejected: readonly Row<"model", "recovered" | "asked" | "passedOn">[];
  /** Calls that were left in the text or the reasoning. */
  readonly ignored: readonly Row<"model" | "reason">[];
  readonly answers: readonly Row<"model", "clean" | "repaired" | "declined">[];
  readonly answerFaults: readonly Row<"outcome" | "description">[];
}

const MAX_ROWS = 5000;

function tableFor<Name extends keyof BreakdownRows>(): Commonest<BreakdownRows[Name][number]> {
  return new Commonest(MAX_ROWS);
}

/** Adds up `BreakdownRows` in bounded memory. */
export class Breakdowns {
  private readonly tables = {
    effects: tableFor<"effects">(),
    asked: tableFor<"asked">(),
    rejected: tableFor<"rejected">(),
    ignored: tableFor<"ignored">(),
    answers: tableFor<"answers">(),
    answerFaults: tableFor<"answerFaults">(),
  };

  get isCapped(): boolean {
    return Object.values(this.tables).some(({ isCapped }) => isCapped);
  }

  add(record: LogRecord, model: string): void {
    const { kind, effect, tool = NO_NAME, reason = NO_NAME } = record;
    const { effects, ignored } = this.tables;
    if (effect !== undefined) effects.count(`${tool}\n${effect}`, () => ({ tool, effect, count: 0 }));
    if (kind === "asked") this.addAsk(record, model);
    if (reason === "rejected") this.addRejection(record, model);
    else if (kind === "ignored") ignored.count(`${model}\n${reason}`, () => ({ model, reason, count: 0 }));
    if (record.isAnswer) this.addAnswer(record, model);
  }

  rows(): BreakdownRows {
    const { effects, asked, rejected, ignored, answers, answerFaults } = this.tables;
    return {
      effects: effects.top(),
      asked: asked.top(),
      rejected: rejected.top(),
      ignored: ignored.top(),
      answers: answers.top(),
      answerFaults: answerFaults.top(),
    };
  }

  private addAsk({ reason = NO_NAME, result }: LogRecord, model: string): void {
    const row = this.tables.asked.count(`${model}\n${reason}`, () => {
      return { model, reason, count: 0, call: 0, answer: 0, failed: 0 };
    });
    if (result === "call" || result === "answer" || result === "failed") row[result]++;
  }

  private addRejection({ kind }: LogRecord, model: string): void {
    const isRecovered = kind === "recovered" || kind === "repaired";
    if (!isRecovered && kind !== "asked" && kind !== "ignored") return;
    const row = this.tables.rejected.count(model, () => ({ model, count: 0, recovered: 0, asked: 0, passedOn: 0 }));
    if (isRecovered) row.recovered++;
    else row[kind === "asked" ? "asked" : "passedOn"]++;
  }

  private addAnswer(record: LogRecord, model: string): void {
    const { kind: outcome } = record;
    if (outcome !== "clean" && outcome !== "repaired" && outcome !== "declined") return;
    const { answers, answerFaults } = this.tables;
    answers.count(model, () => ({ model, count: 0, clean: 0, repaired: 0, declined: 0 }))[outcome]++;
    if (outcome === "clean") return;
    const description = describeFault(record);
    answerFaults.count(`${outcome}\n${description}`, () => ({ outcome, description, count: 0 }));
  }
}
