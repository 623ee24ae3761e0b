import { type Dialect, ScalarReader } from "./scalars.js";
import { clashes, isObject, type Json, type JsonObject, setOwn } from "./value.js";

/**
 * Reads JSON as models write it. It never closes what was left open: a method answers `undefined`,
 * and `starved` then tells text that ended early from text that is wrong.
 */
export class JsonReader extends ScalarReader {
  tooDeep = false;
  /** An outermost object that lacks nothing but its last brace, after a closed object or list. */
  unclosed: JsonObject | undefined;

  private texts: Map<Json, string> | undefined;

  constructor(
    text: string,
    pos: number,
    readonly maxDepth: number,
    dialect: Dialect = {},
  ) {
    super(text, pos, dialect);
  }

  /** The text of each object and array, as it was sent. */
  get sources(): Map<Json, string> {
    this.texts ??= new Map();
    return this.texts;
  }

  value(depth = 0): Json | undefined {
    const char = this.skipBlank();
    const start = this.pos;
    const opensTuple = char === "(" && (this.dialect.python || depth > 0);
    if (char !== "{" && char !== "[" && !opensTuple) return this.scalar(char);
    if (depth >= this.maxDepth) {
      this.tooDeep = true;
      return undefined;
    }
    this.pos++;
    const value = this.container(char, depth + 1);
    if (value !== undefined) this.sources.set(value, this.text.slice(start, this.pos));
    return value;
  }

  private container(opener: string, depth: number): Json | undefined {
    if (opener === "{") return this.object(depth);
    if (opener === "[") return this.array(depth, "]");
    return this.dialect.python ? this.array(depth, ")") : this.tuple(depth);
  }

  /** Outside Python, parentheses make a list only of two or more literals. `(5)` may be a sum, or a debt. */
  private tuple(depth: number): Json | undefined {
    const words = this.bareWords.length;
    const items = this.array(depth, ")");
    this.liberties.add("python-literal");
    const isTuple = Array.isArray(items) && items.length > 1;
    return isTuple && this.bareWords.length === words ? items : undefined;
  }

  private object(depth: number): JsonObject | undefined {
    if (this.skipBlank() === "{") return this.doubledObject(depth);
    const object: JsonObject = {};
    while (!this.take("}")) {
      const key = this.key();
      if (key === undefined || this.skipBlank() !== ":") return undefined;
      this.pos++;
      const value = this.value(depth);
      // Of two values for one key, neither is plainly the one that was meant.
      if (value === undefined || clashes(object, key, value)) return undefined;
      setOwn(object, key, value);
      const end = this.pos;
      if (depth === 1 && this.endsAfter(value)) this.unclosed = object;
      if (!this.separator("}") && !this.lacksCommaBeforeKey(end)) return undefined;
    }
    return object;
  }

  private doubledObject(depth: number): JsonObject | undefined {
    this.liberties.add("extra-brace");
    const inner = this.value(depth) as JsonObject | undefined;
    return inner && this.skipBlank() === "}" && this.take("}") ? inner : undefined;
  }

  /** The text ends after a closed object or list. After a string, the last quote may be one inside it. */
  private endsAfter(value: Json): boolean {
    if (this.skipBlank() !== "") return false;
    return (Array.isArray(value) || isObject(value)) && !this.sawBareString && !this.liberties.has("comment");
  }

  /** A key follows the value that ended at `end`: one in quotes, or a bare one on a line of its own. */
  private lacksCommaBeforeKey(end: number): boolean {
    const startsKey = this.text.slice(end, this.pos).includes("\n") ? /["'\w]/ : /["']/;
    if (!startsKey.test(this.peek())) return false;
    this.liberties.add("missing-comma");
    this.sawLooseKey = true;
    return true;
  }

  private array(depth: number, closer: string): Json | undefined {
    const items: Json[] = [];
    this.skipBlank();
    while (!this.take(closer)) {
      const item = this.value(depth);
      if (item === undefined) return undefined;
      // In Python, `(x)` is x and only `(x,)` is a tuple.
      if (closer === ")" && items.length === 0 && this.skipBlank() === ")" && this.take(")")) return item;
      items.push(item);
      if (!this.separator(closer) && !this.separatesLoosely(item, closer)) return undefined;
    }
    return items;
  }

  /** Two objects or two lists need no comma, and an object may have a brace too many. `"a" "b"` may be one string. */
  private separatesLoosely(item: Json, closer: string): boolean {
    const next = this.peek();
    if ((next === "{" && isObject(item)) || (next === "[" && Array.isArray(item))) {
      this.liberties.add("missing-comma");
      return true;
    }
    if (!isObject(item) || !this.take("}")) return false;
    this.liberties.add("extra-brace");
    return this.separator(closer);
  }

  /** Reads up to the next member or to the closer. */
  separator(closer: string): boolean {
    if (this.skipBlank() === closer) return true;
    if (!this.take(",")) return false;
    if (this.skipBlank() === closer) this.liberties.add("trailing-comma");
    return true;
  }
}

/** Reads text that holds one value and nothing else. */
export function readWhole(text: string, maxDepth: number, dialect: Dialect): { value?: Json; reader: JsonReader } {
  // The line break shows that a last number is whole.
  const reader = new JsonReader(text.endsWith("]") || text.endsWith("}") ? text : `${text}\n`, 0, maxDepth, dialect);
  const value = reader.value();
  if (reader.needsRereading) return readWhole(text, maxDepth, { ...dialect, pathsAreLiteral: true });
  const rest = reader.text.slice(reader.pos);
  const isWhole = rest.trim() === "" || (dialect.spareBraces === true && /^[\s}]*$/.test(rest));
  return { value: isWhole ? value : undefined, reader };
}
