import { parseStrict } from "./value.js";

/** The ways in which text may depart from JSON. Each is also the id of a rule. */
export type Liberty =
  | "trailing-comma"
  | "missing-comma"
  | "comment"
  | "quotes"
  | "python-literal"
  | "control-character"
  | "escaped-space"
  | "escaped-quotes"
  | "invalid-escape"
  | "windows-path"
  | "extra-brace";

export interface Decoded {
  readonly text: string;
  readonly liberty?: Liberty;
  /** `JSON.parse` took it, so it has no raw control character. */
  readonly isJson?: boolean;
}

const SIMPLE: Record<string, string> = { n: "\n", t: "\t", r: "\r", b: "\b", f: "\f", "/": "/", "\\": "\\", '"': '"' };
// `\a`, `\v` and `\1` are left out: in a tool call they are a path or a backreference, not a control character.
const PYTHON: Record<string, string> = { ...SIMPLE, "/": "\\/", "'": "'", "\n": "" };
const JSON_ESCAPE = /\\(u[\da-fA-F]{4}|[\s\S])/g;
const PYTHON_ESCAPE = /\\(u[\da-fA-F]{4}|x[\da-fA-F]{2}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|0[0-7]{0,2}|[\s\S])/g;

const ROOTED_PATH = /^(?:[a-zA-Z]:|\.{1,2}|~|%\w+%|\\{1,3}(?!u[\da-fA-F]{4})\w[\w.$-]+)\\[^"<>|\n\r\t]*$/;
// An escape that was probably meant as one. A whole segment of digits, such as `\u1234\`, is a user's folder.
const ESCAPE_IN_PATH = /(?<!\\)\\(?:'|u(?!\d{4,20}(?:\\|$))[\da-fA-F]{4})/;
const DRIVE_TOKEN = /\b[a-zA-Z]:\\(?:[^\s"\\]|\\[^\s"]){0,260}/g;
const PATH_FIELD = /(?:path|file|filename|dir|directory|folder|cwd)s?$/i;
const TEXT_FIELD =
  /(?:content|text|body|code|script|string|str|message|description|prompt|note|comment|patch|diff)s?$/i;
// A tab or return that starts a word, or a LaTeX command that starts with n.
const WORD_OR_CONTROL = /(?<!\\[nt])\\[tr][a-z]|\\n(?:eq?|u|ot|abla|ewline|onumber|otin)\b/;

// What follows the backslash in a regex's `\d` or `\.`, and not in a word such as `\pi` or `\utils`.
const REGEX_ESCAPE = /^(?:[^a-zA-Z]|[dDsSwWB](?![a-z]{2}))/;
// JSON and the text itself would each write these. A doubled backslash before a letter or a regex sign is JSON's.
const EITHER_ESCAPE = /^(?:\/|\\(?![\w.()[\]{}+*?|$^]))/;

export interface StringContext {
  readonly python: boolean;
  /** The key that the string is the value of. */
  readonly field: string;
  /** Another string in the same input has shown that backslashes were not escaped. */
  readonly pathsAreLiteral: boolean;
}

interface Unescaped {
  readonly text: string;
  /** The first three characters of each unknown escape. */
  readonly invalid: readonly string[];
  /** It has `\n`, `\r` or `\t`. */
  readonly hasBreak: boolean;
  /** It has a sound escape that the text may have meant literally, such as `\/`. */
  readonly hasEither: boolean;
  /** It has a sound escape that may be a separator and the start of a name, such as the `\n` of `a\new`. */
  readonly hasSeparator: boolean;
}

/** Decodes the inside of a quoted string. Nothing comes back when its backslashes have two readings. */
export function decodeString(raw: string, context: StringContext): Decoded | undefined {
  const read = unescaped(raw, context.python, "");
  const isRooted = ROOTED_PATH.test(raw) && !(read.hasBreak && TEXT_FIELD.test(context.field));
  if (read.invalid.length === 0) return decodeSound(raw, read, isRooted, context);
  if (isRooted || (PATH_FIELD.test(context.field) && !/["\n]/.test(raw))) return decodePath(raw);
  // `it\'s` is an apostrophe in prose and a real backslash in a shell command.
  if (read.hasEither || read.invalid.some((code) => code.startsWith("'"))) return undefined;
  return raw.search(DRIVE_TOKEN) >= 0 ? decodeTextWithPath(raw, read, context) : decodeRegex(raw, read, context);
}

/** Every escape is sound, which settles it unless something else shows that backslashes were meant literally. */
function decodeSound(raw: string, read: Unescaped, isRooted: boolean, context: StringContext): Decoded | undefined {
  const { python, field, pathsAreLiteral } = context;
  const isDrivePath = isRooted && /^[a-zA-Z]:\\[^\\]/.test(raw);
  if (isDrivePath && pathsAreLiteral) return decodePath(raw);
  // JSON settles what `"C:\temp"` means. Python's quotes have no such authority here.
  if (isDrivePath && python) return undefined;
  return pathsAreLiteral && read.hasSeparator && !TEXT_FIELD.test(field) ? undefined : { text: read.text };
}

function decodePath(raw: string): Decoded | undefined {
  return ESCAPE_IN_PATH.test(raw) ? undefined : { text: literalPath(raw), liberty: "windows-path" };
}

function decodeTextWithPath(raw: string, read: Unescaped, { python, field }: StringContext): Decoded | undefined {
  // In `cd C:\work\nnpm test`, the path may end at a line break.
  const mayBreak = TEXT_FIELD.test(field) || /\\[nrt]/.test(raw.replace(DRIVE_TOKEN, "")) || /\\n\w{1,40} /.test(raw);
  if (read.hasBreak && mayBreak) return undefined;
  return { text: unescaped(raw, python, "nrtbf").text, liberty: "windows-path" };
}

function decodeRegex(raw: string, read: Unescaped, { python }: StringContext): Decoded | undefined {
  // Beside a regex's `\d` or `\.`, `\n` is a line break. Beside `\pi` or `\utils`, it may start another such word.
  const isRegexLike = read.invalid.every((code) => REGEX_ESCAPE.test(code));
  if (read.hasBreak && (!isRegexLike || WORD_OR_CONTROL.test(raw))) return undefined;
  // There, `\b` is a word boundary and never a backspace.
  return { text: unescaped(raw, python, "bf").text, liberty: "invalid-escape" };
}

/** `keep` lists the escapes to leave as they are. */
function unescaped(raw: string, python: boolean, keep: string): Unescaped {
  const [escapes, table] = python ? [PYTHON_ESCAPE, PYTHON] : [JSON_ESCAPE, SIMPLE];
  const invalid: string[] = [];
  const seen = { hasBreak: false, hasEither: false, hasSeparator: false };
  const text = raw.replace(escapes, (whole: string, code: string, at: number) => {
    if (python && code.startsWith("0")) return String.fromCharCode(Number.parseInt(code, 8));
    if (code.length > 1) return String.fromCodePoint(Number.parseInt(code.slice(1), 16));
    const ahead = raw.slice(at + 1, at + 4);
    seen.hasBreak ||= "nrt".includes(code);
    seen.hasEither ||= !python && EITHER_ESCAPE.test(ahead);
    seen.hasSeparator ||= /^[nrtbf][\w.]/.test(ahead);
    if (!(code in table)) invalid.push(ahead);
    return keep.includes(code) ? whole : (table[code] ?? whole);
  });
  return { text, invalid, ...seen };
}

/** Decodes the inside of `\"…\"`, a string that was escaped once too often. */
export function decodeTwice(raw: string): string | undefined {
  // If only its quotes were escaped, `C:\\new` has no line break in it.
  if (/\b[a-zA-Z]:\\\\[^\\]/.test(raw)) return undefined;
  const once = parseStrict(`"${raw}"`);
  return typeof once === "string" ? (parseStrict(`"${once}"`) as string | undefined) : undefined;
}

/** A doubled separator inside a path was escaped after all. Two at the start name a network share. */
function literalPath(raw: string): string {
  return raw.replace(/\\+/g, (run: string, at: number) => (at === 0 && run.length > 1 ? "\\\\" : "\\"));
}
