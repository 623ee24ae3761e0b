import { isEmpty, isObject } from "../../json/value.js";
import { fieldName } from "../../schema/place.js";
import { fold, isProse, type Role, roleOf, wordsOf } from "../../schema/roles.js";
import { ARRAY, typeOf } from "../../schema/shape.js";
import { isNullWord, type Rule } from "../values/rule.js";

// A list or object that didn't parse: it is damaged or cut off. `[id].tsx` and `[WIP] title` are ordinary text.
const BROKEN_CONTAINER = /^\s*(?:\{\s*(?:["']|\w+:|$)|\[(?![\w.-]{1,40}\][^,\]])|\(["'])/;
const SHELL_TEST = /^\[\[? (?:! )?-[a-zA-Z] [^,\n]{1,200} \]/;
const ARGUMENT_VECTOR = /^(?:command|cmd|args|argv|arguments|flags)$/i;
// Things whose names have no spaces, unlike labels or cities.
const ONE_WORD_EACH =
  /(?:packages|dependencies|modules|branches|scopes|permissions|roles|users|usernames|hosts|tables|services)$/i;
// What a call must leave alone. If two names were taken for one, it would act on both.
const SPARED = /(?:^|_)(?:keep|except|exclude|ignore|skip|preserve|retain|protect)(?:e?d|s)?(?:_|$)/;
// Things whose names have no slash, unlike branches or packages. `roles/editor` is one name.
const NO_SLASH = /(?:roles|permissions|users|usernames|tables|environments)$/i;
const SLASHED_WORDS = /^(?!roles\/)[a-z_-]+(?: ?\/ ?[a-z_-]+)+$/i;
const LOWER_CASE_WORDS = /^[a-z\d_-]+(?: +[a-z\d_-]+)+$/;
// The commas in `*.{ts,js}` and `a{1,2}` are part of one pattern.
const BRACES = /\{[^{}]{0,200}\}/g;
const SEPARATOR = /[,;，、；]/;
const JOINER = /[|&]|\s(?:and|or|\+)\s/;
const LITTLE_WORD = /\s(?:the|an?|to|of|in|for|is|it|then)\s/;
const ENDS_SENTENCE = /\p{L} [\p{L}\d']{1,40}[.?!]$/u;
const JOINS_CLAUSES = /, (?:then|but|so|which|because|please) /;
const SEARCH = /(?:query|queries|search|searches)$/i;
// A file, an address, a pattern or a number, and not a word.
const TOKEN = /\w[.@/:=]\w|[*/]|^[.#@-]\w|\d/;
// Such words mean an empty list, and as an item they would say the opposite.
const NOTHING =
  /^\s*(?:none|null|nil|undefined|n\/a|nothing|unknown|not (?:applicable|available|specified|provided|mentioned|found)|-|)\.?\s*$/i;
const NONE_FOUND =
  /^(?:no [\w ]{1,40}|none) (?:found|detected|mentioned|specified|provided|identified|listed|reported)\.?$/i;

export const wrapInList: Rule = {
  id: "wrap-in-list",
  advice: "Send an array, even for one value.",
  class: "keeps",
  on: "mismatch",
  fix({ value, shape, place }) {
    if (!shape.admits(ARRAY) || shape.admits(typeOf(value)) || isEmpty(value) || isNullWord(value)) return undefined;
    // In a list of lists, `[1, 2]` may be one row or two.
    if (typeof place?.key !== "string") return undefined;
    if (typeof value === "string" && mayBeSeveral(value, fieldName(place), roleOf(place.key, shape))) return undefined;
    if (typeof value === "string" && meansNoItems(value, place.key) && !shape.item(0).options) return undefined;
    // An object with numbered keys, or round a list, is a list that lost its shape.
    if (isObject(value) && shape.item(0).declared.size === 0 && Object.keys(value).some((key) => /^\d+$/.test(key))) {
      return undefined;
    }
    return { value: [value] };
  },
};

function meansNoItems(text: string, name: string): boolean {
  if (text.length > 64) return false;
  return NOTHING.test(text) || NONE_FOUND.test(text) || fold(text) === fold(`no ${name}`);
}

function mayBeSeveral(text: string, name: string, role: Role): boolean {
  if (BROKEN_CONTAINER.test(text) && !(role === "command" && SHELL_TEST.test(text))) return true;
  const bare = text.replace(BRACES, "").trim();
  if (isListOfTokens(bare)) return true;
  if (isProse(role)) return false;
  // `ls -la` for an argument vector is two items.
  if (ARGUMENT_VECTOR.test(name)) return /\s/.test(text);
  if (text.includes("\n")) return true;
  if (role === "command") return false;
  if (role === "path" || role === "id") return /[\s|]/.test(bare) || SEPARATOR.test(bare);
  return listsNames(bare, name) || (!isSentence(bare, name) && listsThings(bare, role));
}

/** The field's name shows that plain words in it are several items. */
function listsNames(bare: string, name: string): boolean {
  if (NO_SLASH.test(name) && SLASHED_WORDS.test(bare)) return true;
  return LOWER_CASE_WORDS.test(bare) && (ONE_WORD_EACH.test(name) || SPARED.test(wordsOf(name).join("_")));
}

function listsThings(bare: string, role: Role): boolean {
  const words = bare.split(/\s+/);
  if (SEPARATOR.test(bare) || (words.length > 1 && words.every((word) => TOKEN.test(word)))) return true;
  // In a search, `a|b` and `cats and dogs` are one. So is a URL with `&` in it.
  return role !== "query" && JOINER.test(bare) && !LITTLE_WORD.test(bare) && !/^https?:\S+$/.test(bare);
}

/** `lint,test` and `a.sh, b.sh` are lists in any field. `Hello, world` isn't. */
function isListOfTokens(text: string): boolean {
  const parts = text.split(",").map((part) => part.trim());
  if (parts.length < 2 || parts.some((part) => /\s/.test(part))) return false;
  return !/\s/.test(text) || parts.every((part) => TOKEN.test(part));
}

function isSentence(text: string, name: string): boolean {
  if (SEARCH.test(name)) return text.split(SEPARATOR).some((part) => part.trim().split(/\s+/).length > 2);
  return JOINS_CLAUSES.test(text) || (/^\p{Lu}/u.test(text) && ENDS_SENTENCE.test(text));
}
