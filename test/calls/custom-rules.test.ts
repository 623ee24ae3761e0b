import { expect, test } from "vitest";
import { createCallRepair } from "../../src/core.js";
import { closed, integer, list, READ, string } from "../support/schemas.js";

function ran(inputSchema, sent, rule, effect = "write") {
  const repair = createCallRepair({ rules: [{ id: "mine", advice: "Do better.", ...rule }] });
  const tools = [{ name: "tool", inputSchema, effect }];
  const { outcome, calls } = repair({ toolName: "tool", input: JSON.stringify(sent) }, { tools });
  return outcome === "repaired" ? JSON.parse(calls[0].input) : outcome;
}
const on = (type, change) => ({ fix: ({ value }) => (typeof value === type ? { value: change(value) } : undefined) });
const prefix = on("string", (path) => `src/${path}`);
const dropLimit = { fix: ({ path }) => (path[0] === "limit" ? { value: undefined } : undefined) };
const atRoot = (change) => ({ fix: ({ path, value }) => (path.length ? undefined : { value: change(value) }) });

test.each([
  ["a field", READ, { path: "a" }, { path: "src/a" }],
  ["a renamed field", READ, { file: "a" }, { path: "src/a" }],
  ["a value that is then wrapped", closed({ paths: list(string) }), { paths: "a" }, { paths: ["src/a"] }],
  ["a bare string", READ, "a", { path: "src/a" }],
  ["a member of a union", closed({ v: { anyOf: [integer, string] } }), { v: "a" }, { v: "src/a" }],
  ["a field beside an alias", READ, { path: "a", limit: null, max: 2 }, { path: "src/a", limit: 2 }],
  [
    "items that look like its output",
    closed({ v: list(string) }),
    { v: ["a", "src/a"] },
    { v: ["src/a", "src/src/a"] },
  ],
])("a rule acts once on %s", (_, schema, sent, expected) => {
  expect(ran(schema, sent, prefix)).toEqual(expected);
});

test("a rule that wraps every value ends", () => {
  expect(ran(READ, { path: "/a" }, { fix: ({ value }) => ({ value: [value] }) })).toEqual({ path: "/a" });
});

test("a rule with no class is exempt from the tool's effect", () => {
  expect(ran(READ, { path: "/a", limit: -1 }, dropLimit, "destroy")).toEqual({ path: "/a" });
  expect(
    ran(
      READ,
      { path: "/a", limit: 1 },
      atRoot(({ path }) => ({ path })),
      "destroy",
    ),
  ).toEqual({ path: "/a" });
});

test.each([
  ["keeps", null, []],
  ["drops", -1, []],
  ["drops", null, ["read", "write"]],
  ["infers", -1, ["read"]],
])("a rule of the class %s that leaves out %j runs on %j", (ruleClass, limit, effects) => {
  for (const rule of [dropLimit, atRoot(({ path }) => ({ path }))]) {
    const runs = (effect) => ran(READ, { path: "/a", limit }, { ...rule, class: ruleClass }, effect) !== "declined";
    expect(["read", "write", "destroy"].filter(runs)).toEqual(effects);
  }
});

test("a rule that keeps may convert on any tool, and a wrong class throws", () => {
  expect(ran(READ, { path: "a" }, { ...prefix, class: "keeps" }, "destroy")).toEqual({ path: "src/a" });
  expect(() => ran(READ, {}, { ...prefix, class: "exempt" })).toThrow(/"keeps", "drops" or "infers"/);
});

test("a rule gets the field's schema, and `fits` checks the whole value", () => {
  const tags = { ...list(string), "x-separator": "+" };
  const schema = { ...closed({ tags: { $ref: "#/$defs/tags" } }), $defs: { tags } };
  const seen = [];
  const fix = ({ value, schema: own, fits }) => {
    if (!own["x-separator"]) return undefined;
    seen.push(own, fits([{}]), fits(["a"]));
    return { value: value.split(own["x-separator"]) };
  };
  expect(ran(schema, { tags: "a+b" }, { fix })).toEqual({ tags: ["a", "b"] });
  expect(seen).toEqual([tags, false, true]);
});

test.each([
  ["rejects", () => Promise.reject(new Error("late"))],
  ["resolves", async () => ({ value: 1 })],
  ["holds a promise", () => ({ value: Promise.reject(new Error("late")) })],
])("an async rule that %s throws at once, and leaves no rejection unhandled", async (_, fix) => {
  const unhandled = [];
  const listener = (reason) => unhandled.push(reason);
  process.on("unhandledRejection", listener);
  expect(() => ran(READ, { path: "/a" }, { fix })).toThrow('The rule "mine" threw.');
  await new Promise((resolve) => setTimeout(resolve, 5));
  process.off("unhandledRejection", listener);
  expect(unhandled).toEqual([]);
});
