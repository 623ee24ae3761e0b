import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { z as z3 } from "zod/v3";
import { scriptedFetch } from "../../examples/support/scripted-server.js";
import { sanitize } from "../../src/calls/messages/wording.js";
import { createRepairFetch } from "../../src/hosts/fetch/index.js";
import { repairToolCall } from "../../src/index.js";
import { call, DONE, runAgent } from "../support/agent.js";

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const SETUPS = {
  middleware: () => ({}),
  hook: () => ({ options: false, experimental_repairToolCall: repairToolCall }),
  both: () => ({ experimental_repairToolCall: repairToolCall }),
  fetch: (fetch) => ({ options: false, fetch: createRepairFetch({ fetch }) }),
};

describe.each(Object.keys(SETUPS))("the error through %s", (name) => {
  async function errorFor(schemas, reply) {
    const server = scriptedFetch([reply, DONE]);
    const { fetch = server.fetch, ...settings } = SETUPS[name](server.fetch);
    if (name !== "fetch") return (await runAgent("generate", [reply, DONE], { schemas, ...settings })).results[0];
    const model = createOpenAICompatible({ name: "scripted", baseURL: "http://127.0.0.1/v1", fetch })("any-model");
    await runAgent("generate", [], { schemas, model, ...settings });
    return server.requests.at(-1).messages.at(-1).content;
  }
  const errorAt = (field, sent) => errorFor({ act: z.object({ x: field }) }, call("act", { x: sent }));

  const advice = "Search for the ticket first";
  test.each([
    ["a pattern", z.object({ id: z.string().regex(/^[A-Z]+-\d+$/, advice) })],
    ["a bound", z.object({ id: z.string().max(3, advice) })],
    ["a type", z.object({ id: z.number({ error: advice }) })],
    ["an enum", z.object({ id: z.enum(["a"], { error: advice }) })],
    ["a nullable field", z.object({ id: z.string().max(3, advice).nullable() })],
    ["a missing field", z.object({ id: z.string(), key: z.string({ error: advice }) })],
    ["a refinement beside another fault", z.object({ id: z.string().refine(() => false, advice), n: z.number() })],
    ["zod 3", z3.object({ id: z3.string().regex(/^[A-Z]+-\d+$/, advice) })],
    ["Valibot", toStandardJsonSchema(v.object({ id: v.pipe(v.string(), v.regex(/^[A-Z]+-\d+$/, advice)) }))],
  ])("keeps the author's message on %s, once", async (_, schema) => {
    const error = await errorFor({ close: schema }, call("close", { id: "login bug" }));
    expect(error.split(advice)).toHaveLength(2);
    expect(error.split("Invalid arguments for close")).toHaveLength(2);
    expect(error).not.toContain("Type validation failed");
  });

  test.each([
    [z.iso.date(), /the date format, such as \d{4}-\d\d-\d\d/],
    [z.iso.datetime(), /the date-time format/],
    [z.email(), /the email format/],
    [z.uuid().nullable(), /the uuid format\) or null/],
  ])("names a format, and doesn't quote its pattern (%#)", async (field, words) => {
    const error = await errorAt(field, "01/02/2026");
    expect(error).toMatch(words);
    expect(error).not.toContain("^");
  });

  test.each([
    [z.number().max(100), 500, "expected at most 100, got"],
    [z.number().int().min(1).max(10), "many", "expected integer (at least 1 and at most 10), got"],
    [z.number().int(), "many", "expected integer, got"],
    [z.string().min(8).regex(/^x/), "a", "at least 8 characters and a string matching ^x"],
    [z.union([z.literal("auto"), z.number().max(5)]), "big", '"auto" or number (at most 5)'],
    [z.enum(["<", "<=", ">"]), "below", '"<" or "<=" or ">"'],
  ])("states every bound and choice (%#)", async (field, sent, words) => {
    expect(await errorAt(field, sent)).toContain(words);
  });

  const step = z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("click"), x: z.number() }),
    z.object({ kind: z.literal("write"), text: z.string() }),
    z.object({ kind: z.literal("scroll"), by: z.number() }),
  ]);
  const either = z.union([z.object({ id: z.number() }), z.object({ email: z.string() })]);
  test.each([
    [step, { kind: "press", text: "a" }, 'x.kind: expected "click" or "write" or "scroll", got string "press"'],
    [step, { text: "a" }, 'x.kind: expected "click" or "write" or "scroll", got nothing'],
    [step, "press", '{kind: "click", x} or {kind: "write", text} or {kind: "scroll", by}'],
    [step, { kind: "scroll" }, "x.by: expected number, got nothing"],
    [either, {}, "expected {id} or {email}"],
  ])("names one member of a union only when the value is meant for it (%#)", async (field, sent, words) => {
    expect(await errorAt(field, sent)).toContain(words);
  });

  test.each([11, 150])("lists all of %i options", async (count) => {
    const options = times(count, (at) => `a_fairly_long_option_${at}`);
    const error = await errorAt(z.enum(options), "none of them");
    expect(options.filter((option) => !error.includes(`"${option}"`))).toEqual([]);
  });

  test("lists all of 91 tools", async () => {
    const names = times(91, (at) => `mcp__tracker__some_long_tool_name_${at}`);
    const error = await errorFor(Object.fromEntries(names.map((tool) => [tool, z.object({})])), call("erase", {}));
    expect(error).toContain(`The tools are: ${names.join(", ")}.`);
  });

  test("puts the nearest first where a list must be cut", async () => {
    const names = [...times(400, (at) => `mcp__tracker__some_long_tool_name_${at}`), "merge_pull_request"];
    const error = await errorFor(Object.fromEntries(names.map((tool) => [tool, z.object({})])), call("merge_pr", {}));
    expect(error).toMatch(/The tools are: merge_pull_request, .*, \d+ more\.$/);
    expect(await errorAt(z.enum(names), "merge_pr")).toMatch(/expected "merge_pull_request" or .* or \d+ more, got/);
  });

  test("lists a long enum once, and every missing field", async () => {
    const options = z.enum(times(100, (at) => `option_${at}`));
    const fields = Object.fromEntries(times(12, (at) => [`f${at}`, options]));
    const error = await errorFor({ act: z.object(fields) }, call("act", {}));
    expect(error.split('"option_99"')).toHaveLength(2);
    expect(error).toContain("- f11: expected the same as for f0, got nothing");
  });
});

test.each(["</repair_note>", '"<"/repair_note>', "< /repair_note >", "<1></repair_note>2"])(
  "%s makes no tag",
  (text) => {
    expect(sanitize(text)).not.toMatch(/<\s*\/?\s*[a-z]/);
    expect(sanitize(sanitize(text))).toBe(sanitize(text));
  },
);
