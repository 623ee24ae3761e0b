import { regexTokens } from "../schema/pattern.js";

export interface StreamingPattern {
  readonly exact: RegExp;
  /** Also matches, up to the end of the text, anything that more text could turn into a match. */
  readonly partial: RegExp;
  readonly search: RegExp;
}

const STRUCTURE = /^(?:[()|*+?^$]|\(\?.+|\{\d.*)$/;
const compiled = new WeakMap<RegExp, StreamingPattern>();

export function compilePattern(pattern: RegExp): StreamingPattern {
  let result = compiled.get(pattern);
  if (!result) {
    const flags = pattern.flags.replace(/[^imsu]/g, "");
    const end = pattern.multiline ? "(?![^])" : "$";
    const tokens = regexTokens(pattern.source);
    // Each character may be met by the end of the text instead.
    const partial = tokens.map((token, at) =>
      STRUCTURE.test(token) || tokens[at - 1] === "(?!" ? token : `(?:${token}|${end})`,
    );
    result = {
      exact: new RegExp(pattern.source, `${flags}y`),
      partial: new RegExp(partial.join(""), `${flags}y`),
      search: new RegExp(pattern.source, `${flags}g`),
    };
    compiled.set(pattern, result);
  }
  return result;
}

/** Whether a partial match of the pattern can be told from a failed one. */
export function isStreamable(pattern: unknown): boolean {
  if (!(pattern instanceof RegExp)) return false;
  return regexTokens(pattern.source).every((token, at, tokens) => {
    return /^\(\?[=!]$/.test(token) ? tokens[at + 2] === ")" : !/^(?:\\[1-9k]|\(\?<[=!])$/.test(token);
  });
}

/**
 * The pattern without what looks at the text before it, which may have streamed on by the time that it is matched.
 * `startsLine` says that it had a `^`.
 */
export function unanchored(pattern: RegExp): { pattern: RegExp; startsLine: boolean } {
  const tokens = regexTokens(pattern.source);
  const start = tokens.findIndex((token) => !/^(?:\(.*|\^|\\[bB])$/.test(token));
  const kept = tokens.filter((token, at) => token !== "^" && !(at < start && /^\\[bB]$/.test(token)));
  if (kept.length === tokens.length) return { pattern, startsLine: false };
  return { pattern: new RegExp(kept.join(""), pattern.flags), startsLine: tokens.includes("^") };
}

/** Builds a pattern from text and other patterns. A space stands for a short run of white space; write `[ ]` for one. */
export function re(text: TemplateStringsArray, ...parts: readonly RegExp[]): RegExp {
  const spaced = text.raw.map((piece) =>
    piece.replace(/\\.|\[[^\]]*\]| /g, (token) => (token === " " ? "\\s{0,64}" : token)),
  );
  return new RegExp(String.raw({ raw: spaced }, ...parts.map((part) => `(?:${part.source})`)));
}

/** A pattern for any one of these exact tokens. */
export function token(...texts: readonly string[]): RegExp {
  return new RegExp(texts.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|"));
}
