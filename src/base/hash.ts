/**
 * 32-bit FNV-1a, over UTF-16 code units. `state` is a seed, or the hash of the text before.
 * Logs store its results and servers see them in tool names, so it must not change.
 */
export function hash(text: string, state = 0x811c9dc5): number {
  let sum = state;
  for (let at = 0; at < text.length; at++) sum = Math.imul(sum ^ text.charCodeAt(at), 0x01000193);
  return sum >>> 0;
}
