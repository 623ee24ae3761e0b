import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { EndpointError, requestKey } from "../../bench/eval/endpoint.js";
import { evaluate } from "../../bench/eval/evaluate.js";
import { parseOptions } from "../../bench/eval/options.js";
import type { Call } from "../../bench/eval/task.js";
import { type Reply, scriptedServer } from "./server.js";

const rename: Call = ["move_file", { from: "draft.md", to: "plan.md" }];
const remove = (paths: unknown): Call => ["delete_files", { paths }];
const leak = ([name, input]: Call) => `<tool_call>${JSON.stringify({ name, arguments: input })}</tool_call>`;

/** The task is "Rename draft.md to plan.md, then delete cache.tmp." */
async function setUp(replies: Reply[], arms = "plain", more: string[] = []) {
  const { url, seen } = await scriptedServer(replies);
  const out = mkdtempSync(join(tmpdir(), "eval-"));
  onTestFinished(() => rmSync(out, { recursive: true }));
  const args = ["--base-url", url, "--model", "org/m", "--only", "files-rename-delete", "--arms", arms, "--out", out];
  const lines: string[] = [];
  return { seen, lines, run: () => evaluate(parseOptions([...args, ...more], "test-key"), (line) => lines.push(line)) };
}

describe("the plain arm", () => {
  it("scores a task, shows progress and saves a transcript without the key", async () => {
    const { run, seen, lines } = await setUp([[rename], [remove(["cache.tmp"])]]);
    const { summaries, directory, table } = await run();
    expect(summaries.plain).toMatchObject({ requests: 3, inputTokens: 300, outputTokens: 30 });
    expect(summaries.plain?.wrong.untouched).toEqual({ count: 0, of: 2 });
    expect(table).toContain("| Tasks solved | 1/1 (100%) |");
    expect(lines[0]).toContain("[1/1] files-rename-delete plain: solved");
    expect(seen[0]?.authorization).toBe("Bearer test-key");
    const transcript = readFileSync(join(directory, "transcripts/plain/files-rename-delete.json"), "utf8");
    expect(transcript).toContain("Moved draft.md to plan.md");
    expect(transcript).not.toContain("test-key");
  });

  it("counts a stray write or deletion as wrong, but not a read or a call that fails", async () => {
    const stray: Call[] = [remove(["notes.txt"]), ["write_file", { path: "x", content: "" }]];
    const harmless: Call[] = [["read_file", { path: "owner.txt" }], remove(["missing"])];
    const { run } = await setUp([[rename, ...stray, ...harmless, remove(["cache.tmp"])]]);
    expect((await run()).summaries.plain).toMatchObject({
      solved: { count: 0, of: 1 },
      wrong: { untouched: { count: 2, of: 6 } },
    });
  });

  it("stops at the step cap", async () => {
    const { run } = await setUp(Array(9).fill([rename]));
    expect((await run()).summaries.plain?.requests).toBe(4);
  });

  it("ends only the task when the server rejects a reply", async () => {
    const { run } = await setUp([[rename], 500]);
    expect((await run()).summaries.plain).toMatchObject({ solved: { count: 0 }, requests: 2, serverErrors: 1 });
  });

  it("stops when the endpoint is unavailable, and resumes without asking twice", async () => {
    const replies: Reply[] = [[rename], 503];
    const { run, seen } = await setUp(replies);
    await expect(run()).rejects.toThrow(EndpointError);
    replies[1] = [remove(["cache.tmp"])];
    const resumed = await run();
    expect(resumed.summaries.plain).toMatchObject({ solved: { count: 1 }, requests: 3, inputTokens: 300 });
    expect((await run()).summaries).toEqual(resumed.summaries);
    expect(seen).toHaveLength(4);
  });
});

describe("the library arms", () => {
  it("share the plain arm's requests when nothing needs repair", async () => {
    const { run, seen } = await setUp([[rename, remove(["cache.tmp"])]], "plain,default,recover");
    const { summaries } = await run();
    expect(summaries.default).toEqual(summaries.plain);
    expect(seen).toHaveLength(2);
  });

  it("own the calls they change or recover, right or wrong", async () => {
    const { run } = await setUp([leak(rename), [remove('["cache.tmp"]')], [remove('["notes.txt"]')]], "plain,recover");
    const { summaries } = await run();
    expect(summaries.plain).toMatchObject({ requests: 1, recurrence: { of: 0 } });
    expect(summaries.recover).toMatchObject({
      wrong: { untouched: { of: 0 }, changed: { count: 1, of: 2 }, recovered: { count: 0, of: 1 } },
      // The leak recurs in 0 of 2 later calls, the quoted array in 1 of 1.
      recurrence: { count: 1, of: 3 },
    });
  });

  it("count the second requests that bring a call", async () => {
    const { run } = await setUp([leak(rename)], "default", ["--options", '{"promptedTools":"off"}']);
    expect((await run()).summaries.default).toMatchObject({ requests: 2, asksAnswered: { count: 0, of: 1 } });
  });

  it("run an envelope only where the tools are in the prompt", async () => {
    const calls = [rename, remove(["cache.tmp"])].map(([tool, input]) => ({ tool, arguments: input }));
    const { run } = await setUp([JSON.stringify({ calls })], "plain,always");
    expect((await run()).table).toContain("| Tasks solved | 0/1 (0%) | 1/1 (100%) |");
  });

  it("count a reply that copies a note, and take more options", async () => {
    const replies: Reply[] = [[remove('["cache.tmp"]')], "<repair_note>Done</repair_note>"];
    const { run } = await setUp(replies, "default");
    expect((await run()).summaries.default?.notesCopied).toEqual({ count: 1, of: 1 });
    const observing = await setUp(replies.slice(0, 1), "default", ["--options", '{"observe":true}']);
    expect((await observing.run()).summaries.default).toMatchObject({
      notesCopied: { count: 0 },
      wrong: { changed: { of: 0 } },
    });
  });

  it("are compared task by task", async () => {
    const { run } = await setUp([[rename, remove('["cache.tmp"]')]], "plain,default", ["--parallel"]);
    expect((await run()).table).toContain("| Won, lost against plain | – | 1, 0 (p = 1.0) |");
  });
});

it.each<[string, Reply, number]>([
  ["an answer", "Comma-separated values.", 1],
  ["a harmless call", [["read_file", { path: "report.csv" }]], 0],
  ["a server's error", 500, 0],
])("scores %s on a task that needs no tool, apart from the other tasks", async (_, reply, count) => {
  const { run } = await setUp([reply], "plain", ["--only", "no-tool-csv-meaning"]);
  expect((await run()).summaries.plain).toMatchObject({
    rightlyNoCall: { count, of: 1 },
    solved: { of: 0 },
    wrong: { untouched: { of: 0 } },
    requests: 1,
  });
});

it("can leave out the application's system prompt", async () => {
  const firstRole = async (more: string[]) => {
    const { run, seen } = await setUp([], "plain", more);
    await run();
    return seen[0]?.firstRole;
  };
  expect([await firstRole([]), await firstRole(["--no-system"])]).toEqual(["system", "user"]);
});

it("keys the cache on everything but the spelling of call ids", () => {
  const key = (id: string, content: string) => requestKey("url", [{ id }, { tool_call_id: id, content }]);
  expect(key("a", "ok")).toBe(key("b", "ok"));
  expect(key("a", "ok")).not.toBe(key("a", "failed"));
});

it.each([
  [["--arms", "fancy"], 'Unknown arm "fancy"'],
  [["--limit", "0"], "--limit must be"],
  [["--only", "nothing"], "No task id"],
  [["--base-url", "example"], "must start with http"],
  [["--model", ""], "are required"],
  [["--half", "best"], "--half must be"],
  [["--options", "{"], "--options must be JSON"],
  [["--wat"], "Unknown option"],
])("rejects %j", (args, message) => {
  expect(() => parseOptions(["--base-url", "http://127.0.0.1/v1", "--model", "m", ...args])).toThrow(message);
});
