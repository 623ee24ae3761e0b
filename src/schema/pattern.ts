import { type Matcher, matcherFor } from "./matcher.js";

interface SchemaPattern {
  readonly regex: RegExp | undefined;
  /** The longest text on which the built-in engine is sure to be quick. */
  readonly maxLength: number;
  matcher?: Matcher;
}

const MAX_STEPS = 1e7;
const MAX_LENGTH_IF_EXPONENTIAL = 20;
const patternsByOwner = new WeakMap<object, Map<string, SchemaPattern>>();

const ESCAPE = /\\(?:[pPu]\{[\w=]{1,40}\}|u[\da-fA-F]{4}|x[\da-fA-F]{2}|[\s\S])/;
const CLASS = /\[(?:\\[\s\S]|[^\]\\]){0,2000}\]/;
const COUNT = /\{\d{1,9}(?:,\d{0,9})?\}/;
const GROUP_OPENER = /\(\?(?:<\w{1,40}>|<?[=!]|:)/;
const TOKEN = new RegExp([ESCAPE, CLASS, COUNT, GROUP_OPENER, /[\s\S]/].map(({ source }) => source).join("|"), "gu");

/**
 * Tests a schema's `pattern`. It is the tool author's expression on the model's text, so the built-in engine, which
 * backtracks, only gets text short enough for its worst case to be quick. `undefined` means that it can't be checked.
 * The compiled pattern is kept for as long as `owner`, the schema that it belongs to.
 */
export function testPattern(pattern: string, text: string, owner: object): boolean | undefined {
  const cache = patternsByOwner.get(owner) ?? new Map<string, SchemaPattern>();
  let compiled = cache.get(pattern);
  if (!compiled) {
    compiled = { regex: compile(pattern, "u") ?? compile(pattern, ""), maxLength: safeLength(pattern) };
    patternsByOwner.set(owner, cache.set(pattern, compiled));
  }
  const { regex, maxLength } = compiled;
  if (!regex) return undefined;
  try {
    if (text.length <= maxLength) return regex.test(text);
    compiled.matcher ??= matcherFor(regexTokens(pattern), regex.flags);
    return compiled.matcher(text);
  } catch {
    // The expression has a part that the matcher doesn't know, or one of the two ran out of room.
    return undefined;
  }
}

function compile(pattern: string, flags: string): RegExp | undefined {
  try {
    return new RegExp(pattern, flags);
  } catch {
    return undefined;
  }
}

/** Splits an expression into escapes, classes, counted repeats, group openers and single characters. */
export function regexTokens(source: string): string[] {
  return source.match(TOKEN) ?? [];
}

function safeLength(pattern: string): number {
  // For each open group: can its inside match the same text in more than one way?
  const groups = [false];
  let closedAmbiguous = false;
  let degree = pattern.startsWith("^") ? 0 : 1;
  for (const token of regexTokens(pattern)) {
    const varies = /^(?:[*+]|\{\d+,\d*\})$/.test(token);
    if (closedAmbiguous && (varies || /^\{\d\d/.test(token))) return MAX_LENGTH_IF_EXPONENTIAL;
    if (varies) degree++;
    closedAmbiguous = token === ")" && groups.pop() === true;
    if (token.startsWith("(")) groups.push(false);
    if (varies || closedAmbiguous || token === "|" || token === "?") groups[Math.max(groups.length - 1, 0)] = true;
  }
  return Math.max(MAX_LENGTH_IF_EXPONENTIAL, MAX_STEPS ** (1 / Math.max(degree, 1)));
}
