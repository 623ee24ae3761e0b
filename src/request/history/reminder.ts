import { type HostFields, withText } from "./content.js";
import type { History } from "./history.js";
import { Edits, type PastResult } from "./past.js";

/**
 * Puts a reminder at the end of a history. It joins the last message where it can, since some servers reject a user's
 * message after a result or after another of the user's. A prefill stays last.
 */
export function withReminder(history: History, reminder: string): History {
  const { format, messages } = history;
  const hasPrefill = history.speakerAt(messages.length - 1) === "assistant";
  const at = messages.length - (hasPrefill ? 2 : 1);
  const speaker = history.speakerAt(at);
  if (speaker === "user") {
    const last = messages[at] as HostFields;
    const content = withText(last.content, { after: reminder }, format.textType);
    return history.with(messages.with(at, { ...last, content }));
  }
  const result = history.items.findLast((item): item is PastResult => item.type === "result" && item.message === at);
  if (result && result.takes !== "nothing") return history.edited(new Edits().add(result, { reminder }));
  return history.with([...messages, format.say("user", reminder)]);
}
