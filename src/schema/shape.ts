import { canonical, isRecord, type Json, numberOf, own } from "../json/value.js";
import { matchesPattern } from "./pattern.js";

type Keywords = Readonly<Record<string, unknown>>;
interface Choice {
  readonly members: readonly unknown[];
  readonly exclusive: boolean;
}

export const STRING = 1;
const INTEGER = 2;
export const NUMBER = 2 | 4;
const BOOLEAN = 8;
export const NULL = 16;
export const ARRAY = 32;
export const OBJECT = 64;
export const ANY = 127;
export const TYPES = new Map([
  ["string", STRING],
  ["number", NUMBER],
  ["integer", INTEGER],
  ["boolean", BOOLEAN],
  ["array", ARRAY],
  ["object", OBJECT],
  ["null", NULL],
]);

const NEVER: Keywords = { type: [] };
const BOUND = /^(?:min|max|exclusive|multipleOf$|pattern$|format$|uniqueItems$)/;
const CONDITION = /^(?:not|if|contains|propertyNames|dependen\w+)$/;

export function typeOf(value: Json): number {
  if (typeof value === "string") return STRING;
  if (typeof value === "boolean") return BOOLEAN;
  if (value === null) return NULL;
  if (Array.isArray(value)) return ARRAY;
  const number = numberOf(value);
  if (number === undefined) return OBJECT;
  return Number.isInteger(number) ? INTEGER : NUMBER & ~INTEGER;
}

const shapes = new WeakMap<object, Shape>();

export function shapeOf(schema: unknown): Shape {
  const root = isRecord(schema) ? schema : {};
  const shape = shapes.get(root) ?? new Document(root).shape([root]);
  shapes.set(root, shape);
  return shape;
}

/**
 * A schema that asks for `more` as well. It shares no Shape with the original, so what is waived in it
 * holds for one call only.
 */
export function privateSchema(schema: unknown, more: readonly unknown[]): object {
  const root = isRecord(schema) ? schema : {};
  const copy = { ...root };
  shapes.set(copy, new Document(root).shape([root, ...more]));
  return copy;
}

/** One JSON Schema. It hands out one Shape for each set of subschemas, which keeps a recursive schema finite. */
class Document {
  private readonly ids = new Map<unknown, number>();
  private readonly shapes = new Map<string, Shape>();

  constructor(private readonly root: Keywords) {}

  shape(schemas: readonly unknown[], inherited: readonly Keywords[] = [], open: readonly Choice[] = []): Shape {
    const parts = new Set(inherited);
    const choices = [...open];
    const queue = [...schemas];
    for (const schema of queue) {
      if (schema === false) parts.add(NEVER);
      if (!isRecord(schema) || parts.has(schema)) continue;
      parts.add(schema);
      if (typeof schema.$ref === "string") queue.push(this.resolve(schema.$ref));
      if (Array.isArray(schema.allOf)) queue.push(...schema.allOf);
      if (Array.isArray(schema.anyOf)) choices.push({ members: schema.anyOf, exclusive: false });
      if (Array.isArray(schema.oneOf)) choices.push({ members: schema.oneOf, exclusive: true });
    }
    // A bare reference adds nothing, so every use of a definition shares one Shape.
    const kept = [...parts].filter((part) => !("$ref" in part) || Object.keys(part).length > 1);
    const key = [...kept, ...choices.map((choice) => choice.members)].map((part) => this.idOf(part)).join();
    const shape = this.shapes.get(key) ?? new Shape(this, kept, choices);
    this.shapes.set(key, shape);
    return shape;
  }

  private idOf(part: unknown): number {
    if (!this.ids.has(part)) this.ids.set(part, this.ids.size);
    return this.ids.get(part) as number;
  }

  /** A reference that we can't follow counts as satisfied. */
  private resolve(ref: string): unknown {
    if (ref !== "#" && !ref.startsWith("#/")) return true;
    let target: unknown = this.root;
    for (const segment of ref.split("/").slice(1)) {
      const key = decodeSegment(segment);
      target = typeof target === "object" && target !== null ? own(target as Keywords, key) : undefined;
    }
    return target;
  }
}

/** What a schema asks of one value, with `$ref` and `allOf` merged. Children and branches are built on first use. */
export class Shape {
  readonly types: number = ANY;
  /** The values that `enum` and `const` allow. */
  readonly options: readonly Json[] | undefined;
  readonly description: string = "";
  readonly declared = new Set<string>();
  readonly required = new Set<string>();
  /** What an undeclared key is: an error, data in a record, welcome, or a surprise to the tool. */
  readonly extraKeys: "closed" | "record" | "open" | "unmentioned";
  /** OpenAPI's `nullable` beside a reference or a union. */
  readonly nullable: boolean = false;
  /** The parts that hold a keyword about one value, such as `minimum`. */
  readonly bounds: readonly Keywords[];
  /** The parts that hold a further schema for the same value, such as `not`. */
  readonly conditions: readonly Keywords[];
  /** Exactly one branch may match. */
  readonly exclusive: boolean;
  private readonly children = new Map<string | number | undefined, Shape>();
  private readonly patterned: boolean;
  private readonly tupleLength: number = 0;
  private waived: Set<string> | undefined;
  private expanded: readonly Shape[] | undefined;

  constructor(
    private readonly document: Document,
    private readonly parts: readonly Keywords[],
    private readonly choices: readonly Choice[],
  ) {
    for (const part of parts) {
      this.types &= declaredTypes(part);
      const options = ("const" in part ? [part.const] : part.enum) as Json[] | undefined;
      if (Array.isArray(options)) {
        const earlier = this.options && new Set(this.options.map((option) => JSON.stringify(option)));
        this.options = options.filter((option) => earlier?.has(JSON.stringify(option)) ?? true);
      }
      if (typeof part.description === "string") this.description ||= part.description;
      this.nullable ||= part.nullable === true && part.type === undefined;
      for (const key of Object.keys(recordIn(part.properties))) this.declared.add(key);
      for (const key of Array.isArray(part.required) ? part.required : [])
        if (typeof key === "string") this.required.add(key);
      this.tupleLength = Math.max(this.tupleLength, tupleOf(part).length);
    }
    for (const key of this.required) this.declared.add(key);
    if (this.options) this.types &= this.options.reduce<number>((types, option) => types | typeOf(option), 0);
    this.bounds = parts.filter((part) => Object.keys(part).some((keyword) => BOUND.test(keyword)));
    this.conditions = parts.filter((part) => Object.keys(part).some((keyword) => CONDITION.test(keyword)));
    this.patterned = parts.some((part) => isRecord(part.patternProperties));
    this.exclusive = choices[0]?.exclusive ?? false;
    this.extraKeys = this.patterned ? "record" : extraKeysOf(parts);
  }

  /** The members of the first union, each merged with everything else that this shape asks for. */
  get branches(): readonly Shape[] | undefined {
    if (this.choices.length === 0) return undefined;
    const [first, ...rest] = this.choices;
    this.expanded ??= first?.members.map((member) => this.document.shape([member], this.parts, rest));
    return this.expanded;
  }

  /** It says nothing about the value or its insides. */
  get isFree(): boolean {
    return this.parts.length === 0 && this.choices.length === 0;
  }

  /** Leaving the value out means the same as sending null. */
  get defaultsToNull(): boolean {
    return this.parts.some((part) => part.default === null);
  }

  /** The value that the tool uses when this one is left out. */
  get defaultValue(): unknown {
    return this.parts.find((part) => "default" in part)?.default;
  }

  /** The schema as it was written, with `$ref` followed. Several parts come as one `allOf`. */
  get schema(): Keywords {
    return this.parts.length > 1 ? { allOf: this.parts } : (this.parts[0] ?? {});
  }

  /** Lets a value pass whatever the keywords say. Only for the shapes of a `privateSchema`. */
  waive(value: Json): void {
    for (const shape of [this, ...this.alternatives()]) {
      shape.waived ??= new Set();
      shape.waived.add(canonical(value));
    }
  }

  /** The value passes with no look at the keywords. */
  excuses(value: Json): boolean {
    return (value === null && this.nullable) || this.waived?.has(canonical(value)) === true;
  }

  admits(types: number): boolean {
    return (this.types & types) !== 0;
  }

  /** The shape of a field. A key that one `allOf` member declares is not "additional" to the others. */
  field(key: string): Shape {
    const isDeclared = this.declared.has(key);
    // Undeclared keys share one entry, so that a model can't grow the cache.
    const slot = isDeclared ? key : undefined;
    const cacheable = isDeclared || !this.patterned;
    const known = cacheable ? this.children.get(slot) : undefined;
    if (known) return known;
    const named = this.parts.some((part) => Object.hasOwn(recordIn(part.properties), key));
    const shape = this.document.shape(this.parts.flatMap((part) => schemasForKey(part, key, named)));
    if (cacheable) this.children.set(slot, shape);
    return shape;
  }

  item(index: number): Shape {
    const slot = Math.min(index, this.tupleLength);
    const shape = this.children.get(slot) ?? this.document.shape(this.parts.map((part) => schemaForItem(part, slot)));
    this.children.set(slot, shape);
    return shape;
  }

  /** The shape of a subschema from the same document. */
  related(schema: unknown): Shape {
    return this.document.shape([schema]);
  }

  /** This shape, or for a union every alternative in it. */
  alternatives(): readonly Shape[] {
    const found = new Set<Shape>([this]);
    for (const shape of found) if (found.size < 1000) for (const branch of shape.branches ?? []) found.add(branch);
    return [...found].filter((shape) => !shape.branches);
  }
}

const recordIn = (value: unknown): Keywords => (isRecord(value) ? value : {});

function declaredTypes(part: Keywords): number {
  // zod-to-json-schema writes `undefined` as "not anything".
  if (isRecord(part.not) && Object.keys(part.not).length === 0) return 0;
  if (part.type === undefined) return ANY;
  const names = [part.type].flat().map((name) => (typeof name === "string" ? name.toLowerCase() : ""));
  const types = names.reduce<number>((all, name) => all | (TYPES.get(name) ?? ANY), 0);
  return part.nullable === true ? types | NULL : types;
}

function extraKeysOf(parts: readonly Keywords[]): Shape["extraKeys"] {
  const rules = parts.map((part) => part.additionalProperties).filter((rule) => rule !== undefined);
  if (rules.includes(false)) return "closed";
  const listsFields = parts.some((part) => Object.keys(recordIn(part.properties)).length > 0);
  if (!listsFields || rules.some((rule) => Object.keys(recordIn(rule)).length > 0)) return "record";
  return rules.length > 0 ? "open" : "unmentioned";
}

function schemasForKey(part: Keywords, key: string, named: boolean): unknown[] {
  const schemas = Object.entries(recordIn(part.patternProperties))
    .filter(([pattern]) => matchesPattern(pattern, key))
    .map(([, schema]) => schema);
  const declared = own(recordIn(part.properties), key);
  if (declared !== undefined) return [declared, ...schemas];
  return schemas.length > 0 || (named && part.additionalProperties === false) ? schemas : [part.additionalProperties];
}

function tupleOf(part: Keywords): readonly unknown[] {
  return Array.isArray(part.prefixItems) ? part.prefixItems : Array.isArray(part.items) ? part.items : [];
}

function schemaForItem(part: Keywords, index: number): unknown {
  return tupleOf(part)[index] ?? (Array.isArray(part.items) ? part.additionalItems : part.items);
}

function decodeSegment(segment: string): string {
  const key = segment.replaceAll("~1", "/").replaceAll("~0", "~");
  try {
    return decodeURIComponent(key);
  } catch {
    return key;
  }
}
