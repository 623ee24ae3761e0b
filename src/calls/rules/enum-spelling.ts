import { convert, type Rule } from "../values/rule.js";

const MAX_LENGTH = 200;
const QUOTED = /^(["'`])(.+)\1$/;
// A lone `^` before a digit is a version range, and a lone `$` after one is a price.
const ANCHORED = /^\^(.+)\$$|^\^(\D.*)$|^(.*\D)\$$/;

// Options whose case is their meaning.
const FLAG = /^[-+/%\\]\p{L}{1,3}$/u;
const LONE_LETTERS = /^(?!.*\p{L}[\p{L}\d])/u;
const UNIT = /^[\d. ]*(?:[kmgt]i?b(?:it)?(?:ps|\/s)?|m(?:s|m|g|l|w|wh|ah|v|hz|pa))$/i;
const DATE_FORMAT = /\b(?:yy|yyyy|dd|hh)[-/:. ]mm\b|\bmm[-/:. ](?:dd|ss|yy)/i;
const CASE_MATTERS = [FLAG, LONE_LETTERS, UNIT, DATE_FORMAT];

// Beside `UTC+1`, in a time zone, or after a separator, the `-` before a digit is a sign.
const SIGNED = /\+\d|(?:utc|gmt|[\s_-])-\d/i;
// Only separators beside a letter go: a leading `-` reverses a sort, and `1-2` is not `12`.
const SEPARATOR = /(?<=\p{L})[\s_-]+(?=[\p{L}\d])|(?<=\d)[\s_-]+(?=\p{L})/gu;

export const enumSpelling: Rule = {
  id: "enum-spelling",
  advice: "Write enum values exactly as the schema lists them.",
  class: "keeps",
  on: "mismatch",
  fix({ value, shape }) {
    if (!shape.options || (typeof value !== "string" && typeof value !== "boolean")) return undefined;
    const sent = String(value);
    if (sent.length > MAX_LENGTH) return undefined;
    const bare = sent.trim().replace(QUOTED, "$2").replace(ANCHORED, "$1$2$3");
    if (shape.options.includes(bare)) return convert(value, bare);

    const options = shape.options.filter((option) => typeof option === "string");
    const hasSigns = [bare, ...options].some((text) => SIGNED.test(text));
    const joined = (text: string): string => (hasSigns ? text.replace(/-(?=\d)/g, "−") : text).replace(SEPARATOR, "");
    const folded = joined(bare).toLowerCase();
    const [match, rival] = options.filter((option) => joined(option).toLowerCase() === folded);
    if (match === undefined || rival !== undefined) return undefined;
    const changesCase = joined(match) !== joined(bare);
    return changesCase && CASE_MATTERS.some((pattern) => pattern.test(match)) ? undefined : convert(value, match);
  },
};
