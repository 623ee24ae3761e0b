import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { expect, vi } from "vitest";
import { run } from "../../cli/support.js";
import type { Call, Host } from "../scene.js";

/** The input that the tool gets once the command has answered. */
async function beforeTool(name: string, input: unknown, flags: string[]): Promise<unknown> {
  const event = {
    hook_event_name: "PreToolUse",
    session_id: "s",
    tool_use_id: "t",
    tool_name: name,
    tool_input: input,
  };
  const pipe = Readable.from([Buffer.from(JSON.stringify(event))]);
  const stdin = vi.spyOn(process, "stdin", "get").mockReturnValue(pipe as never);
  const { code, out } = await run("hook", "claude-code", ...flags).finally(() => stdin.mockRestore());
  expect(code).toBe(0);
  return out ? JSON.parse(out).hookSpecificOutput.updatedInput : input;
}

export const claudeCode: Host = {
  name: "the Claude Code hook",
  can: ["valid calls"],
  isSilent: true,
  takes: (options) => Object.keys(options).every((name) => name === "observe"),
  async play({ calls: sent = [], options }) {
    const cache = mkdtempSync(join(tmpdir(), "hook-"));
    vi.stubEnv("XDG_CACHE_HOME", cache);
    try {
      const calls: Call[] = [];
      for (const [name, input] of sent)
        calls.push([name, await beforeTool(name, JSON.parse(input), options?.observe ? ["--observe"] : [])]);
      return { calls, text: "", requests: 1 };
    } finally {
      vi.unstubAllEnvs();
      rmSync(cache, { recursive: true });
    }
  },
};
