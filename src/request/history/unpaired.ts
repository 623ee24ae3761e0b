// A result with no call, or a call with no result. Trimming a conversation or stopping a run leaves them, and servers refuse both.
import type { HostFields } from "./content.js";
import { resultAsText } from "./edits.js";
import type { History } from "./history.js";
import { byResponse, Edits, type PastResult, type Step } from "./past.js";

export const UNKNOWN_OUTCOME =
  "This call was interrupted, and its outcome is unknown. It may or may not have run, so check before you repeat it.";

/** A result with no call becomes text, and a call with no result gets one. */
export function withPairs(history: History): History {
  const { items, steps, format } = history;
  const open = steps.filter(({ result }) => !result);
  const resultCount = items.reduce((count, { type }) => count + Number(type === "result"), 0);
  if (open.length === 0 && resultCount === steps.length) return history;

  const orphans = new Set(orphansIn(history));
  const inserted = new Map<number, HostFields[]>();
  for (const together of open.length > 0 ? byResponse(steps) : []) {
    const waiting = together.filter(({ result }) => !result);
    const end = (together.at(-1) as Step).call.message;
    if (waiting.length === 0 || takeMismatched(history, end, orphans)) continue;
    const answers = waiting.flatMap(
      ({ call }) => format.answer?.(call, UNKNOWN_OUTCOME, history.messages[call.message]) ?? [],
    ) as HostFields[];
    if (answers.length > 0) inserted.set(end, answers);
  }
  const edits = new Edits();
  for (const result of orphans) edits.add(result, { asText: resultAsText("", result) });
  return history.edited(edits, inserted);
}

function orphansIn({ items }: History): PastResult[] {
  const called = new Set<string>();
  return items.flatMap((item) => {
    if (item.type === "call" || item.type === "foreign-call") called.add(item.id);
    return item.type === "result" && !called.has(item.id) ? [item] : [];
  });
}

/**
 * Some servers pair by order, so their clients send any id, or none. Results that stand straight after calls which lack
 * theirs are such a case. They are taken out of `orphans`, since the model must not hear that those calls may not have run.
 */
function takeMismatched(history: History, lastCall: number, orphans: Set<PastResult>): boolean {
  let end = lastCall + 1;
  while (history.speakerAt(end) === "results") end++;
  const mismatched = [...orphans].filter(({ message }) => message > lastCall && message < Math.max(end, lastCall + 2));
  for (const result of mismatched) orphans.delete(result);
  return mismatched.length > 0;
}
