// What a repair may do, by the form of what was sent and by the tool's effect.
import { describe, expect, test } from "vitest";
import { createCallRepair } from "../../src/core.js";
import { boolean, closed, integer, list, oneOf, string, WRITE } from "../support/schemas.js";

const number = { type: "number" };
const repair = createCallRepair();
const textOf = (sent) => (typeof sent === "string" ? sent : JSON.stringify(sent));
const verdictOn = (tool, sent, toolName = tool.name, others = []) =>
  repair({ toolName, input: textOf(sent) }, { tools: [tool, ...others] });
const KINDS = {
  read: { effect: "read" },
  write: { effect: "write" },
  destroy: { effect: "destroy" },
  answer: { isAnswer: true },
};
const repairedOn = (inputSchema, sent, name = "tool") =>
  Object.keys(KINDS)
    .filter((kind) => verdictOn({ name, inputSchema, ...KINDS[kind] }, sent).outcome === "repaired")
    .join(" ");
const field = (key, schema, value) => [closed({ [key]: schema }), { [key.replace("?", "")]: value }];
const STATE = closed({ state: oneOf("open", "closed"), "title?": string });

const TABLE = {
  "read write destroy answer": [
    [STATE, '{"state": closed}'],
    [STATE, "{state: Closed, title: 'T'}"],
    [closed({ v: list({ anyOf: [oneOf("a", "b"), integer] }) }), '{"v": [a, b]}'],
    [WRITE, '{"path":"a.py","content":"import os\nprint(\\"a\\\\nb\\")\n"}'],
    [WRITE, '{"path":"C:\\work\\new","content":"a\nb"}'],
    [WRITE, '{"path":"Makefile","content":"all:\\n\techo"}'],
    ...["12.50", "0.500", "1234.567", "1.2345"].map((text) => field("v", number, text)),
    ...["20", "20.0"].map((text) => field("v", integer, text)),
    field("v", list(string), '["a b"]'),
    field("v", list(list(number)), "[(1, 2), (3, 4)]"),
    [closed({ v: list(number) }), '{"v": (1.5, 2)}'],
    [WRITE, { path: "a.jsonl", content: { a: 1 } }],
    field("state", oneOf("open"), "open</state>"),
    field("ticket_id", string, "T-1</ticket_id>"),
  ],
  "read write destroy": [
    field("assignees", list(string), "alice"),
    field("states", list(oneOf("in progress")), "in progress"),
    field("rows", list(closed({ a: integer })), { a: 1 }),
    [closed({ rows: list(closed({ a: integer })) }), { a: 1 }],
    [closed({ path: string, rows: list(closed({ a: integer })) }), { rows: { a: 1, path: "/a" } }],
  ],
  "read write answer": [field("due?", { ...string, format: "date" }, ""), field("limit?", integer, null)],
  "read write": [
    field("commands", list(string), "npm test"),
    field("tasks", list(string), "Run tests"),
    field("followUpQuestions", list(string), "is it done?"),
  ],
  "read answer": [field("id?", integer, null), field("filter?", string, null)],
  read: [
    ...["// the file", "// nur alte Dateien", "/* 只要旧的 */", "# x"].map((comment) => [
      STATE,
      `{"state":"open" ${comment}\n}`,
    ]),
    field("v", list(integer), "[1 /* one */]"),
    [WRITE, '{"path":"main.py","content": code}'],
    [STATE, '{"state": closed, "title": closed}'],
    [STATE, '{"state": "closed", "title": closed}'],
    [closed({ v: { type: "object" } }), '{"v": {"to": user_email}}'],
    [WRITE, '{"path":"a.txt","content": [first, second]}'],
    [WRITE, '{"path":"a.py","content":"import os\nprint(\'a\\nb\')\n"}'],
    [WRITE, '{"path":"a.py","content":"import os\nprint(\'a\\tb\')"}'],
    [closed({ old: string, new: string }), '{"old":"a\\nb","new":"a\nb"}'],
    field("v", list(string), '["a\nb\\nc"]'),
    ...["members", "labels", "argv", "command"].map((key) => field(key, list(string), "alice bob")),
    field("tasks", list(string), "lint test"),
    field("names", list(string), "甲\u3000乙"),
    ...[integer, number, { anyOf: [{ type: "null" }, number] }].map((schema) => field("amount?", schema, "")),
    ...["1.234", "-12.499", " 1.500"].map((text) => field("v", number, text)),
    ...["20.00", "2.000"].map((text) => field("v", integer, text)),
    [closed({ timeoutMs: integer }), { timeoutSeconds: "1.500" }],
  ],
  "": [
    ...["a.jsonl", "a.ndjson"].map((path) => [WRITE, { path, content: [{ a: 1 }, { a: 2 }] }]),
    [WRITE, { path: "a.jsonl", content: ["a", "b"] }],
    [WRITE, '{"path":"a.jsonl","content":{\n"a":1\n}}'],
    field("title", string, "Escape the stray </title>"),
    field("command", string, "grep </command>"),
    ...["(5)", "(5,)", "()", "(a, b)", "(1, 2"].map((text) => [closed({ v: list({}) }), `{"v": ${text}}`]),
    ...["Ich liste die Dateien", "Let me look", "我来看看。"].map((text) => [closed({ command: string }), `"${text}"`]),
  ],
};

describe.each(Object.entries(TABLE))('the kinds of tool "%s"', (kinds, rows) => {
  test.each(rows.map(([schema, sent]) => [sent, schema]))("get a repair of %j", (sent, schema) => {
    expect(repairedOn(schema, sent)).toBe(kinds);
  });
});

describe("on a tool that updates", () => {
  const due = closed({ date: string, "time?": string });
  const inputSchema = closed({ id: integer, "title?": string, "owner?": string, "due?": due, "done?": boolean });
  const tool = { name: "update_task", inputSchema };
  const unused = { owner: null, due: null, done: null };

  test.each([
    { id: 1, title: "T", ...unused },
    { id: 1, title: "T", owner: null, due: "", done: "" },
    { id: 1, title: "T", extra: null },
  ])("the placeholders in %j are a habit, and are dropped", (sent) => {
    expect(verdictOn(tool, sent).calls[0].input).toBe('{"id":1,"title":"T"}');
  });

  test.each([
    { id: 1, title: "T", owner: null },
    { id: 1, title: "T", owner: null, due: null },
    { id: 1, due: { date: "d", time: null } },
    { id: 1, title: null, ...unused },
  ])("the null in %j is meant, and goes on", (sent) => {
    expect(verdictOn(tool, sent)).toMatchObject({ effect: "write", calls: [{ input: JSON.stringify(sent) }] });
  });
});

test.each([
  ["get_issue", "mcp__github__get_issue", ["cached_get_issue"], "repaired"],
  ["get_tide", "harbour.get_tide", [], "repaired"],
  ["tides.get", "uk.tides.get", [], "repaired"],
  ["get_tide", "harbour.get_tide", ["river.get_tide"], "declined"],
  ["river.get_tide", "harbour.get_tide", [], "declined"],
  ["execute_sql", "mcp__prod__execute_sql", [], "repaired"],
  ["execute_sql", "mcp__prod__execute_sql", ["staging_execute_sql"], "declined"],
  ["execute_sql", "prod.execute_sql", ["stagingExecuteSql"], "declined"],
  ["delete_file", "mcp__github__delete_file", [], "declined"],
  ["delete_file", "files.delete_file", [], "declined"],
  ["github:delete_file", "mcp__github__delete_file", [], "repaired"],
])("the name %s for %s beside %j is %s", (sent, name, others, outcome) => {
  const [tool, ...rest] = [name, ...others].map((one) => ({ name: one, inputSchema: {} }));
  expect(verdictOn(tool, {}, sent, rest).outcome).toBe(outcome);
});

test("toolEffects decides whether a prefix is added", () => {
  const request = { tools: [{ name: "db__tidy", inputSchema: {} }] };
  const careful = createCallRepair({ toolEffects: { db__tidy: "destroy" } });
  expect(careful({ toolName: "tidy", input: "{}" }, request).outcome).toBe("declined");
});

test("a comment between the calls in a parallel wrapper stops them", () => {
  const use = '{"recipient_name": "send", "parameters": {}}';
  const outcome = (uses) =>
    verdictOn({ name: "send", inputSchema: {} }, `{"tool_uses": [${uses}]}`, "multi_tool_use.parallel").outcome;
  expect([outcome(use), outcome(`/* falls ja */ ${use}`)]).toEqual(["repaired", "declined"]);
});
