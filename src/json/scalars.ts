import { type Decoded, decodeString, decodeTwice } from "./escapes.js";
import { Lexer } from "./lexer.js";
import { Digits, isUnsafeInteger, type Json, parseStrict } from "./value.js";

export interface Dialect {
  /** Accept strings with no quotes. Elsewhere a bare word is a variable, and no value. */
  readonly bareStrings?: boolean;
  /** Python's escapes, tuples, and raw and triple-quoted strings. */
  readonly python?: boolean;
  /** A token that quotes raw strings. */
  readonly delimiter?: string;
  /** The text was itself a string, so an integer too long for a number must not become one. */
  readonly quoted?: boolean;
  /** Closing braces may follow the whole value. */
  readonly spareBraces?: boolean;
  /** Another string has shown that backslashes were not escaped. */
  readonly pathsAreLiteral?: boolean;
}

const CLOSING_QUOTE: Record<string, string> = { '"': '"', "'": "'", "“": "”", "”": "”", "‘": "’" };
const JSON_WORDS = new Map<string, Json>([
  ["true", true],
  ["false", false],
  ["null", null],
]);
export const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;
const TOKEN = /[\w.+-]*/y;
const BARE_KEY = /[\p{L}\p{N}_$.-]*/uy;
const BARE_STRING = /[^,}\]\n\r]*/y;
// Signs that unquoted text is an expression, a comment, or two values run together.
const NOT_A_BARE_STRING = [
  /["'“”‘’`{[(<]/,
  /:\s|\s(?:[+#]|\/[/*])/,
  /\.\.\.|…|\\[nrt]$/,
  // Each may be a word for nothing, or a value.
  /^(?:undefined|NaN|-?Infinity|nil|none|)$/i,
];
const ESCAPED_QUOTE = '\\"';
const ESCAPED_CONTROL = /(?<!\\)(?:\\\\)*\\[nrtbf]/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON forbids them inside strings
const CONTROL = /[\x00-\x1f]/;

/** Reads keys, strings, numbers and words as models write them. `JsonReader` adds objects and lists. */
export class ScalarReader extends Lexer {
  sawBareString = false;
  /** The strings that had no quotes. Each may be the name of a variable. */
  readonly bareWords: string[] = [];
  /** A key had no comma or no quote before it, so it may be text inside a string with unescaped quotes. */
  sawLooseKey = false;

  private sawBareBackslash = false;
  private sawRawBreak = false;
  /** The strings with escapes, as they were written. Few inputs have a raw line break, so few need them searched. */
  private readonly escaped: string[] = [];
  private field: string | undefined;

  constructor(
    text: string,
    pos: number,
    public dialect: Dialect,
  ) {
    super(text, pos);
  }

  /** A string showed that backslashes were not escaped, which casts doubt on those that were read before it. */
  get needsRereading(): boolean {
    return this.sawBareBackslash && !this.dialect.pathsAreLiteral;
  }

  /** Raw line breaks show that text was not escaped, so a `\n` beside them may be source code. */
  get mixesEscapes(): boolean {
    return this.sawRawBreak && this.escaped.some((raw) => ESCAPED_CONTROL.test(raw));
  }

  /** What was read is only the likely meaning. A comment, for one, may limit a call or take it back. */
  get isInferred(): boolean {
    return this.mixesEscapes || this.liberties.has("comment");
  }

  key(): string | undefined {
    const char = this.skipBlank();
    this.field = this.startsString(char) ? this.string(char) : this.bareKey();
    return this.field;
  }

  startsString(char: string): boolean {
    if (char === '"' || char in CLOSING_QUOTE) return true;
    const start = this.pos;
    const { delimiter, python } = this.dialect;
    const found =
      (char === "\\" && this.take(ESCAPED_QUOTE)) ||
      (delimiter && this.take(delimiter)) ||
      (python && (this.take('r"') || this.take("r'")));
    this.pos = start;
    return found === true;
  }

  protected scalar(first: string): Json | undefined {
    return this.startsString(first) ? this.string(first) : this.word();
  }

  /** A key with no quotes, or with only its closing one. */
  private bareKey(): string | undefined {
    this.liberties.add("quotes");
    const key = this.run(BARE_KEY);
    if (key === "") return undefined;
    if (this.take('":')) {
      this.pos--;
      this.sawLooseKey = true;
    }
    return key;
  }

  private word(): Json | undefined {
    const start = this.pos;
    const token = this.run(TOKEN);
    const literal = token === "None" ? null : JSON_WORDS.get(token.toLowerCase());
    // Digits at the very end may be the start of a longer number.
    const isNumber = literal === undefined && NUMBER.test(token) && this.pos < this.text.length;
    if (literal === undefined && !isNumber) return this.bareString(start);

    const end = this.pos;
    const next = this.skipBlank();
    const gap = this.text.slice(end, this.pos);
    const endsMember = /^[,}\])"']?$/.test(next) || (gap.includes("\n") && /\w/.test(next));
    // A comment that doesn't end the member leaves no reading, and scanning it again would be quadratic.
    if (!endsMember) return /\S/.test(gap) ? undefined : this.bareString(start);
    this.pos = end;
    if (isNumber) return readNumber(token, this.dialect.quoted === true);
    if (!JSON_WORDS.has(token)) this.liberties.add("python-literal");
    return literal;
  }

  private bareString(start: number): string | undefined {
    if (!this.dialect.bareStrings) return undefined;
    this.pos = start;
    const text = this.run(BARE_STRING).trim();
    if (this.pos === this.text.length || NOT_A_BARE_STRING.some((sign) => sign.test(text))) return undefined;
    this.liberties.add("quotes");
    this.sawBareString = true;
    this.bareWords.push(text);
    return text;
  }

  private string(first: string): string | undefined {
    const { delimiter, python } = this.dialect;
    if (delimiter && this.take(delimiter)) return this.until(delimiter, false);
    if (first === "\\") return this.escapedString();
    const isRaw = first === "r" && this.take("r");
    const opener = this.peek();
    const triple = python && this.take(opener.repeat(3));
    if (!triple) this.pos++;
    const raw = this.until(triple ? opener.repeat(3) : (CLOSING_QUOTE[opener] as string), true);
    return raw === undefined || isRaw ? raw : this.decode(raw, opener);
  }

  private decode(raw: string, opener: string): string | undefined {
    if (opener !== '"') this.liberties.add("quotes");
    const decoded: Decoded | undefined = raw.includes("\\") ? this.unescape(raw, opener) : { text: raw };
    if (!decoded?.isJson && CONTROL.test(raw)) {
      this.liberties.add("control-character");
      this.sawRawBreak ||= raw.includes("\n");
    }
    if (!decoded?.liberty) return decoded?.text;
    this.liberties.add(decoded.liberty);
    this.sawBareBackslash = true;
    return decoded.text;
  }

  private unescape(raw: string, opener: string): Decoded | undefined {
    const { pathsAreLiteral = false } = this.dialect;
    const python = this.dialect.python === true || opener === "'";
    const mayBeJson = opener === '"' && !python && !pathsAreLiteral;
    const strict = mayBeJson ? parseStrict(this.text.slice(this.pos - raw.length - 2, this.pos)) : undefined;
    const field = this.field?.slice(-16) ?? "";
    const decoded: Decoded | undefined =
      typeof strict === "string"
        ? { text: strict, isJson: true }
        : decodeString(raw, { python, field, pathsAreLiteral });
    if (decoded?.liberty !== "windows-path") this.escaped.push(raw);
    return decoded;
  }

  /** Reads `\"…\"`. A quote inside it has three backslashes before it, and the closer has one. */
  private escapedString(): string | undefined {
    this.take(ESCAPED_QUOTE);
    this.liberties.add("escaped-quotes");
    const start = this.pos;
    for (let part = this.until('"', false); part !== undefined; part = this.until('"', false)) {
      let backslashes = 0;
      while (part[part.length - 1 - backslashes] === "\\") backslashes++;
      if (backslashes % 4 === 1) return decodeTwice(this.text.slice(start, this.pos - ESCAPED_QUOTE.length));
      if (backslashes % 2 === 0) break;
    }
    return undefined;
  }
}

function readNumber(text: string, quoted: boolean): number | Digits {
  const number = Number(text);
  const unsafe = isUnsafeInteger(text);
  return String(number) === text && !unsafe ? number : new Digits(text, quoted && (unsafe || !Number.isFinite(number)));
}
