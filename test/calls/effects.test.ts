import { expect, test } from "vitest";
import { effectOf } from "../../src/calls/safety/effects.js";
import { createCallRepair } from "../../src/core.js";

const effect = (tool, option = {}) => effectOf(tool, new Map(Object.entries(option)));
const NAMES = {
  read: "read ls Grep read_file getWeather web_search list-pods query GET_USER mcp__github__get_issue slack_list_channels HTTPGet list_deleted_items list_merge_requests get_commit gitlab_list_merge_requests get_workflow_run show_patch",
  write:
    "bash tidy mark_as_read get_or_create run_query find_and_frob shuffle_list searchReplace get_new_token fetch_set update_ticket 查询 search_replace commit_list mailing_list_post get_and_merge mcp__search__run mcp__search__reindex",
  destroy:
    "rm delete_rows deleteRows DeleteRows DELETE_ROWS delete-rows fs.remove deletefile S3Delete APIDelete get_and_delete mcp__db__drop_table get_commit_reset",
};

test.each(Object.entries(NAMES))("the words of a name make it %s", (expected, names) => {
  for (const name of names.split(" ")) expect([name, effect({ name })]).toEqual([name, expected]);
});

test.each([
  ["tidy", { readOnlyHint: true }, "read"],
  ["tidy", { readOnlyHint: true, destructiveHint: true }, "read"],
  ["get_job", { destructiveHint: true }, "destroy"],
  ["get_job", { readOnlyHint: false }, "destroy"],
  ["get_job", { readOnlyHint: false, destructiveHint: false }, "write"],
  ["get_job", { openWorldHint: true }, "read"],
  ["tidy", { idempotentHint: true }, "destroy"],
  ["tidy", {}, "write"],
  ["get_job", { destructiveHint: false }, "read"],
  ["clear_filter", { destructiveHint: false }, "write"],
  ["clear_filter", { readOnlyHint: false }, "destroy"],
])("%s with the hints %j is %s", (name, annotations, expected) => {
  expect(effect({ name, annotations })).toBe(expected);
});

test("the option beats the hints, and a tool's own effect beats the option", () => {
  const tool = { name: "get", annotations: { readOnlyHint: true } };
  expect(effect(tool, { "*": "write" })).toBe("write");
  expect(effect(tool, { "*": "write", get: "destroy" })).toBe("destroy");
  expect(effect({ ...tool, effect: "read" }, { get: "destroy" })).toBe("read");
});

test("a wrong effect is told the right ones", () => {
  expect(() => createCallRepair({ toolEffects: { a: "delete" } })).toThrow(/"read", "write" or "destroy"/);
});
