import { describe, expect, test } from "vitest";
import { createCallRepair } from "../../src/core.js";
import { closed, integer, list, number, open, string } from "../support/schemas.js";

const judge = (inputSchema, value, strict = true) =>
  createCallRepair({ strict })(
    { toolName: "t", input: JSON.stringify(value) },
    { tools: [{ name: "t", inputSchema }] },
  );
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const when = (condition, then, otherwise) => ({ if: condition, then, else: otherwise });
const card = { properties: { kind: { const: "card" } } };

describe("under strict", () => {
  test.each([
    [
      "then",
      { ...open({ kind: string }), ...when(card, open({ cvc: string })) },
      { kind: "card", cvc: "1" },
      { kind: "card" },
    ],
    [
      "a condition in allOf, by reference",
      {
        ...open({ kind: string }),
        allOf: [when(card, true, { $ref: "#/$defs/bank" })],
        $defs: { bank: open({ iban: string }) },
      },
      { kind: "bank", iban: "X" },
      { kind: "bank", iban: "X", other: 1 },
    ],
    [
      "a closed object beside a condition",
      { ...closed({ kind: string }), ...when(card, open({ "cvc?": string })) },
      { kind: "card" },
      { kind: "card", cvc: "1" },
    ],
    [
      "dependentSchemas",
      { ...open({ "a?": number }), dependentSchemas: { a: open({ b: number }) } },
      { a: 1, b: 2 },
      { a: 1 },
    ],
    ["dependentRequired", { ...open({ "a?": number }), dependentRequired: { a: ["b"] } }, { a: 1, b: 2 }, { a: 1 }],
    [
      "two members that both fit",
      { anyOf: [open({ a: number }), open({ b: number })] },
      { a: 1, b: 2 },
      { a: 1, b: [] },
    ],
    [
      "unevaluatedProperties",
      { allOf: [{ patternProperties: { "^x": true } }], unevaluatedProperties: false },
      { x1: 1 },
      { y: 1 },
    ],
    [
      "open by unevaluatedProperties",
      { ...open({ a: number }), unevaluatedProperties: number },
      { a: 1, b: 2 },
      { a: 1, b: [] },
    ],
    ["unevaluatedItems", { allOf: [{ prefixItems: [number] }], unevaluatedItems: false }, [1], [1, 2]],
    ["minContains", { contains: { const: 1 }, minContains: 2 }, [1, 1], [1, 2]],
    ["maxContains", { contains: { const: 1 }, maxContains: 1 }, [1, 2], [1, 1]],
    ["OpenAPI's exclusiveMinimum", { minimum: 0, exclusiveMinimum: true }, 1, 0],
    ["an anchor", { $ref: "#n", $defs: { n: { $anchor: "n", maximum: 1 } } }, 1, 2],
    ["an id", { items: { $ref: "Node" }, $defs: { n: { $id: "Node", maximum: 1 } } }, [1], [2]],
    ["a pointer inside an id", { items: { $id: "a", $ref: "#/$defs/n", $defs: { n: { maximum: 1 } } } }, [1], [2]],
    ["a pointer past an id", { items: { $id: "a", $ref: "#/$defs/n" }, $defs: { n: { maximum: 1 } } }, [1], [2]],
    ["a dynamic reference", { $dynamicAnchor: "n", maximum: 1, items: { $dynamicRef: "#n" } }, [[1]], [[2]]],
  ])("%s is checked", (_, schema, valid, invalid) => {
    expect([judge(schema, valid).outcome, judge(schema, invalid).outcome]).toEqual(["clean", "refused"]);
  });

  const pattern = "^(a+)+\\1$";
  const long = "a".repeat(500);
  test.each([
    ["a value", closed({ s: { ...string, pattern } }), { s: long }],
    ["a value, in another language's syntax", closed({ s: { ...string, pattern: "(?P<x>a)" } }), { s: "a" }],
    ["a key", { patternProperties: { [pattern]: true }, additionalProperties: false }, { [long]: 1 }],
    ["a condition", closed({ s: when({ pattern }, true, true) }), { s: long }],
  ])("a pattern that can't be checked refuses %s, and passes otherwise", (_, schema, value) => {
    expect([judge(schema, value).outcome, judge(schema, value, false).outcome]).toEqual(["refused", "clean"]);
  });

  test("`not` doesn't turn a pattern that can't be checked into a pass", () => {
    expect(judge(closed({ s: { not: { pattern } } }), { s: long }).outcome).toBe("refused");
  });
});

describe("bounds", () => {
  const unions = (count) => ({
    allOf: times(count, (at) => ({ anyOf: ["a", "b"].map((key) => open({ [key + at]: number })) })),
  });
  const fields = (count, value) => Object.fromEntries(times(count, (at) => [`b${at}`, value]));

  test("a few unions side by side are repaired", () => {
    expect(judge(unions(5), fields(5, "1")).outcome).toBe("repaired");
  });

  test("many are checked to the last, and reach no limit", () => {
    expect(judge(unions(60), fields(60, 1)).outcome).toBe("clean");
    expect(judge(unions(60), { ...fields(60, 1), b59: [] })).toMatchObject({ issues: [{ path: "b59" }] });
    expect(judge(unions(60), fields(60, "1"), false).outcome).toBe("declined");
  });

  test("a chain of unions reaches no limit", () => {
    const link = (at) => ({
      anyOf: ["a", "b"].map((key) => ({ ...open({ [`${key}${at}?`]: number }), $ref: `#/$defs/${at + 1}` })),
    });
    const schema = { $ref: "#/$defs/0", $defs: { ...times(30, link), 30: open({ last: number }) } };
    expect([judge(schema, { last: 1 }, false).outcome, judge(schema, {}, false).outcome]).toEqual([
      "clean",
      "declined",
    ]);
  });

  const self = { $ref: "#" };
  const nest = (depth, leaf, wrap) => (depth === 0 ? leaf : wrap(nest(depth - 1, leaf, wrap)));
  test.each([
    [
      "a condition",
      { ...open({ "of?": self, "n?": integer }), ...when({ required: ["of"] }, open({ of: self })) },
      (of) => ({ of }),
    ],
    [
      "a tagged union",
      {
        oneOf: [
          ...["and", "or", "not"].map((op) => closed({ op: { const: op }, of: list(self) })),
          closed({ n: integer }),
        ],
      },
      (inner) => ({ op: "not", of: [inner] }),
    ],
    [
      "an untagged union",
      { anyOf: [open({ of: self, "a?": string }), open({ of: self, "b?": string }), open({ n: integer })] },
      (of) => ({ of }),
    ],
  ])("a small call reaches no limit in a schema that recurses through %s", (_, schema, wrap) => {
    const outcomes = [1, "1", "x"].map((n) => judge(schema, nest(25, { n }, wrap), false).outcome);
    expect(outcomes).toEqual(["clean", "repaired", "declined"]);
  });
});

test("a keyword whose value can't be made text or a number is ignored", () => {
  const odd = { toString: 1, valueOf: 1 };
  const schema = {
    type: odd,
    contains: true,
    minContains: odd,
    maxContains: odd,
    $dynamicAnchor: odd,
    items: { $dynamicRef: "#" },
  };
  expect(judge(schema, [[1]]).outcome).toBe("clean");
});
