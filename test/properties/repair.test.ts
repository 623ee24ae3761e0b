import Ajv from "ajv";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createCallRepair } from "../../src/core.js";
import { damageText, damageValue, picker, picks } from "./damage.js";
import { anyValue, schemaAndValue, validCall } from "./schemas.js";
import { holds, textOf } from "./support.js";

const VALID_BUT_WRONG = [
  "key-spelling",
  "alias",
  "envelope",
  "auto-link",
  "anchors",
  "template-token",
  "swallowed-field",
  "glued-pairs",
  "key-unit",
];
const ajv = new Ajv({ strict: false, validateSchema: false, ownProperties: true, code: { optimize: false } });
const lenient = createCallRepair({ toolEffects: { tool: "read" } });
const narrow = createCallRepair({ disableRules: VALID_BUT_WRONG });
const repair = (inputSchema, input, check = lenient, toolName = "tool") =>
  check({ toolName, input }, { tools: [{ name: "tool", inputSchema }], modelId: "glm-5" });

test("what Ajv accepts is unchanged, what we repair Ajv accepts, and repairing twice equals repairing once", () => {
  const seen = { valid: 0, repaired: 0 };
  holds(schemaAndValue, ([schema, value]) => {
    const accepts = ajv.compile(schema);
    ajv.removeSchema(schema);
    const input = JSON.stringify(value);
    const { outcome, calls } = repair(schema, input);
    if (accepts(value)) {
      seen.valid++;
      expect(repair(schema, input, narrow).calls[0].input).toBe(input);
    } else expect(outcome).not.toBe("clean");
    if (outcome !== "repaired") return;
    seen.repaired++;
    expect(accepts(JSON.parse(calls[0].input))).toBe(true);
    expect(repair(schema, calls[0].input).calls[0].input).toBe(calls[0].input);
  });
  expect(Math.min(seen.valid, seen.repaired)).toBeGreaterThan(20);
});

test("a damaged call comes back as the original or is declined", () => {
  const seen = { restored: 0, all: 0 };
  holds(validCall, picks, ({ schema, value }, numbers) => {
    const pick = picker(numbers);
    const { outcome, calls } = repair(schema, damageText(damageValue(value, schema, pick), pick));
    seen.all++;
    if (outcome === "declined") return;
    seen.restored++;
    expect(calls.map((call) => JSON.parse(call.input))).toEqual([value]);
  });
  expect(seen.restored / seen.all).toBeGreaterThan(0.85);
});

test("a call cut off anywhere runs as the original or not at all", () => {
  holds(validCall, picks, fc.nat(), ({ schema, value }, numbers, cut) => {
    const text = damageText(value, picker(numbers));
    const end = cut % text.length;
    // Nothing, or a leading `{}`, is a whole call as far as any reader can tell.
    fc.pre(!/^(?:\{\})?$/.test(text.slice(0, end).trim()));
    const { outcome, calls } = repair(schema, text.slice(0, end));
    if (outcome !== "declined") expect(calls.map((call) => JSON.parse(call.input))).toEqual([value]);
  });
});

test("random text, names and schemas never throw", () => {
  const KEYWORDS =
    "type properties items prefixItems required enum const anyOf oneOf allOf not if $ref pattern patternProperties additionalProperties dependencies minimum multipleOf description";
  const { schema } = fc.letrec((tie) => ({
    schema: fc.dictionary(fc.constantFrom(...KEYWORDS.split(" "), "path"), tie("part"), { maxKeys: 4 }),
    part: fc.oneof(
      { maxDepth: 4 },
      anyValue,
      fc.constantFrom("#", "#/items", "#/%", "object", "array", "("),
      tie("schema"),
      fc.array(tie("part"), { maxLength: 3 }),
    ),
  }));
  const text = fc.oneof(
    textOf(["path", "<arg_key>", "</arg_value>", "/*", "\\u12", "“", "1e999"], 20),
    anyValue.map(JSON.stringify),
    fc.json(),
  );
  holds(
    fc.oneof(
      schema,
      anyValue,
      validCall.map((call) => call.schema),
    ),
    text,
    fc.oneof(fc.constant(""), text),
    (inputSchema, input, tail) => {
      const { outcome, calls } = repair(inputSchema, input, lenient, `tool${tail}`);
      if (outcome === "repaired") expect(() => calls.map((call) => JSON.parse(call.input))).not.toThrow();
      else expect(calls[0].input).toBe(input);
    },
  );
});
