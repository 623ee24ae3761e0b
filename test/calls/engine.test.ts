import { describe, expect, test } from "vitest";
import { z } from "zod/v3";
import { zodToJsonSchema } from "zod-to-json-schema";
import { createCallRepair } from "../../src/core.js";
import { closed, integer, list, READ, string, WRITE } from "../support/schemas.js";

function repair(inputSchema, sent, options = {}, request = {}) {
  const input = typeof sent === "string" ? sent : JSON.stringify(sent);
  return createCallRepair(options)({ toolName: "tool", input }, { tools: [{ name: "tool", inputSchema }], ...request });
}
const ran = (...args) => {
  const { outcome, calls } = repair(...args);
  return outcome === "repaired" ? JSON.parse(calls[0].input) : outcome;
};

test("valid input comes back as the same string", () => {
  const input = ' {\n "limit": 1.0, "path": "\\u0061", "path": "b" } ';
  expect(repair(READ, input)).toMatchObject({ outcome: "clean", calls: [{ input }] });
});

test("a repair keeps the digits of every other number", () => {
  const schema = closed({ id: integer, price: { type: "number" }, "limit?": integer });
  expect(repair(schema, '{"id":1311223344556677889,"price":1.10,"limit":null}').calls[0].input).toBe(
    '{"id":1311223344556677889,"price":1.10}',
  );
});

test("a whole number loses its decimal point in a long call too, and for `number` only on request", () => {
  const schema = closed({ text: string, count: integer, ms: { type: "number" }, any: {} });
  for (const text of ["1.0,", "1.0,".repeat(200)]) {
    const call = (count, ms) => `{"text":"${text}","count":${count},"ms":${ms},"any":[2.0]}`;
    expect(repair(schema, call("5", "7.0")).outcome).toBe("clean");
    expect(repair(schema, call("5.0", "7.0")).calls[0].input).toBe(call("5", "7.0"));
    expect(repair(schema, call("5", "7.0"), {}, { wholeNumbers: true }).calls[0].input).toBe(call("5", "7"));
    expect(repair(schema, call("5", "7.50"), {}, { wholeNumbers: true }).outcome).toBe("clean");
    expect(repair(schema, call("1311223344556677889.0", "7")).calls[0].input).toBe(call("1311223344556677889", "7"));
  }
});

test("a key with two values is not repaired", () => {
  expect(ran(READ, '{"path":"/a","path":"/b","limit":null}')).toBe("declined");
});

test("cutOff rules out input with no end mark", () => {
  const options = { toolEffects: { tool: "read" } };
  for (const [input, field] of [
    ["", string],
    ["/a", string],
    ['{"path":["/a"]', list(string)],
  ]) {
    expect(repair(closed({ "path?": field }), input, options).outcome).toBe("repaired");
    expect(repair(closed({ "path?": field }), input, options, { cutOff: true }).issues).toEqual([{ code: "cut-off" }]);
  }
});

test("a name is matched past an MCP server's prefix, and never to a tool with no schema", () => {
  const resolve = (toolName, ...tools) =>
    createCallRepair()({ toolName, input: '{"path":"/a"}' }, { tools }).calls[0].toolName;
  for (const name of ["mcp__fs__read_file", "fs__read-file", "mcp--my-fs--readFile", "mcp_fs_read_file"]) {
    expect(resolve("read_file", { name, inputSchema: READ })).toBe(name);
  }
  expect(resolve("Search", { name: "search" })).toBe("Search");
});

describe.each(["jsonSchema7", "jsonSchema2019-09", "openApi3"])("a %s schema from zod-to-json-schema", (target) => {
  const point = z.object({ x: z.number().int(), label: z.string().optional() });
  const tree = z.object({ size: z.number(), children: z.array(z.lazy(() => tree)).optional() });
  const action = z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("move"), to: point }),
    z.object({ kind: z.literal("stop") }),
  ]);
  const fields = {
    start: point,
    end: point.optional(),
    owner: z.string().nullable(),
    pair: z.tuple([z.number(), z.string()]),
    byName: z.record(point),
    both: z.intersection(z.object({ a: z.number() }), z.object({ b: z.boolean().optional() })),
    action,
    tree,
  };
  const schema = zodToJsonSchema(z.object(fields), { target });
  const valid = {
    start: { x: 1 },
    end: { x: 2 },
    owner: null,
    pair: [1, "2"],
    byName: { X: { x: 3 } },
    both: { a: 1 },
    action: { kind: "move", to: { x: 4 } },
    tree: { size: 1, children: [{ size: 2, children: [{ size: 3 }] }] },
  };

  test("passes valid input", () => expect(ran(schema, valid)).toBe("clean"));

  test("is repaired through references, tuples, records, unions and recursion", () => {
    const faulty = {
      ...valid,
      end: '{"X": "2", "label": null}',
      pair: ["1", 2],
      byName: { X: { x: "3" } },
      both: { a: "1", b: null },
      action: { kind: "MOVE", to: { x: "4" } },
      tree: { size: 1, children: { size: "2", children: [{ size: 3, children: null }] } },
    };
    expect(ran(schema, faulty)).toEqual(valid);
  });
});

describe("options", () => {
  test("aliases are added for all tools or for one", () => {
    expect(ran(READ, { location: "/a" })).toBe("declined");
    expect(ran(READ, { Location: "/a" }, { aliases: { path: ["location"] } })).toEqual({ path: "/a" });
    expect(ran(READ, { location: "/a" }, { toolAliases: { tool: { path: ["location"] } } })).toEqual({ path: "/a" });
    expect(ran(READ, { location: "/a" }, { toolAliases: { other: { path: ["location"] } } })).toBe("declined");
  });

  test("nameAliases give a tool more names, and an offered tool's own name wins", () => {
    const check = createCallRepair({ nameAliases: { bash: ["shell"] } });
    const run = (...names) =>
      check(
        { toolName: "shell", input: '{"path":"/a"}' },
        { tools: names.map((name) => ({ name, inputSchema: READ })) },
      );
    expect(run("bash").calls).toMatchObject([{ toolName: "bash", rules: ["tool-name"] }]);
    expect(run("bash", "shell").outcome).toBe("clean");
    expect(run("read").issues).toEqual([{ code: "unknown-tool" }]);
    expect(() => createCallRepair({ nameAliases: { bash: "shell" } })).toThrow(/nameAliases must be/);
  });

  test("a profile's replayRecovered is checked", () => {
    const profiles = (replayRecovered) => [{ model: /a/, quirks: [], replayRecovered }];
    expect(() => createCallRepair({ profiles: profiles("text") })).not.toThrow();
    expect(() => createCallRepair({ profiles: profiles("prose") })).toThrow(/"call" or "text"/);
  });

  test("a custom rule works at depth beside the others, and is held to the schema", () => {
    const fix = ({ value, fits }) => (value === "yes" && !fits(value) ? { value: true } : undefined);
    const rules = [{ id: "yes", advice: "Send true.", fix }];
    const schema = closed({ flags: list({ type: "boolean" }), "n?": integer });
    expect(repair(schema, { flags: '["yes"]' }, { rules }).calls).toMatchObject([
      {
        input: '{"flags":[true]}',
        rules: ["stringified", "yes"],
        note: expect.stringContaining('flags[0]: sent "yes", ran with true. Send true.'),
      },
    ]);
    expect(ran(schema, { flags: [], n: "yes" }, { rules })).toBe("declined");
    expect(ran(schema, { flags: ["yes"] }, { rules, disableRules: ["yes"] })).toBe("declined");
  });
});

describe("limits", () => {
  const nested = (depth, leaf) => `${'{"next":'.repeat(depth)}${leaf}${"}".repeat(depth)}`;
  const CHAIN = closed({ "next?": { $ref: "#" }, "n?": integer });

  test("a 10 MB argument is repaired", () => {
    const content = 'say("a")\n'.repeat(1_200_000);
    expect(ran(WRITE, { file: "/a", content }).content === content).toBe(true);
  });

  test("10,000 items are all repaired, with a one-line note", () => {
    const ids = Array.from({ length: 10_000 }, (_, id) => id);
    const [call] = repair(closed({ ids: list(integer) }), { ids: ids.map(String) }).calls;
    expect(call.input).toBe(JSON.stringify({ ids }));
    expect(call.note).toMatch(/^.{1,200} and 9997 more\..{1,60}$/);
  });

  test.each([
    ["inputLength", '{"n":"1"}', { inputLength: 8 }],
    ["depth", nested(101, "{}"), {}],
    ["depth", nested(100_000, "{}"), {}],
    ["depth", "[".repeat(100_000), {}],
    ["depth", JSON.stringify({ next: nested(200, "{}") }), {}],
    ["calls", '{"n":1}{"n":2}{"n":3}', { calls: 2 }],
  ])("past %s the call goes on as it came, or is refused under strict", (limit, input, limits) => {
    const { outcome, calls, limit: reached } = repair(CHAIN, input, { limits });
    expect([outcome, reached, calls[0].input === input]).toEqual(["limit", limit, true]);
    const refused = repair(CHAIN, input, { limits, strict: true });
    expect(refused).toMatchObject({
      outcome: "refused",
      limit,
      calls: [],
      error: expect.stringMatching(/too .* Send/),
    });
  });

  test.each([
    ["a list", closed({ and: list({ $ref: "#" }) })],
    ["a field", closed({ not: { $ref: "#" } })],
    ["optional fields", closed({ "and?": list({ $ref: "#" }), "or?": list({ $ref: "#" }), "not?": { $ref: "#" } })],
    ["a field beside an alias", closed({ not: { $ref: "#" }, "limit?": integer, "file?": string })],
    ["a field beside a respelling", closed({ not: { $ref: "#" }, "Path?": string })],
  ])("a small call to a schema that recurs through %s reaches no limit", (_, group) => {
    const schema = { anyOf: [closed({ path: string, max: integer }), group] };
    expect(ran(schema, { path: "a", max: "1" })).toEqual({ path: "a", max: 1 });
    for (const sent of [{ path: "a", max: "x" }, { file: "a" }, { max: 1, other: 2 }, "5", '"a"', [[1]]]) {
      expect(repair(schema, sent).outcome).not.toBe("limit");
    }
  });

  test("the greatest depth allowed fits the stack, through unions too", () => {
    const deepest = (schema) => repair(schema, nested(249, '{"n":"1"}'), { limits: { depth: 250 } });
    expect(deepest({ anyOf: [string, CHAIN] }).calls[0].input).toBe(nested(249, '{"n":1}'));
    expect(deepest({ anyOf: [{ oneOf: [{ anyOf: [{ oneOf: [CHAIN] }] }] }] }).limit).toBe("depth");
  });

  test("nested unions take linear time, valid or not", () => {
    const branch = (kind) => closed({ "next?": { $ref: "#" }, kind: { const: kind }, "n?": integer });
    const chain = (n) =>
      Array(80)
        .fill(0)
        .reduce((next) => ({ next, kind: "c" }), { kind: "c", n });
    const schema = { anyOf: ["a", "b", "c"].map(branch) };
    expect([1, "1", "x"].map((n) => ran(schema, chain(n)))).toEqual(["clean", chain(1), "declined"]);
  });

  test.each([{ $ref: "#" }, { not: { $ref: "#" } }, { anyOf: [{ $ref: "#" }] }, { allOf: [{ $ref: "#" }] }])(
    "the schema %j ends",
    (schema) => {
      expect(["clean", "limit"]).toContain(repair(schema, {}).outcome);
    },
  );

  test("a schema's exponential pattern is checked in linear time on long text", () => {
    const schema = closed({ a: { ...string, pattern: "^(a+)+$" } });
    expect(ran(schema, { a: "ab" })).toBe("declined");
    expect(ran(schema, { a: `${"a".repeat(100)}b` })).toBe("declined");
  });

  test.each(["{'__proto__':{'x':1}}", '{"o":{"constructor":{"prototype":{"x":1}}},}', '{"o":{"__proto__":{"x":1}}}'])(
    "%s is declined",
    (input) => {
      expect(repair({ type: "object" }, input).issues).toEqual([{ code: "forbidden-key" }]);
      expect({}.x).toBeUndefined();
    },
  );
});
