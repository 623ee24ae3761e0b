import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterEach, beforeAll, expect, it, vi } from "vitest";
import type { RepairEvent } from "../../src/index.js";
import { fileLog } from "../../src/node/index.js";
import { bundle, scratch } from "../cli/support.js";

const EVENT: RepairEvent = {
  outcome: "repaired",
  model: "m",
  tool: "read",
  rules: ["alias"],
  issues: [],
  fingerprint: "f",
};
const { folder, file } = scratch();
const linesOf = (path: string): string[] => readFileSync(path, "utf8").split("\n").filter(Boolean);
const warnings = () => vi.spyOn(console, "warn").mockImplementation(() => {});

let entry: URL;
beforeAll(() => {
  entry = pathToFileURL(bundle("src/node/index.ts", file(undefined, ".mjs")));
});
afterEach(() => vi.restoreAllMocks());

function inChild(path: string, script: string): Promise<unknown> {
  const start = `import { fileLog } from "${entry}"; const log = fileLog(process.argv[1]), event = ${JSON.stringify(EVENT)};`;
  return promisify(execFile)(process.execPath, ["--input-type=module", "-e", start + script, path]);
}

it("returns before the disk is touched, and settles once a versioned line is written", async () => {
  const path = file();
  const written = fileLog(path)({ ...EVENT, input: "secret" } as RepairEvent);
  expect(existsSync(path)).toBe(false);
  await written;
  const time = expect.stringMatching(/^\d{4}-.*Z$/);
  expect(linesOf(path).map((line) => JSON.parse(line))).toEqual([{ version: 1, time, ...EVENT }]);
});

it("writes every field of an event, and cuts long ids and tags short", async () => {
  const path = file();
  const more = { answer: true, effect: "write", result: "call", provider: "p", responseId: "r" } as const;
  const long = "x".repeat(1000);
  await fileLog(path)({ ...EVENT, ...more, toolCallId: long, tags: { team: long, size: 3, beta: false } });
  const cut = long.slice(0, 200);
  expect(JSON.parse(linesOf(path)[0])).toMatchObject({
    ...more,
    toolCallId: cut,
    tags: { team: cut, size: 3, beta: false },
  });
});

it("keeps order, and settles each line only after its own write", async () => {
  const path = file();
  const log = fileLog(path);
  const models = Array.from({ length: 60 }, (_, at) => `m${at}`);
  const checks: Promise<void>[] = [];
  for (const model of models) {
    checks.push(log({ ...EVENT, model }).then(() => expect(readFileSync(path, "utf8")).toContain(`"${model}"`)));
    await new Promise(setImmediate);
  }
  await Promise.all(checks);
  expect(linesOf(path).map((line) => JSON.parse(line).model)).toEqual(models);
});

it("starts a new line after a torn one", async () => {
  const path = file('{"version":1,"ti');
  await fileLog(path)(EVENT);
  expect(JSON.parse(linesOf(path)[1])).toMatchObject(EVENT);
});

it("follows a rotation", async () => {
  const path = file();
  const log = fileLog(path);
  await log(EVENT);
  renameSync(path, `${path}.1`);
  await log(EVENT);
  expect([linesOf(path).length, linesOf(`${path}.1`).length]).toEqual([1, 1]);
});

it("warns once about a bad path, and writes again when it can", async () => {
  const warn = warnings();
  const path = join(folder, "later", "log.jsonl");
  const log = fileLog(path);
  await log(EVENT);
  await log(EVENT);
  expect(warn.mock.calls).toEqual([[expect.stringContaining("ENOENT")]]);
  mkdirSync(join(folder, "later"));
  await log(EVENT);
  expect(linesOf(path)).toHaveLength(1);
});

it.runIf(existsSync("/dev/full"))("warns once about a full disk", async () => {
  const warn = warnings();
  const log = fileLog("/dev/full");
  await log(EVENT);
  await log(EVENT);
  expect(warn.mock.calls).toEqual([[expect.stringContaining("ENOSPC")]]);
});

it("drops events rather than queue without end", async () => {
  const warn = warnings();
  const path = file();
  const log = fileLog(path);
  const large = { ...EVENT, rules: ["r".repeat(10_000)] };
  await Promise.all(Array.from({ length: 1000 }, () => log(large)));
  expect(linesOf(path).length).toBeGreaterThan(300);
  expect(linesOf(path).length).toBeLessThan(500);
  expect(warn).toHaveBeenCalledOnce();
});

it("leaves no exit listener behind", async () => {
  const before = process.listenerCount("exit");
  const writes = Array.from({ length: 20 }, () => fileLog(file())(EVENT));
  expect(process.listenerCount("exit")).toBe(before + 1);
  await Promise.all(writes);
  expect(process.listenerCount("exit")).toBe(before);
});

it("keeps lines whole when several processes write, none of which waits at its end", async () => {
  const path = file();
  const script = "for (let n = 0; n < 3000; n++) { log(event); if (n % 50 === 0) await new Promise(setImmediate); }";
  await Promise.all([1, 2, 3].map(() => inChild(path, script)));
  expect(linesOf(path).filter((line) => JSON.parse(line).tool === "read")).toHaveLength(9000);
});

it("writes each line once when process.exit() comes in the middle of writing", async () => {
  const path = file();
  await inChild(path, "for (let n = 0; n < 40; n++) { await new Promise(setImmediate); log(event); } process.exit();");
  expect(linesOf(path)).toHaveLength(40);
});

it("throws at construction for a path that is not a string", () => {
  expect(() => fileLog(undefined as never)).toThrow("path of a file");
});
