import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import type { Explanation } from "../../src/cli/explain/explanation.js";
import { readRepair } from "../../src/index.js";
import { converse } from "../observability/converse.js";
import { ENCODINGS, run, scratch, TOOLS } from "./support.js";

const { file } = scratch();
const [CHAT_TOOL] = JSON.parse(readFileSync(TOOLS, "utf8"));
const { name, parameters } = CHAT_TOOL.function;
const BARE = '{"name":"read_file","arguments":{"path":"a.txt"}}';
const LEAK = `<tool_call>${BARE}</tool_call>`;
const RECOVER = ["--leaked-calls", "recover"];

async function explain(
  input: string | Buffer,
  flags: string[] = [],
  tools = TOOLS,
): Promise<Explanation & { code: number }> {
  const { code, out } = await run("explain", "--tools", tools, "--json", ...flags, file(input));
  return { code, ...JSON.parse(out) };
}

describe("arguments", () => {
  it("prints what would run, the rules and the note", async () => {
    const { code, out } = await run("explain", "--tools", TOOLS, "--tool", name, file('{"path":"a","limit":"5"}\n'));
    expect(code).toBe(0);
    expect(out).toMatch(
      /^Would run read_file \(repaired\)\n.*"limit":5}\n +rules +quoted-scalar\n +note +limit: sent "5"/,
    );
  });

  it.each([
    ['{"path":"a"}', [], 0, { outcome: "clean", valid: true, input: '{"path":"a"}' }],
    ['{"path":"a', [], 1, { outcome: "declined", valid: false, error: expect.stringContaining("cut off") }],
    ['{"limit":1}', ["--strict"], 1, { outcome: "refused", valid: false, input: '{"limit":1}' }],
    ['{"path":"^a.txt$"}', [], 0, { outcome: "clean" }],
    ['{"path":"^a.txt$"}', ["--model", "kimi-k2"], 0, { outcome: "repaired", input: '{"path":"a.txt"}' }],
  ])("%s with %j exits with %i", async (input, flags, code, call) => {
    expect(await explain(input, ["--tool", name, ...flags])).toMatchObject({ code, calls: [call] });
  });

  it("says when a tool's effect stops a call, and takes the effect from a flag or from MCP's annotations", async () => {
    const input = '{"path":"a"}{"path":"b"}';
    const reasons = [{ code: "tool-effect", message: expect.stringMatching(/taken to write.*toolEffects/) }];
    expect(await explain(input, ["--tool", name, "--tool-effects", `${name}=write`])).toMatchObject({
      code: 1,
      reasons,
    });
    const listed = (annotations) => file(JSON.stringify([{ name: "peep", inputSchema: parameters, annotations }]));
    expect(await explain(input, ["--tool", "peep"], listed({}))).toMatchObject({ code: 1, reasons });
    expect(await explain(input, ["--tool", "peep"], listed({ readOnlyHint: true }))).toMatchObject({ code: 0 });
    const wrong = await run("explain", "--tools", TOOLS, "--tool-effects", "a=erase", file(input));
    expect(wrong).toMatchObject({ code: 2, err: expect.stringContaining("read, write, destroy") });
  });

  it("says that a call runs when its open schema allows its extra key", async () => {
    const open = file(JSON.stringify([{ name, parameters: { ...parameters, additionalProperties: undefined } }]));
    const explainWith = (tools) => run("explain", "--tools", tools, "--tool", name, file('{"path":"a","zz":1}'));
    expect(await explainWith(open)).toMatchObject({
      code: 0,
      out: expect.stringMatching(/^Would run read_file \(as sent/),
    });
    expect(await explainWith(TOOLS)).toMatchObject({ code: 1, out: expect.stringContaining("unrepaired") });
  });

  it("keeps control characters out of the terminal", async () => {
    const { out } = await run("explain", "--tools", TOOLS, "--tool", "\u001b[2J", file("\u001b[2J\r"));
    expect(out).toContain("There is no tool named");
    expect(out.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
  });
});

describe("a reply", () => {
  it.each([
    ["quoted", `Like this:\n\`\`\`\n${LEAK}\n\`\`\``, "Line 3"],
    ["quoted", `<think>${LEAK}</think>Hello.`, "thought"],
    ["cut-off", LEAK.slice(0, -18), "cut off"],
    ["cut-off", BARE.slice(0, -5), "cut off"],
    ["damaged", '<tool_call>{"name":"read_file","arguments":{"path":"a"] ]}}</tool_call> Done.', "damaged"],
    ["unknown-tool", LEAK.replace(name, "remove"), '"remove"'],
    ["unknown-tool", BARE.replace(name, "remove"), '"remove"'],
    ["mid-line", `You could use functools[${BARE}]`, "middle of a line"],
    ["no-marker", `Here: ${BARE}`, "whole reply"],
    ["doubtful", `${LEAK}</think>No.`, "discarded thought"],
    ["no-call", "Hello.", "no call"],
    ["no-call", '{"path":"a"}', "--tool"],
  ])("runs nothing, as %s: %j", async (code, text, words) => {
    const reasons = expect.arrayContaining([{ code, message: expect.stringContaining(words) }]);
    expect(await explain(text, RECOVER)).toMatchObject({ code: 1, calls: [], reasons });
  });

  it("is asked for again by default, and says what recovery would run", async () => {
    const { code, out } = await run("explain", "--tools", TOOLS, file(`Reading.\n${LEAK}`));
    expect(code).toBe(1);
    expect(out).toMatch(
      /^Nothing would run.*printed as text.*would run: read_file.*asked again \(lost-call\)\n +reminder/s,
    );
    expect((await explain(LEAK, ["--ask-again", "off"])).askAgain).toBeUndefined();
  });

  it("may be the envelope of the prompted form", async () => {
    const envelope = JSON.stringify({ calls: [{ tool: name, arguments: { path: "a" } }] });
    expect(await explain(envelope, ["--prompted-tools", "always"])).toMatchObject({
      code: 0,
      calls: [{ tool: name }],
      reasons: [],
    });
    expect(await explain(envelope)).toMatchObject({ code: 1, calls: [] });
  });

  it("tells of a call that runs and of one that doesn't", async () => {
    const { out } = await run(
      "explain",
      "--tools",
      TOOLS,
      ...RECOVER,
      file(`Reading.\n${LEAK}\n${LEAK.slice(0, -18)}`),
    );
    expect(out).toMatch(/Would run read_file \(recovered\).*hermes.*Line 3: A call is cut off.*Reading\./s);
  });

  it.each(Object.entries(ENCODINGS))("reads the same with %s, as does the list of tools", async (_, encode) => {
    const text = LEAK.replace("a.txt", "größe.txt");
    const tools = file(encode(readFileSync(TOOLS, "utf8")));
    expect(await explain(encode(`${text}\n`), [], tools)).toEqual(await explain(text));
  });
});

it.each([
  { text: `Reading. ${LEAK.replace("path", "file_path")}` },
  { text: `\`${LEAK}\`` },
  { calls: [{ name: "ReadFile", input: "{path: 'a', limit: '5'}" }] },
  { calls: [{ name, input: '{"path":"a"}{"path":"b"}' }] },
])("decides as the middleware does for %j", async (reply) => {
  const [call] = reply.calls ?? [];
  const { calls, events } = await explain(call?.input ?? reply.text, [
    ...RECOVER,
    "--model",
    "m",
    ...(call ? ["--tool", call.name] : []),
  ]);
  const real = await converse("generate", [reply, { text: "Done." }], { leakedCalls: "recover" });
  expect(events).toEqual(real.events.map(({ toolCallId, responseId, provider, ...event }) => event));
  expect(calls.map(({ input }) => JSON.parse(input))).toEqual(real.ran);
  expect(calls.map(({ note }) => note)).toEqual(real.steps[0].toolCalls.map((part) => readRepair(part)?.note));
});

describe("lists of tools", () => {
  const mcp = { tools: [{ name, inputSchema: parameters }] };
  it.each(
    Object.entries({
      "an OpenAI chat request": { model: "m", messages: [], tools: [CHAT_TOOL] },
      "OpenAI's older functions": { functions: [CHAT_TOOL.function] },
      "OpenAI Responses": [{ type: "web_search" }, { type: "function", name, parameters }],
      Anthropic: {
        tools: [
          { type: "bash_20250124", name: "bash" },
          { name, input_schema: parameters },
        ],
      },
      MCP: mcp,
      "a JSON-RPC result": { jsonrpc: "2.0", id: 1, result: mcp },
      "one tool": CHAT_TOOL,
    }),
  )("reads %s", async (_, list) => {
    const { calls } = await explain('{"file_path":"a"}', ["--tool", name], file(JSON.stringify(list)));
    expect(calls).toMatchObject([{ outcome: "repaired", input: '{"path":"a"}' }]);
  });

  it.each([
    ["is empty", ""],
    ["not valid JSON at line 3", '[\n{"name":"a",\n}]'],
    ["not UTF-8", Buffer.from('["größe"]', "latin1")],
    ["no list of tools", '{"name":"a-package"}'],
    ["lists no tools", "[]"],
    ["is not an object", '["read_file"]'],
    ['has no "name"', '[{"parameters":{}}]'],
    ["has no schema", '[{"name":"a","schema":{}}]'],
    ["not a JSON Schema object", '[{"name":"a","parameters":"{}"}]'],
    ["two tools named", JSON.stringify([CHAT_TOOL, CHAT_TOOL])],
    ["bare schema", JSON.stringify(parameters)],
    ["JSON-RPC error", '{"jsonrpc":"2.0","error":{}}'],
    ["configures MCP servers", '{"mcpServers":{}}'],
  ])("a wrong file says: %s", async (message, text) => {
    const result = await run("explain", "--tools", file(text), file(LEAK));
    expect(result).toEqual({ code: 2, out: "", err: expect.stringContaining(message) });
  });
});
