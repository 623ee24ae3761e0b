import fc from "fast-check";
import { expect, test } from "vitest";
import { judge as judging } from "../../src/calls/judge.js";
import { repairSettings } from "../../src/calls/options.js";
import { examine } from "../../src/calls/repair-call.js";
import { answered } from "../../src/calls/validator/question.js";
import { askValidator, withValidator } from "../../src/hosts/ai-sdk/validator.js";
import { Checker } from "../../src/schema/checker.js";
import { keysOf } from "../../src/schema/place.js";
import { findProblems } from "../../src/schema/problems.js";
import { shapeOf } from "../../src/schema/shape.js";
import { schemaAndValue } from "../properties/schemas.js";

/** A validator that agrees with the JSON Schema, and tells every fault, the first, or only that there is one. */
const agreeing = (schema, tells) => (value) => {
  if (new Checker(1000).accepts(value, shapeOf(schema))) return { success: true };
  const problems = findProblems(value, shapeOf(schema), new Checker(1000), tells);
  return { success: false, error: { issues: problems.map(({ place }) => ({ path: keysOf(place), message: "no" })) } };
};

test("a validator that agrees with the JSON Schema never makes a different call run", async () => {
  const settings = repairSettings({});
  const running = ({ outcome, calls }) =>
    ["clean", "repaired"].includes(outcome) ? calls.map(({ input }) => input) : [];
  const agrees = fc.asyncProperty(schemaAndValue, fc.constantFrom(0, 1, 20), async ([schema, value], tells) => {
    const request = { tools: [{ name: "search", inputSchema: withValidator(schema, agreeing(schema, tells)) }] };
    const call = { toolName: "search", input: JSON.stringify(value) };
    const first = examine({ call, request, settings }).verdict;
    const second = running(await answered(judging({ call, request, settings }), askValidator));
    expect([running(first), []]).toContainEqual(second);
    if (tells === 0) expect(second).toEqual(running(first));
  });
  await fc.assert(agrees, {
    numRuns: Number(process.env.PROPERTY_RUNS ?? 300),
    seed: Number(process.env.PROPERTY_SEED ?? 1),
  });
});
