import { isRecord } from "../json/value.js";
import { dependenciesIn, listIn, namesIn, recordIn } from "./keywords.js";
import { References } from "./references.js";
import type { Keywords } from "./types.js";

/** An `anyOf`, or a `oneOf`, which is exclusive. */
export interface Choice {
  readonly members: readonly unknown[];
  readonly exclusive: boolean;
}

/** All that is asked of one value: every part, and one member of each choice. */
export interface Demands {
  readonly parts: readonly Keywords[];
  readonly choices: readonly Choice[];
  /** The product of the sizes of the unions that this lies in. */
  readonly breadth: number;
}

const NEVER: Keywords = { type: [] };
const NO_DEMANDS: Demands = { parts: [], choices: [], breadth: 1 };

// Each combination of members becomes a shape. Past these limits a union is still checked, as a condition,
// but nothing inside it is repaired.
const MAX_COMBINATIONS_SIDE_BY_SIDE = 32;
const MAX_BREADTH = 1024;

/** One JSON Schema. It builds one node for each set of subschemas, which keeps a recursive schema finite. */
export class Document<Node> {
  readonly references: References;
  readonly #ids = new Map<unknown, number>();
  readonly #nodes = new Map<string, Node>();
  readonly #asConditions = new Map<unknown, Keywords>();
  readonly #build: (document: Document<Node>, demands: Demands) => Node;

  constructor(root: Keywords, build: (document: Document<Node>, demands: Demands) => Node) {
    this.#build = build;
    this.references = new References(root);
  }

  /** The node for a value that must meet these schemas, with `$ref` and `allOf` merged, on top of `inherited`. */
  node(schemas: readonly unknown[], inherited: Demands = NO_DEMANDS): Node {
    const parts = new Set(inherited.parts);
    const choices = [...inherited.choices];
    const queue = [...schemas];
    for (const schema of queue) {
      if (schema === false) parts.add(NEVER);
      if (!isRecord(schema) || parts.has(schema)) continue;
      parts.add(schema);
      queue.push(this.references.target(schema), ...listIn(schema.allOf));
      if (Array.isArray(schema.anyOf)) choices.push({ members: schema.anyOf, exclusive: false });
      if (Array.isArray(schema.oneOf)) choices.push({ members: schema.oneOf, exclusive: true });
    }
    for (const choice of choices.splice(affordable(choices, inherited.breadth))) parts.add(this.#asCondition(choice));
    // A bare reference adds nothing, so every use of a definition shares one node.
    const kept = [...parts].filter((part) => !("$ref" in part) || Object.keys(part).length > 1);
    const key = [...kept, ...choices.map((choice) => choice.members)].map((part) => this.#idOf(part)).join();
    const node = this.#nodes.get(key) ?? this.#build(this, { parts: kept, choices, breadth: inherited.breadth });
    this.#nodes.set(key, node);
    return node;
  }

  /** The keys that the conditions in these parts name, such as a field that only a `then` declares. */
  conditionalKeys(parts: readonly Keywords[]): string[] {
    const reached = new Set(parts.flatMap(conditionalSchemas));
    const keys = parts.flatMap(dependentKeys);
    for (const schema of reached) {
      if (!isRecord(schema)) continue;
      keys.push(...Object.keys(recordIn(schema.properties)), ...namesIn(schema.required), ...dependentKeys(schema));
      const members = [schema.allOf, schema.anyOf, schema.oneOf].flatMap(listIn);
      for (const inner of [this.references.target(schema), ...members, ...conditionalSchemas(schema)])
        reached.add(inner);
    }
    return keys;
  }

  #asCondition({ members, exclusive }: Choice): Keywords {
    const union = { [exclusive ? "oneOf" : "anyOf"]: members };
    const condition = this.#asConditions.get(members) ?? { if: false, else: union };
    this.#asConditions.set(members, condition);
    return condition;
  }

  #idOf(part: unknown): number {
    if (!this.#ids.has(part)) this.#ids.set(part, this.#ids.size);
    return this.#ids.get(part) as number;
  }
}

/** How many of the choices, from the first on, can be multiplied out. */
function affordable(choices: readonly Choice[], breadth: number): number {
  if (breadth > MAX_BREADTH) return 0;
  let combinations = 1;
  for (const [at, { members }] of choices.entries()) {
    combinations *= members.length;
    if (at > 0 && combinations > MAX_COMBINATIONS_SIDE_BY_SIDE) return at;
  }
  return choices.length;
}

function conditionalSchemas(part: Keywords): unknown[] {
  return [part.if, part.then, part.else, ...dependenciesIn(part).map(([, needs]) => needs)];
}

function dependentKeys(part: Keywords): string[] {
  return dependenciesIn(part).flatMap(([key, needs]) => [key, ...namesIn(needs)]);
}
