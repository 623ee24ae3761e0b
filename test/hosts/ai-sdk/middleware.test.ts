import { jsonSchema } from "ai";
import { afterEach, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { createRepairToolCall, modelProfiles, repairToolCall, toolRepair } from "../../../src/index.js";
import { call, DONE, MODES, runAgent } from "../../support/agent.js";
import { closed, open, string } from "../../support/schemas.js";

const ZOD = { read: z.object({ path: z.string(), dryRun: z.boolean().optional() }) };
const A = [["read", { path: "/a" }]];

afterEach(() => vi.restoreAllMocks());

describe.each(MODES)("%s", (mode) => {
  test("a repaired call runs, with one event that holds no value", async () => {
    const { ran, events } = await runAgent(mode, [call("Read", { file: "/a", limit: null }), DONE], {
      experimental_repairToolCall: repairToolCall,
    });
    expect(ran).toEqual(A);
    const rules = ["tool-name", "alias", "absent-value"];
    const fingerprint = expect.stringMatching(/^[\da-f]{8}$/);
    const ids = { toolCallId: "call_0_0", responseId: "reply_0", provider: "scripted.chat" };
    expect(events).toEqual([
      { ...ids, outcome: "repaired", model: "any-model", tool: "read", rules, issues: [], fingerprint },
    ]);
  });

  test("a fingerprint follows the fault's shape and not its values", async () => {
    const inputs = [
      { path: "/a", limit: "1" },
      { path: "/b", limit: "2" },
      { path: "/a", offset: "1" },
    ];
    const { events } = await runAgent(mode, [...inputs.map((input) => call("read", input)), DONE]);
    const [first, same, other] = events.map((event) => event.fingerprint);
    expect(same).toBe(first);
    expect(other).not.toBe(first);
  });

  test("events keep out data that came as a name or a key", async () => {
    const schemas = {
      read: jsonSchema(closed({ env: { type: "object", additionalProperties: { type: "integer" } } })),
    };
    const script = [call('erase("secret")', ""), call("read", { env: { secret: "secret" }, "secret@x.org": 1 }), DONE];
    const { events } = await runAgent(mode, script, { schemas });
    expect(events.map((event) => event.outcome)).toEqual(["declined", "declined"]);
    expect(JSON.stringify(events)).not.toContain("secret");
  });

  test("split calls keep their order and get ids of their own", async () => {
    const calls = [
      { name: "read", input: '{"path":"/a"}{"path":"/b"}' },
      { name: "read", input: '{"path":"/c"}' },
    ];
    const { ran, requests } = await runAgent(mode, [{ calls }, DONE]);
    expect(ran.map(([, { path }]) => path)).toEqual(["/a", "/b", "/c"]);
    expect(requests[1].messages[1].tool_calls.map(({ id }) => id)).toEqual([
      "call_0_0",
      expect.stringMatching(/^[a-z\d]{9}$/i),
      "call_0_1",
    ]);
  });

  test("an unrepairable call is unchanged, and its error is short", async () => {
    const input = { path: null, dryRun: "x".repeat(5000) };
    const { ran, results, requests } = await runAgent(mode, [call("read", input), DONE], {
      schemas: ZOD,
      chunkSize: 1000,
    });
    expect(ran).toEqual([]);
    expect(JSON.parse(requests[1].messages[1].tool_calls[0].function.arguments)).toEqual(input);
    expect(results[0]).toMatch(
      /^Invalid arguments for read.*\n- path: expected string, got null\n- dryRun: expected boolean, got string "x{46}…$/,
    );
  });

  test("an unknown name is told the offered ones", async () => {
    const { results } = await runAgent(mode, [call("erase", {}), DONE]);
    expect(results).toEqual(['There is no tool named "erase". The tools are: read.']);
  });

  test.each([
    ['{"path":"/a', "tool_calls"],
    ['{"path":"/a"', "length"],
    ["/a", "length"],
    ["", "length"],
  ])("%j with finish reason %s is told that it was cut off", async (input, finish) => {
    const { ran, results } = await runAgent(mode, [call("read", input, { finish }), DONE], {
      schemas: { read: z.object({ path: z.string().optional() }) },
      experimental_repairToolCall: repairToolCall,
    });
    expect(ran).toEqual([]);
    expect(results).toEqual([expect.stringContaining("cut off")]);
  });

  test("blank arguments for a tool that needs none are no fault", async () => {
    const { ran, events, results } = await runAgent(mode, [call("now", ""), DONE], { schemas: { now: z.object({}) } });
    expect({ ran, events, results }).toEqual({ ran: [["now", {}]], events: [], results: ["ok"] });
  });

  test.each([closed, open])("an unknown key earns a note, and under strict a refusal", async (object) => {
    const script = [call("read", { path: "/a", preview: true }), DONE];
    const schemas = { read: jsonSchema(object({ path: string })) };
    const lenient = await runAgent(mode, script, { schemas });
    expect(lenient.results[0]).toMatch(/^<repair_note>.*preview.*<\/repair_note>\nok$/);
    const strict = await runAgent(mode, script, {
      schemas,
      options: { strict: true },
      experimental_repairToolCall: repairToolCall,
    });
    expect(strict.ran).toEqual([]);
    expect(strict.results[0]).toMatch(/^Invalid arguments.*\n- preview: no such field/);
    expect(strict.requests[1].messages[1].tool_calls[0].function.arguments).toBe(script[0].calls[0].input);
    expect(strict.events).toMatchObject([{ outcome: "refused" }]);
  });

  test("approval sees the repaired input", async () => {
    const needsApproval = vi.fn(() => true);
    const { ran } = await runAgent(mode, [call("read", { file: "/a" })], { toolSettings: { needsApproval } });
    expect(needsApproval.mock.calls[0][0]).toEqual({ path: "/a" });
    expect(ran).toEqual([]);
  });

  test.each([
    ["a declined call", { path: null }, "declined"],
    ["a repaired call", { file: "/a" }, "repaired"],
    ["a repair that a refinement rejects", { file: "relative" }, "declined"],
  ])("middleware and hook report %s once", async (_, input, outcome) => {
    const onRepair = vi.fn();
    await runAgent(mode, [call("read", input), DONE], {
      schemas: { read: z.object({ path: z.string().refine((path) => path.startsWith("/")) }) },
      options: { onRepair },
      experimental_repairToolCall: createRepairToolCall({ onRepair }),
    });
    expect(onRepair.mock.calls).toMatchObject([[{ outcome }]]);
  });

  test("a rule or a listener that throws is reported, and the request goes on", async () => {
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    const fix = () => JSON.parse("{");
    const script = [call("read", { file: "/a" }), DONE];
    const broken = await runAgent(mode, script, { options: { rules: [{ id: "mine", advice: "", fix }] } });
    expect(broken).toMatchObject({
      ran: [["read", { file: "/a" }]],
      events: [{ outcome: "error", rules: ["mine"] }],
      error: undefined,
    });
    for (const onRepair of [fix, async () => fix()])
      expect((await runAgent(mode, script, { options: { onRepair } })).ran).toEqual(A);
    expect(warn).toHaveBeenCalledTimes(3);
  });

  test("an exempt tool is left alone, even under strict", async () => {
    const options = { exemptTools: ["read"], strict: true, reportClean: true };
    expect(await runAgent(mode, [call("read", { file: "/a" }), DONE], { options })).toMatchObject({
      ran: [["read", { file: "/a" }]],
      events: [],
    });
  });

  test("calls past the limit go on unrepaired, with one event that names it", async () => {
    const calls = ["/a", "/b", "/c"].map((file) => call("read", { file }).calls[0]);
    const { ran, events } = await runAgent(mode, [{ calls }, DONE], { options: { limits: { calls: 1 } } });
    expect(ran.map(([, input]) => input)).toEqual([{ path: "/a" }, { file: "/b" }, { file: "/c" }]);
    expect(events).toMatchObject([{ outcome: "repaired" }, { outcome: "limit", reason: "calls" }]);
  });

  test("anchors come off a copy of the schema, and arguments are checked against the original", async () => {
    const schema = closed({ id: { ...string, pattern: "^\\d+$" } });
    const profiles = [...modelProfiles, { model: /^house-/, quirks: ["anchors"] }];
    const settings = { schemas: { read: jsonSchema(schema) }, modelId: "house-1", options: { profiles, strict: true } };
    const { requests, ran } = await runAgent(
      mode,
      [call("read", { id: "a1" }), call("read", { id: "^1$" }), DONE],
      settings,
    );
    expect(requests[0].tools[0].function.parameters.properties.id).toEqual({
      type: "string",
      description: "Must match the pattern: \\d+",
    });
    expect(schema.properties.id.pattern).toBe("^\\d+$");
    expect(ran).toEqual([["read", { id: "1" }]]);
    const replaced = await runAgent(mode, [DONE], { ...settings, modelId: "kimi-k2", options: { profiles: [] } });
    expect(replaced.requests[0].tools[0].function.parameters).toEqual(schema);
  });
});

test.each([
  [{ leakedCalls: "run" }, /leakedCalls must be one of "ask", "strip", "recover", "off"/],
  [{ phantomCalls: true }, /phantomCalls must be one of "retry", "error", "off"/],
  [{ leakedCall: "off" }, /no option "leakedCall". The options are leakedCalls, /],
  [{ disableRules: ["nulls"] }, /no rule "nulls".*absent-value/],
  [{ grammars: ["xml"] }, /The ids are hermes, /],
  [{ grammars: [{ id: "a", open: /(?<=a)b/, body: { type: "json" } }] }, /lookbehind/],
  [{ limits: { depth: 10_000 } }, /depth at most 250/],
  [{ profiles: [{ model: "glm", quirks: [] }] }, /model: RegExp/],
  [{ aliases: { path: "location" } }, /aliases must be an object such as/],
])("%j throws at construction", (options, message) => {
  expect(() => toolRepair(options)).toThrow(message);
  // The hook reads no text, so it carries no grammars to check against.
  if (!options?.grammars) expect(() => createRepairToolCall(options)).toThrow(message);
});
