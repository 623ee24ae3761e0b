import { Edits } from "../history/past.js";
import { type Adaptation, withHistory } from "../view.js";

/** Gives a new id to each past call whose own lacks the server's form. It comes from the call's place, so it never changes. */
export function callIds(form: RegExp): Adaptation {
  return (plan, { isHistoryStored }) => {
    // A server that stores the calls knows their results by the ids that it has.
    if (isHistoryStored) return plan;
    const used = new Set<string>();
    const edits = new Edits();
    for (const { call, result } of plan.history.steps) {
      let { id } = call;
      // Cutting an id short could make two alike.
      for (let count = used.size; !form.test(id) || used.has(id); count++) id = numberedId(count);
      used.add(id);
      if (id === call.id) continue;
      edits.add(call, { id });
      if (result) edits.add(result, { id });
    }
    return withHistory(plan, plan.history.edited(edits));
  };
}

function numberedId(count: number): string {
  return `past${count.toString(36).padStart(5, "0")}`;
}
