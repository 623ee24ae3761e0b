import { readFileSync } from "node:fs";
import { convertToModelMessages, isToolUIPart, type UIMessage } from "ai";
import { afterEach, describe, expect, it, vi } from "vitest";
import type { Reply } from "../../examples/support/scripted-server.js";
import { readRepair } from "../../src/index.js";
import { fileLog } from "../../src/node/index.js";
import { run, scratch } from "../cli/support.js";
import { converse, MODES } from "./converse.js";

const { file } = scratch();
const calling = (input: string, name = "read_file"): Reply => ({ calls: [{ name, input }] });
const DONE: Reply = { text: "Done." };
const CLEAN = calling('{"path":"SECRET.txt"}');
const FIXABLE = calling('{"path":"SECRET.txt","limit":"5"}');
const HOPELESS = calling('{"limit":"SECRET"}');
const LEAKED: Reply = {
  text: 'SECRET plan. <tool_call>{"name":"read_file","arguments":{"path":"SECRET.txt"}}</tool_call>',
};
const BOTH = { hook: true };

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

describe.each(MODES)("%s", (mode) => {
  it.each([
    ["repaired", FIXABLE],
    ["repaired", calling('{"path":"a"}', "ReadFile")],
    ["repaired", calling('{"path":"^a.txt$"}')],
    ["refused", HOPELESS],
    ["recovered", LEAKED],
    ["recovered", { reasoning: LEAKED.text }],
    ["phantom", { text: "Reading.", finish: "tool_calls" }],
  ])("observe reports %s once, and changes no request or response: %j", async (outcome, reply) => {
    // This model's schemas would be rewritten.
    const modelId = "kimi-k2";
    const options = { observe: true, strict: true, leakedCalls: "recover" } as const;
    const observed = await converse(mode, [reply, DONE], options, { ...BOTH, modelId });
    const plain = await converse(mode, [reply, DONE], undefined, { modelId });
    const visible = ({ requests, ran, parts, steps }: typeof plain): string => {
      const results = steps.map(({ content, finishReason, usage, warnings }) => [
        content,
        finishReason,
        usage,
        warnings,
      ]);
      return JSON.stringify({ requests, ran, parts, results }, null, 1);
    };
    expect(visible(observed)).toBe(visible(plain));
    expect(observed.events).toMatchObject([{ outcome, observed: true, model: modelId }]);

    const applied = await converse(mode, [reply, DONE], { ...options, observe: false }, { ...BOTH, modelId });
    expect(visible(applied)).not.toBe(visible(plain));
    // A call that is only observed to be recoverable gets no id.
    const idOf = ({ grammar, toolCallId }) => (grammar ? undefined : toolCallId);
    expect(observed.events).toEqual(
      applied.events.slice(0, 1).map((event) => ({ ...event, toolCallId: idOf(event), observed: true })),
    );
  });

  it("observe works with the hook alone", async () => {
    const { events, ran } = await converse(mode, [FIXABLE, DONE], { observe: true }, { hook: true, middleware: false });
    expect({ events, ran }).toMatchObject({ events: [{ outcome: "repaired", observed: true }], ran: [] });
  });

  it.each([
    [false, ["repaired", "declined"]],
    [true, ["clean", "repaired", "declined"]],
  ])("with reportClean %s, the middleware and the hook together report %j", async (reportClean, outcomes) => {
    const { events } = await converse(mode, [CLEAN, FIXABLE, HOPELESS, DONE], { reportClean }, BOTH);
    expect(events.map(({ outcome }) => outcome)).toEqual(outcomes);
  });

  it("logs no value or text, and stats reads what it logs", async () => {
    const path = file();
    const onRepair = vi.fn(fileLog(path));
    const madeUp = calling("{}", 'remove("SECRET")');
    await converse(mode, [CLEAN, FIXABLE, HOPELESS, LEAKED, madeUp], {
      leakedCalls: "recover",
      reportClean: true,
      onRepair,
    });
    await onRepair.mock.results.at(-1)?.value;
    expect(readFileSync(path, "utf8")).not.toContain("SECRET");
    expect((await run("stats", path)).out).toContain("5 calls, 40.0% repaired or recovered, 40.0% unrepaired");
  });
});

it.each([
  [{ debug: true }, "", true],
  [{}, "1", true],
  [{ debug: false }, "1", false],
  [{}, "", false],
])("with %j and TOOL_REPAIR_DEBUG=%j, debug output is %s", async (options, variable, isOn) => {
  vi.stubEnv("TOOL_REPAIR_DEBUG", variable);
  const [stderr, stdout] = (["error", "log"] as const).map((name) =>
    vi.spyOn(console, name).mockImplementation(() => {}),
  );
  await converse("generate", [FIXABLE, DONE], options, BOTH);
  const decision = expect.stringMatching(
    /repaired read_file.*quoted-scalar\n +before:.*"limit":"5"}\n +after:.*"limit":5}/,
  );
  expect(stderr.mock.calls).toEqual(isOn ? [[decision]] : []);
  expect(stdout).not.toHaveBeenCalled();
});

describe("readRepair", () => {
  it("reads UI parts that have been through JSON, steps and model messages alike", async () => {
    const { message, steps } = await converse("stream", [CLEAN, FIXABLE, LEAKED, HOPELESS, DONE], {
      leakedCalls: "recover",
    });
    const stored: UIMessage = JSON.parse(JSON.stringify(message));
    const repairs = stored.parts.filter(isToolUIPart).map(readRepair);
    expect(repairs).toEqual([
      undefined,
      { outcome: "repaired", rules: ["quoted-scalar"], note: expect.stringContaining('sent "5"') },
      { outcome: "recovered", rules: [], grammar: "hermes", note: expect.any(String) },
      { outcome: "declined", rules: [], note: expect.stringContaining("Invalid arguments") },
    ]);
    expect(steps.flatMap(({ toolCalls }) => toolCalls.map(readRepair))).toEqual(repairs);
    const parts = (await convertToModelMessages([stored])).flatMap(({ content }) => content as { type: string }[]);
    expect(parts.filter(({ type }) => type === "tool-call").map(readRepair)).toEqual(repairs);
  });

  it("reads the hook's repairs from a UI part", async () => {
    const { message } = await converse("stream", [FIXABLE, DONE], {}, { hook: true, middleware: false });
    expect(message?.parts.filter(isToolUIPart).map(readRepair)).toMatchObject([{ outcome: "repaired" }]);
  });

  it.each([null, "repaired", { version: 2, outcome: "repaired" }, { version: 1, outcome: "<b>" }])(
    "ignores metadata of %j",
    (toolRepair) => expect(readRepair({ callProviderMetadata: { toolRepair } })).toBeUndefined(),
  );
});
