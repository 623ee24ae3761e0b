import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { bundle, inRepository, LOG_V1, run, scratch, TOOLS } from "./support.js";

const { folder } = scratch();

describe("as a process, with no package installed", () => {
  const bin = join(folder, "dist/cli/bin.js");
  beforeAll(() => {
    bundle("src/cli/bin.ts", bin);
    copyFileSync(inRepository("package.json"), join(folder, "package.json"));
  });
  const start = (args: string[], input: string | Buffer = "") =>
    spawnSync(process.execPath, args, { input, encoding: "utf8" });

  it("prints its version", () => {
    const { version } = JSON.parse(readFileSync(inRepository("package.json"), "utf8"));
    expect(start([bin, "--version"])).toMatchObject({ status: 0, stdout: `${version}\n` });
  });

  it("explains standard input, and exits with 1 for a call that it can't repair", () => {
    const result = start([bin, "explain", "--tools", TOOLS, "--tool", "read_file"], "{}");
    expect(result).toMatchObject({ status: 1, stdout: expect.stringContaining("path: expected string"), stderr: "" });
  });

  it("gets past a line that is larger than its heap", () => {
    const input = Buffer.concat([Buffer.alloc(48_000_000, "x"), Buffer.from("\n"), readFileSync(LOG_V1)]);
    const { stdout } = start(["--max-old-space-size=24", bin, "stats", "--json", "-"], input);
    expect(JSON.parse(stdout).lines).toMatchObject({ events: 17, unreadable: 1 });
  });

  it("ends quietly when its reader has gone", async () => {
    const child = spawn(process.execPath, [bin, "stats", LOG_V1]);
    child.stdout.destroy();
    expect(await Promise.all([text(child.stderr), once(child, "close")])).toEqual(["", [0, null]]);
  });
});

it.each(["replay", "stats", "explain", "proxy", "hook"])("lists %s, which has its own help", async (name) => {
  expect((await run("--help")).out).toMatch(new RegExp(`^  ${name} +\\w`, "m"));
  expect(await run(name, "--help")).toMatchObject({ code: 0, out: expect.stringContaining(`tool-repair ${name}`) });
});

it.each([
  [[], "Usage:"],
  [["constructor"], 'no command "constructor"'],
  [["--json", "stats"], "must come before --json"],
  [["stats", "--jsno"], "'--jsno'"],
  [["explain"], "--tools"],
  [["explain", "--tools", "-"], "both be standard input"],
  [["explain", "--tools", TOOLS, "a", "b"], "one file"],
])("%j is a mistake", async (args, message) => {
  expect(await run(...args)).toEqual({ code: 2, out: "", err: expect.stringContaining(message) });
});

it.each([
  [true, "", true],
  [true, "1", false],
  [false, "", false],
])("on a terminal: %s, with NO_COLOR=%j, colour is %s", async (isTerminal, noColour, hasColour) => {
  const { isTTY } = process.stdout;
  onTestFinished(() => {
    process.stdout.isTTY = isTTY;
    vi.unstubAllEnvs();
  });
  process.stdout.isTTY = isTerminal;
  vi.stubEnv("NO_COLOR", noColour).stubEnv("TERM", "xterm");
  expect((await run("stats", LOG_V1)).out.includes("\u001b[")).toBe(hasColour);
});
