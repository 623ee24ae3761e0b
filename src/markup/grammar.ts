/**
 * One way of printing a call. Patterns are matched as text streams in, so they may not use backreferences,
 * lookbehind, or lookahead past one character, and their repeats should be bounded.
 */
export interface Grammar {
  /** The family. Several records may share one. */
  readonly id: string;
  /**
   * Everything before the body. It captures the tool's name as `name`, unless the body holds that.
   * An opener that starts with a letter or `>` counts only at the start of a line or a sentence.
   * One with `^` counts only at the start of a line.
   */
  readonly open: RegExp;
  readonly body: Body;
  /** Closers that may follow the body, any number of times. None is required. */
  readonly after?: RegExp;
  /** Stands in for `open` straight after a call in this grammar. */
  readonly again?: RegExp;
  /** `line`: only at the start of a line. `message`: there is no marker, so calls must be the whole message. */
  readonly at?: "line" | "message";
  /** The opener starts a code fence, which must close after the body. */
  readonly fenced?: boolean;
}

export type Body =
  | EnvelopeBody
  /** A JSON object of arguments. */
  | { readonly type: "json" }
  /** Python calls with keyword literals, in a list or one to a line. */
  | { readonly type: "python" }
  /** `{key: value}` or `(key: value)`. Strings are raw between delimiters, quoted, or bare. */
  | { readonly type: "braces"; readonly delimiter?: string }
  /** Nested elements, each tag preceded by `token`. The call ends at the closing tag of `root`. */
  | { readonly type: "elements"; readonly token: string; readonly root: string }
  /**
   * The opener is all there is: a call with no arguments, or with no `name`, debris to remove. `place` limits debris to
   * the start of the message (`first`), to where no prose follows it (`last`), or to the end of a message that has a
   * native call (`beside-call`).
   */
  | { readonly type: "none"; readonly place?: "first" | "last" | "beside-call" }
  | TagsBody;

/** JSON that holds name and arguments: alone, in a row, in a list, or under a `tool_calls` key. */
export interface EnvelopeBody {
  readonly type: "envelope";
  /** It must hold those two and little else. */
  readonly strict?: boolean;
  /** Its only key is the tool's name. */
  readonly nameIsKey?: boolean;
  /** The key of the tool's name. Default: `name`, `tool_name`, `tool` or `function`. */
  readonly nameKey?: string;
  /** The key of the arguments. Default: `arguments`, `parameters`, `args` or `input`. */
  readonly argumentsKey?: string;
}

/** Raw values between tags. */
export interface TagsBody {
  readonly type: "tags";
  /** Opens a value and captures `key`. A `type` capture of "string" or "true" means raw text, and any other JSON. */
  readonly key: RegExp;
  /** Closes a value, in at most 64 characters. It must repeat the opener's `key` or `prefix` if it captures them. */
  readonly valueEnd: RegExp;
  /** Closes the call. If it captures `name`, that must be the tool's. */
  readonly end: RegExp;
  /** Values stand on their own lines, and those two newlines are not data. */
  readonly framed?: boolean;
  readonly cdata?: boolean;
  /** Only keys that the tool declares open a value. */
  readonly declared?: boolean;
}
