import type { Repair } from "./arms.js";
import { completionOf } from "./endpoint.js";
import type { Origin } from "./executions.js";
import type { Step, Transcript } from "./run.js";

export interface Share {
  count: number;
  of: number;
}

export type Summary = ReturnType<typeof summarise>;

const NOTE_START = /<repair_note>([^<\\]{24})/g;

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** The 95% Wilson score interval, which stays honest at small counts and at 0. */
export function wilson({ count, of }: Share): [low: number, high: number] {
  const z = 1.96;
  const centre = (count + z ** 2 / 2) / (of + z ** 2);
  const half = (z * Math.sqrt((count * (of - count)) / of + z ** 2 / 4)) / (of + z ** 2);
  return [Math.max(0, centre - half), Math.min(1, centre + half)];
}

/** The tasks that only one of two arms solved, and the chance of so uneven a split if the arms were equal. */
export function paired(ours: string[], theirs: string[]): { won: number; lost: number; p: number } {
  const won = ours.filter((task) => !theirs.includes(task)).length;
  const lost = theirs.filter((task) => !ours.includes(task)).length;
  // A two-sided sign test: twice the binomial tail.
  let ways = 1;
  let tail = 0;
  for (let count = 0; count <= Math.min(won, lost); count++) {
    tail += ways;
    ways = (ways * (won + lost - count)) / (count + 1);
  }
  return { won, lost, p: Math.min(1, (2 * tail) / 2 ** (won + lost)) };
}

/** Whether a reply repeats a note: its tag, or its first words. */
function copiesNote({ exchanges }: Transcript): boolean {
  return exchanges.some((exchange) => {
    const reply = completionOf(exchange)?.choices[0]?.message.content ?? "";
    const notes = [...JSON.stringify(exchange.request).matchAll(NOTE_START)].map((match) => match[1] as string);
    return reply.includes("repair_note") || notes.some((start) => reply.includes(start));
  });
}

function faultsOf({ outcome, rules, grammar }: Repair): string[] {
  if (outcome !== "repaired" && outcome !== "recovered") return [];
  return grammar ? [...rules, grammar] : [...rules];
}

/**
 * For each fault of one task: how many of the calls after its first repair show it again.
 * Calls in the same response don't count as later, since the model wrote them before it could read a note.
 */
export function recurrence(steps: Step[]): [fault: string, Share][] {
  const hits = (step: Step, fault: string) => step.repairs.filter((event) => faultsOf(event).includes(fault)).length;
  const faults = new Set(steps.flatMap((step) => step.repairs.flatMap(faultsOf)));
  return [...faults].map((fault) => {
    const later = steps.slice(steps.findIndex((step) => hits(step, fault) > 0) + 1);
    const count = sum(later.map((step) => Math.min(step.calls, hits(step, fault))));
    return [fault, { count, of: sum(later.map((step) => step.calls)) }];
  });
}

function pool(shares: Share[]): Share {
  return { count: sum(shares.map((share) => share.count)), of: sum(shares.map((share) => share.of)) };
}

/** The figures of one arm. */
export function summarise(transcripts: Transcript[]) {
  const toolRuns = transcripts.filter((run) => run.needsTool);
  const noToolRuns = transcripts.filter((run) => !run.needsTool);
  const solvedTasks = toolRuns.filter((run) => run.solved).map((run) => run.task);
  const solved = { count: solvedTasks.length, of: toolRuns.length };
  const usage = transcripts.flatMap((run) => run.exchanges).map((exchange) => completionOf(exchange)?.usage);
  const wrong = (origin: Origin): Share => {
    const executions = toolRuns.flatMap((run) => run.executions).filter((execution) => execution.origin === origin);
    return { count: executions.filter((execution) => execution.wrong).length, of: executions.length };
  };
  const recurrences = transcripts.flatMap((run) => recurrence(run.steps));
  const byFault: Record<string, Share> = {};
  for (const [fault, share] of recurrences) byFault[fault] = pool([byFault[fault] ?? pool([]), share]);
  const outcomes: Record<string, number> = {};
  for (const { outcome } of transcripts.flatMap((run) => run.steps).flatMap((step) => step.repairs)) {
    outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
  }
  const asks = transcripts
    .flatMap((run) => run.steps.flatMap((step) => step.repairs))
    .filter(({ outcome }) => outcome === "asked");
  return {
    solved,
    interval: wilson(solved),
    rightlyNoCall: { count: noToolRuns.filter((run) => run.solved).length, of: noToolRuns.length },
    requests: usage.length,
    inputTokens: sum(usage.map((tokens) => tokens?.prompt_tokens ?? 0)),
    outputTokens: sum(usage.map((tokens) => tokens?.completion_tokens ?? 0)),
    serverErrors: transcripts.filter((run) => run.error).length,
    wrong: { untouched: wrong("untouched"), changed: wrong("changed"), recovered: wrong("recovered") },
    recurrence: pool(Object.values(byFault)),
    recurrenceByFault: byFault,
    notesCopied: { count: transcripts.filter(copiesNote).length, of: transcripts.length },
    asksAnswered: { count: asks.filter(({ result }) => result === "call").length, of: asks.length },
    outcomes,
    solvedTasks,
  };
}
