// Model-written replies. Which printed and rejected calls run, by the form of the reply and the tool's effect.
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { converse } from "../support/server.js";

const NAMES = ["read", "save", "delete"];
const schemasOf = (names) => Object.fromEntries(names.map((name) => [name, z.object({ path: z.string() })]));
const bare = (name, path = "a") => JSON.stringify({ name, arguments: { path } });
const printed = (name, path?) => `<tool_call>${bare(name, path)}</tool_call>`;
const pairs = (name) => `${name}<arg_key>path</arg_key><arg_value>b</arg_value></tool_call>`;
const WORDS = { text: "Asked again." };

beforeEach(() => {
  vi.spyOn(console, "warn").mockImplementation(() => {});
  vi.stubGlobal("AI_SDK_LOG_WARNINGS", false);
});
afterEach(() => vi.restoreAllMocks().unstubAllGlobals());

async function play(first, leakedCalls = "recover", names = NAMES) {
  const settings = { options: { leakedCalls }, schemas: schemasOf(names), stopWhen: () => true };
  const { ran, requests, text } = await converse({ via: "middleware", mode: "generate" }, [first, WORDS], settings);
  return { ran: ran.map(([name, { path }]) => `${name} ${path}`), requests: requests.length, text };
}

/** The tools whose call runs when it stands at the `§` of the reply. */
async function toolsThatRun(reply: (name: string) => unknown, leakedCalls?) {
  const plays = await Promise.all(NAMES.map((name) => play(reply(name), leakedCalls)));
  // A call that is stopped is asked for again, unless another call of the reply ran.
  for (const { ran, requests } of plays) expect(requests).toBe(ran.length > 0 ? 1 : 2);
  return NAMES.filter((name, at) => plays[at].ran.includes(`${name} a`)).join(" ");
}

describe("under recover", () => {
  test.each([
    ["§", "read save delete"],
    ["§<|im_end|>\n", "read save delete"],
    [`${printed("read", "b")}\n§`, "read save delete"],
    ["<think>It must go.</think>\n§", "read save delete"],
    [`Maybe ${printed("delete", "b")}, but no.</think>\n§`, "read save delete"],
    ["<function_calls>\n§\n</function_calls>", "read save delete"],
    [`${bare("save", "b")}</tool_call>§`, "read save delete"],
    [`${pairs("save")}§`, "read"],
    ["Ich mache das jetzt.\n§", "read save"],
    ["It ends with `</tool_call>`.\n§", "read save"],
    ["§\nSoll ich fortfahren? Bitte bestätigen.", "read"],
    ["§\n[]", "read"],
    [`${printed("read", "b")}\n然后\n§`, "read"],
    [`§\nAnd then\n${printed("read", "b")}`, "read"],
    ["For example:\n§", "read"],
    [`${"A long story. ".repeat(800)}If you confirm, I will run:\n§`, "read"],
    // A piece of another call
    ["b</arg_value></tool_call>§", "read"],
    [`${"A long value. ".repeat(800)}\n</parameter>\n</function>\n§`, "read"],
    ['{"path": "b"}§', "read"],
    [`${printed("erase")}\n§`, "read"],
    ['<save path="b"/>\n§', "read"],
    [`§\n${printed("save", "b").slice(0, -16)}`, "read"],
    [`First this.\n${printed("delete", "b")}§`, "read"],
  ])("%j runs %s", async (text, tools) => {
    expect(await toolsThatRun((name) => ({ text: text.replace("§", printed(name)) }))).toBe(tools);
  });

  test.each([
    ['[§(path="a")]I am looking.', "read"],
    ['[§(path="a")] is how it is written.', ""],
    ["Looking.\n<§><path>a</path></§>", "read save"],
    ["Looking.§<arg_key>path</arg_key><arg_value>a</arg_value></tool_call>", "read save"],
    ["Add this:\n<§><path>a</path></§>\nThen restart.", ""],
    [`Looking.\n${bare("§")}`, ""],
    [`${bare("§")}\nDone`, ""],
  ])("with no marker, %j runs %j", async (text, tools) => {
    expect(await toolsThatRun((name) => ({ text: text.replaceAll("§", name) }))).toBe(tools);
  });

  test("calls after a lost opener all run, in order", async () => {
    const { ran } = await play({ text: `${pairs("save")}<tool_call>${pairs("delete")}` });
    expect(ran).toEqual(["save b", "delete b"]);
  });

  test("a copy in a list with no marker is dropped, and the rest runs", async () => {
    const { ran, text } = await play({ text: '[save(path="a"), save(path="a"), save(path="b")]' });
    expect({ ran, text }).toEqual({ ran: ["save a", "save b"], text: "" });
  });

  test("a name with no marker may lack its dotted namespace, when one tool fits", async () => {
    const text = '[read(path="a")]';
    expect((await play({ text }, "recover", ["files.read", "save"])).ran).toEqual(["files.read a"]);
    expect((await play({ text }, "recover", ["files.read", "mail.read"])).ran).toEqual([]);
  });

  test("a call that neither ran nor was replaced is shown", async () => {
    const text = `I could:\n${printed("delete")}\nBut it is the only copy.`;
    expect(await play({ text })).toMatchObject({ ran: [], text });
  });

  test.each([
    printed("functions.list"),
    bare("functions.list"),
    '[functions.list(path="a")]',
    '<|python_tag|>functions.list(path="a")',
    'to=functions.list {"path": "a"}',
    pairs("functions.list").replace(">b<", ">a<"),
  ])("in %j a tool's own name wins over a namespace", async (text) => {
    expect((await play({ text }, "recover", ["list", "functions.list"])).ran).toEqual(["functions.list a"]);
  });
});

describe("a rejected call", () => {
  const failing = (error) => () => Response.json({ error }, { status: 400 });
  const groq = (failed_generation) => failing({ message: "", code: "tool_use_failed", failed_generation });
  const llama = (pos, text) => failing({ message: `Failed to parse input at pos ${pos}: ${text}` });

  test.each([
    ["quoted whole", (name) => groq(printed(name)), "read save delete"],
    ["quoted from the start", (name) => llama(0, printed(name)), "read save delete"],
    ["quoted from where the parser stopped", (name) => llama(212, printed(name)), "read"],
    ["beside another", (name) => groq(printed("read", "b") + printed(name)), "read"],
  ])("%s", async (_, reply, tools) => {
    expect(await toolsThatRun(reply, "ask")).toBe(tools);
  });
});
