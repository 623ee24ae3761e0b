import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { SCHEMA_ADAPTATIONS } from "../../src/request/schemas/index.js";
import { holds, SETTINGS } from "./support.js";

// Few keys and values, so that a random value often meets a random schema. Two keys are named like keywords.
const KEYS = ["a", "const", "pattern"];
const LEAVES = [null, true, 1, 2.5, "", "ab"];
const TYPES = ["string", "number", "integer", "boolean", "null", "array", "object"];
const key = fc.constantFrom(...KEYS);
const leaf = fc.constantFrom(...LEAVES);
const small = fc.integer({ min: 0, max: 2 });
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    leaf,
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(key, tie("value"), { noNullPrototype: true }),
  ),
}));
const VALUES = fc.sample(fc.dictionary(key, value, { noNullPrototype: true }), { numRuns: 150, seed: SETTINGS.seed });

function schemaOf(depth, references, hasOldTuples) {
  const one = (name, arbitrary) => fc.record({ [name]: arbitrary });
  const kinds = [
    one("type", fc.constantFrom(...TYPES)),
    one("type", fc.subarray(TYPES, { minLength: 1 })),
    one("const", leaf),
    one("enum", fc.subarray(LEAVES, { minLength: 1 })),
    one("required", fc.subarray(KEYS, { maxLength: 1 })),
    fc.constantFrom(
      { pattern: "b" },
      { maxLength: 2000 },
      { minimum: 2 },
      { "x-order": 1 },
      { type: "string", nullable: true },
    ),
    one("maxItems", small),
    fc.constantFrom({ additionalProperties: false }, { unevaluatedProperties: false }),
    ...references.map(($ref) => fc.constant({ $ref })),
  ];
  if (depth > 0) {
    const inner = fc.oneof({ arbitrary: schemaOf(depth - 1, references, hasOldTuples), weight: 6 }, fc.boolean());
    const list = fc.array(inner, { minLength: 1, maxLength: 2 });
    const fields = one("properties", fc.dictionary(key, inner, { minKeys: 1 }));
    kinds.push(
      ...[fields, fields, fields, fields],
      ...["anyOf", "oneOf", "allOf"].map((name) => one(name, list)),
      ...["not", "items", "additionalProperties"].map((name) => one(name, inner)),
      fc.record(hasOldTuples ? { items: list, additionalItems: inner } : { prefixItems: list, items: inner }),
      fc.record({ patternProperties: one("^a", inner), additionalProperties: inner }),
      fc.record({ contains: inner, minContains: small, maxContains: small }),
      fc
        .tuple(inner, inner, inner)
        .map((parts) => Object.fromEntries(["if", "then", "else"].map((name, at) => [name, parts[at]]))),
    );
  }
  return fc.array(fc.oneof(...kinds), { maxLength: 3 }).map((parts) => Object.assign({}, ...parts));
}

function documentOf(hasOldTuples) {
  const of = (depth, ...references) => schemaOf(depth, references, hasOldTuples);
  const $defs = fc.record({
    Leaf: of(1),
    Pair: fc.record({ anyOf: fc.tuple(of(0), of(0)) }),
    Tree: of(0).map((rest) => ({ ...rest, properties: { a: { $ref: "#/$defs/Tree" }, const: { $ref: "#" } } })),
  });
  const body = of(2, "#/$defs/Leaf", "#/$defs/Tree", "#/$defs/Pair/anyOf/1");
  const root = fc.oneof(
    body,
    body.map((a) => ({ type: "object", properties: { a } })),
  );
  return fc.tuple(root, $defs).map(([schema, $defs]) => JSON.parse(JSON.stringify({ ...schema, $defs })));
}

const OPTIONS = { strict: false, validateSchema: false, meta: false, code: { optimize: false } };

test.each([
  ["2019-09", Ajv2019],
  ["2020-12", Ajv2020],
])("a loosened schema of draft %s accepts every input that the user's accepts", (_, Ajv) => {
  const names = fc.shuffledSubarray(Object.keys(SCHEMA_ADAPTATIONS));
  // Ajv writes to a schema that has `nullable`.
  const compile = (schema) => new Ajv(OPTIONS).compile(structuredClone(schema));
  let compared = 0;
  holds(documentOf(Ajv === Ajv2019), names, (schema, names) => {
    const before = JSON.stringify(schema);
    let accepts = compile(schema);
    let current = schema;
    // Each step is held to the one before it, since a later loosening could hide a step that narrowed.
    for (const name of names) {
      const loosened = SCHEMA_ADAPTATIONS[name](current);
      if (loosened === current) continue;
      const accepted = VALUES.filter((input) => accepts(input));
      accepts = compile(loosened);
      const refused = accepted.find((input) => !accepts(input));
      if (refused) throw new Error(JSON.stringify({ name, current, loosened, refused }));
      compared += accepted.length;
      current = loosened;
    }
    expect(JSON.stringify(schema)).toBe(before);
  });
  expect(compared).toBeGreaterThan(SETTINGS.numRuns * 50);
});
