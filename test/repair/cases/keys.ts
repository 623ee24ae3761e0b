import {
  BASH,
  boolean,
  closed,
  EDIT,
  GREP,
  integer,
  list,
  number,
  open,
  READ,
  string,
  WRITE,
} from "../../support/schemas.js";

const A = { path: "/a" };
const LS = open({ "path?": string, "dryRun?": boolean });
const welcoming = (schema) => ({ ...schema, additionalProperties: true });
const E = { oldText: "a", newText: "b" };
const EDIT_ALL = closed({ edits: list(closed({ oldText: string, newText: string })), "all?": boolean });
const NOTE = closed({ title: string, body: string, "draft?": boolean });
const RECORD = { type: "object", properties: { dryRun: boolean }, additionalProperties: boolean };
const timeout = (description, name = "timeout?") => closed({ [name]: { ...integer, description } });
const EXEC = closed({ cmd: string, "shell?": string, "workdir?": string });

export default {
  envelope: {
    fixes: [
      ...["arguments", "input", "parameters", "args", "tool"].map((key) => [READ, { [key]: A }, A]),
      [READ, { name: "tool", arguments: JSON.stringify(A) }, A],
      [READ, { type: "function", function: { name: "tool", arguments: A } }, A],
      [READ, { type: "object", properties: A, required: ["path"] }, A],
      [READ, { limit: 5, arguments: { file: "/a" } }, { limit: 5, ...A }],
      [LS, { arguments: A }, A],
      [LS, { dryRun: true, arguments: A }, { dryRun: true, ...A }],
      [welcoming(LS), { arguments: A }, A],
      [READ, { ...A, arguments: A }, A],
      [READ, { ...A, arguments: {} }, A],
      [closed({}), { name: "tool", arguments: {} }, {}],
    ],
    leaves: [
      [closed({ input: READ }), { input: A }],
      [READ, { path: "/b", arguments: A }],
      [open({ path: string }), { name: "delete", arguments: A }],
      [WRITE, { type: "object", properties: { path: string, content: string } }],
      [LS, { params: { colour: "red" } }],
      [LS, { ...A, params: { colour: "red", dryRun: false } }],
      [welcoming(LS), { ...A, params: { dryRun: false } }],
      [{ type: "object" }, { arguments: A }],
    ],
  },
  "key-spelling": {
    fixes: [
      ...["Path", " path ", '"path"', "path:", 'parameter name="path"', "<arg_key>path", '<|"|>path<|"|>'].map(
        (key) => [READ, { [key]: "/a" }, A],
      ),
      [LS, { dry_run: "true" }, { dryRun: true }],
      [welcoming(LS), { dry_run: true }, { dryRun: true }],
      [READ, { "<arg_key>path</arg_key>": "<arg_value>/a</arg_value>" }, A],
      [closed({ _from: string }), { from: "a" }, { _from: "a" }],
    ],
    leaves: [
      [RECORD, { dry_run: true }],
      [LS, { dryRun: false, dry_run: true }],
      [LS, { dry_run: "maybe" }],
      [LS, { dry_run: null }],
      [closed({ "-A?": integer, "-a?": integer }), { a: 1 }],
      [READ, { pth: "/a" }],
    ],
  },
  alias: {
    fixes: [
      [WRITE, { targetFile: "/a", text: "b" }, { ...A, content: "b" }],
      [closed({ filePath: string }), A, { filePath: "/a" }],
      [GREP, { query: "a", case_insensitive: true }, { pattern: "a", ignoreCase: true }],
      [closed({ pattern: string }), { glob: "*.md" }, { pattern: "*.md" }],
      [READ, { file: "/a", file_path: "/a", start: 1, max: 2 }, { ...A, offset: 1, limit: 2 }],
      [READ, { ...A, limit: null, max: 2 }, { ...A, limit: 2 }],
      [open({ path: string, "limit?": integer }), { ...A, limit: null, max: 2 }, { ...A, limit: 2 }],
      [welcoming(READ), { file: "/a" }, A],
      [LS, { directory: "/a" }, A],
      [EXEC, { command: "ls", cwd: "/a" }, { cmd: "ls", workdir: "/a" }],
    ],
    leaves: [
      [BASH, { shell: "python" }],
      [closed({ old_string: string, new_string: string }), { old_string: "a", replace: "all" }],
      [closed({ pattern: string, replacement: string }), { filename: "a.ts", replacement: "b" }],
      [closed({ pattern: { ...string, description: "A glob" } }), { regex: ".*log" }],
      [READ, { file: "/a", file_path: "/b" }],
      [READ, { ...A, file: "/b" }],
      [READ, { path: null, file: "/b" }],
      [EXEC, { cmd: "ls", command: "pwd" }],
      [EXEC, { command: ["bash", "-lc", "ls"] }],
      [closed({ shell: string, "script?": string }), { command: "ls" }],
      [closed({ text: string }), { content: "a" }],
      [closed({ to: string }), { replacement: "a" }],
      [closed({ file: string, "directory?": string }), A],
      [open({ "pattern?": string }), { name: "a" }],
      [LS, { file: { id: 1 } }],
      [welcoming(LS), { file: "/a" }],
      [closed({ directory: string }), { file_path: "/a" }],
      [closed({ file: string }), { folder: "/a" }],
      [closed({ path: { ...string, description: "The directory to empty" } }), { file: "/a" }],
      [closed({ old_string: string, new_string: string }), { from: 3, to: 7 }],
      [open({ "replace?": boolean }), { new: true }],
      [open({ "start?": string }), { offset: "+02:00" }],
    ],
  },
  "dotted-key": {
    fixes: [
      [
        EDIT,
        { ...A, "edits[0].oldText": "a", "edits.0.newText": "b" },
        { ...A, edits: [{ oldText: "a", newText: "b" }] },
      ],
      [closed({ o: closed({ a: integer, b: integer }) }), { o: { a: 1 }, "o[b]": "2" }, { o: { a: 1, b: 2 } }],
    ],
    leaves: [
      [closed({ ids: list(integer) }), { "ids[0]": 1, "ids[2]": 3 }],
      [closed({ o: closed({ a: integer }) }), { o: { a: 1 }, "o.a": 2 }],
      [closed({ o: { type: "object" } }), { "o.__proto__.a": 1 }],
      [closed({ files: { type: "object" } }), { files: { "a.ts": 1 } }],
    ],
  },
  "flat-fields": {
    fixes: [
      [EDIT, { file_path: "/a", old_string: "a", new_string: "" }, { ...A, edits: [{ oldText: "a", newText: "" }] }],
      [
        closed({ when: closed({ date: string, "zone?": string }) }),
        { when: { date: "d" }, zone: "z" },
        { when: { date: "d", zone: "z" } },
      ],
    ],
    leaves: [
      [closed({ changes: closed({ "email?": string, "role?": string }) }), { email: "a", changes: { role: "b" } }],
      [closed({ "home?": closed({ city: string }), "work?": closed({ city: string }) }), { city: "Oslo" }],
      [EDIT, { ...A, edits: [{ oldText: "a", newText: "b" }], oldText: "c", newText: "d" }],
      [closed({ "path?": boolean, inner: closed({ path: boolean }) }), { file: true, inner: { path: true } }],
      [EDIT, { ...A, old_string: "a" }],
      [closed({ set: closed({ "state?": string }), "where?": string }), { set: {}, state: "a" }],
      [closed({ set: closed({ "state?": string }), "where?": { type: "object" } }), { set: {}, state: "a" }],
      [closed({ set: closed({ "state?": string }), "where?": welcoming(READ) }), { set: {}, state: "a" }],
      [EDIT, { ...A, old_string: "a", new_string: "b", replace_all: true }],
    ],
  },
  "key-unit": {
    fixes: [
      [BASH, { command: "a", timeout_ms: 1500 }, { command: "a", timeout: 1.5 }],
      [timeout("In milliseconds; at most 10 minutes"), { timeoutSeconds: "1.1" }, { timeout: 1100 }],
      [open({ "timeout?": { ...integer, description: "In seconds" } }), { timeoutMs: 8000 }, { timeout: 8 }],
      [welcoming(timeout("Number of minutes")), { timeout_hours: 2 }, { timeout: 120 }],
      [timeout("Days to wait"), { timeout_hours: 48 }, { timeout: 2 }],
      [timeout("", "timeout_ms"), { timeoutInMinutes: 2 }, { timeout_ms: 120000 }],
    ],
    leaves: [
      [timeout("Days to keep, checked in minutes"), { timeout_hours: 48 }],
      [timeout("Weeks to wait (seconds are ignored)"), { timeout_hours: 48 }],
      [timeout("Checked every couple of minutes"), { timeout_hours: 48 }],
      [{ ...timeout("In seconds"), additionalProperties: integer }, { timeoutMs: 1000 }],
      [timeout("Defaults to 30 seconds"), { timeoutMs: 1000 }],
      [timeout("Long jobs may take minutes"), { timeout_seconds: 120 }],
      [timeout("In seconds"), { timeoutMs: 1500 }],
      [timeout("In seconds"), { timeout: 1, timeoutMs: 5000 }],
      [timeout("", "timeoutMs"), { timeout: 5 }],
      [closed({ wait: { ...number, description: "In minutes" } }), { wait_seconds: 20 }],
    ],
  },
  "junk-key": {
    fixes: [
      { extra: null },
      { "": "" },
      { extra: [] },
      { file_path: "/a" },
      { path2: "/a" },
      { name: "tool" },
      { required: ["path"], additionalProperties: false },
      { $schema: "http://json-schema.org/draft-07/schema#" },
    ].map((junk) => [READ, { ...A, ...junk }, A]),
    leaves: [
      [READ, { ...A, force: false }],
      [READ, { ...A, required: true }],
      [READ, { ...A, required: ["limit"] }],
      [READ, { ...A, $schema: "./mine.json" }],
      [READ, { ...A, backup: "/a" }],
      [closed({ force: boolean }), { force: true, dry_run: true }],
      [LS, { ...A, extra: null }],
    ],
  },
  "swallowed-field": {
    fixes: [
      [NOTE, { title: "T</title>", body: "B</body>\n</invoke>" }, { title: "T", body: "B" }],
      [
        NOTE,
        { title: 'T</title>\n<parameter name="body">B</parameter>\n<parameter name="draft">true' },
        { title: "T", body: "B", draft: true },
      ],
      [WRITE, { path: "/a</arg_value><arg_key>content</arg_key><arg_value>b" }, { ...A, content: "b" }],
      [READ, { path: "/a</path>" }, A],
    ],
    leaves: [
      [NOTE, { title: "<title>T</title>", body: '<body class="a">B</body>' }],
      [GREP, { pattern: ".*</pattern>" }],
      [NOTE, { title: "T", body: 'B</body><parameter name="draft">false' }],
      [READ, { path: "/a</arg_value><arg_key>limit</arg_key><arg_value>5" }],
      [NOTE, { title: "T", body: "The end.</body>" }],
      [closed({ html: string }), { html: "<p>x</p></body>\n</html>\n" }],
      [closed({ feed: string }), { feed: "<entry/></feed>" }],
      [closed({ footer: string }), { footer: "Bye</footer>" }],
      [NOTE, { title: "T", body: "Close it with </body> last." }],
      [NOTE, { title: 'T</title><parameter name="colour">red', body: "B" }],
      [NOTE, { title: 'T</title><parameter name="body">other', body: "B" }],
      [NOTE, { title: "T", body: '<parameter name="a">1</parameter><parameter name="draft">true</parameter>' }],
    ],
  },
  "glued-pairs": {
    fixes: [
      [READ, { "path</arg_key><arg_value>/a</arg_value><arg_key>limit": 5 }, { ...A, limit: 5 }],
      [READ, { "tool<arg_key>path": "/a" }, A],
      [READ, { "offset=120,path": "/a" }, { ...A, offset: 120 }],
      [READ, { "offset=1, limit=2, path": "/a", limit: "2" }, { ...A, offset: 1, limit: 2 }],
      [READ, { 'path="/a",limit': 5 }, { ...A, limit: 5 }],
      [READ, { 'path=<|"|>/a<|"|>,offset:1,limit': 5 }, { ...A, offset: 1, limit: 5 }],
      [READ, { ...A, "limit=5": "" }, { ...A, limit: 5 }],
      [LS, { "dryRun=true,path": "/a" }, { ...A, dryRun: true }],
    ],
    leaves: [
      [READ, { "path</arg_key><arg_value>/a</arg_value>": "/b" }],
      [READ, { "path</arg_key><arg_value>/a": "" }],
      [READ, { offset: 5, "offset=120,path": "/a" }],
      [READ, { "page=2,path": "/a" }],
      [READ, { "offset=1,limit,path": "/a" }],
      [READ, { ...A, "limit=5": 6 }],
      [{ type: "object" }, { "a=1,b": 2 }],
    ],
  },
  "parent-field": {
    fixes: [
      ...[
        { edits: [{ ...E, ...A }, E] },
        {
          edits: [
            { ...E, file_path: "/a" },
            { ...E, file_path: "/a" },
          ],
        },
        { edits: JSON.stringify([{ ...E, ...A }, E]) },
        { ...A, edits: [E, { ...E, ...A }] },
        {
          file: "/a",
          edits: [
            { ...E, ...A },
            { ...E, ...A },
          ],
        },
      ].map((sent) => [EDIT, sent, { ...A, edits: [E, E] }]),
      [EDIT, { edits: { ...E, ...A } }, { ...A, edits: [E] }],
      [
        open({ path: string, edits: list(open({ oldText: string, newText: string })) }),
        { edits: [{ ...E, ...A }] },
        { ...A, edits: [E] },
      ],
      [EDIT_ALL, { edits: [{ ...E, all: true }] }, { edits: [E], all: true }],
    ],
    leaves: [
      [
        EDIT,
        {
          edits: [
            { ...E, ...A },
            { ...E, path: "/b" },
          ],
        },
      ],
      [
        EDIT,
        {
          edits: [
            { ...E, ...A },
            { ...E, file: "/b" },
          ],
        },
      ],
      [EDIT, { ...A, edits: [{ ...E, path: "/b" }] }],
      [EDIT_ALL, { edits: [{ ...E, all: true }, E] }],
      [open({ path: string, edits: list(open({ oldText: string })) }), { ...A, edits: [{ oldText: "a", ...A }] }],
      [
        closed({ path: string, edits: list(welcoming(closed({ oldText: string }))) }),
        { edits: [{ oldText: "a", ...A }] },
      ],
      [closed({ content: string, files: list(READ) }), { files: [{ ...A, text: "b" }] }],
    ],
  },
};
