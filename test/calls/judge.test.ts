import { asSchema } from "ai";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { judge as judging } from "../../src/calls/judge.js";
import { repairSettings } from "../../src/calls/options.js";
import { answered } from "../../src/calls/validator/question.js";
import { askValidator } from "../../src/hosts/ai-sdk/validator.js";

const words = z.preprocess((sent) => (typeof sent === "string" ? sent.split(" ") : sent), z.array(z.string()));
const nullAsAbsent = z.preprocess((sent) => sent ?? undefined, z.number().optional());
const count = z.number();

async function judge(fields, sent, options = {}, toolName = "search") {
  const schema = fields instanceof z.ZodType ? fields : z.object(fields);
  const request = { tools: [{ name: "search", inputSchema: await asSchema(schema).jsonSchema }] };
  const call = { toolName, input: typeof sent === "string" ? sent : JSON.stringify(sent) };
  const settings = repairSettings(options);
  return answered(judging({ call, request, settings }), askValidator);
}
const inputs = ({ calls }) => calls.map(({ input }) => JSON.parse(input));

describe.each([false, true])("with strict %s", (strict) => {
  test.each([
    ["a preprocessed list", { tags: words }, { tags: "red green" }],
    ["a coerced number", { n: z.coerce.number() }, { n: "5" }],
    ["a pattern with a flag", { code: z.string().regex(/^a+$/i) }, { code: "AA" }],
    ["a null that means absent", { n: nullAsAbsent }, { n: null }],
    ["a trimmed string", { code: z.string().trim().max(2) }, { code: " ab " }],
    ["a caught value", { mode: z.enum(["a"]).catch("a") }, { mode: "zzz" }],
    ["a field that is filled in", { n: z.preprocess((sent) => sent ?? 1, count) }, {}],
    ["an async check", { tags: words.refine(async () => true) }, { tags: "a b" }],
    ["fifty items", { ns: z.array(z.coerce.number()) }, { ns: Array.from({ length: 50 }, (_, at) => `${at}`) }],
    ["a union's member", { x: z.union([z.object({ tags: words }), count]) }, { x: { tags: "a b" } }],
    ["a preprocessed union", { x: z.preprocess(Number, z.union([count, z.boolean()])) }, { x: "5" }],
    ["a preprocessed root", z.preprocess((sent) => ({ n: sent }), z.object({ n: count })), "5"],
  ])("%s is clean", async (_, fields, sent) => {
    expect((await judge(fields, sent, { strict })).outcome).toBe("clean");
  });

  const step = z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("tag"), tags: words, n: count }),
    z.object({ kind: z.literal("stop") }),
  ]);
  test.each([
    ["another field", { tags: words, n: count }, { tags: "a b", n: "5" }, { tags: "a b", n: 5 }],
    ["its own key", { tagList: words }, { tag_list: "a b" }, { tagList: "a b" }],
    ["an optional key", { tagList: words.optional() }, { tag_list: "a b" }, { tagList: "a b" }],
    ["the syntax", { tags: words }, "{tags: 'a b',}", { tags: "a b" }],
    ["an envelope", { tags: words }, { arguments: { tags: "a b" } }, { tags: "a b" }],
    ["its holder", { o: z.object({ tags: words }) }, { o: '{"tags":"a b"}' }, { o: { tags: "a b" } }],
    [
      "a discriminator",
      { step },
      { step: { kind: "TAG", tags: "a b", n: "5" } },
      { step: { kind: "tag", tags: "a b", n: 5 } },
    ],
    [
      "a field on which the validator throws",
      { tags: words, s: z.preprocess((sent) => sent.trim(), z.string()).optional() },
      { tags: "a b", s: null },
      { tags: "a b" },
    ],
    [
      "a link",
      { path: z.string(), tags: words },
      { path: "[a.md](http://a.md)", tags: "a" },
      { path: "a.md", tags: "a" },
    ],
  ])("an accepted value stays while %s is repaired", async (_, fields, sent, ran) => {
    const verdict = await judge(fields, sent, { strict });
    expect([verdict.outcome, inputs(verdict)]).toEqual(["repaired", [ran]]);
  });
});

test("an accepted value stays in each of several calls", async () => {
  const several = await judge({ tags: words }, '{"tags":"a b"}{"tags":"c d"}');
  const uses = ["a b", "c d"].map((tags) => ({ recipient_name: "search", parameters: { tags } }));
  const wrapped = await judge({ tags: words }, { tool_uses: uses }, {}, "multi_tool_use.parallel");
  for (const verdict of [several, wrapped]) expect(inputs(verdict)).toEqual([{ tags: "a b" }, { tags: "c d" }]);
});

test.each([
  ["on the object", z.object({ tags: words }).refine(({ tags }) => tags.length < 2, "One tag only")],
  ["on the items", z.object({ tags: words.pipe(z.array(z.string().min(2, "One tag only"))) })],
])("a check %s is not got round by reshaping a value", async (_, schema) => {
  expect(await judge(schema, { tags: "a b" })).toMatchObject({
    outcome: "declined",
    error: expect.stringContaining("One tag only"),
  });
});

test("a guard is not got round by dropping its field, and the decline is final", async () => {
  const guarded = z
    .preprocess(
      (sent) => sent ?? -1,
      count.refine((n) => n >= 0, "Say how many"),
    )
    .optional();
  expect(await judge({ n: guarded }, { n: null })).toMatchObject({ outcome: "declined", final: true });
  expect(inputs(await judge({ n: count.refine((n) => n >= 0).optional() }, { n: null }))).toEqual([{}]);
});

test("a repair that the validator rejects is declined", async () => {
  const where = z.record(z.string(), z.string()).refine((sent) => Object.keys(sent).length > 0, "Name a row");
  expect(await judge({ where: where.optional() }, { where: "{}" })).toMatchObject({
    outcome: "declined",
    error: expect.stringContaining("Name a row"),
  });
});

test("a number that parsing would round is not let through because the validator takes the rounded one", async () => {
  expect((await judge({ ns: z.array(count) }, { ns: "[12345678901234567891]" })).outcome).toBe("declined");
});

test("strict still refuses a key that the validator would strip", async () => {
  expect((await judge({ tags: words }, { tags: "a", preview: true }, { strict: true })).outcome).toBe("refused");
});

test("what one call's validator accepted is not remembered for the next", async () => {
  let isOpen = true;
  const schema = z.object({ tags: z.preprocess((sent) => (isOpen ? [sent].flat() : sent), z.array(z.string())) });
  const request = { tools: [{ name: "search", inputSchema: await asSchema(schema).jsonSchema }] };
  const [call, settings] = [{ toolName: "search", input: '{"tags":"a"}' }, repairSettings({})];
  const outcome = async () => (await answered(judging({ call, request, settings }), askValidator)).outcome;
  expect(await outcome()).toBe("clean");
  isOpen = false;
  expect(await outcome()).toBe("repaired");
});

test("a clean call asks nothing, and a plain repair asks twice", async () => {
  const seen = vi.fn((sent) => sent);
  const schema = z.preprocess(seen, z.object({ n: count }));
  await judge(schema, { n: 5 });
  expect(seen).not.toHaveBeenCalled();
  await judge(schema, { n: "5" });
  expect(seen.mock.calls.map(([sent]) => sent)).toEqual([{ n: "5" }, { n: 5 }]);
});

test("where the validator always throws, the JSON Schema's verdict stands", async () => {
  const schema = z.preprocess(() => JSON.parse("{"), z.object({ n: count }));
  expect(inputs(await judge(schema, { n: "5" }))).toEqual([{ n: 5 }]);
});

test.each([undefined, {}, { "~standard": { validate: () => Promise.reject(new Error()) } }])(
  "asking %j gives no answer",
  async (schema) => expect(await askValidator({ schema, value: 1 })).toBeUndefined(),
);

test("a long list takes no more questions than a short one", async () => {
  const seen = vi.fn((sent) => sent);
  const schema = z.preprocess(seen, z.object({ rows: z.array(z.object({ tags: words, n: count })) }));
  const verdict = await judge(schema, { rows: Array.from({ length: 3000 }, (_, at) => ({ tags: `a ${at}`, n: "5" })) });
  expect(inputs(verdict)[0].rows.at(-1)).toEqual({ tags: "a 2999", n: 5 });
  expect(seen).toHaveBeenCalledTimes(2);
});

test.each(["delete_rows", "update_rows"])("the table holds for %s beside an accepted value", async (name) => {
  const schema = z.object({ tags: words, where: z.record(z.string(), z.string()).optional() });
  const request = { tools: [{ name, inputSchema: await asSchema(schema).jsonSchema }] };
  const [call, settings] = [{ toolName: name, input: '{"tags":"a b","where":null}' }, repairSettings({})];
  const verdict = await answered(judging({ call, request, settings }), askValidator);
  expect(verdict).toMatchObject({ outcome: "declined", effect: expect.any(String) });
});

test("where the validator agrees with the JSON Schema, a faulty call is walked once", async () => {
  const fix = vi.fn();
  const verdict = await judge({ n: count }, { n: "5" }, { rules: [{ id: "spy", advice: "", fix }] });
  expect(inputs(verdict)).toEqual([{ n: 5 }]);
  expect(fix.mock.calls.filter(([{ path }]) => path.length === 0)).toHaveLength(1);
});

const judgeFor = (tool, toolName, input, options = {}) =>
  answered(
    judging({ call: { toolName, input }, request: { tools: [tool] }, settings: repairSettings(options) }),
    askValidator,
  );

describe("a tool whose schema was loosened for the server", () => {
  const fields = { n: count.max(9), tags: words.optional() };
  const toolFor = async (schema, hasValidator) => {
    const inputSchema = await asSchema(schema).jsonSchema;
    return { name: "search", isStrict: true, inputSchema: hasValidator ? inputSchema : { ...inputSchema } };
  };

  test.each([
    ['{"n":"5"}', "repaired", "repaired"],
    ['{"n":10}', "refused", "refused"],
    ['{"n":', "refused", "refused"],
    ['{"n":1,"why":"x"}', "declined", "declined"],
    ['{"n":"1","why":"x"}', "refused", "refused"],
    ['{"n":1,"tags":"a, b","why":"x"}', "declined", "refused"],
  ])("has %s %s with its validator, and %s without", async (input, ...outcomes) => {
    for (const [at, outcome] of outcomes.entries()) {
      expect((await judgeFor(await toolFor(z.object(fields), at === 0), "search", input)).outcome).toBe(outcome);
    }
  });

  test("refuses a key that its validator rejects, and a call past a limit", async () => {
    const tool = await toolFor(z.strictObject(fields), true);
    expect((await judgeFor(tool, "search", '{"n":1,"why":"x"}')).outcome).toBe("refused");
    expect((await judgeFor(tool, "search", '{"n":1}', { limits: { inputLength: 5 } })).outcome).toBe("refused");
  });
});

describe("a tool that the server was offered under another name", () => {
  const inputSchema = { type: "object", properties: { n: { type: "integer" } } };
  const tool = { name: "files/löschen", sentAs: "files_l_schen", effect: "destroy", inputSchema };

  test("is reached by that name with no repair, even with the rule for names off", async () => {
    const verdict = await judgeFor(tool, tool.sentAs, "{}", { disableRules: ["tool-name"] });
    expect(verdict).toMatchObject({ outcome: "clean", calls: [{ toolName: tool.name, rules: [] }] });
  });

  test("is reached by a near spelling, and the model only reads the name that it knows", async () => {
    const [call] = (await judgeFor(tool, "functions.Files_L_Schen", "{}")).calls;
    expect(call).toMatchObject({ toolName: tool.name, note: expect.stringContaining(`ran "${tool.sentAs}"`) });
    const faulty = await judgeFor(tool, tool.sentAs, '{"n":"x"}');
    expect(faulty).toMatchObject({ calls: [{ toolName: tool.name }], error: expect.stringContaining(tool.sentAs) });
    expect((await judgeFor(tool, "other", "{}")).error).toContain(tool.sentAs);
  });
});

test.each([
  [1234567.89, "clean"],
  [98765432109.87, "clean"],
  [1234567.891, "refused"],
  [0.005, "refused"],
])("under strict, %d as a multiple of 0.01 is %s", async (n, outcome) => {
  const tool = { name: "pay", inputSchema: { properties: { n: { multipleOf: 0.01 } } } };
  expect((await judgeFor(tool, "pay", JSON.stringify({ n }), { strict: true })).outcome).toBe(outcome);
});
