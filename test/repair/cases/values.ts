import {
  BASH,
  boolean,
  closed,
  EDIT,
  GREP,
  integer,
  list,
  number,
  oneOf,
  open,
  READ,
  string,
  WRITE,
} from "../../support/schemas.js";

const A = { path: "/a" };
/** Rows about one field, `v` unless it is named. */
const fix = (schema, sent, ran, name = "v") => [closed({ [name]: schema }), { [name]: sent }, { [name]: ran }];
const leave = (schema, sent, name = "v") => [closed({ [name]: schema }), { [name.replace("?", "")]: sent }];
const drop = (schema, sent) => [closed({ "v?": schema }), { v: sent }, {}];
const nullable = (schema) => ({ anyOf: [schema, { type: "null" }] });
const ITEM = closed({ id: integer });

export default {
  "no-arguments": {
    fixes: ["", " ", "null", '""', "[]", "None", '"null"'].map((input) => [closed({ "v?": string }), input, {}]),
    leaves: [
      [READ, ""],
      [READ, "null"],
      [closed({}), "0"],
    ],
  },
  "absent-value": {
    fixes: [
      ...[null, "null", "None", "", {}].flatMap((sent) => [drop(integer, sent), drop(list(string), sent)]),
      drop({ ...string, format: "date-time" }, ""),
      drop({ anyOf: [integer, boolean] }, null),
      drop({ anyOf: [{ not: {} }, string] }, null),
      drop(oneOf("a", "b"), ""),
      drop({ ...nullable(integer), default: null }, "None"),
      drop({ type: ["integer", "null"], default: null }, "null"),
      [{ allOf: [open({ a: string }), open({ "b?": integer })] }, { a: "x", b: null }, { a: "x" }],
      fix({ type: "object", additionalProperties: closed({ "n?": integer }) }, { k: { n: null } }, { k: {} }),
    ],
    leaves: [
      leave(string, null),
      leave(string, "null", "v?"),
      leave(string, "", "v?"),
      leave(nullable(integer), null, "v?"),
      leave({ ...integer, nullable: true }, null, "v?"),
      leave(nullable(integer), "None", "v?"),
      leave({ ...nullable(integer), default: 5 }, "None", "v?"),
      leave({ ...nullable(string), default: null }, "None", "v?"),
      leave({ type: ["integer", "null"] }, "null", "v?"),
      leave(oneOf("read", "write"), "none", "v?"),
      leave(list(integer), [1, null]),
      leave({ type: "object", additionalProperties: integer }, { k: null }),
      leave({ ...list(string), minItems: 1 }, [], "v?"),
    ],
  },
  "null-word": {
    fixes: [fix(nullable(integer), "None", null), fix({ type: ["number", "null"] }, "null", null)],
    leaves: [leave(nullable(string), "None"), leave(integer, "None")],
  },
  "empty-list": {
    fixes: [fix(list(string), {}, [])],
    leaves: [leave({ ...list(string), minItems: 1 }, {}), leave(list(string), "")],
  },
  stringified: {
    fixes: [
      fix(list(string), '["a", "b"]', ["a", "b"]),
      fix(list(string), "['a', 'b']", ["a", "b"]),
      fix(list(string), JSON.stringify('["a"]'), ["a"]),
      fix(list(ITEM), ['{"id": "1"}'], [{ id: 1 }]),
      fix(list(ITEM), '{"id": 1}', [{ id: 1 }]),
      fix(list(ITEM), '[{"id": 1}}]', [{ id: 1 }]),
      fix(list(ITEM), '[{"id": 1}]}', [{ id: 1 }]),
      fix(nullable(ITEM), ' {"id": 1} ', { id: 1 }),
      fix(list(string), "[1311223344556677889]", ["1311223344556677889"]),
      [READ, JSON.stringify(JSON.stringify(JSON.stringify(A))), A],
    ],
    leaves: [
      leave(string, "[1]"),
      leave({ anyOf: [string, list(integer)] }, "[1]"),
      leave(list(string), '["a", "b'),
      leave(list(string), '["a"] or so'),
      leave(list(string), "[a-z]"),
      leave(list(ITEM), '[{"id": 1}}'),
      leave(list(integer), "[1 /* only if old */]"),
      leave(list(integer), "[1311223344556677889]"),
      leave({ type: "object" }, '{"__proto__": {"a": 1}}'),
      [BASH, JSON.stringify('{"command": "rm -r /repo/bu')],
    ],
  },
  "quoted-scalar": {
    fixes: [
      fix(integer, "-5", -5),
      fix(integer, "5.0", 5),
      fix(number, "1.50", 1.5),
      fix(number, "1e3", 1000),
      fix(boolean, "False", false),
      fix(oneOf(1, 2), "2", 2),
      fix({ type: "array", items: [integer, string] }, ["1", "2"], [1, "2"]),
      fix({ type: "array", prefixItems: [string], items: boolean }, ["true", "true"], ["true", true]),
      fix({ anyOf: [integer, list(integer)] }, "5", 5),
    ],
    leaves: [
      ...["007", "0x10", "1,000", "5px", "NaN", "1e999", "1e-999", "9007199254740993", "0.1234567890123456789"].map(
        (text) => leave(number, text),
      ),
      leave(integer, "1.5"),
      leave({ ...integer, maximum: 9 }, "10"),
      ...["yes", "1", 1].map((sent) => leave(boolean, sent)),
      leave({ anyOf: [integer, list(string)] }, "5"),
    ],
  },
  "number-text": {
    fixes: ["1.10", "1311223344556677889", "1e3", "7"].map((digits) => [
      closed({ v: string }),
      `{"v":${digits}}`,
      { v: digits },
    ]),
    leaves: [leave(string, true), leave({ type: ["integer", "string"], maximum: 9 }, 10)],
  },
  "whole-number": {
    fixes: [
      ...["5000.0", "5000.000", "5e3", "5.0E+3"].map((digits) => [
        closed({ v: integer }),
        `{"v":${digits}}`,
        { v: 5000 },
      ]),
      [closed({ v: list(nullable(integer)) }), '{"v":[null,-1.0]}', { v: [null, -1] }],
    ],
    leaves: [
      [closed({ v: number }), '{"v":5000.0}'],
      [closed({ v: integer }), '{"v":5000.5}'],
      [closed({ v: integer }), '{"v":1.00000000000000000001}'],
      [closed({ v: integer }), '{"v":1e30}'],
      [closed({ v: { anyOf: [integer, string] } }), '{"v":"5000.0"}'],
    ],
  },
  "html-entities": {
    fixes: [
      [BASH, { command: "make &amp;&amp; echo &quot;ok&quot; &gt; a" }, { command: 'make && echo "ok" > a' }],
      [BASH, { command: "grep &#39;&lt;b&gt;&#39; f 2&gt;&amp;1" }, { command: "grep '<b>' f 2>&1" }],
      fix(list(string), ["sort &lt; a"], ["sort < a"], "commands"),
    ].map((row) => [...row, { model: "x-ai/grok-4" }]),
    leaves: [
      [BASH, { command: "a &amp;&amp; b" }, { model: "gpt-5" }],
      ...[
        [BASH, { command: "sed 's/&amp;/and/' f" }],
        [BASH, { command: 'echo "a &amp; b"' }],
        [BASH, { command: "cat <<E\n&lt;b&gt;\nE" }],
        [BASH, { command: "echo \\&amp;" }],
        [BASH, { command: "a &amp;amp;&amp;amp; b" }],
        [WRITE, { ...A, content: "a &amp;&amp; b" }],
        leave(list(string), ["grep", "&amp;"], "command"),
      ].map((row) => [...row, { model: "grok-4" }]),
    ],
  },
  "enum-spelling": {
    fixes: [
      ...["In Progress", "IN-PROGRESS", "inProgress", '"in_progress"', "^in_progress$"].map((sent) =>
        fix(oneOf("done", "in_progress"), sent, "in_progress"),
      ),
      fix({ anyOf: [{ const: "on" }, { const: "off" }] }, "On", "on"),
      fix(oneOf("US", "CA"), "us", "US"),
      fix(oneOf("v1", "v2"), "V2", "v2"),
      fix(oneOf("1m", "1h"), "1 m", "1m"),
      fix(oneOf("True", "False"), true, "True"),
      fix(oneOf("UTC-1", "UTC+1"), "utc-1", "UTC-1"),
      fix(oneOf("gpt-4", "gpt-5"), "GPT 4", "gpt-4"),
      [closed({ "v?": oneOf("none", "all") }), { v: "None" }, { v: "none" }],
      fix(
        { oneOf: [closed({ kind: { const: "a" }, n: integer }), closed({ kind: { const: "box" }, n: string })] },
        { kind: "Box", n: "1" },
        { kind: "box", n: "1" },
      ),
    ],
    leaves: [
      leave(oneOf("Mb", "MB"), "mb"),
      ...[
        ["1m", "1M"],
        ["m", "M"],
        ["-D", "-d"],
        ["-rf", "-Rf"],
        ["MB", "Mb"],
        ["10 Gbps", "10 GBps"],
        ["MW", "mW"],
        ["%m", "%M"],
        ["u+x", "u+X"],
        ["HH:mm", "hh:mm"],
        ["UTC-5", "UTC 5"],
        ["level 1", "level -1"],
        ["1.2", "^1.2"],
      ].map(([option, sent]) => leave(oneOf(option), sent)),
      leave(oneOf("-created"), "created"),
      leave(oneOf("1-2"), "12"),
      leave(oneOf("UTC-1", "UTC+2"), "UTC 1"),
      leave(oneOf("C++", "C#"), "c"),
      leave(oneOf("closed"), "close"),
    ],
  },
  "typed-value": {
    fixes: [fix(number, { type: "number", value: 1 }, 1), fix(string, { type: "string", value: "a" }, "a")],
    leaves: [
      leave(number, { type: "percent", value: 1 }),
      leave(number, { type: "number", value: 1, unit: "kB" }),
      leave(string, { type: "string" }),
      leave(string, { type: "string", value: "a" }, "text"),
    ],
  },
  "keyed-items": {
    fixes: [fix(list(closed({ sku: string })), { b: { sku: "b" }, a: { sku: "a" } }, [{ sku: "b" }, { sku: "a" }])],
    leaves: [
      leave(list(closed({ sku: string })), { gift: { sku: "a" } }),
      [closed({ v: list(closed({ sku: string })) }), '{"v":{"9":{"sku":"9"},"7":{"sku":"7"}}}'],
    ],
  },
  "root-list": {
    fixes: [
      [READ, [A], A],
      [closed({ ids: list(integer) }), [1, 2], { ids: [1, 2] }],
    ],
    leaves: [
      [READ, [A, { path: "/b" }]],
      [WRITE, ["/a", "b"]],
    ],
  },
  "bare-string": {
    fixes: [
      [READ, '"/a"', A],
      [closed({ "path?": string, "limit?": integer }), '"/a"', A],
      [BASH, '"[ -f a ] && echo {b}"', { command: "[ -f a ] && echo {b}" }],
    ],
    leaves: [
      [WRITE, '"/a"'],
      [closed({ "a?": string, "b?": string }), '"x"'],
      [READ, '"path=/a"'],
      [READ, '"/a'],
      [closed({}), '"x"'],
    ],
  },
  lines: {
    fixes: [
      fix(string, ["a", "", "  b"], "a\n\n  b", "content"),
      ...["script", "oldText", "new_string"].map((name) => fix(string, ["a()", "b"], "a()\nb", name)),
    ],
    leaves: [
      leave(string, ["ls", "-la"], "command"),
      leave(string, ["a", "b"], "city"),
      leave(string, ["SAVE10", "SAVE20"], "code"),
      leave(string, ["US", "CA"], "country_code"),
      leave(string, ["a", "b"], "new_value"),
      leave(string, ["a\n", "b\n"], "content"),
      leave(string, [], "content"),
      [WRITE, { path: "/a.json", content: ["a", "b"] }],
    ],
  },
  "json-text": {
    fixes: [
      [WRITE, '{"path":"/a","content":{ "v": 1.10,\n "w": [] }}', { ...A, content: '{ "v": 1.10,\n "w": [] }' }],
      [WRITE, { path: "/a.json", content: [{ a: 1 }] }, { path: "/a.json", content: '[{"a":1}]' }],
      fix(string, { a: 1 }, '{"a":1}', "payload"),
      [
        closed({ method: string, body: string }),
        { method: "PUT", body: { text: "a" } },
        { method: "PUT", body: '{"text":"a"}' },
      ],
      fix({ ...string, description: "As JSON" }, { text: "a" }, '{"text":"a"}', "body"),
      [closed({ url: string, body: string }), { url: "/v1", body: { a: 1 } }, { url: "/v1", body: '{"a":1}' }],
      [WRITE, { path: "/x/.babelrc", content: { a: 1 } }, { path: "/x/.babelrc", content: '{"a":1}' }],
    ],
    leaves: [
      leave(string, { a: 1 }, "path"),
      leave(string, {}, "content"),
      [closed({ url: string, body: string }), { url: "/issue/1", body: { markdown: "Hi" } }],
      [closed({ file: string, body: string }), { file: "report.json", body: { greeting: "Hi" } }],
      leave(string, { html: "<p>Hi</p>", text: "Hi" }, "body"),
      [WRITE, { path: "/a.md", content: { title: "T", sections: ["a"] } }],
      leave(string, { type: "text", text: "hi" }, "content"),
      [WRITE, `{"path":"/a","content":{'a': True}}`],
    ],
  },
  "single-item": {
    fixes: [fix(string, ["/a"], "/a", "path"), fix(ITEM, [{ id: 1 }], { id: 1 })],
    leaves: [leave(string, ["/a", "/b"], "path"), leave(string, [null], "v?"), leave(string, [1], "content")],
  },
  "index-keys": {
    fixes: [fix(list(string), { 1: "b", 0: "a" }, ["a", "b"])],
    leaves: [
      leave(list(string), { 0: "a", 2: "c" }),
      leave(list({}), { 1: "a" }),
      leave({ type: "object" }, { 0: "a" }),
    ],
  },
  "item-wrapper": {
    fixes: [
      fix(list(string), { item: ["a", "b"] }, ["a", "b"]),
      fix(list(ITEM), { item: { id: 1 } }, [{ id: 1 }]),
      fix(list(string), { items: ["a"] }, ["a"]),
    ],
    leaves: [leave(closed({ item: string }), { item: "a" }), leave(list(string), { item: "a", other: "b" })],
  },
  "wrap-in-list": {
    fixes: [
      fix(list(string), "a b", ["a b"]),
      fix(list(string), "Ann Lee", ["Ann Lee"], "users"),
      fix(list(integer), 5, [5]),
      fix(list(string), "[id].tsx", ["[id].tsx"]),
      fix(list(string), "*.{ts,js}", ["*.{ts,js}"]),
      fix(list(string), "Well, is it done?", ["Well, is it done?"], "questions"),
      ...["Fix it, then push", "Read and fix the parser"].map((task) => fix(list(string), task, [task], "tasks")),
      fix(list(string), "weather in Paris, France", ["weather in Paris, France"], "queries"),
      fix(list(string), "cats and dogs", ["cats and dogs"], "queries"),
      fix(list(string), "a|b{1,2}", ["a|b{1,2}"], "patterns"),
      fix(list(string), "https://a.example/?b=1&c=2", ["https://a.example/?b=1&c=2"], "urls"),
      fix(list(string), "echo a, b", ["echo a, b"], "commands"),
      fix(list(string), "[ -f a ] && make", ["[ -f a ] && make"], "commands"),
      fix(list(closed({ item: string })), { item: "a" }, [{ item: "a" }]),
      [EDIT, { ...A, edits: { old_string: "a", new_string: "" } }, { ...A, edits: [{ oldText: "a", newText: "" }] }],
    ],
    leaves: [
      leave(list(string), "a.ts, b.ts"),
      leave(list(string), "a\nb"),
      ...["*.env, *.key", "*.env *.key"].map((sent) => leave(list(string), sent, "exclude_patterns")),
      ...["a@x.example b@x.example", "bob and eve", "red|blue", "甲、乙"].map((sent) => leave(list(string), sent)),
      leave(list(string), "a.sh, b.sh", "scripts"),
      leave(list(string), "lint,test", "commands"),
      leave(list(string), "cats, dogs", "queries"),
      leave(list(string), "src test", "paths"),
      leave(list(string), "US, CA", "country_codes"),
      leave(list(string), "react vue", "packages"),
      leave(list(string), "main dev", "keepBranches"),
      leave(list(string), "ls -la", "argv"),
      leave(list(string), "[ -f a, -f b ]", "commands"),
      leave(list(string), "None"),
      leave(list(list(integer)), [1, 2]),
      leave(list(integer), "many"),
    ],
  },
  "auto-link": {
    fixes: [
      fix(string, "[a.md](http://a.md)", "a.md", "filePath"),
      fix(string, "/x/[a.md](http:/a.md)", "/x/a.md", "file_path"),
      fix(list(string), ["/x/[a.py](https://a.py)"], ["/x/a.py"], "paths"),
      fix({ ...string, description: "Absolute path to copy" }, "[a.md](http://a.md)", "a.md", "source"),
    ],
    leaves: [leave(string, "[guide](http://a.md)", "path"), leave(string, "[a.md](http://a.md)", "content")],
  },
  anchors: {
    fixes: [
      [READ, { path: "^/a$" }, A, { model: "moonshotai/Kimi-K2.5" }],
      [...fix(string, "^T-9$", "T-9", "ticketId"), { model: "MiniMax-M2" }],
      [...fix({ ...string, pattern: "^\\d+$" }, "^12$", "12"), { model: "z-ai/glm-4.7" }],
    ],
    leaves: [
      [READ, { path: "^/a$" }, { model: "gpt-5" }],
      ...[
        [READ, { path: "^/src/.*\\.ts$" }],
        [READ, { path: "/a/b$" }],
        [GREP, { pattern: "^a$" }],
        [BASH, { command: "^a$" }],
        leave(string, "^1.2.0$", "version"),
        leave(string, "^a$", "content"),
        leave({ ...string, description: "A regex for the path" }, "^a$", "path"),
      ].map((row) => [...row, { model: "glm-5" }]),
    ],
  },
  "template-token": {
    fixes: [
      [READ, { path: "<arg_value>/a" }, A, { model: "glm-5" }],
      [READ, { path: '<|"|>/a<|"|>' }, A, { model: "gemma-4" }],
      [WRITE, { ...A, content: "b\n</arg_value>" }, { ...A, content: "b\n" }, { model: "glm-5" }],
      fix(integer, "5</arg_value>", 5),
    ],
    leaves: [
      [READ, { path: "/a</arg_value>" }, { model: "gpt-5" }],
      [READ, { path: "/a</arg_value>", limit: "5</arg_value>" }],
      [closed({ paths: list(string), limit: integer }), { paths: ["/a", '<|"|>/b'], limit: '5<|"|>' }],
      [GREP, { pattern: "</arg_value>" }, { model: "glm-5" }],
      [WRITE, { ...A, content: "<arg_value>v</arg_value>" }, { model: "glm-5" }],
      [WRITE, { ...A, content: 'Strings look like <|"|>this<|"|>' }, { model: "gemma-4" }],
    ],
  },
};
