import { expect, test } from "vitest";
import { resolveName } from "../../src/calls/names/names.js";

/** `a b` is the tool `b` in the namespace `a`, and `-a` is a tool with no schema. */
const toolOf = (entry) => {
  const [name, inner] = entry.replace(/^-/, "").split(" ");
  const inputSchema = entry.startsWith("-") ? undefined : {};
  return inner ? { name: `${name}__${inner}`, namespace: name, inputSchema } : { name, inputSchema };
};
const resolve = (sent, entries, aliases) => resolveName(sent, entries.map(toolOf), aliases)?.tool.name;

const HUBS = ["mcp__github__get_issue", "mcp__gitlab__get_issue"];
const NOTES = ["mcp__notes add_note", "mcp__notes list", "calendar list", "shell"];

test.each([
  ...["gitlab:get_issue", "gitlab/getIssue", "GitLab.get-issue", "gitlab::get_issue", "gitlab__get_issue"].map(
    (sent) => [sent, HUBS, HUBS[1]],
  ),
  ["mcp:gitlab:get_issue", HUBS, HUBS[1]],
  ["functions.gitlab:get_issue:0", HUBS, HUBS[1]],
  ["gitlab_get_issue", HUBS, HUBS[1]],
  ["mcp__dev__shell", ["dev__shell", "shell"], "dev__shell"],
  ["github:get_issue", ["github_get_issue"], "github_get_issue"],
  ["github/get_issue", ["mcp_github_get_issue"], "mcp_github_get_issue"],
  ["get_issue", ["github/get_issue"], "github/get_issue"],
  ["fetch:fetch", ["fetch", "mcp__fetch__fetch"], "mcp__fetch__fetch"],
  ["functions.list", ["list", "functions.list"], "functions.list"],
  ["Functions.List<|channel|>commentary", ["list", "functions.list"], "functions.list"],
  ["functions.functions.list:0", ["list", "functions.list"], "functions.list"],
  ["list", ["functions.list", "list"], "list"],
  ["tools/run", ["run", "tools__run"], "tools__run"],
  ["search:2", ["search", "search_2"], "search"],
  ...[".", "__", ":", "/"].map((joiner) => [`mcp__notes${joiner}list`, NOTES, "mcp__notes__list"]),
  ["notes.list", NOTES, "mcp__notes__list"],
  ["add_note", NOTES, "mcp__notes__add_note"],
  ["functions.add_note", NOTES, "mcp__notes__add_note"],
  ["run", ["a__b run"], "a__b__run"],
  ["list", [...NOTES, "list"], "list"],
  ["functions.查库存", ["查库存", "查订单"], "查库存"],
  ["склад:Найти_Товар", ["склад__найти_товар"], "склад__найти_товар"],
  ["pru\u0308fe_lager", ["prüfe_lager"], "prüfe_lager"],
])("%s among %j is %s", (sent, tools, name) => {
  expect(resolve(sent, tools)).toBe(name);
});

test.each([
  ["get_issue", HUBS],
  ["bitbucket:get_issue", HUBS],
  ["staging_db:run_query", ["mcp__prod_db__run_query"]],
  ["db:run_query", ["mcp__prod_db__run_query"]],
  ["github:get_issue", ["github_get_issue", "mcp__github__get_issue"]],
  ["github:get_issue", ["get_issue"]],
  ["functions.list:0", ["list", "functions.list"]],
  ["mcp__read", ["read"]],
  ["mcp:add_note", NOTES],
  ["list", NOTES],
  ["calendar.add_note", NOTES],
  ["diary.add_note", NOTES],
  ["mcp__notes.shell", NOTES],
  ["tools.add_note", [...NOTES, "tools run"]],
  ["b__run", ["a__b run"]],
  ["search:2", ["search_2"]],
  ["Create_Issue", ["-create_issue", "github__create_issue"]],
  ["prufe_lager", ["prüfe_lager"]],
  ["查库", ["查库存"]],
  ["/", ["a__", "_"]],
])("%s among %j is none", (sent, tools) => {
  expect(resolve(sent, tools)).toBeUndefined();
});

test.each([
  ["shell", ["bash"], "bash"],
  ["functions.Shell:0", ["bash"], "bash"],
  ["container.exec", ["bash"], "bash"],
  ["shell", ["bash", "shell"], "shell"],
  ["Shell", ["bash", "shell"], "shell"],
  ["Shell", ["bash", "-shell"], undefined],
  ["shell", ["bash", "dev__shell"], undefined],
  ["run", ["bash", "python"], undefined],
  ["run", ["python"], "python"],
  ["shell", ["python", "constructor"], undefined],
  ["other:shell", ["bash"], undefined],
])("with aliases, %s among %j is %s", (sent, tools, name) => {
  expect(resolve(sent, tools, { bash: ["shell", "run", "container.exec"], python: ["run"] })).toBe(name);
});

test("no alias is built in", () => {
  expect(resolve("shell", ["bash"])).toBeUndefined();
});
