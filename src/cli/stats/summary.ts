import type { BreakdownRows } from "./breakdowns.js";
import { addCounts, type Counts, callsIn, noCounts } from "./counts.js";
import type { OtherKind } from "./log-record.js";
import { entry, OTHER_NAMES } from "./tables.js";
import type { Fault, ModelTally, Tally, Unrepaired } from "./tally.js";

/** A rate is a share of all calls, from 0 to 1. It is `null` where the number of clean calls is unknown. */
export interface Figures extends Counts {
  readonly calls: number;
  /** Repaired or recovered. */
  readonly repairRate: number | null;
  /** Declined, refused or stripped. */
  readonly unrepairedRate: number | null;
}

export type NamedFigures = Figures & { readonly name: string };
export type Period = Figures & { readonly start: string };
export type ModelRow = NamedFigures & {
  readonly otherEvents: Record<OtherKind, number>;
  readonly periods: readonly Period[];
};
export interface ShareRow {
  readonly name: string;
  readonly calls: number;
  readonly rate: number | null;
}

export interface Summary extends BreakdownRows {
  readonly from: string;
  readonly to: string;
  readonly periodMinutes: number;
  readonly total: Figures;
  readonly models: readonly ModelRow[];
  readonly tools: readonly (NamedFigures & { readonly topFaults: readonly Omit<Fault, "tool">[] })[];
  readonly rules: readonly ShareRow[];
  readonly grammars: readonly ShareRow[];
  readonly tags: readonly NamedFigures[];
  readonly unrepaired: readonly Unrepaired[];
  /** What a reader must know to trust the figures. */
  readonly notices: readonly string[];
}

/** The calls of every model, and of those models that log their clean calls. */
interface Sums {
  readonly all: Counts;
  readonly rated: Counts;
}

const FAULTS_PER_TOOL = 5;
const MAX_UNREPAIRED = 100;
/** A period with this many calls and no clean one was probably logged without `reportClean`. */
const SUSPECT_CALLS = 20;

/** `hasEveryCall` says that no clean call was left out, so a model with none has rates too. */
export function summarize(tally: Tally, hasEveryCall = false): Summary {
  const { timeline } = tally;
  const tallies = [...tally.models.values()];
  const hasRates = ({ clean }: Counts): boolean => hasEveryCall || clean > 0;
  const sumBy = (rows: RowsOf): Map<string, Sums> => sumsOf(tallies, rows, hasRates);
  const total = sumBy(({ counts }) => [["", counts]]).get("") ?? noSums();
  const shares = (key: "rules" | "grammars"): ShareRow[] =>
    [...sumBy((own) => own[key])]
      .map(([name, { all, rated }]) => ({ name, calls: callsIn(all), rate: share(callsIn(rated), total.rated) }))
      .sort((a, b) => b.calls - a.calls || byName(a, b));
  const models = [...tally.models].map(([name, { counts, others }]): ModelRow => {
    const isRated = hasRates(counts);
    const periods = timeline.periodsOf(name).map(([start, own]) => {
      return { start: iso(start), ...ownFigures(own, isRated && (hasRates(own) || callsIn(own) < SUSPECT_CALLS)) };
    });
    return { name, ...ownFigures(counts, isRated), otherEvents: others, periods };
  });
  const faults = new Map<string, Omit<Fault, "tool">[]>();
  for (const { tool, ...fault } of tally.faults.top()) entry(faults, tool, () => []).push(fault);
  const tools = [...sumBy((own) => own.tools)].map(([name, sums]) => {
    return { name, ...figures(sums), topFaults: faults.get(name)?.slice(0, FAULTS_PER_TOOL) ?? [] };
  });
  const tags = [...sumBy((own) => own.tags)].map(([name, sums]) => ({ name, ...figures(sums) }));
  models.sort((a, b) => b.calls - a.calls || byName(a, b));
  return {
    from: iso(timeline.first),
    to: iso(timeline.last),
    periodMinutes: timeline.minutes,
    total: figures(total),
    models,
    tools: tools.sort((a, b) => b.calls - b.clean - (a.calls - a.clean) || byName(a, b)),
    rules: shares("rules"),
    grammars: shares("grammars"),
    tags: tags.sort((a, b) => b.calls - a.calls || byName(a, b)),
    unrepaired: tally.unrepaired.top().slice(0, MAX_UNREPAIRED),
    ...tally.breakdowns.rows(),
    notices: [...(hasEveryCall ? [] : rateNotices(models)), ...capNotices(tally)],
  };
}

type RowsOf = (own: ModelTally) => Iterable<[string, Counts]>;

function sumsOf(
  tallies: readonly ModelTally[],
  rows: RowsOf,
  hasRates: (counts: Counts) => boolean,
): Map<string, Sums> {
  const sums = new Map<string, Sums>();
  for (const own of tallies) {
    for (const [name, counts] of rows(own)) {
      const { all, rated } = entry(sums, name, noSums);
      addCounts(all, counts);
      if (hasRates(own.counts)) addCounts(rated, counts);
    }
  }
  return sums;
}

function noSums(): Sums {
  return { all: noCounts(), rated: noCounts() };
}

function figures({ all, rated }: Sums): Figures {
  return {
    calls: callsIn(all),
    ...all,
    repairRate: share(rated.repaired + rated.recovered, rated),
    unrepairedRate: share(rated.declined + rated.refused + rated.stripped, rated),
  };
}

function ownFigures(counts: Counts, isRated: boolean): Figures {
  return figures({ all: counts, rated: isRated ? counts : noCounts() });
}

function share(part: number, whole: Counts): number | null {
  return callsIn(whole) === 0 ? null : part / callsIn(whole);
}

function rateNotices(models: readonly ModelRow[]): string[] {
  const advice = "Set reportClean: true to log them.";
  const unrated = models.filter(({ calls, clean }) => calls > 0 && clean === 0);
  const rated = models.filter(({ clean }) => clean > 0);
  if (rated.length === 0)
    return unrated.length > 0 ? [`There are no rates, since no clean calls are logged. ${advice}`] : [];
  const patchy = rated.filter(({ periods }) => periods.some(({ repairRate }) => repairRate === null));
  return [
    unrated.length > 0 && `Rates leave out ${listed(unrated)}, for which no clean calls are logged. ${advice}`,
    patchy.length > 0 &&
      `Rates are too high if reportClean was off at times: ${listed(patchy)} had periods with no clean call.`,
  ].filter((notice) => notice !== false);
}

function capNotices({ names, faults, unrepaired, breakdowns }: Tally): string[] {
  const notices = Object.entries(names)
    .filter(([, { isCapped }]) => isCapped)
    .map(
      ([what, { limit }]) => `There are over ${limit} ${what}. The later ones are counted together as ${OTHER_NAMES}.`,
    );
  if (faults.isCapped || unrepaired.isCapped || breakdowns.isCapped) {
    notices.push(
      `There are over ${faults.limit} different faults. Rare ones were dropped, and their counts may be low.`,
    );
  }
  return notices;
}

function listed(models: readonly NamedFigures[]): string {
  const names = models.slice(0, 3).map(({ name }) => name);
  return names.join(", ") + (models.length > names.length ? ` and ${models.length - names.length} more` : "");
}

function byName(a: { name: string }, b: { name: string }): number {
  return a.name < b.name ? -1 : 1;
}

function iso(time: number): string {
  return new Date(time).toISOString();
}
