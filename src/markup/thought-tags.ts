import { codeOf } from "./characters.js";
import { re, token } from "./patterns.js";

/** A tag that opens or closes a thought or a quotation. */
export interface AsideTag {
  readonly holds: "thought" | "quotation";
  /** What an opener and its closer have in common. */
  readonly name: string;
  readonly closes: boolean;
}

export const LONGEST_TAG = 64;

const THOUGHT_WORD =
  /think|thought|reason|reflect|scratch|monolog|analysis|deliberat|ponder|rationale|brainstorm|思考|思维/i;
const THOUGHT_NAME = /(?:\w+:)?(?:cot|plan|planning|draft|inner|internal)/;
const QUOTATION_NAME = /pre|code|blockquote|q|quote|quoted|quotation|cite|samp|kbd|tt|xmp|textarea|details|examples?/;
const QUOTATION_TAG = new RegExp(re`^.\/?${QUOTATION_NAME}.$`, "i");
const KNOWN_TAG = new RegExp(re`${THOUGHT_WORD}|^.\/?(?:${THOUGHT_NAME}|${QUOTATION_NAME}).$`, "i");

// `<mm:think>`, `</think:opensource>`, `◁/think▷`, `[/THINK]`, or the start of a tag with attributes.
const ELEMENT = /^[<[◁](?<slash>\/?)(?<name>[\p{L}_][\p{L}\d_:|.-]*)[>\]▷ ]$/u;
const SPECIAL_TOKEN = /^<[|｜].+[|｜]>$/;
const CLOSING_TOKEN = /\/|end|close|stop/i;
const BRACKETED_NAME = /^(?:THINK|quote|QUOTE|code|CODE)$/;

// Special tokens seldom pair by name, so any of them closes any other.
const OPENS_THOUGHT: AsideTag = { holds: "thought", name: "|", closes: false };
const CLOSES_THOUGHT: AsideTag = { ...OPENS_THOUGHT, closes: true };

/** Tags that their spelling doesn't give away. Those made of several tokens are here whole. */
const IRREGULAR = new Map<string, AsideTag>([
  ["<!--", { holds: "quotation", name: "--", closes: false }],
  ["-->", { holds: "quotation", name: "--", closes: true }],
  ["<|channel>thought", OPENS_THOUGHT],
  ["<|channel|>analysis<|message|>", OPENS_THOUGHT],
  ["<|open|>think<|sep|>", OPENS_THOUGHT],
  ["<|inner_prefix|>", OPENS_THOUGHT],
  ["<unused94>", OPENS_THOUGHT],
  ["<channel|>", CLOSES_THOUGHT],
  ["<|close|>think<|sep|>", CLOSES_THOUGHT],
  ["<|inner_suffix|>", CLOSES_THOUGHT],
  ["<unused95>", CLOSES_THOUGHT],
]);
const IRREGULAR_TAGS = [...IRREGULAR.keys()];

/** These end any kind of message, so they close a thought only if one is open. */
export const ENDS_MESSAGE = new Set([
  "<|end|>",
  "<|end_message|>",
  "<|start|>",
  "<|eom|>",
  "<|answer|>",
  "<|response|>",
  "<|content|>",
]);

const BRACKETED = /<[^<>\s]{1,62}[> ]|◁[^◁▷\s]{1,62}▷|\[[^[\]\s<]{1,62}\]/;
/** Matches whatever `tagOf` may know. */
export const ANY_TAG = new RegExp(re`${token(...IRREGULAR_TAGS)}|${BRACKETED}`, "g");

/** The irregular tags as a trie of character codes. A node with no children ends one. */
export type Spelling = Map<number, Spelling>;
export const IRREGULAR_SPELLINGS: Spelling = new Map();
for (const tag of IRREGULAR_TAGS) {
  let node = IRREGULAR_SPELLINGS;
  for (const code of [...tag].map(codeOf)) {
    const next: Spelling = node.get(code) ?? new Map();
    node.set(code, next);
    node = next;
  }
}

export function tagOf(text: string): AsideTag | undefined {
  const irregular = IRREGULAR.get(text);
  if (irregular) return irregular;
  if (!KNOWN_TAG.test(text)) return undefined;
  if (SPECIAL_TOKEN.test(text)) return CLOSING_TOKEN.test(text) ? CLOSES_THOUGHT : OPENS_THOUGHT;
  const { slash, name: written } = ELEMENT.exec(text)?.groups ?? {};
  if (written === undefined) return undefined;
  const closes = slash === "/";
  // A word in square brackets is more often a label or a link, which nothing closes.
  if (text.startsWith("[") && !closes && !(BRACKETED_NAME.test(written) && text.endsWith("]"))) return undefined;
  return { holds: QUOTATION_TAG.test(text) ? "quotation" : "thought", name: written.toLowerCase(), closes };
}
