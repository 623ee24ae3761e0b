import { describe, expect, test } from "vitest";
import { RULE_IDS } from "../../src/calls/options.js";
import { createCallRepair } from "../../src/core.js";
import calls from "./cases/calls.js";
import keys from "./cases/keys.js";
import values from "./cases/values.js";

const CASES = { ...calls, ...keys, ...values };
const textOf = (sent) => (typeof sent === "string" ? sent : JSON.stringify(sent));

function repair(
  inputSchema,
  sent,
  { name = "tool", model = "any", tools = [], effect = "read", textKey = undefined } = {},
  options = {},
) {
  const request = { tools: [{ name: "tool", inputSchema, effect, textKey }, ...tools], modelId: model };
  return createCallRepair(options)({ toolName: name, input: textOf(sent) }, request);
}

describe.each(RULE_IDS)("%s", (id) => {
  const { fixes = [], leaves = [] } = CASES[id] ?? {};

  test("has cases of the fault and of a lookalike", () => {
    expect(Math.min(fixes.length, leaves.length)).toBeGreaterThan(0);
  });

  for (const [schema, sent, ran, context] of fixes) {
    test(`fixes ${context?.name ?? ""} ${textOf(sent)}`, () => {
      const verdict = repair(schema, sent, context);
      expect(verdict.outcome, verdict.error).toBe("repaired");
      expect(verdict.calls.map((call) => [call.toolName, JSON.parse(call.input)])).toEqual(
        [ran].flat().map((input) => ["tool", input]),
      );
      expect(verdict.calls[0].rules).toContain(id);
      expect(verdict.calls[0].note).toMatch(/sent .*ran/);
      expect(repair(schema, verdict.calls[0].input, { ...context, name: "tool" }).outcome).toBe("clean");
      const switchedOff = repair(schema, sent, context, { disableRules: [id] });
      expect(switchedOff.calls.flatMap((call) => call.rules)).not.toContain(id);
    });
  }

  for (const [schema, sent, context] of leaves) {
    test(`leaves ${context?.name ?? ""} ${textOf(sent)}`, () => {
      const { calls: after } = repair(schema, sent, context);
      expect(after).toMatchObject([{ toolName: context?.name ?? "tool", input: textOf(sent) }]);
    });
  }
});
