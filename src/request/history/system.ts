import { type HostFields, joinContents } from "./content.js";
import type { History } from "./history.js";

/** The history with all of its system text in its first message, followed by `more`. */
export function withOneSystemMessage(history: History, more = ""): History {
  const { format, messages } = history;
  const isSystem = (message: unknown): boolean => format.speakerOf(message) === "system";
  if (more === "" && messages.findLastIndex(isSystem) <= 0) return history;
  const [first = format.say("system", ""), ...others] = messages.filter(isSystem) as HostFields[];
  const texts = [...others.map(({ content }) => content), more];
  const content = texts.reduce((all, next) => joinContents(all, next, "\n\n", format.textType), first.content);
  return history.with([{ ...first, content }, ...messages.filter((message) => !isSystem(message))]);
}
