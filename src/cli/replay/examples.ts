// The only place where replay keeps values. They go to the terminal and nowhere else.

import { clip } from "../../calls/messages/wording.js";
import type { CallEnd } from "../../driver/parts.js";
import type { ReplayedEvent, ReplayedTurn } from "./replayer.js";

export interface Example {
  readonly heading: string;
  readonly lines: readonly (readonly [label: string, text: string])[];
}

const WIDTH = 200;
/** How much of what two texts share is shown ahead of their first difference. */
const LEAD = 60;

/** The first example of each kind of fault, up to a number for each outcome. */
export class Examples {
  private readonly byOutcome = new Map<string, Map<string, Example>>();

  constructor(private readonly most: number) {}

  offer(replayed: ReplayedEvent, text: ReplayedTurn["text"], place: string): void {
    const { outcome, rules, grammar, reason, issues, tool, model } = replayed.event;
    const causes = [grammar, ...rules, reason].filter(Boolean).join(", ");
    const kind = `${causes} ${issues[0]?.code}`;
    const kept = this.byOutcome.get(outcome) ?? new Map<string, Example>();
    if (kept.size >= this.most || kept.has(kind)) return;
    const heading = [outcome, tool, causes && `(${causes})`, `from ${model}, at ${place}`].filter(Boolean).join(" ");
    this.byOutcome.set(outcome, kept.set(kind, { heading, lines: linesOf(replayed, text) }));
  }

  all(): Example[] {
    return [...this.byOutcome.values()].flatMap((kept) => [...kept.values()]);
  }
}

function linesOf({ event, sent, outgoing }: ReplayedEvent, text: ReplayedTurn["text"]): Example["lines"] {
  const runs = event.outcome === "repaired" || event.outcome === "recovered" ? outgoing.slice(0, 3) : [];
  const error = outgoing[0]?.record?.error;
  const before = sent ? callText(sent) : text.before;
  const from = startOfChange(before, sent ? callText(runs[0] ?? sent) : text.after);
  const after = runs.map((call, at) => ["after", excerpt(callText(call), sent && at === 0 ? from : 0)] as const);
  return [
    ...(before === "" ? [] : [["before", excerpt(before, from)] as const]),
    ...after,
    ...(event.outcome === "stripped" ? [["after", excerpt(text.after, from) || "(no text)"] as const] : []),
    ...(error === undefined ? [] : [["error", excerpt(error, 0)] as const]),
  ];
}

function callText({ toolName, input }: CallEnd): string {
  return `${toolName} ${input}`;
}

/** Where to start showing a long text, so that its change is in view. A repair drops spaces, which is no change. */
function startOfChange(before: string, after: string): number {
  if (before.length <= WIDTH || before === after) return 0;
  let [at, other] = [0, 0];
  while (at < before.length && (before[at] === after[other] || /\s/.test(before.charAt(at)))) {
    if (before[at++] === after[other]) other++;
  }
  return Math.max(other - LEAD, 0);
}

function excerpt(text: string, from: number): string {
  const piece = clip(text.slice(from), WIDTH).replace(/\r?\n/g, "\\n");
  // The copy matters: a slice would keep the whole of a long string in memory.
  return Buffer.from(from > 0 && piece !== "" ? `…${piece}` : piece).toString();
}
