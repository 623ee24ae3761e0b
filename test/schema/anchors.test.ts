import { expect, test } from "vitest";
import { withoutAnchors } from "../../src/schema/anchors.js";

const inWords = (pattern) => ({ description: `Must match the pattern: ${pattern}` });

test.each([
  ["^[^/$]+\\$\\^$", "[^/$]+\\$\\^"],
  ["^a\\\\$", "a\\\\"],
  ["^a$|^b$", "a|b"],
  ["^(a|$)", "(a|)"],
  ["a(?!b)", "a(?!b)"],
])("%s moves into the description as %s", (pattern, expected) => {
  expect(withoutAnchors({ type: "string", pattern })).toStrictEqual({ type: "string", ...inWords(expected) });
});

test("the author's description comes first", () => {
  expect(withoutAnchors({ description: "An id", pattern: "^a$" }).description).toBe("An id\nMust match the pattern: a");
});

test("subschemas are rewritten, and neither a field named pattern nor data that looks like a schema is", () => {
  const data = { pattern: "^a$" };
  const schemaWith = (leaf) => ({
    properties: { pattern: leaf, patternProperties: leaf, default: { items: [leaf] }, list: { items: leaf } },
    required: ["pattern"],
    $defs: { a: { anyOf: [leaf] } },
    additionalProperties: leaf,
    propertyNames: leaf,
    default: data,
    enum: [data],
  });
  expect(withoutAnchors(schemaWith(data))).toEqual(schemaWith(inWords("a")));
});

test.each([
  [false, inWords("a")],
  [{ type: "number" }, { anyOf: [inWords("a"), { type: "number" }] }],
  [undefined, true],
])("keys that matched a pattern are still allowed beside additionalProperties: %j", (others, expected) => {
  const schema = { patternProperties: { "^x-": { pattern: "^a$" } }, additionalProperties: others };
  expect(withoutAnchors(schema)).toEqual({ description: "Keys may match: x-", additionalProperties: expected });
});

test("the copy forbids nothing that the original allows", () => {
  const [a, b] = [{ pattern: "^a$" }, { pattern: "^b$" }];
  expect(withoutAnchors({ type: "string", not: a, if: a, else: { maxLength: 1 } })).toEqual({ type: "string" });
  expect(withoutAnchors({ oneOf: [a, b] })).toEqual({ anyOf: [inWords("a"), inWords("b")] });
});

test("a schema with no pattern is not copied", () => {
  const schema = { properties: { pattern: { type: "string" } }, oneOf: [{}], not: { type: "null" } };
  expect(withoutAnchors(schema)).toBe(schema);
});
