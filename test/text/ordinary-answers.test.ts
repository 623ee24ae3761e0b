// Model-written answers of an agent whose tools have everyday names, under the default options.
import { Output } from "ai";
import { describe, expect, test } from "vitest";
import { scanAndHold, scanEveryWay } from "../support/scan.js";
import { converse, WAYS } from "../support/server.js";

const FIELDS = { read: "path", search: "query", code: "code", title: "title", summary: "text", think: "thought" };
const TOOLS = Object.entries({ ...FIELDS, answer: "text", plan: "steps", time: "zone" }).map(([name, field]) => ({
  name,
  inputSchema: { type: "object", properties: { [field]: { type: "string" } } },
}));
const scan = (text) => scanEveryWay(text, (chunks) => scanAndHold(chunks, TOOLS));

const ANSWERS = [
  "<think>Six times seven.</think>It is 42.",
  "<answer>42</answer>",
  "<title>Título</title>\n<summary>Resumen del texto.</summary>",
  "<plan>\n1. Look\n2. Edit\n</plan>",
  "Выполните: <code>ls</code>",
  "次を実行します。<code>ls -la</code>",
  '<example>{"name": "read", "path": "a"}</example>',
  '<callout type="info">Use search: it is quick.</callout>',
  '<invoice number="1" code="A">x</invoice>',
  '<interaction type="read">x</interaction>',
  '<CallToAction title="Buy now" />',
  '<button name="search">Go</button>',
  "[Action required] Review the plan, then sign.",
  "[Call summary] All went well.",
  "[Call to action](https://example.com/search?q=1)",
  '{"summary": "It works", "text": "At length."}',
  '{"intent": "search", "query": "shoes"}',
  "[Function calling](https://example.com/search) explains it.",
  "time() returns the seconds since 1970.",
  'Dos pasos. search(query="x") devuelve una lista.',
  'search(query="x")返回一个列表。',
  "<tool_call> is the tag for search, read and so on.",
  "Qwen wraps calls in <tool_call> and </tool_call>. The server parses them.",
  "调用写在<tool_call>和</tool_call>之间。",
];

const LOST = [
  "<read>a.ts</read>",
  '<run name="read">{"path": "a"}</run>',
  '<use tool="read" path="a"/>',
  '<execute>{"name": "read", "arguments": {"path": "a"}}</execute>',
  "[Calling read with path=a]",
  "<FunctionCall>read</FunctionCall>",
  '{"read": {"path": "a"}}',
  'search(query="x")\nOne moment.',
];

test.each(ANSWERS)("nothing of %j is held or lost", (text) => {
  expect(scan(text)).toMatchObject({ shown: text, held: "", calls: [], passedOver: [] });
});

test.each(LOST)("%j is still a lost call", (text) => {
  expect(scan(text)).toMatchObject({ shown: "", held: text });
});

describe.each(WAYS)("$via, $mode", (way) => {
  const WORDS = { text: "It is 4." };
  const READ = { calls: [{ name: "read", input: '{"path":"a"}' }] };

  test("only a call replaces what may be data", async () => {
    const first = { text: '{"action": "read", "path": "a"}' };
    expect((await converse(way, [first, WORDS])).text).toBe(first.text);
    expect(await converse(way, [first, READ, WORDS])).toMatchObject({ ...WORDS, ran: [["read", { path: "a" }]] });
    expect((await converse(way, [{ text: "[Tool call: read]" }, WORDS])).text).toBe(WORDS.text);
  });

  test("a reply that is only a thought in tags is asked for again", async () => {
    const thought = "<think>I need the file.</think>\n";
    expect((await converse(way, [{ text: thought }, READ, WORDS])).ran).toHaveLength(1);
    expect((await converse(way, [{ text: `${thought}No need.` }, READ])).requests).toHaveLength(1);
    // The thought has gone out, so no JSON after it would parse.
    expect((await converse(way, [{ text: thought }], { output: Output.json() })).requests).toHaveLength(1);
  });
});
