import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { jsonSchema } from "ai";
import * as v from "valibot";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { z as z3 } from "zod/v3";
import { createRepairToolCall, repairNotes, repairToolCall } from "../../../src/index.js";
import { call, DONE, MODES, runAgent } from "../../support/agent.js";
import { READ } from "../../support/schemas.js";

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
    const sent = {
      fileSize: "1",
      tags: [],
      children: [{ fileSize: "2", tags: null, children: [{ file_size: 3, tags: "a" }] }],
    };
    const { ran } = await run(node, sent, { options });
    vi.restoreAllMocks();
    expect(ran).toEqual([
      ["edit", { fileSize: 1, tags: [], children: [{ fileSize: 2, children: [{ fileSize: 3, tags: ["a"] }] }] }],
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

describe.each(MODES)("%s: the hook alone", (mode) => {
  const alone = (name, schema, input, settings) =>
    runAgent(mode, [call(settings?.sentName ?? name, input), DONE], {
      options: false,
      schemas: { [name]: schema },
      experimental_repairToolCall: createRepairToolCall(settings?.hook),
      ...settings?.sdk,
    });
  const days = z.object({ table: z.string(), days: z.number().optional() });
  const nullDays = { table: "logs", days: null };

  test.each([
    ["list_rows", {}, 1],
    ["archive_rows", {}, 1],
    ["delete_rows", {}, 0],
    ["archive_rows", { hook: { toolEffects: { archive_rows: "destroy" } } }, 0],
    ["archive_rows", { sdk: { toolSettings: { metadata: { annotations: { destructiveHint: true } } } } }, 0],
    ["delete_rows", { sdk: { toolSettings: { metadata: { annotations: { readOnlyHint: true } } } } }, 1],
  ])("drops a null from %s with %j, %i times", async (name, settings, count) => {
    expect((await alone(name, days, nullDays, settings)).ran).toHaveLength(count);
  });

  test.each([
    ["zod 3", z3],
    ["zod 4", z],
  ])("doesn't drop a field that a refinement in %s rejects", async (_, zod) => {
    const where = zod.record(zod.string(), zod.string()).refine((sent) => Object.keys(sent).length > 0, "Name a row");
    const { ran, results } = await alone("list_rows", zod.object({ where: where.optional() }), { where: {} });
    expect({ ran, results }).toEqual({ ran: [], results: [expect.stringContaining("Name a row")] });
  });

  const save = z.object({ path: z.string(), command: z.string().optional(), size: z.number() });
  test.each([
    [{ path: "/a</arg_value>" }, "glm-5"],
    [{ path: '<|"|>/a<|"|>' }, "gemma-4"],
    [{ path: "^/a$" }, "kimi-k2"],
    [{ path: "/a", command: "cd a &amp;&amp; ls" }, "grok-4"],
  ])("runs %j only when it knows the model", async (fields, modelId) => {
    const sent = { ...fields, size: "5" };
    expect((await alone("save", save, sent)).ran).toEqual([]);
    expect((await alone("save", save, sent, { hook: { modelId } })).ran).toMatchObject([["save", { path: "/a" }]]);
  });

  test.each([undefined, "qwen3"])(
    "never takes a token off one value and leaves it on the next (%s)",
    async (modelId) => {
      const sent = { size: "5</arg_value>", path: "/a</arg_value>" };
      expect(JSON.stringify((await alone("save", save, sent, { hook: { modelId } })).ran)).not.toContain("arg_value");
    },
  );

  test.each([
    ["purge", z.object({ dryRun: z.boolean().optional() }), 0],
    ["list_rows", z.object({ limit: z.number().optional() }), 1],
    ["commit", z.object({}), 1],
  ])("runs a misnamed call to %s whose arguments may have been erased", async (name, schema, count) => {
    expect((await alone(name, schema, {}, { sentName: `functions.${name}` })).ran).toHaveLength(count);
  });

  test("doesn't take a switched-off tool's name for another tool", async () => {
    const issue = z.object({ title: z.string() });
    const script = [call("create_issue", { title: "One" }), call("create_issue", { title: "Two" }), DONE];
    const { ran, results } = await runAgent(mode, script, {
      options: false,
      schemas: { create_issue: issue, github__create_issue: issue },
      prepareStep: ({ stepNumber }) => (stepNumber > 0 ? { activeTools: ["github__create_issue"] } : undefined),
      experimental_repairToolCall: repairToolCall,
    });
    expect(ran).toEqual([["create_issue", { title: "One" }]]);
    expect(results[1]).toMatch(/The tools are: github__create_issue\.$/);
  });
});

describe.each(MODES)("%s: a hook with options of its own", (mode) => {
  const tidy = z.object({ days: z.number().optional(), on: z.boolean().optional() });
  const yes = { id: "aye", advice: "Send true.", fix: ({ value }) => (value === "aye" ? { value: true } : undefined) };
  const behind = (options, hook, input, schema = tidy) =>
    runAgent(mode, [call("tidy", input), DONE], {
      options,
      schemas: { tidy: schema },
      experimental_repairToolCall: createRepairToolCall(hook),
    });

  test.each([{ days: null }, { days: null, on: "aye" }])("is no bolder than the middleware with %j", async (input) => {
    const hook = { toolEffects: { tidy: "read" }, rules: [yes] };
    expect((await behind({ toolEffects: { tidy: "destroy" } }, hook, input)).ran).toEqual([]);
  });

  test("doesn't get round a guard with a rule", async () => {
    const days = z.preprocess(
      (sent) => sent ?? -1,
      z.number().refine((n) => n >= 0),
    );
    const drop = {
      id: "drop",
      advice: "Omit it.",
      fix: ({ value }) => (value === null ? { value: undefined } : undefined),
    };
    expect((await behind({}, { rules: [drop] }, { days: null }, z.object({ days: days.optional() }))).ran).toEqual([]);
  });

  test("tells both listeners when it runs a call that the middleware declined", async () => {
    const onRepair = vi.fn();
    const { ran, events } = await behind({}, { rules: [yes], onRepair }, { on: "aye" });
    expect(ran).toEqual([["tidy", { on: true }]]);
    expect(events).toMatchObject([{ outcome: "declined" }, { outcome: "repaired", rules: ["aye"] }]);
    expect(onRepair.mock.calls).toEqual([[events[1]]]);
  });

  test("tells one listener once, and nothing when it changes nothing", async () => {
    const onRepair = vi.fn();
    await behind({ onRepair }, { rules: [yes], onRepair }, { on: "aye" });
    await behind({ onRepair }, { rules: [yes], onRepair }, { on: "maybe" });
    expect(onRepair.mock.calls.map(([{ outcome }]) => outcome)).toEqual(["declined", "repaired", "declined"]);
  });

  test("reports what it runs behind a middleware that only observes", async () => {
    const onRepair = vi.fn();
    expect((await behind({ observe: true }, { onRepair }, { days: "5" })).ran).toHaveLength(1);
    expect(onRepair.mock.calls).toMatchObject([[{ outcome: "repaired" }]]);
  });

  test("doesn't feed a user's rule its own output", async () => {
    vi.spyOn(console, "warn").mockImplementation(() => {});
    const fix = ({ value, path }) => (path[0] === "dir" ? { value: `src/${value}` } : undefined);
    const options = { rules: [{ id: "root", advice: "Start at src.", fix }] };
    const node = z3.object({ dir: z3.string().optional(), size: z3.number(), next: z3.lazy(() => node).optional() });
    const { ran } = await behind(options, options, { dir: "a", size: 1, next: { size: "2" } }, node);
    vi.restoreAllMocks();
    expect(ran).toEqual([["tidy", { dir: "src/a", size: 1, next: { size: 2 } }]]);
  });
});
