import { describe, expect, test } from "vitest";
import { z } from "zod";
import { SCHEMA_ADAPTATIONS, SCHEMA_REFUSALS } from "../../../src/request/schemas/index.js";
import { MAX_INLINED } from "../../../src/request/schemas/inline-references.js";

const STRING = { type: "string" };
const object = (properties, more) => ({ type: "object", properties, ...more });
const lost = (keywords) => `(JSON Schema: ${JSON.stringify(keywords)})`;

describe("a field's schema", () => {
  test.each([
    ["supply-items", { type: "array" }, { type: "array", items: {} }],
    ["untyped-lists", { type: "array", items: {} }, { description: lost({ type: "array" }) }],
    ["supply-properties", { type: "object" }, object({})],
    ["supply-types", { enum: ["a", "b"] }, { enum: ["a", "b"], type: "string" }],
    ["supply-types", {}, { type: ["string", "number", "boolean", "object", "array", "null"] }],
    [
      "type-lists-as-unions",
      { type: ["array", "null"], items: STRING, title: "A" },
      { title: "A", anyOf: [{ type: "array", items: STRING }, { type: "null" }] },
    ],
    ["type-in-members", { ...STRING, anyOf: [{ format: "date" }] }, { anyOf: [{ ...STRING, format: "date" }] }],
    [
      "tuples-as-lists",
      { items: [STRING, STRING], maxItems: 2 },
      { items: STRING, maxItems: 2, description: lost({ items: [STRING, STRING] }) },
    ],
    ["booleans-as-objects", true, {}],
    ["booleans-as-objects", { items: true, additionalProperties: false }, { items: {}, additionalProperties: false }],
    ["const-as-enum", { const: "a" }, { enum: ["a"] }],
    ["one-of-as-any-of", { oneOf: [STRING] }, { anyOf: [STRING] }],
    ["merge-all-of", { allOf: [object({ a: STRING }), object({ b: STRING })] }, object({ a: STRING, b: STRING })],
    [
      "drop-large-bounds",
      { minLength: 1, maxLength: 2000, description: "Text." },
      { minLength: 1, description: `Text. ${lost({ maxLength: 2000 })}` },
    ],
    [
      "drop-unanchored-patterns",
      { pattern: "a", items: { pattern: "^a$" } },
      { description: lost({ pattern: "a" }), items: { pattern: "^a$" } },
    ],
    ["drop-non-string-enums", { enum: [1] }, { description: lost({ enum: [1] }) }],
    ["drop-old-forms", { type: "any", required: true }, { description: lost({ type: "any", required: true }) }],
    ["drop-unknown-keys", { ...STRING, "x-order": 1 }, { ...STRING, description: lost({ "x-order": 1 }) }],
    ["drop-schema", { $schema: "x" }, {}],
    ["drop-pattern", { not: { pattern: "a" } }, { description: lost({ not: { pattern: "a" } }) }],
  ])("%s loosens %j", (name, field, expected) => {
    expect(SCHEMA_ADAPTATIONS[name](object({ field }))).toEqual(object({ field: expected }));
  });
});

test.each(Object.keys(SCHEMA_ADAPTATIONS))("%s takes no field's name and no value for a keyword", (name) => {
  const data = {
    $ref: "#",
    type: ["array", "null"],
    pattern: "a",
    title: "a",
    const: 1,
    oneOf: [true],
    maxLength: 5000,
  };
  const schema = object(Object.fromEntries(Object.keys(data).map((field) => [field, STRING])));
  expect(SCHEMA_ADAPTATIONS[name](schema)).toBe(schema);
  if (name === "drop-default" || name === "drop-examples") return;
  const withData = object({ a: { ...STRING, default: data, examples: [data] } });
  expect(SCHEMA_ADAPTATIONS[name](withData)).toBe(withData);
});

describe("a union at the root", () => {
  const union = z.toJSONSchema(
    z.discriminatedUnion("kind", [
      z.object({ kind: z.literal("a"), id: z.string() }),
      z.object({ kind: z.literal("b") }),
    ]),
  );

  test("becomes one object with every member's fields", () => {
    const loosened = SCHEMA_ADAPTATIONS["root-object"](union);
    expect(loosened).toMatchObject(
      object({ id: STRING }, { required: ["kind"], description: lost({ oneOf: union.oneOf }) }),
    );
    expect(loosened).not.toHaveProperty("oneOf");
  });

  test("reaches Ollama in the keywords that it keeps", () => {
    expect(SCHEMA_ADAPTATIONS["basic-keywords"](union).properties).toEqual({
      kind: { anyOf: ["a", "b"].map((kind) => ({ ...STRING, enum: [kind] })) },
      id: STRING,
    });
  });
});

describe("references", () => {
  const inline = SCHEMA_ADAPTATIONS["inline-references"];

  test("are written out, with the words beside them", () => {
    const schema = object(
      { a: { $ref: "#/$defs/A", description: "Mine." } },
      { $defs: { A: { ...STRING, description: "Its." } } },
    );
    expect(inline(schema)).toEqual(object({ a: { ...STRING, description: "Mine. Its." } }));
  });

  test("end where they lead back or to nothing", () => {
    expect(inline(object({ child: { $ref: "#" }, gone: { $ref: "#/$defs/Gone" } }))).toEqual(
      object({
        child: { type: "object", description: lost({ $ref: "#" }) },
        gone: { description: lost({ $ref: "#/$defs/Gone" }) },
      }),
    );
  });

  test.each([
    ["double at each level", 60, (next) => object({ a: next, b: next })],
    ["form a long chain", 20_000, (next) => next],
  ])("stay within the limit when they %s", (_, length, definition) => {
    const $defs = Object.fromEntries(
      Array.from({ length }, (_, at) => [at, definition({ $ref: `#/$defs/${at + 1}` })]),
    );
    expect(JSON.stringify(inline({ $ref: "#/$defs/0", $defs })).length).toBeLessThan(MAX_INLINED * 1.5);
  });

  test("stay when another construct is refused, unless their target may move", () => {
    const a = { type: ["array", "null"], items: STRING };
    const loosen = (b) =>
      SCHEMA_ADAPTATIONS["type-lists-as-unions"](object({ a, b }, { $defs: { A: STRING } })).properties.b;
    expect(loosen({ $ref: "#/$defs/A" })).toEqual({ $ref: "#/$defs/A" });
    expect(loosen({ $ref: "#/properties/a/items" })).toEqual(STRING);
  });
});

const gemini = (key, fault = "Cannot find field.") =>
  `Invalid JSON payload received. Unknown name "${key}" at 'tools[0].function_declarations[1].parameters.properties[0].value': ${fault}`;

test.each([
  ["schema must have type 'object' and not have 'oneOf'/'anyOf'/'allOf'/'enum'/'not' at the top level.", "root-object"],
  ["In context=('properties', 'rows'), array schema missing items.", "supply-items"],
  ["In context=(), object schema missing properties.", "supply-properties"],
  ["input_schema does not support oneOf, allOf, or anyOf at the top level", "root-object"],
  ["JSON schema is invalid. It must match JSON Schema draft 2020-12", "tuples-as-lists"],
  ["toolSpec.inputSchema.json.type must be one of the following: object.", "root-object"],
  ["tool parameter root must be an object type", "root-object"],
  [
    `${gemini("$schema")}\n${gemini("additionalProperties")}\n${gemini("const")}`,
    "drop-schema drop-additional-properties const-as-enum",
  ],
  [gemini("$ref"), "inline-references"],
  [gemini("x-order"), "drop-unknown-keys"],
  [gemini("type", "Proto field is not repeating, cannot start list."), "type-lists-as-unions"],
  [gemini("items", "Proto field is not repeating, cannot start list."), "tuples-as-lists"],
  ["parameters.properties[rows].items: missing field.", "supply-items"],
  ["when using anyOf, type should be defined in anyOf items instead of the parent schema", "type-in-members"],
  ["At path 'properties.a': type is not defined", "supply-types"],
  ["conflicting keywords found after $ref expansion: description", "inline-references"],
  ["JSON Schema not supported: could not understand the instance", "supply-types"],
  ["keyword(s) 'description' not allowed at the same level as $ref", "inline-references"],
  ["Pattern must start with '^' and end with '$'", "drop-unanchored-patterns"],
  ["Failed to initialize samplers: failed to parse grammar", "drop-large-bounds"],
  ["JSON schema conversion failed:\nInvalid pattern ^(a$: unbalanced parentheses", "drop-pattern"],
  ["Unrecognized schema: true", "booleans-as-objects"],
  ["Error resolving ref #/$defs/A", "inline-references"],
  ["cannot unmarshal bool into Go struct field ToolFunctionParameters.tools.function", "booleans-as-objects"],
  [`Unknown name "title" at 'generation_config': Cannot find field.`, ""],
  ["The context is too long.", ""],
])("%s leads first to: %s", (said, expected) => {
  const rows = SCHEMA_REFUSALS.filter(({ says }) => says.test(said));
  expect(rows.map(({ adaptations }) => adaptations[0]).join(" ")).toBe(expected);
});

test("every row names adaptations that exist", () => {
  const named = SCHEMA_REFUSALS.flatMap(({ adaptations }) => adaptations);
  expect(named.filter((name) => !SCHEMA_ADAPTATIONS[name])).toEqual([]);
});
