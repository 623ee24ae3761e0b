import { describe, expect, test } from "vitest";
import { repairSettings } from "../../src/calls/options.js";
import { checkLoss } from "../../src/calls/safety/loss.js";
import { createCallRepair } from "../../src/core.js";
import { BASH, boolean, closed, integer, list, oneOf, READ, string } from "../support/schemas.js";

const EFFECTS = ["read", "write", "destroy"];
const A = { path: "/a" };

function repair(name, inputSchema, sent, effect) {
  const input = typeof sent === "string" ? sent : JSON.stringify(sent);
  return createCallRepair()({ toolName: name, input }, { tools: [{ name, inputSchema, effect }] });
}

/** The effects under which the call is repaired. Under the others, the verdict must name the effect. */
function runsOn(name, schema, sent) {
  return EFFECTS.filter((effect) => {
    const verdict = repair(name, schema, sent, effect);
    if (verdict.outcome !== "repaired") expect(verdict).toMatchObject({ outcome: "declined", effect });
    return verdict.outcome === "repaired";
  });
}

/** A call with a real value, and a placeholder in one optional field. */
const beside = (key, schema, value = null, name = "tool") => [
  name,
  closed({ path: string, [`${key}?`]: schema }),
  { ...A, [key]: value },
];
const plain = (sent, schema = READ) => ["tool", schema, sent];

const TABLE = {
  "read write destroy": [
    plain({ ...A, limit: "5" }),
    plain({ file_path: "/a", path2: "/a", name: "tool" }),
    plain('{"path":"/a",}}'),
    plain('{"path":"/a"}{"path":"/a"}'),
    plain('"/a"'),
    plain("", closed({ "path?": string })),
    plain("null", closed({})),
    plain({ v: "None" }, closed({ v: { type: ["integer", "null"] } })),
    ...[
      '```json\n{"path":"/a"}\n```',
      '<|tool_call_argument_begin|> {"path":"/a"} <|tool_call_end|>',
      '<tool_call>{"path":"/a"}</tool_call>',
      'functions.tool:0 {"path":"/a"}',
      'to=functions.tool json\n{"path":"/a"}',
      '[TOOL_CALLS]tool[ARGS]{"path":"/a"}',
      'tool({"path":"/a"});',
    ].map((text) => plain(text)),
    ...["reason", "cancelReason", "comment", "note"].map((key) => beside(key, string)),
    beside("recursive", boolean),
    beside("force", { ...boolean, default: false }),
    beside("matchCase", boolean),
    beside("force", { anyOf: [boolean, { not: {} }] }),
  ],
  "read write": [
    beside("olderThan", integer),
    beside("exclude", list(string), {}),
    beside("force", boolean, ""),
    beside("reason", { ...string, minLength: 1 }, ""),
    beside("recursive", { ...boolean, default: true }),
    beside("recursive", { ...boolean, description: "Defaults to true." }),
    beside("recursive", { anyOf: [boolean, integer] }),
    beside("recursive", { anyOf: [{ const: false }, { const: true, default: true }] }),
    [
      "set_owner",
      closed({ task_id: integer, user_id: integer, "due?": string }),
      { task_id: 1, user_id: 2, due: null },
    ],
    ["update_status", closed({ id: integer, status: string, "due?": string }), { id: 1, status: "a", due: null }],
    beside("ticket", string, null, "create_ticket"),
    ["set_width", closed({ width: integer, "unit?": string }), { width: 1, unit: null }],
    [
      "edit_rows",
      closed({ rows: list(closed({ id: integer, "v?": integer })) }),
      {
        rows: [
          { id: 1, v: null },
          { id: 2, v: 3 },
        ],
      },
    ],
    beside("milestoneId", integer, null, "update_ticket"),
    beside("parentTicketId", integer, null, "update_ticket"),
    beside("id", integer, null, "create_ticket"),
    ["set_links", closed({ id: integer, links: list(string), "due?": string }), { id: 1, links: [], due: null }],
    plain({ ...A, extra: null }),
    plain("[]", closed({ "ids?": list(integer) })),
  ],
  read: [
    ...["where", "filter", "match", "labelSelector", "where_clause", "query", "id", "ids"].map((key) =>
      beside(key, string),
    ),
    beside("where", { ...string, minLength: 1 }, ""),
    beside("filter", closed({ "archived?": boolean }), { archived: null }),
    beside("filters", list(closed({ "note?": string })), [{ note: null }]),
    beside("ticketId", integer, null, "update_ticket"),
    beside("entry_ids", list(integer), null, "closeEntries"),
    beside("issueIDs", list(integer), null, "close_issues"),
    beside("status_id", integer, null, "touch_statuses"),
    beside("id", integer, null, "create_or_update"),
    plain({ ...A, where: null }),
    ["update_ticket", closed({ id: integer, "due?": string }), { id: 7, due: null }],
    ["update_event", closed({ id: integer, "room?": string, "notify?": boolean }), { id: 7, room: null, notify: true }],
    ["patchUser", closed({ userId: integer, set: closed({ "bio?": string }) }), { userId: 7, set: { bio: null } }],
    ["set_due_date", closed({ task_id: integer, "due?": string }), { task_id: 7, due: null }],
    ["set_due_date", closed({ parent_task_id: integer, "due?": string }), { parent_task_id: 7, due: null }],
    ["edit_rows", closed({ rows: list(closed({ id: integer, "v?": integer })) }), { rows: [{ id: 1, v: null }] }],
    [
      "update_issue",
      closed({ owner: string, repo: string, issue_number: integer, "due?": string }),
      { owner: "a", repo: "b", issue_number: 7, due: null },
    ],
    [
      "editEvent",
      closed({ calendarId: string, eventId: string, "room?": string }),
      { calendarId: "a", eventId: "b", room: null },
    ],
    ["update_user", closed({ username: string, "phone?": string }), { username: "bob", phone: null }],
    ["upsert_row", closed({ id: integer, "due?": string }), { id: 7, due: null }],
    ["set_config", closed({ key: string, "value?": string }), { key: "a", value: null }],
    beside("assignee", string, null, "set_assignee"),
    beside("dueDate", string, null, "update_due_date"),
    beside("box_id", integer, null, "close_boxes"),
    beside("limit", integer, "None"),
    beside("access", oneOf("read", "write"), "null"),
    plain({ v: "None" }, closed({ v: { anyOf: [oneOf("a"), { type: "null" }] } })),
    plain('"None"', closed({ "limit?": integer })),
    plain('{"path":"/a"}{"path":"/b"}'),
    plain("rm -rf /", BASH),
    plain('{"path":"/a"} if it is old'),
    plain('Do not run this: {"path":"/a"}'),
    plain('{"path":"/a"} # a thought'),
    plain('{"path":"/a" // the one that the user named twice\n}'),
    plain('```wrong\n{"path":"/a"}\n```'),
    plain('{"path":"/a"} <!-- later -->'),
    plain('{"path":"/a" /* only old files */}'),
    plain('{"ids":[1, /* ids */]}', closed({ ids: list(integer) })),
  ],
};

describe.each(Object.entries(TABLE))("on the effects %s", (effects, rows) => {
  test.each(rows.map(([name, schema, sent]) => [name, sent, schema]))("%s %j is repaired", (name, sent, schema) => {
    expect(runsOn(name, schema, sent).join(" ")).toBe(effects);
  });
});

test("a stopped call is told what to send", () => {
  expect(repair(...beside("where", string, null, "delete_rows"))).toMatchObject({
    effect: "destroy",
    issues: [{ code: "wrong", path: "where", expected: "string", received: "null" }],
    error: expect.stringContaining("where: expected string, got null. Leave it out only if"),
  });
  expect(repair(...beside("limit", integer, "None")).issues).toMatchObject([{ code: "wrong", path: "limit" }]);
  expect(repair("rm", READ, { ...A, extra: null }).error).toContain("extra: no such field");
  expect(repair("rm", closed({ "path?": string }), "null").error).toContain("arguments: expected object, got null");
  expect(repair("bash", BASH, "ls").issues).toEqual([{ code: "ambiguous" }]);
  expect(repair("bash", BASH, '{"command":"a"}{"command":"b"}').error).toMatch(
    /nothing ran. Make each call separately/,
  );
});

test("a tool's name says whether its path is a file or a directory", () => {
  const outcome = (name, key) => repair(name, READ, { [key]: "/a" }).outcome;
  expect([outcome("remove_directory", "file"), outcome("delete_file", "dir")]).toEqual(["declined", "declined"]);
  expect(outcome("rmdir", "file")).toBe("declined");
  expect([outcome("list_files", "directory"), outcome("delete_file", "file")]).toEqual(["repaired", "repaired"]);
});

test("a call in the parallel wrapper is held to its own tool's effect", () => {
  const [name, inputSchema, parameters] = beside("where", string, null, "delete_rows");
  const input = JSON.stringify({ tool_uses: [{ recipient_name: name, parameters }] });
  const verdict = createCallRepair()(
    { toolName: "multi_tool_use.parallel", input },
    { tools: [{ name, inputSchema }] },
  );
  expect(verdict).toMatchObject({ outcome: "declined", effect: "destroy" });
});

describe("a faulty rule is caught, even on a tool that reads", () => {
  const passes = (sent, ran, account, ruleClass = "keeps") => {
    const repairs = [{}, account].map((one) => ({
      rule: "faulty",
      advice: "",
      change: "",
      class: ruleClass,
      account: one,
    }));
    return !checkLoss({ tool: { name: "read" }, sent, ran, repairs }, repairSettings({}));
  };
  const converts = (from, to) => ({ converts: { from: [from], to: [to] } });
  const drops = (value) => ({ drops: [{ place: undefined, value }] });

  test.each([
    ["loses a value", { a: 1, b: 2 }, { a: 1 }, {}],
    ["loses one of two equal values", { a: true, b: true }, { a: true }, {}],
    ["loses an empty object", { a: 1, b: {} }, { a: 1 }, {}],
    ["invents a value", { a: 1 }, { a: 1, b: 2 }, {}],
    ["changes a type unsaid", { a: "1" }, { a: 1 }, {}],
    ["converts to something else", { a: "1" }, { a: 2 }, converts("1", 1)],
    ["converts what was never sent", { a: 1 }, { a: 1, b: 2 }, converts("2", 2)],
    ["hides a loss in a conversion", { a: [1, 2] }, { a: 1 }, converts([1, 2], 1)],
    ["calls one true copy and one false", { a: 1, b: 1, c: 2 }, { a: 1 }, { copies: [1, 2] }],
    [
      "drops a value among placeholders",
      { a: 1, b: null, c: 0 },
      { a: 1 },
      { drops: [{ value: null }, { value: 0 }] },
      "drops",
    ],
    ["calls the only one a copy", { a: 1, b: 2 }, { a: 1 }, { copies: [2] }],
    ["drops, and says that it keeps", { a: 1, b: null }, { a: 1 }, drops(null)],
    ["calls a value a placeholder", { a: 1, b: 0 }, { a: 1 }, drops(0), "drops"],
  ])("when it %s", (_, ...args) => expect(passes(...args)).toBe(false));

  test("and a true account passes", () => {
    const account = { ...converts("1", 1), ...drops(null), copies: [2], labels: ["x"] };
    expect(passes({ a: "1", b: null, c: [2, 2], d: "x" }, { e: [1, 2] }, account, "drops")).toBe(true);
  });
});
