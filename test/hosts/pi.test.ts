import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { AssistantMessage, Block, CallBlock, Context, Pi, SessionEntry } from "../../src/hosts/pi/host.js";
import toolRepair from "../../src/hosts/pi/index.js";

// The real pi is in test/real-hosts. These cases are the ones that are slow or hard to reach through it.
const TEXT = { type: "string" };
const parameters = { type: "object", properties: { path: TEXT, content: TEXT }, required: ["path", "content"] };
const call = (input: Record<string, unknown>, id = "a"): CallBlock => {
  return { type: "toolCall", id, name: "write", arguments: input };
};
const aliased = () => call({ file_path: "a", content: "x" });
const text = (text: string): Block => ({ type: "text", text });
const leak = (name: string) => text(`<tool_call>{"name":"${name}","arguments":{"path":"a","content":"x"}}</tool_call>`);

let file: string;
beforeEach(() => {
  const dir = mkdtempSync(join(tmpdir(), "pi-"));
  file = join(dir, "tool-repair.json");
  vi.stubEnv("PI_CODING_AGENT_DIR", dir);
  return () => rmSync(dir, { recursive: true });
});
afterEach(() => void vi.unstubAllEnvs());

function load(stored?: object, entries: SessionEntry[] = [], annotations?: object) {
  if (stored) writeFileSync(file, JSON.stringify({ version: 1, ...stored }));
  const handlers = new Map<string, (event: never, context: Context) => unknown>();
  const commands = new Map<string, Parameters<Pi["registerCommand"]>[1]>();
  let renderer: Parameters<Pi["registerEntryRenderer"]>[1];
  const notices: string[] = [];
  const choices: number[] = [];
  const context: Context = {
    hasUI: true,
    sessionManager: { getEntries: () => entries },
    ui: { notify: (message) => notices.push(message), select: async (_, rows) => rows[choices.shift() ?? -1] },
  };
  toolRepair({
    on: (name, handler) => handlers.set(name, handler),
    getAllTools: () => ["write", "inactive"].map((name) => ({ name, parameters, annotations })),
    getActiveTools: () => ["write"],
    appendEntry: (customType, data) => entries.push(JSON.parse(JSON.stringify({ customType, data }))),
    registerCommand: (name, command) => commands.set(name, command),
    registerEntryRenderer: (_, render) => {
      renderer = render;
    },
  });
  const emit = <Result>(name: string, event: object) => handlers.get(name)?.(event as never, context) as Result;
  emit("session_start", {});
  const end = (message: object) => emit<{ message?: object }>("message_end", { message }).message ?? message;
  function respond(content: Block[], stopReason = "toolUse", more = {}) {
    const message = end({ role: "assistant", model: "m", content, stopReason, ...more }) as AssistantMessage;
    entries.push({ message });
    const results = message.content.flatMap((block) =>
      block.type === "toolCall" ? [end({ role: "toolResult", toolCallId: block.id, content: [text("ok")] })] : [],
    );
    const next = emit<object | undefined>("turn_end", { entries: [], messageEntryId: "id" });
    const sent = emit<{ messages: { content: Block[] }[] }>("context_with_system", {
      messages: [message, ...results],
    }).messages.slice(1);
    return { message, results, sent, retries: next !== undefined };
  }
  const rows = (width = 200) =>
    entries.flatMap((entry) => renderer(entry, { expanded: false }, { fg: (_, row) => row })?.render(width) ?? []);
  const run = (name: string, args = "") => commands.get(name)?.handler(args, context);
  const request = (messages: object[]) => emit<{ messages }>("context_with_system", { messages }).messages;
  return { emit, request, respond, rows, run, notices, choices, entries };
}

test("the note goes to the model only, and to the right one of two calls with one id", () => {
  const { results, sent } = load().respond([call({ path: "b", content: "y" }), aliased()]);
  const noted = text(expect.stringMatching(/^<repair_note>.*file_path.*\nok$/s));
  expect(sent.map(({ content }) => content)).toEqual([[text("ok")], [noted]]);
  expect(sent[1]).not.toHaveProperty("toolRepair");
  expect(results[1]).toMatchObject({ content: [text("ok")], toolRepair: { version: 1 } });
});

test("strict stops a call and keeps what was sent, and can be switched off", () => {
  const sent = { path: "a", content: null };
  expect(load().respond([call(sent)]).message.content).toEqual([
    { ...call(sent), argumentsError: expect.stringContaining("got null") },
  ]);
  expect(load({ strict: false }).respond([call(sent)]).message.content).toEqual([call(sent)]);
});

test("a call that another extension failed stays failed", () => {
  const failed = { ...aliased(), argumentsError: "Not allowed." };
  expect(load().respond([failed]).message.content).toEqual([failed]);
});

test.each(["length", "aborted", "error"])("no text runs after stop reason %s", (stopReason) => {
  const { message } = load({ leakedCalls: "recover" }).respond([leak("write")], stopReason);
  expect(message).toMatchObject({ stopReason, content: [leak("write")] });
});

test("only an active tool is recovered", () => {
  const { respond } = load({ leakedCalls: "recover", askAgain: "off" });
  expect(respond([leak("inactive")], "stop").message).toMatchObject({
    stopReason: "stop",
    content: [leak("inactive")],
  });
  expect(respond([leak("write")], "stop").message).toMatchObject({
    stopReason: "toolUse",
    content: [{ name: "write" }],
  });
});

test.each([
  ["the same text", [text("Hello.")]],
  ["nothing", []],
])("a phantom that comes again with %s shows its text once", (_, second) => {
  const { respond } = load();
  expect(respond([text("Hello.")])).toMatchObject({ retries: true, message: { content: [] } });
  expect(respond(second)).toMatchObject({ retries: false, message: { stopReason: "stop", content: [text("Hello.")] } });
});

test("observe changes nothing, and says what it would do", () => {
  const { respond, rows } = load({ observe: true });
  expect(respond([leak("write"), aliased()]).message.content).toEqual([leak("write"), aliased()]);
  expect(rows()[0]).toContain("write would be repaired: alias");
});

test("the indicator and the counts come from the session, so they survive a reload", async () => {
  const before = load();
  before.respond([call({ path: "b", content: "y" }, "b"), aliased()]);
  const damaged = { customType: "tool-repair", data: { version: 1, marks: [null] } };
  const { rows, run, notices } = load(undefined, [...before.entries, damaged]);
  expect(rows()).toEqual([" ✓ write (call 2) repaired: alias"]);
  await run("repair-stats");
  expect(notices[0]).toMatch(/^2 tool calls.*1 fault.*repaired 1.*alias 1.*write 1/s);
  await run("repair-settings", "showNotes on");
  expect(rows()[1]).toContain("file_path");
  await run("repair-settings", "indicator off");
  expect(rows()).toEqual([]);
});

test.each([3, 14, 40])("rows fit %i columns, with no control codes", (width) => {
  const note = `${"語".repeat(50)} \u001b[2J end`;
  const data = { version: 1, model: "m", warnings: [], marks: [{ outcome: "repaired", causes: [], note }] };
  const rows = load({ showNotes: true }, [{ customType: "tool-repair", data }]).rows(width);
  expect(Math.max(...rows.map((row) => row.replaceAll("語", "..").length))).toBeLessThanOrEqual(width);
  expect(rows.join("").match(/語/g)).toHaveLength(50);
  expect(rows.join("")).not.toContain("\u001b");
});

test("the menu saves one setting, keeps the others, and takes effect at once", async () => {
  const { run, choices, respond, notices } = load({ exemptTools: ["other"] });
  choices.push(0, 2);
  await run("repair-settings");
  await run("repair-settings", "strict maybe");
  expect(notices.at(-1)).toContain("strict on|off");
  expect(JSON.parse(readFileSync(file, "utf8"))).toEqual({
    version: 1,
    exemptTools: ["other"],
    leakedCalls: "recover",
  });
  expect(respond([leak("write")], "stop").message.stopReason).toBe("toolUse");
});

test.each(["{", '{"version":2,"leakedCalls":"recover"}', '{"version":1,"leakedCalls":"run"}'])(
  "a settings file of %s is reported, ignored and kept",
  async (content) => {
    writeFileSync(file, content);
    const { run, notices, respond } = load();
    await run("repair-settings", "notes off");
    expect(notices).toEqual([expect.stringContaining("defaults"), expect.stringContaining(file)]);
    expect(readFileSync(file, "utf8")).toBe(content);
    expect(respond([leak("write")], "stop").message.content).toEqual([]);
  },
);

test("log appends events beside the settings", async () => {
  load({ log: "events.jsonl" }).respond([call({ path: "b", content: "y" }, "b"), aliased()]);
  await vi.waitFor(() => expect(readFileSync(join(file, "../events.jsonl"), "utf8")).toMatch(/"clean".*"repaired"/s));
});

const USER = { role: "user", content: "Go." };
const said = (...content: Block[]) => ({ role: "assistant", content, stopReason: "toolUse" });
const result = (toolCallId: string, output = "ok") => ({ role: "toolResult", toolCallId, content: [text(output)] });
const rejection = (failed_generation: string) => ({
  errorMessage: `400: ${JSON.stringify({ message: "Failed to call a function.", failed_generation })}`,
});
const REJECTED = '<function=write>{"file_path":"a","content":"x"}</function>';

test("a rejected call runs, and what was streamed of it does not", () => {
  const { message, sent } = load().respond([call({ path: "a", content: "" })], "error", rejection(REJECTED));
  expect(message).toMatchObject({ stopReason: "toolUse", errorMessage: undefined });
  expect(message.content).toEqual([call({ path: "a", content: "x" }, expect.stringMatching(/^\w{9}$/))]);
  expect(sent[0]?.content[0]).toEqual(text(expect.stringContaining("could not take this call")));
});

test("a rejection is asked about once, with a reminder, and then the server's first error stands", () => {
  const { respond, request, rows } = load();
  const first = rejection("<function=write>{");
  expect(respond([], "error", first)).toMatchObject({ retries: true, message: { stopReason: "stop" } });
  const history = [USER, said(aliased()), result("a")];
  expect(request(history).at(-1).content).toEqual([text(expect.stringMatching(/^ok\n\nYou began a reply/))]);
  expect(history.at(-1)).toEqual(result("a"));
  expect(respond([], "error", rejection("again"))).toMatchObject({
    retries: false,
    message: { stopReason: "error", ...first },
  });
  expect(request([USER])).toEqual([USER]);
  expect(rows()).toEqual([" ! asked again: rejected"]);
});

test.each([
  ["a call takes its place", [call({ path: "a", content: "x" })], "toolUse", "Writing.\n"],
  ["an answer takes its place", [text("No need.")], "stop", "No need."],
  ["it stays when the second reply is empty", [], "stop", `Writing.\n${leak("write").text}`],
  ["it stays when the second reply breaks", [text("So")], "error", `Writing.\n${leak("write").text}`],
])("a printed call is asked for by default, and %s", (_, second, stopReason, shown) => {
  const { respond } = load();
  expect(respond([text(`Writing.\n${leak("write").text}`)], "stop").retries).toBe(true);
  const { message } = respond(second, stopReason);
  expect(message.content.filter(({ type }) => type === "text")).toEqual([text(shown)]);
  expect(message.stopReason).toBe(stopReason === "toolUse" ? "toolUse" : "stop");
});

test("an abort of the second request stays an abort", () => {
  const { respond } = load();
  respond([], "error", rejection("{"));
  expect(respond([], "aborted")).toMatchObject({ retries: false, message: { stopReason: "aborted" } });
});

test.each([
  ["another error", {}, { errorMessage: "429: Slow down" }],
  ["observe mode", { observe: true }, rejection(REJECTED)],
  ['rejectedCalls: "off"', { rejectedCalls: "off" }, rejection(REJECTED)],
])("the failed message stays as it is under %s", (_, options, error) => {
  const { message, retries } = load(options).respond([aliased()], "error", error);
  expect(message).toEqual({ role: "assistant", model: "m", content: [aliased()], stopReason: "error", ...error });
  expect(retries).toBe(false);
});

test("a lost call is asked for by default, and under on-error is only marked", () => {
  const thought: Block = { type: "thinking", thinking: (leak("write") as { text: string }).text };
  const plain = load({ askAgain: "on-error" });
  expect(plain.respond([thought], "stop").retries).toBe(false);
  expect(plain.rows()).toEqual([expect.stringMatching(/write ignored: .*in-reasoning/)]);
  const { respond, rows } = load({});
  expect(respond([thought], "stop").retries).toBe(true);
  respond([call({ path: "a", content: "x" })]);
  expect(rows().at(-1)).toBe(" ✓ asked again: lost-call");
});

test.each([
  ["eos", "toolUse", { path: "a" }],
  ["halted", "error", { file_path: "a" }],
])("finish reason %s, which pi takes for an error, ends as %s", (reason, stopReason, input) => {
  const { message } = load().respond([aliased()], "error", { errorMessage: `Provider finish_reason: ${reason}` });
  expect(message).toMatchObject({ stopReason, content: [{ arguments: input }] });
});

test("the outgoing history is mended, and the stored one is not", () => {
  const history = [USER, said(aliased()), result("a"), said({ ...aliased(), name: "" }), result("a", "no")];
  const before = structuredClone(history);
  const [, first, , second, answer] = load().request(history);
  expect(first).toBe(history[1]);
  expect(second.content[0]).toMatchObject({ name: "unnamed_tool", id: expect.not.stringMatching(/^a$/) });
  expect(answer).toMatchObject({ toolCallId: second.content[0].id, toolName: "unnamed_tool" });
  expect(history).toEqual(before);
  expect(load({ history: "off" }).request(history)).toEqual(before);
});

test("a recovered call can go back as the text that the model wrote", () => {
  const { respond, request } = load({ leakedCalls: "recover", replayRecovered: "text" });
  const { message, results } = respond([leak("write")], "stop");
  expect(request([USER, message, ...results]).slice(1)).toMatchObject([
    { role: "assistant", content: [leak("write")] },
    { role: "user", content: [text(expect.stringMatching(/^<tool_response name="write">.*\nok\n/s))] },
  ]);
});

test("a tool that has been switched off is not taken for another", () => {
  const misnamed = () => ({ ...call({ path: "a", content: "x" }), name: "Write" });
  const { respond, request } = load();
  expect(respond([misnamed()]).message.content).toMatchObject([{ name: "write" }]);
  request([USER, said(misnamed()), result("a")]);
  expect(respond([misnamed()]).message.content).toMatchObject([{ name: "Write", argumentsError: expect.any(String) }]);
});

test("a tool's annotations decide what a repair may lose", () => {
  const argumentsError = 'Bad.\n\nReceived arguments:\n{"path":"a","content":"x"}{"path":"b","content":"x"}';
  const sent = () => [{ ...call({}), argumentsError }];
  expect(load().respond(sent()).message.content).toMatchObject([{ argumentsError: expect.any(String) }]);
  const { message } = load({}, [], { readOnlyHint: true }).respond(sent());
  expect(message.content).toMatchObject([{ arguments: { path: "a" } }, { arguments: { path: "b" } }]);
});

test.each(["session_start", "agent_start"])("nothing from before %s reaches what follows it", (event) => {
  const { emit, respond, request } = load();
  expect(respond([text("A secret.")]).retries).toBe(true);
  emit(event, {});
  expect(request([USER])).toEqual([USER]);
  expect(respond([], "stop").message.content).toEqual([]);

  emit("message_end", { message: { ...said(aliased()), model: "m" } });
  emit(event, {});
  expect(emit("message_end", { message: result("a") })).toEqual({ message: undefined });
});
