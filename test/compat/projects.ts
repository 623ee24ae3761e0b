import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { cp, mkdtemp, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { devTool, ROOT, run } from "./commands.js";
import { NODE_TYPES, type Sdk } from "./matrix.js";

export interface Workspace {
  /** A temporary folder outside the checkout, so that nothing resolves to our own node_modules. */
  readonly folder: string;
  readonly tarball: string;
  readonly nodes: readonly string[];
}

export function sdkPackages({ ai, provider }: Sdk, zod: string): string[] {
  return [`ai@${ai}`, `@ai-sdk/openai-compatible@${provider}`, `zod@${zod}`];
}

/** Type-checks a user's code against one SDK and one zod, and runs its agent loops on each Node. */
export async function checkWithSdk(workspace: Workspace, sdk: Sdk, zod: string): Promise<void> {
  const project = await cleanProject(workspace, [workspace.tarball, ...sdkPackages(sdk, zod)]);
  // `timeout.chunkMs` came in 6.0.24. In the newest 7 only visible output restarts it, so held text can trip it.
  const keepsAlive = sdk.ai.startsWith("6.") && sdk.ai !== "6.0.0";
  const tests = ["with-sdk/agent.test", "with-sdk/output.test", ...(keepsAlive ? ["with-sdk/chunk-timeout.test"] : [])];
  await compile(project, ["with-sdk/types", ...tests]);
  for (const test of tests) await runOnEachNode(workspace, project, test);
}

/** The entries that promise to need no SDK, from the tarball. */
export async function checkWithoutSdk(workspace: Workspace): Promise<void> {
  await runWithoutSdk(workspace, workspace.tarball);
}

/** The same from a git URL, where npm has to build the package. This installs the last commit, not the work tree. */
export async function checkGitInstall(workspace: Workspace): Promise<void> {
  await runWithoutSdk(workspace, `git+${pathToFileURL(ROOT).href}`);
}

async function runWithoutSdk(workspace: Workspace, source: string): Promise<void> {
  const project = await cleanProject(workspace, [source]);
  assert(!existsSync(join(project, "node_modules", "ai")), "The optional peer was installed.");
  const tests = ["without-sdk/entries.test", "without-sdk/slow-body.test"];
  await compile(project, tests, { skipLibCheck: false });
  for (const test of tests) await runOnEachNode(workspace, project, test);
}

export async function emptyProject({ folder }: Workspace, type = "module"): Promise<string> {
  const project = await mkdtemp(join(folder, "project-"));
  await writeFile(join(project, "package.json"), JSON.stringify({ name: "consumer", private: true, type }));
  return project;
}

export async function cleanProject(workspace: Workspace, packages: string[], type?: string): Promise<string> {
  const project = await emptyProject(workspace, type);
  await run(project, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", NODE_TYPES, ...packages);
  return project;
}

/** Type-checks and builds these files of this folder, as the project's own. */
export async function compile(project: string, names: string[], options: object = {}): Promise<void> {
  // This folder's own package would decide the module format of the copies.
  const filter = (path: string): boolean => !["node_modules", "package.json"].includes(basename(path));
  for (const path of ["test/compat", "examples/support/scripted-server.ts"]) {
    await cp(join(ROOT, path), join(project, path), { recursive: true, filter });
  }
  // The SDK's own declarations don't pass without skipLibCheck. Ours are checked in the project with no SDK.
  const usual = { target: "ES2022", module: "NodeNext", strict: true, skipLibCheck: true, rootDir: ".", outDir: "out" };
  const config = { compilerOptions: { ...usual, ...options }, files: names.map((name) => `test/compat/${name}.ts`) };
  await writeFile(join(project, "tsconfig.json"), JSON.stringify(config));
  await run(project, devTool("tsc"));
}

export async function runOnEachNode({ nodes }: Workspace, project: string, name: string): Promise<void> {
  for (const node of nodes) {
    const report = await run(project, node, "--test-reporter=spec", `out/test/compat/${name}.js`);
    assert.match(report, /\bpass [1-9]/, `${name} ran no test.`);
  }
}
