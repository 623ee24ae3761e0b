import { canonical, isRecord, type Json } from "../json/value.js";
import { type Demands, Document } from "./document.js";
import { type Bound, boundsIn } from "./keyword-bounds.js";
import {
  type ExtraKeys,
  extraKeysIn,
  namesIn,
  optionsIn,
  recordIn,
  schemaForItem,
  schemasForKey,
  tupleIn,
  typesIn,
} from "./keywords.js";
import { ANY, type Keywords, typeOf } from "./types.js";

export { ANY, ARRAY, FRACTION, NULL, NUMBER, OBJECT, STRING, TYPES, typeOf } from "./types.js";

const CONDITION = /^(?:not|if|contains|propertyNames|dependen\w+|unevaluated\w+)$/;
const MAX_ALTERNATIVES = 1000;

const shapes = new WeakMap<object, Shape>();

export function shapeOf(schema: unknown): Shape {
  if (!isRecord(schema)) return privateShape(schema === false ? false : {}, []);
  const shape = shapes.get(schema) ?? privateShape(schema, []);
  shapes.set(schema, shape);
  return shape;
}

/** The shape of a schema that asks for `more` as well. Nothing shares it, so what is waived in it holds for one call. */
export function privateShape(root: unknown, more: readonly unknown[]): Shape {
  return new Document<Shape>(recordIn(root), (document, demands) => new Shape(document, demands)).node([root, ...more]);
}

/** What a schema asks of one value, with `$ref` and `allOf` merged. Children and branches are built on first use. */
export class Shape {
  readonly types: number;
  /** The values that `enum` and `const` allow. */
  readonly options: readonly Json[] | undefined;
  readonly description: string;
  readonly declared: ReadonlySet<string>;
  readonly required: Set<string>;
  readonly extraKeys: ExtraKeys;
  /** OpenAPI's `nullable` beside a reference or a union. */
  readonly nullable: boolean;
  /** What keywords such as `minimum` ask of the value itself. */
  readonly bounds: readonly Bound[];
  /** The parts that hold a further schema for the same value, such as `not`. */
  readonly conditions: readonly Keywords[];
  /** The patterns that the value's keys are tested against. */
  readonly keyPatterns: readonly string[];
  /** Exactly one branch may match. */
  readonly exclusive: boolean;
  /** It says nothing about the value or its insides. */
  readonly isFree: boolean;
  readonly #parts: readonly Keywords[];
  readonly #children = new Map<string | number | undefined, Shape>();
  readonly #tupleLength: number;
  #waived: Set<string> | undefined;
  #expanded: readonly Shape[] | undefined;
  readonly #document: Document<Shape>;
  readonly #demands: Demands;

  constructor(document: Document<Shape>, demands: Demands) {
    this.#document = document;
    this.#demands = demands;
    const { parts, choices } = demands;
    this.#parts = parts;
    this.options = optionsIn(parts);
    const optionTypes = this.options?.reduce<number>((types, option) => types | typeOf(option), 0);
    this.types = parts.reduce((types, part) => types & typesIn(part), optionTypes ?? ANY);
    this.description = namesIn(parts.map((part) => part.description)).find(Boolean) ?? "";
    this.nullable = parts.some((part) => part.nullable === true && part.type === undefined);
    this.bounds = boundsIn(parts);
    this.conditions = parts.filter((part) => Object.keys(part).some((keyword) => CONDITION.test(keyword)));
    this.keyPatterns = parts.flatMap((part) => Object.keys(recordIn(part.patternProperties)));
    this.exclusive = choices[0]?.exclusive ?? false;
    this.isFree = parts.length === 0 && choices.length === 0;
    this.#tupleLength = parts.reduce((longest, part) => Math.max(longest, tupleIn(part).length), 0);
    this.required = new Set(parts.flatMap((part) => namesIn(part.required)));
    const listed = parts.flatMap((part) => Object.keys(recordIn(part.properties)));
    this.extraKeys = extraKeysIn(parts, listed.length > 0);
    // A closed object rejects a key that only a condition declares.
    const conditional = this.extraKeys === "closed" ? [] : document.conditionalKeys(this.conditions);
    this.declared = new Set([...listed, ...this.required, ...conditional]);
  }

  /** The members of the first union, each merged with everything else that this shape asks for. */
  get branches(): readonly Shape[] | undefined {
    if (this.#expanded || this.#demands.choices.length === 0) return this.#expanded;
    const [first, ...choices] = this.#demands.choices;
    const members = first?.members ?? [];
    const rest = { parts: this.#parts, choices, breadth: this.#demands.breadth * members.length };
    this.#expanded = members.map((member) => this.#document.node([member], rest));
    return this.#expanded;
  }

  /** The value that the tool uses when this one is left out. */
  get defaultValue(): unknown {
    return this.#parts.find((part) => "default" in part)?.default;
  }

  /** The schema as it was written, with `$ref` followed. Several parts come as one `allOf`. */
  get schema(): Keywords {
    return this.#parts.length > 1 ? { allOf: this.#parts } : (this.#parts[0] ?? {});
  }

  /** Lets a value pass whatever the keywords say. Only for a `privateShape` and its children. */
  waive(value: Json): void {
    for (const shape of [this, ...this.alternatives()]) {
      shape.#waived ??= new Set();
      shape.#waived.add(canonical(value));
    }
  }

  /** The value passes with no look at the keywords. */
  excuses(value: Json): boolean {
    return (value === null && this.nullable) || this.#waived?.has(canonical(value)) === true;
  }

  admits(types: number): boolean {
    return (this.types & types) !== 0;
  }

  /** The shape of a field. A key that one `allOf` member declares is not "additional" to the others. */
  field(key: string): Shape {
    const isDeclared = this.declared.has(key);
    // Undeclared keys share one entry, so that a model can't grow the cache.
    const slot = isDeclared ? key : undefined;
    const cacheable = isDeclared || this.keyPatterns.length === 0;
    const known = cacheable ? this.#children.get(slot) : undefined;
    if (known) return known;
    const isNamed = this.#parts.some((part) => Object.hasOwn(recordIn(part.properties), key));
    const shape = this.#document.node(this.#parts.flatMap((part) => schemasForKey(part, key, isNamed)));
    if (cacheable) this.#children.set(slot, shape);
    return shape;
  }

  item(index: number): Shape {
    const slot = Math.min(index, this.#tupleLength);
    const shape = this.#children.get(slot) ?? this.#document.node(this.#parts.map((part) => schemaForItem(part, slot)));
    this.#children.set(slot, shape);
    return shape;
  }

  /** The shape of a subschema from the same document. */
  related(schema: unknown): Shape {
    return this.#document.node([schema]);
  }

  /** What a subschema from the same document refers to. */
  target(part: Keywords): unknown {
    return this.#document.references.target(part);
  }

  /** This shape, or for a union every alternative in it. */
  alternatives(): readonly Shape[] {
    const found = new Set<Shape>([this]);
    for (const shape of found) {
      if (found.size < MAX_ALTERNATIVES) for (const branch of shape.branches ?? []) found.add(branch);
    }
    return [...found].filter((shape) => !shape.branches);
  }
}
