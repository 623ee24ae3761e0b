import { isEmpty, isObject } from "../../json/value.js";
import { isProse, type Role, roleOf, wordsOf } from "../../schema/roles.js";
import { ARRAY, typeOf } from "../../schema/shape.js";
import { isNullWord, type Rule } from "../values/rule.js";

// A list or object that didn't parse: it is damaged or cut off. `[id].tsx` and `[WIP] title` are ordinary text.
const BROKEN_CONTAINER = /^\s*(?:\{\s*(?:["']|\w+:|$)|\[(?![\w.-]{1,40}\][^,\]])|\(["'])/;
const SHELL_TEST = /^\[\[? (?:! )?-[a-zA-Z] [^,\n]{1,200} \]/;
// Lists in which one item has several words. Any other may have been sent as `"alice bob"`.
const COMMANDS = /\b(?:command|cmd|statement|querie)s$/;
const SENTENCES =
  /\b(?:message|prompt|note|comment|question|answer|task|todo|step|instruction|observation|fact|reason|sentence|paragraph|line|text|description)s$/;
// `"lint test"` is two tasks, and "Run tests" is one.
const TWO_PLAIN_WORDS = /^[a-z\d_-]+\s+[a-z\d_-]+$/;
// The commas in `*.{ts,js}` and `a{1,2}` are part of one pattern.
const BRACES = /\{[^{}]{0,200}\}/g;
const SEPARATOR = /[,;，、；]/;
const JOINER = /[|&]|\s(?:and|or|\+)\s/;
const ENDS_SENTENCE = /\p{L} [\p{L}\d']{1,40}[.?!]$/u;
// A file, an address, a pattern or a number, and not a word.
const TOKEN = /\w[.@/:=]\w|[*/]|^[.#@-]\w|\d/;
// Such words mean an empty list, and as an item they would say the opposite.
const NOTHING = /^\s*(?:none|null|nil|undefined|n\/a|nothing|unknown|-|)\.?\s*$/i;

export const wrapInList: Rule = {
  id: "wrap-in-list",
  advice: "Send an array, even for one value.",
  class: "keeps",
  on: "mismatch",
  fix({ value, shape, place, call }) {
    if (!shape.admits(ARRAY) || shape.admits(typeOf(value)) || isEmpty(value) || isNullWord(value)) return undefined;
    // In a list of lists, `[1, 2]` may be one row or two.
    if (typeof place?.key !== "string") return undefined;
    const isText = typeof value === "string" && !shape.item(0).options?.includes(value);
    if (isText && mayBeSeveral(value, roleOf(place.key, shape))) return undefined;
    if (isText && value.length < 64 && NOTHING.test(value) && !shape.item(0).options) return undefined;
    // An object with numbered keys, or round a list, is a list that lost its shape.
    if (isObject(value) && shape.item(0).declared.size === 0 && Object.keys(value).some((key) => /^\d+$/.test(key))) {
      return undefined;
    }
    const hasWords = isText && /\s/.test(value.trim());
    const isSure = !hasWords || (call.effect !== "destroy" && takesWords(place.key, value));
    return { value: [value], makesList: true, class: isSure ? "keeps" : "infers" };
  },
};

/** Whether a list holds commands or sentences, so that text with white space in it is one item. */
function takesWords(name: string, text: string): boolean {
  const words = wordsOf(name).join(" ");
  return COMMANDS.test(words) || (SENTENCES.test(words) && !TWO_PLAIN_WORDS.test(text));
}

function mayBeSeveral(text: string, role: Role): boolean {
  if (BROKEN_CONTAINER.test(text) && !(role === "command" && SHELL_TEST.test(text))) return true;
  const bare = text.replace(BRACES, "").trim();
  if (isListOfTokens(bare)) return true;
  if (isProse(role)) return false;
  if (text.includes("\n")) return true;
  if (role === "command") return false;
  if (role === "path" || role === "id") return /[\s|]/.test(bare) || SEPARATOR.test(bare);
  return !isSentence(bare, role) && listsThings(bare, role);
}

function listsThings(bare: string, role: Role): boolean {
  const words = bare.split(/\s+/);
  if (SEPARATOR.test(bare) || (words.length > 1 && words.every((word) => TOKEN.test(word)))) return true;
  // In a search, `a|b` and `cats and dogs` are one. So is a URL with `&` in it.
  return role !== "query" && JOINER.test(bare) && !/^https?:\S+$/.test(bare);
}

/** `lint,test` and `a.sh, b.sh` are lists in any field. `Hello, world` isn't. */
function isListOfTokens(text: string): boolean {
  const parts = text.split(",").map((part) => part.trim());
  if (parts.length < 2 || parts.some((part) => /\s/.test(part))) return false;
  return !/\s/.test(text) || parts.every((part) => TOKEN.test(part));
}

function isSentence(text: string, role: Role): boolean {
  if (role === "query") return text.split(SEPARATOR).some((part) => part.trim().split(/\s+/).length > 2);
  return /^\p{Lu}/u.test(text) && ENDS_SENTENCE.test(text);
}
