import { codesOf } from "../../markup/characters.js";
import type { Body, Grammar } from "../../markup/grammar.js";
import { compilePattern, unanchored } from "../../markup/patterns.js";
import { builtInGrammars } from "./index.js";

const ASCII = 128;
const MARKER_SIGNS = codesOf("｜▁");
const LONGEST_PREFIX = 24;
// A model can write any number of prefixes. Past this many, shorter ones serve, which is only slower.
const MOST_PREFIXES = 4096;
// What can't start these bodies. Others are tried anyway, since their opener names a tool and so is worth a report.
const NO_BODY: Partial<Record<Body["type"], RegExp>> = { envelope: /^\s*[^\s{[`]/, python: /^\s*[<{]/ };

/** A node in a trie: the grammars whose opener agrees with the text that leads to it, ending in `code`. */
interface Prefix {
  readonly code: number;
  readonly grammars: readonly Grammar[];
  // A list, not a Map: nearly every node has one child.
  child: Prefix | undefined;
  readonly sibling: Prefix | undefined;
}

/** The chosen grammars, indexed by the text that can start their openers. */
export class GrammarSet {
  readonly unmarked: readonly Grammar[];
  private readonly root: Prefix;
  private prefixCount = 0;
  /** By character code: 0 not yet known, 1 starts no opener, 2 may start one. */
  private readonly firstCharacters = new Uint8Array(0x10000);

  constructor(chosen: readonly (string | Grammar)[]) {
    const picked = builtInGrammars.filter((grammar) => chosen.includes(grammar.id));
    const all = [...chosen.filter((grammar) => typeof grammar !== "string").map(streamable), ...picked];
    // Debris is what is left once no grammar reads a call.
    const isDebris = ({ body, open }: Grammar): number =>
      Number(body.type === "none" && !open.source.includes("(?<name>"));
    const marked = all.filter((grammar) => grammar.at !== "message").sort((a, b) => isDebris(a) - isDebris(b));
    this.root = { code: 0, grammars: marked, child: undefined, sibling: undefined };
    this.unmarked = all.filter((grammar) => grammar.at === "message");
  }

  mayStart(code: number): boolean {
    this.firstCharacters[code] ||= agreeing(this.root, String.fromCharCode(code)).length > 0 ? 2 : 1;
    return this.firstCharacters[code] === 2;
  }

  /** The marked grammars whose opener could be at this place. It may name too many, but never too few. */
  startingAt(text: string, start: number): readonly Grammar[] {
    if (!this.mayStart(text.charCodeAt(start))) return [];
    let prefix = this.root;
    const end = Math.min(text.length, start + LONGEST_PREFIX);
    for (let at = start; at < end && prefix.grammars.length > 0; at++) {
      const code = text.charCodeAt(at);
      let longer = prefix.child;
      while (longer && longer.code !== code) longer = longer.sibling;
      longer ??= this.extend(prefix, text.slice(start, at + 1));
      if (!longer) break;
      prefix = longer;
    }
    return prefix.grammars;
  }

  private extend(prefix: Prefix, text: string): Prefix | undefined {
    const code = text.charCodeAt(text.length - 1);
    const isWorthIt = code < ASCII || text.length === 1 || MARKER_SIGNS.has(code);
    if (this.prefixCount >= MOST_PREFIXES || !isWorthIt) return undefined;
    this.prefixCount++;
    prefix.child = { code, grammars: agreeing(prefix, text), child: undefined, sibling: prefix.child };
    return prefix.child;
  }
}

/** The scanner knows where a line starts, and a pattern that is matched against one chunk doesn't. */
function streamable(grammar: Grammar): Grammar {
  const { again, after } = grammar;
  const { pattern: open, startsLine } = unanchored(grammar.open);
  return {
    ...(startsLine && { at: "line" }),
    ...grammar,
    open,
    ...(again && { again: unanchored(again).pattern }),
    ...(after && { after: unanchored(after).pattern }),
  };
}

function agreeing({ grammars }: Prefix, text: string): Grammar[] {
  return grammars.filter(({ open, body }) => {
    const { partial } = compilePattern(open);
    partial.lastIndex = 0;
    return partial.test(text) && !NO_BODY[body.type]?.test(text.slice(partial.lastIndex));
  });
}

let builtIn: GrammarSet | undefined;

export function grammarSet(chosen: readonly (string | Grammar)[] | undefined): GrammarSet {
  if (chosen) return new GrammarSet(chosen);
  builtIn ??= new GrammarSet(builtInGrammars);
  return builtIn;
}
