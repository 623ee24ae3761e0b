// What the build puts in dist/, and what an application's bundler takes from there.
import assert from "node:assert/strict";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";
import { ROOT } from "./commands.js";

const MAX_FILES = 150;

export async function checkDist(): Promise<void> {
  const entries = await readdir(join(ROOT, "dist"), { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
  assert(files.length <= MAX_FILES, `dist/ has ${files.length} files, and the limit is ${MAX_FILES}.`);

  for (const map of files.filter((file) => file.endsWith(".js.map"))) {
    const { sources } = JSON.parse(await readFile(map, "utf8"));
    if (!sources.some((source: string) => source.includes("node_modules/"))) continue;
    const code = await readFile(map.replace(/\.map$/, ""), "utf8");
    assert(/\/\*! Includes code from .*Copyright/s.test(code), `${map} names a package whose licence is missing.`);
  }
}

async function holdsScanner(name: string, entry: string): Promise<boolean> {
  const stdin = { contents: `export { ${name} } from "${entry}";`, resolveDir: ROOT };
  const { outputFiles } = await build({ stdin, bundle: true, format: "esm", external: ["ai"], write: false });
  return /\bScanner = class\b/.test(outputFiles[0]?.text ?? "");
}

export async function checkTreeShaking(): Promise<void> {
  assert.deepEqual(
    {
      toolRepair: await holdsScanner("toolRepair", "ai-sdk-tool-repair"),
      repairToolCall: await holdsScanner("repairToolCall", "ai-sdk-tool-repair"),
      createCallRepair: await holdsScanner("createCallRepair", "ai-sdk-tool-repair/core"),
    },
    { toolRepair: true, repairToolCall: false, createCallRepair: false },
  );
}
