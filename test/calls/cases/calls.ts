import { BASH, closed, EDIT, GREP, integer, list, open, READ, string, WRITE } from "../../support/schemas.js";

const A = { path: "/a" };
const named = (name, ...tools) => ({ name, tools: tools.map((other) => ({ name: other, inputSchema: READ })) });
const use = (recipient_name, parameters) => ({ recipient_name, parameters });
const E = { oldText: "a", newText: "b" };
const E_TEXT = JSON.stringify(E);
const ROWS = closed({ rows: list(list(integer)) });
const OWNER = closed({ owner: { type: ["string", "null"] } });
const PARALLEL = { name: "multi_tool_use.parallel" };

export default {
  "tool-name": {
    fixes: [
      ...["Tool", " tool\n", "TOOL", "functions.tool", "default_api.tool", "default_api:tool", "tool:0"],
      ...[
        "functions.tool:12",
        "tool<|channel|>commentary",
        "toolcommentary",
        "Functions.tool",
        "tool<|channel|>commentaryjson",
        "tool\n</parameter",
        "tooltool",
        "tool tool",
        "tool.tool",
      ],
      ...['tool" parameter="path" string="true', "<tool_call>tool", "tool</arg_value>", "tool()", '"tool"'],
      ...[
        "<|tool_call_begin|>functions.tool:1",
        "tool<|channel|>commentary json",
        "tool\n</function",
        "[TOOL_CALLS]tool",
      ],
    ].map((name) => [READ, A, A, { name }]),
    leaves: [
      [READ, A, named("tools")],
      [READ, A, named("too")],
      [READ, A, named("tool_2")],
      [READ, A, named("")],
      [READ, A, named("get-file", "get_file", "getFile")],
      [READ, A, named("issue", "mcp__a__issue", "mcp__b__issue")],
      [READ, A, named("mcp__staging__drop", "mcp__prod__drop")],
      [READ, A, named("delete", "undo_delete")],
      [READ, A, named("functions.tool", "functions.tool")],
      [READ, { nothing: 1 }, named("Tool")],
    ],
  },
  "arguments-in-name": {
    fixes: [
      'tool({"path":"/a"})',
      'tool{"path":"/a"}',
      'tool {"path": "/a"}',
      "tool(path='/a')",
      'tool path="/a"',
      "tool<arg_key>path</arg_key><arg_value>/a</arg_value>",
      "tool\n<arg_key>path</arg_key>\n<arg_value>/a</arg_value>\n</tool_call>",
      'functions.tool:0<|tool_call_argument_begin|>{"path":"/a"}',
      'tool[ARGS]{"path":"/a"}',
    ].flatMap((name) => ["", "{}", '{ "path": "/a" }'].map((input) => [READ, input, A, { name }])),
    leaves: [
      [READ, { path: "/b" }, { name: 'tool({"path":"/a"})' }],
      [READ, "{}", { name: 'tool({"path":"/a' }],
      [READ, A, { name: "tool<arg_key>limit</arg_key><arg_value>1" }],
      [READ, A, { name: 'tool" dry_run="true' }],
      [READ, "", { name: "tool(path=target)" }],
    ],
  },
  "custom-tool": {
    fixes: [[closed({ input: string }), { patch: "x" }, { input: "x" }, { textKey: "input" }]],
    leaves: [{ patch: "x", dry: true }, { patch: 1 }, { input: "x" }, '{"a":"x"}{"a":"y"}', "{patch: x}"].map(
      (sent) => [closed({ input: string }), sent, { textKey: "input" }],
    ),
  },
  "parallel-wrapper": {
    fixes: [
      [READ, { tool_uses: [use("functions.tool", A), use("tool", { file: "/b" })] }, [A, { path: "/b" }], PARALLEL],
      ...[
        { tool_uses: use("tool", A) },
        { tool_uses: JSON.stringify([use("tool", A)]) },
        JSON.stringify(JSON.stringify({ tool_uses: [use("tool", A)] })),
        [use("tool", A)],
      ].map((input) => [READ, input, A, PARALLEL]),
    ],
    leaves: [
      [READ, { tool_uses: [use("functions.tool", A), use("functions.other", A)] }, PARALLEL],
      [READ, { tool_uses: [use("functions.tool", A), use("functions.tool", {})] }, PARALLEL],
      [READ, { tool_uses: JSON.stringify([use("tool", A)]).slice(0, -1) }, PARALLEL],
      [READ, '{"tool_uses":[{"recipient_name":"tool","parameters":{"path":"/a"}}', PARALLEL],
    ],
  },
  "several-objects": {
    fixes: [
      [READ, '{"path":"/a"}{"path":"/b"}', [A, { path: "/b" }]],
      [READ, '{"path":"/a"},\n{"path":"/b","limit":null}', [A, { path: "/b" }]],
    ],
    leaves: [
      [READ, '{"path":"/a"}{"command":"ls"}'],
      [READ, '{"path":"/a"}{"path":"/b'],
      [READ, '{"path":"/a"}{"path":"/a","limit":5}'],
      [READ, '{"path":"/a"}{"path":"/b"}', named("tool", "delete")],
      [closed({ "path?": string, "limit?": integer }), '{"path":"/a"}{"limit":5}'],
      [open({ "path?": string }), '{"path":"/a"}{"path":"/b","command":"ls"}'],
    ],
  },
  "repeated-object": {
    fixes: [
      [READ, '{"path":"/a"}{"path": "/a"}', A],
      [READ, '{}{"path":"/a"}', A],
      [closed({}), "{}{}", {}],
    ],
    leaves: [[WRITE, { path: "/a", content: "{}{}" }]],
  },
  "trailing-comma": {
    fixes: [
      [GREP, '{"pattern":"a,}","include":["x,]",],}', { pattern: "a,}", include: ["x,]"] }],
      [READ, '{"path":"/a"},', A],
    ],
    leaves: [
      [READ, '{"path":"/a",'],
      [GREP, '{"pattern":"a","include":["x",,"y"]}'],
    ],
  },
  "missing-comma": {
    fixes: [
      [WRITE, '{\n "path": "/a"\n "content": "b"\n}', { ...A, content: "b" }],
      [READ, '{"limit": 5 "offset": 1\n"path": "/a"}', { ...A, limit: 5, offset: 1 }],
      [GREP, `{'ignoreCase': True 'pattern': 'a'}`, { pattern: "a", ignoreCase: true }],
      [EDIT, `{"edits":[${E_TEXT}${E_TEXT}]"path":"/a"}`, { ...A, edits: [E, E] }],
      [READ, '{"offset":1"path":"/a""limit":5}', { ...A, limit: 5, offset: 1 }],
      [READ, '{limit: 5\n path: "/a"}', { ...A, limit: 5 }],
      [ROWS, '{"rows": [[1]\n[2]]}', { rows: [[1], [2]] }],
    ],
    leaves: [
      [GREP, '{"pattern":"a","include":["old" "notes"]}'],
      [ROWS, '{"rows": [[1 000]]}'],
      [WRITE, '{"path":"/a","content":"say ""path"": 5"}'],
      [READ, '{"path":"/a" "path":"/b"}'],
      [READ, '{"path":"/a" "limit":5'],
      [open({ text: string }), '{"text":"set " "mode": "fast"}'],
    ],
  },
  "escaped-space": {
    fixes: [
      [READ, String.raw`{\n\t"path": "/a",\r\n  "limit": 5\n}\n`, { ...A, limit: 5 }],
      [GREP, String.raw`{"include": \n["x"]\n, "pattern": "a\nb \\n"}`, { include: ["x"], pattern: "a\nb \\n" }],
      [GREP, String.raw`{"pattern":"a","ignoreCase":\ntrue\n}`, { pattern: "a", ignoreCase: true }],
    ],
    leaves: [
      [WRITE, String.raw`{"path":"/a","content":"first"\n"second"}`],
      [READ, String.raw`{"path":"/a",\n`],
      [READ, String.raw`{"path": /a\n}`],
    ],
  },
  comment: {
    fixes: [
      [READ, '{ // the file\n"path": "http://a/*b*/" /* it */ }', { path: "http://a/*b*/" }],
      [READ, '{"path": "/a", "limit": 5 # five\n}', { ...A, limit: 5 }],
    ],
    leaves: [
      [READ, '{"path":"/a" /* cut'],
      ...["/* ... */", "/* … */"].map((comment) => [ROWS, `{"rows":[[1, ${comment} 100]]}`]),
      [WRITE, '{"path":"/a","content":"<a href="#top">x</a>"}'],
      [BASH, '{"command":"grep -v " # " f"\n}'],
      [closed({ command: string }), '{"command":"rm -rf "/*.tmp""}'],
      [closed({ command: string }), '{"command":"echo "#'],
      [WRITE, { path: "/a", content: "// kept" }],
    ],
  },
  quotes: {
    fixes: [
      [BASH, `{'command': 'echo "it\\'s"'}`, { command: `echo "it's"` }],
      [READ, "{“path”: “/a”}", A],
      [WRITE, '{path: /a, content: “say "hi"”}', { ...A, content: 'say "hi"' }],
      [READ, '{"path": src/a.ts, "limit": 5}', { path: "src/a.ts", limit: 5 }],
      [closed({ zip: string }), '{"zip": 02134}', { zip: "02134" }],
      [READ, '{path": "/a", limit": 5}', { ...A, limit: 5 }],
      [READ, "/a", A],
      [BASH, "ls -la", { command: "ls -la" }],
    ],
    leaves: [
      [WRITE, { path: "/a", content: "“curly” and 'single'" }],
      [BASH, "{'command': 'it's'}"],
      [BASH, "{command: echo a, b}"],
      [open({ command: string }), "{command: echo a, then: b}"],
      [WRITE, '{"path": "/a", "content": head + body}'],
      [WRITE, '{"path": "/a", "content": ...}'],
      [WRITE, '{"path": "/a", "content": undefined}'],
      [WRITE, '{"path": "/a", "content": "say "hi" now"}'],
      [BASH, "I will list the files."],
      [BASH, "error: no arguments"],
      [READ, "N/A"],
      [OWNER, '{"owner": none}'],
      [OWNER, '{"owner": NIL}'],
      [WRITE, '{"path": "/a", "content": "He said "yes", then": "no"}'],
      [open({ text: string }), '{"text": "pick one", then": "no"}'],
      [BASH, 'mand":"ls"}'],
      [READ, "the main file"],
    ],
  },
  "python-literal": {
    fixes: [
      [GREP, `{"pattern": "True", "ignoreCase": True, "include": None}`, { pattern: "True", ignoreCase: true }],
      [GREP, '{"pattern": "a", "ignoreCase": FALSE}', { pattern: "a", ignoreCase: false }],
      ...["Null", "NULL"].map((word) => [OWNER, `{"owner": ${word}}`, { owner: null }]),
    ],
    leaves: [
      [GREP, '{"pattern": "a", "ignoreCase": Tru}'],
      [GREP, { pattern: "None" }],
    ],
  },
  "control-character": {
    fixes: [[WRITE, '{"path":"/a","content":"a\r\n\tb\\n\\"c\\""}', { ...A, content: 'a\r\n\tb\n"c"' }]],
    leaves: [[WRITE, '{"path":"/a","content":"a\nb']],
  },
  "invalid-escape": {
    fixes: [
      [GREP, String.raw`{"pattern":"\d+\.\w+\b"}`, { pattern: String.raw`\d+\.\w+\b` }],
      [GREP, String.raw`{"pattern":"foo\(\)"}`, { pattern: String.raw`foo\(\)` }],
      [WRITE, String.raw`{"path":"/a","content":"Title\nfoo\_bar"}`, { ...A, content: "Title\nfoo\\_bar" }],
      [GREP, '{"pattern":"\\u00e9\\d"}', { pattern: "é\\d" }],
      [GREP, String.raw`{'pattern':'\d\''}`, { pattern: String.raw`\d'` }],
      [GREP, String.raw`{'pattern':'(a)\1'}`, { pattern: String.raw`(a)\1` }],
      [
        WRITE,
        String.raw`{"path":"/a","content":"import re\nre.compile(\"\d\")"}`,
        { ...A, content: 'import re\nre.compile("\\d")' },
      ],
    ],
    leaves: [
      [GREP, String.raw`{"pattern":"\\d+"}`],
      [WRITE, String.raw`{"path":"/a","content":"$\alpha \times 2$"}`],
      [BASH, String.raw`{"command":"echo it\'s"}`],
      [BASH, String.raw`{"command":"sed 's/\/a\/\(b\)/x/' f"}`],
      [WRITE, String.raw`{"path":"/a","content":"a \\ \alpha"}`],
      [closed({ a: string, b: string }), String.raw`{"a":"\bfoo\b","b":"\d+"}`],
      [closed({ src: string, dest: string }), String.raw`{"src":"work\docs","dest":"backup\new.txt"}`],
      [BASH, String.raw`{"command":"del src\ui\temp.txt"}`],
      [WRITE, String.raw`{"path":"/a","content":"\(a \times b\)"}`],
      [WRITE, String.raw`{"path":"/a","content":"\(a \neq b\)"}`],
    ],
  },
  "windows-path": {
    fixes: [
      ...[
        String.raw`C:\Users\new\table.txt`,
        String.raw`src\utils\new.ts`,
        String.raw`my app\[id]\route.ts`,
        String.raw`\\host\share\new`,
        "C:\\Users\\u1234\\new",
      ].map((path) => [READ, `{"path":"${path}"}`, { path }]),
      [WRITE, String.raw`{"path":"C:\work\a","content":"one\ntwo"}`, { path: "C:\\work\\a", content: "one\ntwo" }],
      [BASH, String.raw`{"command":"type C:\work\new.txt"}`, { command: String.raw`type C:\work\new.txt` }],
      [
        closed({ a: string, b: string }),
        String.raw`{"a":"C:\temp\new","b":"C:\work"}`,
        { a: "C:\\temp\\new", b: "C:\\work" },
      ],
    ],
    leaves: [
      [READ, String.raw`{"path":"C:\\work\\new"}`],
      [READ, String.raw`{"path":"C:\temp\new"}`],
      [BASH, String.raw`{"command":"cd C:\Users\me\nnpm test"}`],
      [WRITE, String.raw`{"path":"/a","content":"C:\Windows\app.exe\nexit 0\n"}`],
      [READ, String.raw`{'path':'C:\temp\new'}`],
      [closed({ to: string, from: string }), String.raw`{"to":"my backup\temp","from":"C:\work\a"}`],
      [READ, '{"path":"C:\\work\\caf\\u00e9.txt"}'],
      [READ, String.raw`{'path':'C:\work\it\'s.txt'}`],
      [WRITE, String.raw`{"path":"/a","content":"see\nC:\work\next line"}`],
    ],
  },
  "extra-brace": {
    fixes: [
      ...['{{"path":"/a"}}', '{"path":"/a"}}}', '{"path":"/a"}]', '{ {"path":"/a"} }\n'].map((input) => [
        READ,
        input,
        A,
      ]),
      [EDIT, `{"path":"/a","edits":[${E_TEXT}},${E_TEXT}}]}`, { ...A, edits: [E, E] }],
    ],
    leaves: [
      [EDIT, '{"path":"/a","edits":[{"oldText":"a"},"newText":"b"}]}'],
      [EDIT, `{"path":"/a","edits":[${E_TEXT}}`],
      [READ, '{"path":"/a"}, "limit":5}'],
      [BASH, '{"command":"echo "}" && rm x"}'],
    ],
  },
  "missing-brace": {
    fixes: [
      [EDIT, `{"path":"/a","edits":[${E_TEXT}]`, { ...A, edits: [E] }],
      [closed({ ids: list(integer) }), '{"ids":[1,2]\n', { ids: [1, 2] }],
    ],
    leaves: [
      [closed({ name: string, options: READ }), '{"name":"tool","options":{"path":"/a"}'],
      [WRITE, '{"path":"/a","content":"b"'],
      [closed({ force: { type: "boolean" } }), '{"force":true'],
      [GREP, '{"pattern":"a","include":["x"]'],
      [open({ ids: list(integer) }), '{"ids":[1,2]'],
      [READ, '{"path":"/a"'],
      [open({ path: string }), '{"path":"/a"'],
      [closed({ count: integer }), '{"count":1'],
      [closed({ ids: list(integer) }), '{"ids":[1,2'],
      [WRITE, '{"path":"/a","content":"b",'],
      [WRITE, '{"path":"/a","content":b'],
    ],
  },
  "surrounding-text": {
    fixes: [
      '```json\n{"path":"/a"}\n```',
      'Here are the arguments: {"path":"/a"}',
      '{"path":"/a"}<|tool_call_end|>',
      '<|tool_call_argument_begin|> {"path":"/a"} <|tool_call_end|>',
      'functions.tool:0 {"path":"/a"}',
      'to=functions.tool json\n{"path":"/a"}',
      '<tool_call>{"path":"/a"}</tool_call>',
      'tool({"path":"/a"})',
      '{"path":"/a"}\nI\'ll read it now.',
      '\uFEFF{"path":"/a"}',
    ].map((input) => [READ, input, A]),
    leaves: [
      ...[" with limit: 5", "<dryRun>true</dryRun>", " --dry-run", " dry_run: true", "\nfoo()"].map((tail) => [
        READ,
        `{"path":"/a"}${tail}`,
      ]),
      ...["<function=other>", "functions.other:0 ", "other\n", "print("].map((head) => [READ, `${head}{"path":"/a"}`]),
      [READ, '{"path":"/a"}<arg_key>limit</arg_key>'],
      [READ, '"limit":5, "x": {"path":"/a"}}'],
      [BASH, 'curl -d {"command":"x"}'],
      [closed({ "command?": string }), "find . -exec rm {}"],
    ],
  },
  "escaped-quotes": {
    fixes: [
      [READ, String.raw`{\"path\": \"/a\"}`, A],
      [READ, String.raw`{\n  \"path\": \"/a\"\n}`, A],
      [READ, String.raw`{"path": \"/a\", "limit": 5}`, { ...A, limit: 5 }],
      [GREP, String.raw`{"include": [\"x\", \"y\"], "pattern": "a"}`, { pattern: "a", include: ["x", "y"] }],
      [
        EDIT,
        String.raw`{"path":"/a","edits":[{\"oldText\":\"say \\\"a\\\"\",\"newText\":\"b\\nc\\\\\"}]}`,
        { ...A, edits: [{ oldText: 'say "a"', newText: "b\nc\\" }] },
      ],
    ],
    leaves: [
      [READ, String.raw`{\"path\": \"/a`],
      [GREP, String.raw`{"pattern": "a", "include": [\"x\", \"y`],
      [READ, String.raw`{"path": \"/a", "limit": 5}`],
      [READ, String.raw`{"path": \"C:\\new\"}`],
    ],
  },
};
