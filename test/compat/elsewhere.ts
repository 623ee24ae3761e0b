// The package under other loaders, package managers, runtimes, providers and frameworks.
import assert from "node:assert/strict";
import { join } from "node:path";
import { condaBinary, run } from "./commands.js";
import { NEWEST, NODE_TYPES, PROVIDERS, type Sdk, TOOLS, ZOD_VERSIONS } from "./matrix.js";
import { cleanProject, compile, emptyProject, runOnEachNode, sdkPackages, type Workspace } from "./projects.js";

const RUNTIME = "with-sdk/runtime";
const PASSED = "generate and stream\n";
const COMMONJS = { module: "CommonJS", moduleResolution: "Node10", esModuleInterop: true };

function packagesFor({ tarball }: Workspace, sdk: Sdk): string[] {
  return [tarball, ...sdkPackages(sdk, ZOD_VERSIONS.at(-1) ?? "")];
}

/** Through `require` on a Node that can't require ES modules, and under Jest with no configuration. */
export async function checkCommonJs(workspace: Workspace, sdk: Sdk): Promise<void> {
  const project = await cleanProject(workspace, [...packagesFor(workspace, sdk), `jest@${TOOLS.jest}`], "commonjs");
  await compile(project, [RUNTIME, "commonjs/in-jest.test"], COMMONJS);
  for (const node of workspace.nodes) {
    const withoutEsm = (...args: string[]) => run(project, node, "--no-experimental-require-module", ...args);
    assert.equal(await withoutEsm(`out/test/compat/${RUNTIME}.js`), PASSED);
    const report = await withoutEsm("node_modules/jest/bin/jest.js", "--json", "out/test/compat/commonjs");
    assert.equal(JSON.parse(report).numPassedTests, 2);
  }
}

/** pnpm hoists nothing, so an import that the manifest doesn't declare fails. */
export async function checkPnpm(workspace: Workspace): Promise<void> {
  const project = await emptyProject(workspace);
  const registry = (await run(project, "npm", "config", "get", "registry")).trim();
  const pnpm = ["exec", "--yes", "--", `pnpm@${TOOLS.pnpm}`];
  const packages = [NODE_TYPES, ...packagesFor(workspace, NEWEST)];
  await run(project, "npm", ...pnpm, "add", `--registry=${registry}`, "--config.hoist=false", ...packages);
  await compile(project, [RUNTIME]);
  assert.equal(await run(project, process.execPath, `out/test/compat/${RUNTIME}.js`), PASSED);
  assert.match(await run(project, join(project, "node_modules/.bin/tool-repair"), "--version"), /^\d+\./);
}

export async function checkRuntime(workspace: Workspace, name: "bun" | "deno", ...flags: string[]): Promise<void> {
  const runtime = await condaBinary(name, name, TOOLS[name]);
  const project = await cleanProject(workspace, packagesFor(workspace, NEWEST));
  await compile(project, [RUNTIME]);
  assert.equal(await run(project, runtime, "run", ...flags, `out/test/compat/${RUNTIME}.js`), PASSED);
}

/** Rejected calls, second requests and mended histories, through real provider packages. */
export async function checkProviders(workspace: Workspace, sdk: Sdk): Promise<void> {
  const providers = PROVIDERS[Number.parseInt(sdk.ai, 10)] ?? [];
  const project = await cleanProject(workspace, [...packagesFor(workspace, sdk), ...providers]);
  const tests = ["providers/second-chance.test", "providers/history.test"];
  await compile(project, tests);
  for (const test of tests) await runOnEachNode(workspace, project, test);
}

export async function checkMastra(workspace: Workspace): Promise<void> {
  const project = await cleanProject(workspace, [...packagesFor(workspace, NEWEST), `@mastra/core@${TOOLS.mastra}`]);
  await compile(project, ["mastra/agent.test"]);
  // Mastra needs Node 22.
  await runOnEachNode({ ...workspace, nodes: workspace.nodes.slice(-1) }, project, "mastra/agent.test");
}
