import { re, token } from "../patterns.js";

/** A tag that opens or closes a thought or a quotation. */
export interface Tag {
  readonly holds: "thought" | "quotation";
  /** What an opener and its closer have in common. */
  readonly name: string;
  readonly closes: boolean;
}

export const LONGEST_TAG = 64;

const THOUGHT_WORD =
  /think|thought|reason|reflect|scratch|monolog|analysis|deliberat|ponder|rationale|brainstorm|思考|思维/i;
const THOUGHT_NAME = /^(?:\w+:)?(?:cot|plan|planning|draft|inner|internal)$/;
const QUOTATION_NAME = /^(?:pre|code|blockquote|q|quote|quoted|quotation|cite|samp|kbd|tt|xmp|textarea|examples?)$/;

// `<mm:think>`, `</think:opensource>`, `◁/think▷`, `[/THINK]`, or the start of a tag with attributes.
const ELEMENT = /^[<[◁](?<slash>\/?)(?<name>[\p{L}_][\p{L}\d_:|.-]*)[>\]▷ ]$/u;
const SPECIAL_TOKEN = /^<[|｜].+[|｜]>$/;
const CLOSING_TOKEN = /^<[|｜](?:\/|end|close)|(?:end|stop)[|｜]>$/i;
const BRACKETED_NAME = /^(?:THINK|quote|QUOTE|code|CODE)$/;

const thought = (name: string, closes: boolean): Tag => ({ holds: "thought", name, closes });
// Special tokens seldom pair by name, so any of them closes any other.
const [OPENS_THOUGHT, CLOSES_THOUGHT] = [thought("|", false), thought("|", true)];

/** Tags that their spelling doesn't give away. Those made of several tokens are here whole. */
const IRREGULAR = new Map<string, Tag>([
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
export const ENDS_MESSAGE = new Set(["<|end|>", "<|end_message|>", "<|start|>", "<|eom|>"]);

const BRACKETED = /<[^<>\s]{1,62}[> ]|◁[^◁▷\s]{1,62}▷|\[[^[\]\s<]{1,62}\]/;
/** Matches whatever `tagOf` may know. */
export const ANY_TAG = new RegExp(re`${token(...IRREGULAR_TAGS)}|${BRACKETED}`, "g");

export const isIrregular = (text: string): boolean => IRREGULAR.has(text);
export const startsIrregular = (text: string): boolean => IRREGULAR_TAGS.some((tag) => tag.startsWith(text));

export function tagOf(text: string): Tag | undefined {
  const irregular = IRREGULAR.get(text);
  if (irregular) return irregular;
  if (SPECIAL_TOKEN.test(text)) {
    if (!THOUGHT_WORD.test(text)) return undefined;
    return CLOSING_TOKEN.test(text) ? CLOSES_THOUGHT : OPENS_THOUGHT;
  }
  const { slash, name: written } = ELEMENT.exec(text)?.groups ?? {};
  if (written === undefined) return undefined;
  const closes = slash === "/";
  // A word in square brackets is more often a label or a link, which nothing closes.
  if (text.startsWith("[") && !closes && !(BRACKETED_NAME.test(written) && text.endsWith("]"))) return undefined;
  const name = written.toLowerCase();
  if (QUOTATION_NAME.test(name)) return { holds: "quotation", name, closes };
  return THOUGHT_WORD.test(name) || THOUGHT_NAME.test(name) ? thought(name, closes) : undefined;
}
