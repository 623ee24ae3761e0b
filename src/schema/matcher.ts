// Matches a regular expression in linear time, by following every way through it at once.
// It only knows groups and repeats. Single characters, classes and anchors are left to the built-in engine.

/** It throws when the text takes more steps than its length allows. */
export type Matcher = (text: string) => boolean;

interface State {
  /** What must match at this place in the text. */
  readonly test?: RegExp;
  readonly takesCharacter?: boolean;
  readonly lookahead?: { readonly start: State; readonly mustMatch: boolean };
  readonly next: State[];
}

/** Builds the states for a piece of the expression, given the one that follows it. */
type PatternPiece = (next: State) => State;

const MATCHED: State = { next: [] };
const MAX_STATES = 10_000;
const BASE_STEPS = 100_000;
const STEPS_PER_CHARACTER = 50;

const REPEAT = /^(?:[*+?]|\{(\d+)(,?)(\d*)\})$/;
const ZERO_WIDTH = /^(?:[$^]|\\[bB])$/;
// Backreferences, lookbehind, and escapes whose meaning spans more than one token.
const UNSUPPORTED = /^(?:\\[\dck]|\(\?<[=!]|\\u[dD][89abAB])/;

/** It throws for an expression that it can't follow. */
export function matcherFor(tokens: readonly string[], flags: string): Matcher {
  // Without the `u` flag, a character is half of a surrogate pair and these escapes are plain letters.
  const needsUnicode = (token: string): boolean => /^(?:\\[pPu]\{|[\u{10000}-\u{10ffff}])/u.test(token);
  if (tokens.some((token) => UNSUPPORTED.test(token) || (!flags && needsUnicode(token)))) throw new SyntaxError();
  const anywhere = ["[^]", "*", "(", ...tokens, ")"];
  const start = new Parser(anywhere, `${flags}y`).alternatives()(MATCHED);
  return (text) => new PatternRun(text, flags === "u").matches(start, 0);
}

class Parser {
  #at = 0;
  #states = 0;
  readonly #tokens: readonly string[];
  readonly #flags: string;

  constructor(tokens: readonly string[], flags: string) {
    this.#tokens = tokens;
    this.#flags = flags;
  }

  /** Reads up to and including the end of the group. */
  alternatives(): PatternPiece {
    const sequences: PatternPiece[][] = [[]];
    for (let token = this.#tokens[this.#at++]; token && token !== ")"; token = this.#tokens[this.#at++]) {
      if (token === "|") sequences.push([]);
      else sequences.at(-1)?.push(this.#repeated(this.#atom(token)));
    }
    return (next) => ({ next: sequences.map((pieces) => pieces.reduceRight((rest, piece) => piece(rest), next)) });
  }

  #atom(token: string): PatternPiece {
    if (!token.startsWith("(")) {
      const test = new RegExp(token, this.#flags);
      return (next) => ({ test, takesCharacter: !ZERO_WIDTH.test(token), next: [next] });
    }
    const inner = this.alternatives();
    if (token !== "(?=" && token !== "(?!") return inner;
    return (next) => ({ lookahead: { start: inner(MATCHED), mustMatch: token === "(?=" }, next: [next] });
  }

  #repeated(piece: PatternPiece): PatternPiece {
    const range = rangeOf(this.#tokens[this.#at] ?? "");
    // Whether a repeat is lazy doesn't change whether the expression matches.
    if (range) this.#at += this.#tokens[this.#at + 1] === "?" ? 2 : 1;
    const [min, max] = range ?? [1, 1];
    const once: PatternPiece = (next) => {
      if (++this.#states > MAX_STATES) throw new RangeError();
      return piece(next);
    };
    return (next) => {
      let state: State = max === Infinity ? { next: [next] } : next;
      if (max === Infinity) state.next.push(once(state));
      else for (let count = min; count < max; count++) state = { next: [once(state), next] };
      for (let count = 0; count < min; count++) state = once(state);
      return state;
    };
  }
}

function rangeOf(token: string): [min: number, max: number] | undefined {
  const [sign, min, comma, max] = REPEAT.exec(token) ?? [];
  if (sign === undefined) return undefined;
  if (min === undefined) return [sign === "+" ? 1 : 0, sign === "?" ? 1 : Infinity];
  return [Number(min), comma ? Number(max || Infinity) : Number(min)];
}

class PatternRun {
  #steps: number;
  readonly #text: string;
  readonly #isUnicode: boolean;

  constructor(text: string, isUnicode: boolean) {
    this.#text = text;
    this.#isUnicode = isUnicode;
    this.#steps = BASE_STEPS + STEPS_PER_CHARACTER * text.length;
  }

  matches(start: State, from: number): boolean {
    let states = new Set([start]);
    for (let at = from; states.size > 0; at += this.#isUnicode && Number(this.#text.codePointAt(at)) > 0xffff ? 2 : 1) {
      const following = this.#advance(states, at);
      if (states.has(MATCHED)) return true;
      states = following;
    }
    return false;
  }

  /** Adds the states that are reached without taking a character, and gives those that are reached by taking one. */
  #advance(states: Set<State>, at: number): Set<State> {
    const following = new Set<State>();
    for (const state of states) {
      if (--this.#steps < 0) throw new RangeError();
      if (this.#passes(state, at)) for (const next of state.next) (state.takesCharacter ? following : states).add(next);
    }
    return following;
  }

  #passes({ test, lookahead }: State, at: number): boolean {
    if (lookahead) return this.matches(lookahead.start, at) === lookahead.mustMatch;
    if (!test) return true;
    test.lastIndex = at;
    return test.test(this.#text);
  }
}
