import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { afterAll, vi } from "vitest";
import { main } from "../../src/cli/main.js";

export const inRepository = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const LOG_V1 = inRepository("test/cli/fixtures/log-v1.jsonl");
export const TOOLS = inRepository("test/cli/fixtures/tools.json");

/** A folder that lasts as long as the test file. `file` makes a new path in it, with any content given. */
export function scratch(): { folder: string; file: (content?: string | Buffer, ending?: string) => string } {
  const folder = mkdtempSync(join(tmpdir(), "tool-repair-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  let files = 0;
  const file = (content?: string | Buffer, ending = ""): string => {
    const path = join(folder, `file-${files++}${ending}`);
    if (content !== undefined) writeFileSync(path, content);
    return path;
  };
  return { folder, file };
}

/** Builds an entry for a child process, away from `node_modules`: importing the SDK makes it fail. */
export function bundle(entry: string, outfile: string): string {
  const entryPoints = [inRepository(entry)];
  buildSync({ entryPoints, outfile, bundle: true, external: ["ai"], platform: "node", format: "esm" });
  return outfile;
}

/** Runs the command in this process. */
export async function run(...args: string[]): Promise<{ code: number; out: string; err: string }> {
  const stdout = vi.spyOn(process.stdout, "write").mockImplementation(() => true);
  const stderr = vi.spyOn(console, "error").mockImplementation(() => {});
  try {
    const code = await main(args);
    return { code, out: stdout.mock.calls.map(([text]) => text).join(""), err: stderr.mock.calls.join("\n") };
  } finally {
    stdout.mockRestore();
    stderr.mockRestore();
  }
}

export const ENCODINGS: Record<string, (text: string) => string | Buffer> = {
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  "a byte-order mark": (text) => `\uFEFF${text}`,
  "UTF-16": (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  "big-endian UTF-16": (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
};
