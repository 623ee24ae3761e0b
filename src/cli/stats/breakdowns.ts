import { describeFault, type LogRecord } from "./log-record.js";
import { Commonest, NO_NAME } from "./tables.js";

type Row<Names extends string, Counters extends string = never> = Readonly<Record<Names, string>> &
  Record<Counters | "count", number>;

/** The tables of a report that are not about what became of each call. Each has its commonest row first. */
export interface BreakdownRows {
  /** Calls with a repair that their tool's effect doesn't allow. */
  readonly effects: readonly Row<"tool" | "effect">[];
  /** `missing` is the one required field that the same object lacked, if there was one. */
  readonly unknownKeys: readonly Row<"tool" | "key" | "missing">[];
  readonly unknownTools: readonly Row<"tool">[];
  /** Calls in text, whatever became of them. */
  readonly printed: readonly Row<"model", "recovered" | "stripped">[];
  /** Second requests, by what they brought. Observe mode sends none, so its rows have only a count. */
  readonly asked: readonly Row<"model" | "reason", "call" | "answer" | "failed">[];
  /** What the requests that were asked again had used, where the server said. */
  readonly lostTokens: readonly Row<"model", "inputTokens" | "outputTokens">[];
  /** `reason` names the adaptation. */
  readonly adapted: readonly Row<"model" | "reason", "failed">[];
  readonly loops: readonly Row<"model" | "tool">[];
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
    unknownKeys: tableFor<"unknownKeys">(),
    unknownTools: tableFor<"unknownTools">(),
    printed: tableFor<"printed">(),
    asked: tableFor<"asked">(),
    lostTokens: tableFor<"lostTokens">(),
    adapted: tableFor<"adapted">(),
    loops: tableFor<"loops">(),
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
    const { effects, ignored, loops } = this.tables;
    if (effect !== undefined) effects.count(`${tool}\n${effect}`, () => ({ tool, effect, count: 0 }));
    if (kind === "asked") this.addAsk(record, model);
    if (record.usage) this.addUsage(record.usage, model);
    if (kind === "adapted") this.addAdaptation(record, model);
    // Each later request of a loop has an event too.
    if (kind === "loop" && reason !== "goes-on") loops.count(`${model}\n${tool}`, () => ({ model, tool, count: 0 }));
    if (reason === "rejected") this.addRejection(record, model);
    else if (kind === "ignored") ignored.count(`${model}\n${reason}`, () => ({ model, reason, count: 0 }));
    if (record.isAnswer) this.addAnswer(record, model);
    else this.addCall(record, model);
  }

  rows(): BreakdownRows {
    const rows = Object.entries(this.tables).map(([name, table]) => [name, table.top()]);
    return Object.fromEntries(rows);
  }

  private addAsk({ reason = NO_NAME, result }: LogRecord, model: string): void {
    const row = this.tables.asked.count(`${model}\n${reason}`, () => {
      return { model, reason, count: 0, call: 0, answer: 0, failed: 0 };
    });
    if (result === "call" || result === "answer" || result === "failed") row[result]++;
  }

  private addAdaptation({ reason = NO_NAME, result }: LogRecord, model: string): void {
    const row = this.tables.adapted.count(`${model}\n${reason}`, () => ({ model, reason, count: 0, failed: 0 }));
    if (result === "failed") row.failed++;
  }

  private addUsage({ inputTokens, outputTokens }: NonNullable<LogRecord["usage"]>, model: string): void {
    const row = this.tables.lostTokens.count(model, () => ({ model, count: 0, inputTokens: 0, outputTokens: 0 }));
    row.inputTokens += inputTokens;
    row.outputTokens += outputTokens;
  }

  private addCall({ kind, grammar, reason, tool, issues }: LogRecord, model: string): void {
    const { printed, unknownKeys, unknownTools } = this.tables;
    const isInText = kind === "recovered" || kind === "stripped" || kind === "ignored";
    if (isInText && grammar !== undefined && reason !== "rejected") {
      const row = printed.count(model, () => ({ model, count: 0, recovered: 0, stripped: 0 }));
      if (kind !== "ignored") row[kind]++;
    }
    if (tool === undefined) return;
    if (issues[0]?.code === "unknown-tool") unknownTools.count(tool, () => ({ tool, count: 0 }));
    for (const { key, missing } of unknownKeysIn(issues))
      unknownKeys.count(`${tool}\n${key}\n${missing}`, () => ({ tool, key, missing, count: 0 }));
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

/** A key that may be data is logged as `*`, and is left out here. */
function unknownKeysIn(issues: LogRecord["issues"]): { key: string; missing: string }[] {
  const pathsOf = (wanted: string): string[] => [
    ...new Set(issues.filter(({ code }) => code === wanted).map(({ path }) => path)),
  ];
  const keyOf = (path: string): string => path.slice(path.lastIndexOf(".") + 1);
  const holderOf = (path: string): string => path.slice(0, path.lastIndexOf(".") + 1);
  const unknown = issues.length === 0 ? [] : pathsOf("unknown-key");
  return unknown
    .filter((path) => /^\w+$/.test(keyOf(path)))
    .map((path) => {
      const [missing = "", another] = pathsOf("missing").filter((other) => holderOf(other) === holderOf(path));
      return { key: keyOf(path), missing: another === undefined && unknown.length === 1 ? keyOf(missing) : "" };
    });
}
