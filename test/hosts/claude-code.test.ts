import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { answerHook } from "../../src/hosts/claude-code/index.js";
import { PendingNotes } from "../../src/hosts/claude-code/pending-notes.js";
import { Pipeline } from "../../src/pipeline.js";

// The payloads follow the documented hook contract. Claude Code itself is not run.
const payload = (hook_event_name: string, tool_name: string, tool_input: object, session_id = "session") => {
  return {
    session_id,
    cwd: "/p",
    permission_mode: "default",
    hook_event_name,
    tool_name,
    tool_input,
    tool_use_id: "t1",
  };
};
const LINKED = { file_path: "/p/[notes.md](http://notes.md)", content: "[a.md](http://a.md)" };
const PLAIN = { ...LINKED, file_path: "/p/notes.md" };
const SWALLOWED = "b</new_string>\n</invoke>";
const PRE = payload("PreToolUse", "Write", LINKED);
const NOTE = expect.stringMatching(/^<repair_note>file_path: .*Markdown links\.<\/repair_note>$/);

let dir: string;
beforeEach(() => {
  dir = mkdtempSync(join(tmpdir(), "hook-"));
  return () => rmSync(dir, { recursive: true });
});

function answer(event: object, modelId = "claude", notesDir = dir) {
  const setup = { pipeline: new Pipeline({}), modelId, notes: new PendingNotes(notesDir) };
  return answerHook(event, setup)?.hookSpecificOutput;
}

function command(input: string, ...args: string[]) {
  const env = { XDG_CACHE_HOME: dir, HOME: dir };
  return spawnSync(process.execPath, ["--import", "tsx", "src/cli/bin.ts", "hook", ...args], {
    input,
    env,
    encoding: "utf8",
  });
}

test.each([
  ["Write", "claude", LINKED, PLAIN],
  ["Read", "claude", { file_path: "/p/[a.md](http:/a.md)", limit: "5", new_field: null }, { file_path: "/p/a.md" }],
  ["Grep", "kimi-k2", { pattern: "^main$", path: "^src$", "-i": true }, { path: "src" }],
  ["Edit", "claude", { file_path: "/p/a", old_string: "a", new_string: SWALLOWED }, { new_string: "b" }],
  ["Bash", "glm-4.6", { command: "ls</arg_value>", description: "List" }, { command: "ls" }],
])("%s from %s is repaired, with its other fields kept and no decision", (tool, model, sent, changed) => {
  expect(answer(payload("PreToolUse", tool, sent), model)).toEqual({
    hookEventName: "PreToolUse",
    updatedInput: { ...sent, ...changed },
  });
});

test.each([
  ["Write", PLAIN],
  ["Read", { file_path: "/p/[id](http://other)" }],
  ["Read", { path: "/p/a.md" }],
  ["Grep", { pattern: "x", path: "^src$", glob: "" }],
  ["Edit", { file_path: "/p/a", old_string: "null", new_string: "", replace_all: "true" }],
  ["mcp__files__write", LINKED],
  ["constructor", LINKED],
])("%s with %j is left alone", (tool, sent) => {
  expect(answer(payload("PreToolUse", tool, sent))).toBeUndefined();
});

test.each(["PostToolUse", "PostToolUseFailure"])("%s gives the note once, in its own session", (hookEventName) => {
  answer(PRE);
  expect(answer(payload(hookEventName, "Write", PLAIN, "other"))).toBeUndefined();
  expect(answer(payload(hookEventName, "Write", PLAIN))).toEqual({ hookEventName, additionalContext: NOTE });
  expect(readdirSync(dir)).toEqual([]);
});

test("a note that can't be kept goes with the repair", () => {
  writeFileSync(join(dir, "file"), "");
  expect(answer(PRE, "claude", join(dir, "file"))).toMatchObject({ updatedInput: PLAIN, additionalContext: NOTE });
});

test("a note that nothing collected is removed after a day", () => {
  answer(PRE);
  const [stale = ""] = readdirSync(dir);
  utimesSync(join(dir, stale), 0, 0);
  answer({ ...PRE, tool_use_id: "t2" });
  expect(readdirSync(dir)).toEqual([expect.not.stringContaining(stale)]);
});

test("the command repairs, passes the note to its next process, and logs the call once", () => {
  const log = join(dir, "log.jsonl");
  const [before, after] = [PRE, payload("PostToolUse", "Write", LINKED)].map((event) => {
    const { status, stdout, stderr } = command(JSON.stringify(event), "claude-code", "--log", log, "--model", "m");
    expect([status, stderr]).toEqual([0, ""]);
    return JSON.parse(stdout);
  });
  expect(before).toEqual({ hookSpecificOutput: { hookEventName: "PreToolUse", updatedInput: PLAIN } });
  expect(after).toEqual({ hookSpecificOutput: { hookEventName: "PostToolUse", additionalContext: NOTE } });
  expect(JSON.parse(readFileSync(log, "utf8"))).toMatchObject({ outcome: "repaired", tool: "Write", model: "m" });
});

test.each([
  ["{", ["claude-code"]],
  [JSON.stringify(PRE), ["claude-code", "--wrong"]],
])("bad input never gives the exit code that blocks a call (%#)", (input, args) => {
  expect(command(input, ...args)).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringMatching(/^tool-repair: /),
  });
});

test.each([undefined, ""])("with a session id of %j the note goes at once, and nothing is kept", (session_id) => {
  expect(answer({ ...PRE, session_id })).toMatchObject({ additionalContext: NOTE });
  expect(readdirSync(dir)).toEqual([]);
});

test("a note reaches neither a subagent's call nor a later one with the same id", () => {
  const after = payload("PostToolUse", "Write", PLAIN);
  answer(PRE);
  expect(answer({ ...after, agent_id: "helper" })).toBeUndefined();
  answer(payload("PreToolUse", "Write", PLAIN));
  expect(answer(after)).toBeUndefined();
});
