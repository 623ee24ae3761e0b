import type { ToolCall } from "../base/tool.js";

const STRING_OR_NUMBER = /"([^"\\]*(?:\\.[^"\\]*)*)"|\d[\d.]*/g;
/** Each value is one search of the conversation. */
const MOST_VALUES = 200;

/**
 * A small model often writes a read and the write that depends on it in one envelope, and makes up the value that it
 * has yet to read, such as `"$1.content"`. This gives the place of the first call that follows a read, is no read
 * itself, and has a value that is nowhere in the messages. With none, it gives -1.
 */
export function firstGuess(
  calls: readonly ToolCall[],
  isRead: (call: ToolCall) => boolean,
  messages: readonly unknown[],
): number {
  const firstRead = calls.findIndex(isRead);
  if (firstRead < 0) return -1;
  let shown: string | undefined;
  let searches = 0;
  const isUnseen = ([number, string]: RegExpMatchArray): boolean => {
    shown ??= JSON.stringify(messages);
    return ++searches > MOST_VALUES || !shown.includes(string ?? number);
  };
  return calls.findIndex(
    (call, at) => at > firstRead && !isRead(call) && [...call.input.matchAll(STRING_OR_NUMBER)].some(isUnseen),
  );
}
