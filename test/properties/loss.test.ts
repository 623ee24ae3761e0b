import fc from "fast-check";
import { expect, test } from "vitest";
import { repairSettings } from "../../src/calls/options.js";
import { checkLoss } from "../../src/calls/safety/loss.js";
import { Walk } from "../../src/calls/values/walk.js";
import { createCallRepair } from "../../src/core.js";
import { Checker } from "../../src/schema/checker.js";
import { shapeOf } from "../../src/schema/shape.js";
import { damageValue, picker, picks } from "./damage.js";
import { schemaAndValue, validCall } from "./schemas.js";
import { holds } from "./support.js";

const settings = repairSettings({});
const damagedCall = fc
  .tuple(validCall, picks)
  .map(([{ schema, value }, numbers]) => [schema, damageValue(value, schema, picker(numbers))]);
const anyCall = fc
  .oneof(damagedCall, schemaAndValue)
  .map(([schema, value]) => [schema, JSON.parse(JSON.stringify(value))]);

/** Every copy of a value with one scalar removed, changed or added. */
function* tamperings(value) {
  if (typeof value !== "object" || value === null || value.constructor.name === "Digits") return yield "tampered";
  const entries = Object.entries(value);
  const build = (list) => (Array.isArray(value) ? list.map(([, item]) => item) : Object.fromEntries(list));
  yield build([...entries, ["tampered", 1]]);
  for (const [at, [key, item]] of entries.entries()) {
    if (typeof item !== "object" || item === null) yield build(entries.toSpliced(at, 1));
    for (const changed of tamperings(item)) yield build(entries.with(at, [key, changed]));
  }
}

test("the built-in rules account for every value, and any other change to what runs is caught", () => {
  let repaired = 0;
  holds(anyCall, ([schema, sent]) => {
    const walk = new Walk(settings, new Checker(10_000), { name: "read" }, "glm-5");
    const ran = walk.mend(sent, shapeOf(schema));
    const loss = (value) => checkLoss({ tool: { name: "read" }, sent, ran: value, repairs: walk.repairs }, settings);
    if (walk.repairs.length > 0) repaired++;
    expect(loss(ran)).toBeUndefined();
    for (const tampered of tamperings(ran)) expect(loss(tampered)).toBeDefined();
  });
  expect(repaired).toBeGreaterThan(30);
});

test("an effect only ever stops a repair, and a tool that destroys is stopped whenever one that writes is", () => {
  const repair = createCallRepair();
  let stopped = 0;
  holds(anyCall, ([inputSchema, sent]) => {
    const [read, write, destroy] = ["read", "write", "destroy"].map((effect) =>
      repair({ toolName: "tool", input: JSON.stringify(sent) }, { tools: [{ name: "tool", inputSchema, effect }] }),
    );
    expect(read.effect).toBeUndefined();
    for (const verdict of [write, destroy]) {
      if (verdict.effect) expect([read.outcome, verdict.outcome]).toEqual(["repaired", "declined"]);
      else expect(verdict).toEqual(read);
    }
    if (write.effect) expect(destroy.effect).toBe("destroy");
    if (destroy.effect) stopped++;
  });
  expect(stopped).toBeGreaterThan(10);
});
