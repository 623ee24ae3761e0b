import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { called, jsonl } from "./replay-support.js";
import { bundle, inRepository, scratch } from "./support.js";

const { folder, file } = scratch();
const bin = join(folder, "dist/cli/bin.js");
beforeAll(() => {
  bundle("src/cli/bin.ts", bin);
  copyFileSync(inRepository("package.json"), join(folder, "package.json"));
});

const IMPORTS = 'import { tool } from "ai"; import { z } from "zod";';
const READ = `tool({ inputSchema: z.object({ path: z.string(), limit: z.int().optional() }), execute() { process.exit(9); } })`;
const MESSAGES = jsonl([[called("a", { path: "a", limit: "5" })]]);

/** Runs the command in a project of its own, which has only these packages. The first file is the module. */
function inProject(files, packages = ["ai", "zod"], args = ["replay", "--json", "-"], input = MESSAGES) {
  const cwd = file();
  mkdirSync(join(cwd, "node_modules"), { recursive: true });
  for (const name of packages)
    symlinkSync(realpathSync(inRepository(`node_modules/${name}`)), join(cwd, "node_modules", name));
  for (const [name, content] of Object.entries({ "package.json": "{}", ...files }))
    writeFileSync(join(cwd, name), content);
  const options = { cwd, input, encoding: "utf8", timeout: 100_000 } as const;
  return spawnSync(process.execPath, [bin, ...args, "--tools", Object.keys(files)[0]], options);
}

function expectRepair({ status, stdout, stderr }) {
  expect(status, stderr).toBe(0);
  expect(JSON.parse(stdout).summary.total).toMatchObject({ calls: 1, repaired: 1 });
}

it.each([
  ["as the default", `export default { read_file: ${READ} };`],
  ["as one of several sets, named tools", `export const others = { a: ${READ} }, tools = { read_file: ${READ} };`],
  ["as the only set, under any name", `export const files = { read_file: ${READ} }, size = 3;`],
  ["one by one", `export const read_file = ${READ}, settings = { size: 3 };`],
  [
    "beside output and an open timer",
    `console.log("Hello"); setInterval(() => {}, 9); export default { read_file: ${READ} };`,
  ],
])("reads tools that are exported %s, and calls none", { timeout: 120_000 }, (_, source) => {
  expectRepair(inProject({ "tools.mjs": IMPORTS + source }));
});

it("reads TypeScript with the project's tsx, and its paths", { timeout: 120_000 }, () => {
  const files = {
    "tools.ts": 'import { read } from "@/read"; export const tools: object = { read_file: read };',
    "read.ts": `${IMPORTS} export const read = ${READ};`,
    "tsconfig.json": JSON.stringify({ compilerOptions: { baseUrl: ".", paths: { "@/*": ["./*"] } } }),
  };
  expectRepair(inProject(files, ["ai", "zod", "tsx"]));
});

it("lets the tool's own validator decide what runs", { timeout: 120_000 }, () => {
  const tools = { "tools.mjs": `${IMPORTS} export default { read_file: ${READ} };` };
  // zod strips the key, although the JSON Schema that the SDK makes of it forbids the key.
  const { status, stdout } = inProject(tools, undefined, ["explain", "--tool", "read_file"], '{"path":"a","zz":1}');
  expect([status, stdout]).toEqual([0, expect.stringMatching(/^Would run read_file/)]);
});

const SCHEMA = '{ inputSchema: { type: "object" } }';
it.each([
  ["npm install -D tsx", { "tools.ts": "enum Size { Small }" }, []],
  ["Can't run tools.mjs: No key.", { "tools.mjs": 'throw new Error("No key.");' }, []],
  ["exports no tools", { "tools.mjs": "export const tools = () => ({});" }, []],
  ["several tool sets: a, b", { "tools.mjs": `export const a = { x: ${SCHEMA} }, b = { y: ${SCHEMA} };` }, []],
  ['"ai" is needed', { "tools.cjs": `module.exports = { tools: { x: ${SCHEMA} } };` }, []],
  [
    'JSON Schema for "x"',
    { "tools.mjs": `${IMPORTS} export default { x: { inputSchema: z.object({ at: z.date() }) } };` },
    undefined,
  ],
])("says: %s", { timeout: 120_000 }, (message, files, packages) => {
  expect(inProject(files, packages)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
});
