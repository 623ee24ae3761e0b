import { Breakdowns } from "./breakdowns.js";
import { type Counts, noCounts } from "./counts.js";
import { type CallKind, describeFault, isCall, type LogRecord, type OtherKind, type TraceIds } from "./log-record.js";
import { Commonest, entry, Names, NO_NAME } from "./tables.js";
import { Timeline } from "./timeline.js";

export interface Fault {
  readonly tool: string;
  readonly outcome: CallKind;
  readonly description: string;
  count: number;
}

export interface Unrepaired extends Fault {
  readonly fingerprint: string;
  /** The first few that made it. */
  readonly models: string[];
  /** The last call that had it. */
  latest: TraceIds & { readonly time: string };
}

/** Everything is kept by model, because only at the end is it known which models have rates. */
export interface ModelTally {
  readonly counts: Counts;
  readonly others: Record<OtherKind, number>;
  readonly tools: Map<string, Counts>;
  readonly rules: Map<string, Counts>;
  readonly grammars: Map<string, Counts>;
  readonly tags: Map<string, Counts>;
}

const MAX_MODELS_PER_FAULT = 5;

/** Adds up records in bounded memory. */
export class Tally {
  readonly models = new Map<string, ModelTally>();
  readonly timeline = new Timeline();
  readonly faults = new Commonest<Fault>(5000);
  readonly unrepaired = new Commonest<Unrepaired>(5000);
  readonly breakdowns = new Breakdowns();
  readonly names = {
    models: new Names(200),
    tools: new Names(1000),
    rules: new Names(200),
    grammars: new Names(200),
    tags: new Names(200),
  };

  add(record: LogRecord): void {
    const { kind, time, grammar } = record;
    const { names } = this;
    const model = names.models.admit(record.model);
    const own = entry(this.models, model, noModelTally);
    this.timeline.cover(time);
    this.breakdowns.add(record, model);
    if (!isCall(kind)) {
      own.others[kind]++;
      return;
    }
    if (record.isAnswer) return;
    const tool = names.tools.admit(record.tool ?? NO_NAME);
    own.counts[kind]++;
    entry(own.tools, tool, noCounts)[kind]++;
    for (const tag of new Set(record.tags.map((name) => names.tags.admit(name))))
      entry(own.tags, tag, noCounts)[kind]++;
    this.timeline.count(model, time, kind);
    if (kind === "clean") return;
    for (const rule of new Set(record.rules.map((id) => names.rules.admit(id))))
      entry(own.rules, rule, noCounts)[kind]++;
    if (grammar !== undefined) entry(own.grammars, names.grammars.admit(grammar), noCounts)[kind]++;
    this.addFault(record, kind, tool);
  }

  private addFault(record: LogRecord, outcome: CallKind, tool: string): void {
    const { fingerprint, model, rules, issues } = record;
    const description = describeFault(record);
    const fault = { tool, outcome, description, count: 0 };
    this.faults.count(`${tool}\n${outcome}\n${description}`, () => fault);

    // A call can be recovered from text and still have arguments that no rule could fix.
    const isBeyondRepair = outcome === "recovered" && rules.length === 0 && issues.length > 0;
    if (outcome !== "declined" && outcome !== "refused" && !isBeyondRepair) return;
    const seen = { time: new Date(record.time).toISOString(), ...record.ids };
    const row = this.unrepaired.count(`${fingerprint}\n${outcome}`, () => {
      return { fingerprint, ...fault, tool: record.tool ?? NO_NAME, count: 0, models: [], latest: seen };
    });
    if (seen.time >= row.latest.time) row.latest = seen;
    const { models } = row;
    if (models.length < MAX_MODELS_PER_FAULT && !models.includes(model)) models.push(model);
  }
}

function noModelTally(): ModelTally {
  return {
    counts: noCounts(),
    others: { phantom: 0, debris: 0, copy: 0, limit: 0, error: 0, ignored: 0, asked: 0, adapted: 0, loop: 0 },
    tools: new Map(),
    rules: new Map(),
    grammars: new Map(),
    tags: new Map(),
  };
}
