import { describe, expect, test } from "vitest";
import { createCallRepair, createScanner } from "../../src/core.js";
import { scan, scanEveryWay } from "../support/scan.js";
import { closed, integer, open, string } from "../support/schemas.js";

const M3 = "]<]minimax[>[";
const WRITERS = [
  (name, key) => `<tool_call>\n<function=${name}>\n<parameter=${key}>\nK-7\n</parameter>\n</function>\n</tool_call>`,
  (name, key) => `<tool_call>${name}<arg_key>${key}</arg_key><arg_value>K-7</arg_value></tool_call>`,
  (name, key) => `<invoke name="${name}"><parameter name="${key}">K-7</parameter></invoke>`,
  (name, key) => `<|tool_call>call:${name}{${key}:<|"|>K-7<|"|>}<tool_call|>`,
  (name, key) => `<start_function_call>call:${name}{${key}:<escape>K-7<escape>}<end_function_call>`,
  (name, key) => `${M3}<invoke name="${name}">${M3}<${key}>K-7${M3}</${key}>${M3}</invoke>`,
  (name, key) => `[TOOL_CALLS]${name}[ARGS]{"${key}": "K-7"}`,
  (name, key) => `<|channel|>commentary to=functions.${name}<|message|>{"${key}": "K-7"}`,
  (name, key) => `<｜tool▁call▁begin｜>${name}<｜tool▁sep｜>{"${key}": "K-7"}`,
  (name, key) => `[${name}({"${key}": "K-7"})]`,
];

test.each([
  ["查库存", "货号"],
  ["prüfe_lager", "file name"],
  ["проверить", "Unit price (USD)"],
  ["재고_확인", "@id"],
])("every format reads the tool %s and its key %j", (name, key) => {
  const tools = [{ name, inputSchema: closed({ [key]: string }) }];
  for (const write of WRITERS) {
    const { calls } = scanEveryWay(write(name, key), (chunks) => scan(chunks, { tools }));
    expect(calls, write(name, key)).toEqual([[name, { [key]: "K-7" }]]);
  }
});

test("a second = is part of a key that the tool declares", () => {
  const tools = [{ name: "add", inputSchema: closed({ "a?": string, "a=b?": string }) }];
  const read = (text) =>
    scanEveryWay(`<function=add>${text}</parameter></function>`, (chunks) => scan(chunks, { tools }));
  expect(read("<parameter=a=b>c").calls).toEqual([["add", { "a=b": "c" }]]);
  expect(read("<parameter=a=c>d").calls).toEqual([["add", { a: "c>d" }]]);
});

test("a bare key runs to its colon at any depth", () => {
  const tools = [{ name: "add", inputSchema: open({ cells: { type: "object" } }) }];
  const text = "<|tool_call>call:add{cells:{Unit price:4.5, In stock:{a/b:true}}}<tool_call|>";
  expect(scan([text], { tools }).calls).toEqual([
    ["add", { cells: { "Unit price": 4.5, "In stock": { "a/b": true } } }],
  ]);
});

describe("arguments in a tool's name", () => {
  const fields = { namespace: string, "name?": string, "type?": string, "id?": string, "index?": integer };
  const run = (toolName, schema = fields) => {
    const tools = [{ name: "delete_pod", inputSchema: closed(schema) }];
    const verdict = createCallRepair()({ toolName, input: '{"namespace":"prod"}' }, { tools });
    return verdict.outcome === "repaired" ? JSON.parse(verdict.calls[0].input) : verdict.outcome;
  };

  test.each([
    [' name="web-1"', { name: "web-1" }],
    [" name='web 1'", { name: "web 1" }],
    [" name=web-1", { name: "web-1" }],
    ['" type="function" id="call_1">', { type: "function", id: "call_1" }],
    [' index="2"/>', { index: 2 }],
    ['<|channel|>commentary name="json"', { name: "json" }],
    ['{name:<|"|>web-1<|"|>}<tool_call|>', { name: "web-1" }],
    ['(name: "web-1")', { name: "web-1" }],
    ["<arg_key>name</arg_key><arg_value>web-1</arg_value>", { name: "web-1" }],
  ])("%j reach the tool", (tail, more) => {
    expect(run(`delete_pod${tail}`)).toEqual({ namespace: "prod", ...more });
  });

  test.each([
    ' name="web-1',
    " name=web 1",
    ' name="a" name="b"',
    ' namespace="test"',
    ' "final"',
    ' "/"',
    '" parameter="name" string="true',
    '{"name":"a"} and b',
    '{"name":"a"} type="b"',
  ])("%j decline the call", (tail) => {
    expect(run(`delete_pod${tail}`)).toBe("declined");
  });

  test("the attributes of the call's own tag are dropped, and others that the tool lacks decline it", () => {
    const only = { namespace: string };
    expect(run('delete_pod" index="1" type="function" id="call_1', only)).toEqual({ namespace: "prod" });
    expect(run('delete_pod type="stale"', only)).toBe("declined");
  });
});

describe("a user's grammar", () => {
  const A = [["read", { path: "/a" }]];
  const read = (grammar, text) =>
    scanEveryWay(text, (chunks) => scan(chunks, { grammars: [{ id: "mine", ...grammar }] }));

  test("sets the keys of its envelope", () => {
    const body = { type: "envelope", strict: true, nameKey: "action", argumentsKey: "action_input" };
    const grammar = { open: /(?=\{)/, at: "message", body };
    expect(read(grammar, '{"action": "read", "action_input": {"path": "/a"}}').calls).toEqual(A);
    for (const text of ['{"action": "Final Answer", "action_input": "Hi"}', '{"name": "read", "arguments": {}}']) {
      expect(read(grammar, text)).toMatchObject({ text, found: [] });
    }
    const wrong = { ...grammar, id: "mine", body: { ...body, nameKey: 1 } };
    expect(() => createScanner({ tools: [], grammars: [wrong] })).toThrow("body.nameKey");
  });

  test.each([/^@(?<name>\w{1,32}) /m, /^@(?<name>\w{1,32}) /, /(?:^|\r)@(?<name>\w{1,32}) /m])(
    "%s opens a call at the start of a line, at any chunking",
    (open) => {
      const text = 'Not @bash {"command": "a"} but\n@read {"path": "/a"}';
      expect(read({ open, body: { type: "json" } }, text).calls).toEqual(A);
    },
  );

  test("`$` with the m flag is the end of a line, and a leading \\b is the same at any chunking", () => {
    const grammar = { open: /\b@(?<name>\w{1,32})$/m, body: { type: "json" } };
    expect(read(grammar, 'So @read\n{"path": "/a"}').calls).toEqual(A);
    expect(read(grammar, 'So @read {"path": "/a"}').calls).toEqual([]);
  });
});
