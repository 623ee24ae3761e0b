import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { jsonSchema } from "ai";
import * as v from "valibot";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { z as z3 } from "zod/v3";
import { createRepairToolCall, repairNotes, repairToolCall } from "../../src/index.js";
import { call, DONE, MODES, runAgent } from "../support/agent.js";
import { READ } from "../support/schemas.js";

const withZod = (zod) => {
  const edit = zod.object({ oldText: zod.string(), mode: zod.enum(["all", "first"]).optional() });
  return zod.object({
    path: zod.string(),
    limit: zod.union([zod.number(), zod.boolean()]).optional(),
    edits: zod.array(edit),
  });
};
const valibotEdit = v.object({ oldText: v.string(), mode: v.optional(v.picklist(["all", "first"])) });
const SCHEMAS = {
  "zod 3": withZod(z3),
  "zod 4": withZod(z),
  Valibot: toStandardJsonSchema(
    v.object({ path: v.string(), limit: v.optional(v.union([v.number(), v.boolean()])), edits: v.array(valibotEdit) }),
  ),
};

const run = (schema, input, { name = "edit", mode = "generate", ...settings } = {}) =>
  runAgent(mode, [call(name, input), DONE], {
    options: false,
    schemas: { edit: schema },
    experimental_repairToolCall: repairToolCall,
    ...settings,
  });

describe.each(Object.entries(SCHEMAS))("%s", (_, schema) => {
  test.each(MODES)("name, syntax, keys and values are repaired together in %s", async (mode) => {
    const input = `{'file_path': '/a', limit: "5", edits: '[{"old_string": 1, "mode": "ALL"}, {"oldText": "b", "mode": null}]',}`;
    const { ran } = await run(schema, input, { name: "functions.Edit", mode });
    expect(ran).toEqual([["edit", { path: "/a", limit: 5, edits: [{ oldText: "1", mode: "all" }, { oldText: "b" }] }]]);
  });

  test("what can't be repaired gets a short error", async () => {
    const { ran, results } = await run(schema, { path: "/a", edits: [{ oldText: "x".repeat(3000), mode: "some" }] });
    expect(ran).toEqual([]);
    expect(results[0]).toMatch(
      /Invalid arguments for edit.*\n- edits\[0\]\.mode: expected "all" or "first", got string "some"$/,
    );
  });

  test("a key that the validator would strip stops the repair", async () => {
    const { ran, results } = await run(schema, { file: "/a", edits: [], dry_run: true });
    expect(ran).toEqual([]);
    expect(results[0]).toContain("dry_run: no such field");
  });
});

test("a field that the validator accepts is left alone, whatever its JSON Schema says", async () => {
  const tags = z.preprocess((value) => String(value).split(" "), z.array(z.string()));
  const { ran } = await run(z.object({ tags, code: z.string().regex(/^a$/i), limit: z.number() }), {
    tags: "a b",
    code: "A",
    limit: "5",
  });
  expect(ran).toEqual([["edit", { tags: ["a", "b"], code: "A", limit: 5 }]]);
});

test("a refinement has the last word, in its own words, which events don't repeat", async () => {
  const onRepair = vi.fn();
  const schema = z.object({
    limit: z.number().refine((n) => n % 2 === 0, { error: ({ input }) => `${input} is odd` }),
  });
  const { ran, results } = await run(
    schema,
    { limit: "4321" },
    { experimental_repairToolCall: createRepairToolCall({ onRepair }) },
  );
  expect(ran).toEqual([]);
  expect(results[0]).toContain("limit: 4321 is odd");
  expect(onRepair.mock.calls).toMatchObject([[{ outcome: "declined", issues: [{ path: "limit" }] }]]);
  expect(JSON.stringify(onRepair.mock.calls)).not.toContain("4321");
});

test.each([false, {}])(
  "issues lead the way into a zod 3 recursion, which has no JSON Schema (middleware %j)",
  async (options) => {
    vi.spyOn(console, "warn").mockImplementation(() => {});
    const node = z3.object({
      fileSize: z3.number(),
      tags: z3.array(z3.string()).optional(),
      children: z3.array(z3.lazy(() => node)).optional(),
    });
    const sent = { fileSize: "1", children: [{ fileSize: "2", tags: null, children: [{ file_size: 3, tags: "a" }] }] };
    const { ran } = await run(node, sent, { options });
    vi.restoreAllMocks();
    expect(ran).toEqual([
      ["edit", { fileSize: 1, children: [{ fileSize: 2, children: [{ fileSize: 3, tags: ["a"] }] }] }],
    ]);
  },
);

test("a tool with no validator is repaired from its JSON Schema", async () => {
  expect((await run(jsonSchema(READ), "{file: '/a', limit: '5'}")).ran).toEqual([["edit", { path: "/a", limit: 5 }]]);
});

test("a call that is several is declined, and a wrapper round one is not", async () => {
  const schema = z.object({ path: z.string() });
  const several = await run(schema, '{"path":"/a"}{"path":"/b"}');
  expect(several).toMatchObject({ ran: [], results: [expect.stringContaining("each call separately")] });
  const wrapped = { tool_uses: [{ recipient_name: "edit", parameters: { path: "/a" } }] };
  expect((await run(schema, wrapped, { name: "multi_tool_use.parallel" })).ran).toEqual([["edit", { path: "/a" }]]);
});

test("modelId selects the profile and names the model", async () => {
  const onRepair = vi.fn();
  const hook = createRepairToolCall({ modelId: "glm-5", onRepair });
  const { ran } = await run(z.object({ path: z.string() }), { file: "^/a$" }, { experimental_repairToolCall: hook });
  expect(ran).toEqual([["edit", { path: "/a" }]]);
  expect(onRepair.mock.calls).toMatchObject([[{ model: "glm-5", rules: ["alias", "anchors"] }]]);
});

test("a provider-executed call is not ours", async () => {
  const toolCall = { toolName: "Edit", input: "{}", providerExecuted: true };
  const failure = { tools: { edit: { inputSchema: z.object({}) } }, inputSchema: () => ({}), error: new Error() };
  expect(await repairToolCall({ ...failure, toolCall })).toBeNull();
  expect(await repairToolCall({ ...failure, toolCall: { ...toolCall, providerExecuted: false } })).toMatchObject({
    toolName: "edit",
  });
});

describe.each(MODES)("repairNotes in %s", (mode) => {
  test.each([false, {}])("attaches each note once over several steps (middleware %j)", async (options) => {
    const script = [call("read", { file: "/a" }), call("read", { path: "/b" }), call("read", { path: "/c" }), DONE];
    const schemas = { read: z.object({ path: z.string() }) };
    const { results } = await runAgent(mode, script, {
      options,
      schemas,
      experimental_repairToolCall: repairToolCall,
      prepareStep: repairNotes,
    });
    expect(results).toEqual([expect.stringMatching(/^<repair_note>[^<]*"file"[^<]*<\/repair_note>\nok$/), "ok", "ok"]);
  });
});

describe.each(MODES)("%s: repairToolCall follows the options of the middleware before it", (mode) => {
  const both = (options, reply = call("read", { path: "a", limit: "5" })) =>
    runAgent(mode, [reply, DONE], {
      options,
      schemas: { read: z.object({ path: z.string(), limit: z.number().optional() }) },
      experimental_repairToolCall: repairToolCall,
    });

  test.each([
    [{ observe: true }, [{ outcome: "repaired", observed: true }]],
    [{ exemptTools: ["read"] }, []],
    [{ disableRules: ["quoted-scalar"] }, [{ outcome: "declined" }]],
  ])("so %j leaves the call unrepaired", async (options, events) => {
    expect(await both(options)).toMatchObject({ ran: [], events });
  });

  test("also for a recovered call", async () => {
    const text = '<tool_call>{"name":"read","arguments":{"path":"a","limit":"5"}}</tool_call>';
    const { ran } = await both({ leakedCalls: "recover", disableRules: ["quoted-scalar"] }, { text });
    expect(ran).toEqual([]);
  });

  test("and tells a whole call in a cut-off response just that", async () => {
    const { ran, results } = await both({}, call("read", { path: "a", limit: "5" }, { finish: "length" }));
    expect({ ran, results }).toEqual({ ran: [], results: [expect.stringContaining("Your response was cut off")] });
  });
});
