// The content of a message or a result. On every host it is a string, or a list of parts of which some are text.

import { isRecord } from "../../json/value.js";
import { listIn } from "../../schema/keywords.js";

/** A message or a part in its host's own shape. Fields that we don't know are carried along. */
export type HostFields = Readonly<Record<string, unknown>>;

export function isTextPart(part: unknown): part is HostFields & { readonly text: string } {
  return isRecord(part) && typeof part.text === "string" && String(part.type).endsWith("text");
}

export function textIn(content: unknown): string {
  if (typeof content === "string") return content;
  return listIn(content)
    .filter(isTextPart)
    .map(({ text }) => text)
    .join("\n");
}

/** Whether content holds nothing but white space. */
export function isBlank(content: unknown): boolean {
  return listIn(content).every(isTextPart) && !/\S/.test(textIn(content));
}

/**
 * Content with a line before its text, or a paragraph after it. Each joins a text part where there is one, since Gemini
 * refuses a result that has two. `type` is the host's name for a text part.
 */
export function withText(content: unknown, added: { before?: string; after?: string }, type = "text"): unknown {
  const { before, after } = added;
  if (before === undefined && after === undefined) return content;
  if (!Array.isArray(content)) return joinText(joinText(before, textIn(content), "\n"), after, "\n\n");
  const at = before === undefined ? content.findLastIndex(isTextPart) : content.findIndex(isTextPart);
  if (at < 0) return [{ type, text: joinText(before, after, "\n\n") }, ...content];
  return content.with(at, { ...content[at], text: withText(content[at].text, added) });
}

/** Two contents as one, with `gap` between their texts. */
export function joinContents(first: unknown, second: unknown, gap: string, type = "text"): unknown {
  if (isBlank(first)) return second;
  if (isBlank(second)) return first;
  if (typeof first === "string" && typeof second === "string") return joinText(first.trimEnd(), second, gap);
  const listed = (content: unknown): readonly unknown[] =>
    Array.isArray(content) ? content : [{ type, text: content }];
  const [before, [next, ...rest]] = [listed(first), listed(second)];
  const last = before.at(-1);
  if (!isTextPart(last) || !isTextPart(next)) return [...before, next, ...rest];
  return [...before.slice(0, -1), { ...next, ...last, text: joinText(last.text.trimEnd(), next.text, gap) }, ...rest];
}

function joinText(first: string | undefined, second: string | undefined, gap: string): string {
  return [first, second].filter(Boolean).join(gap);
}
