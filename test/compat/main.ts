// Checks the package as it is shipped. Arguments select checks by name: `npm run test:compat -- "ai 5" knip`.
import assert from "node:assert/strict";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { checkDist, checkTreeShaking } from "./bundles.js";
import { compatTool, condaBinary, ROOT, run } from "./commands.js";
import { checkEdge } from "./edge/check.js";
import { checkCommonJs, checkMastra, checkPnpm, checkProviders, checkRuntime } from "./elsewhere.js";
import { MAJORS, NODE_VERSIONS, untestedClaims, WITH_COMMONJS, ZOD_VERSIONS } from "./matrix.js";
import { checkGitInstall, checkWithoutSdk, checkWithSdk, type Workspace } from "./projects.js";

type Check = readonly [name: string, check: (workspace: Workspace) => Promise<unknown>];

const manifest = JSON.parse(await readFile(join(ROOT, "package.json"), "utf8"));

const CHECKS: Check[] = [
  [
    "peer range",
    async () => assert.deepEqual({ untested: untestedClaims(manifest.peerDependencies.ai) }, { untested: [] }),
  ],
  ["git URL", checkGitInstall],
  ...MAJORS.flatMap(({ oldest, newest }) => [oldest, newest]).flatMap((sdk) =>
    ZOD_VERSIONS.map((zod): Check => [`ai ${sdk.ai}, zod ${zod}`, (workspace) => checkWithSdk(workspace, sdk, zod)]),
  ),
  ...MAJORS.map(
    ({ newest }): Check => [`providers, ai ${newest.ai}`, (workspace) => checkProviders(workspace, newest)],
  ),
  ...WITH_COMMONJS.map(
    (sdk): Check => [`require and Jest, ai ${sdk.ai}`, (workspace) => checkCommonJs(workspace, sdk)],
  ),
  ["no SDK", checkWithoutSdk],
  ["dist", checkDist],
  ["tree shaking", checkTreeShaking],
  ["edge runtime", checkEdge],
  ["publint", ({ tarball }) => run(ROOT, compatTool("publint"), "run", tarball, "--strict")],
  ["attw", ({ tarball }) => run(ROOT, compatTool("attw"), tarball)],
  ["knip", () => run(ROOT, compatTool("knip"))],
];

/** These download much and seldom break, so `--quick` leaves them out. */
const SLOW_CHECKS: Check[] = [
  ["pnpm", checkPnpm],
  ["Bun", (workspace) => checkRuntime(workspace, "bun")],
  ["Deno", (workspace) => checkRuntime(workspace, "deno", "--allow-env", "--allow-sys=hostname")],
  ["Mastra", checkMastra],
];

async function prepare(folder: string): Promise<Workspace> {
  await run(ROOT, "npm", "run", "build");
  await run(ROOT, "npm", "pack", "--ignore-scripts", "--pack-destination", folder);
  const nodes: string[] = [];
  for (const version of NODE_VERSIONS) nodes.push(await condaBinary("nodejs", "node", version));
  return { folder, nodes, tarball: join(folder, `${manifest.name}-${manifest.version}.tgz`) };
}

/** Runs a few checks at a time, and returns how many failed. */
async function runChecks(checks: Check[], workspace: Workspace): Promise<number> {
  const queue = checks.values();
  let failed = 0;
  async function work(): Promise<void> {
    for (const [name, check] of queue) {
      const started = Date.now();
      try {
        await check(workspace);
        console.log(`ok    ${name} (${Math.round((Date.now() - started) / 1000)} s)`);
      } catch (error) {
        failed++;
        console.log(`FAIL  ${name}\n${error instanceof Error ? error.message : error}`);
      }
    }
  }
  await Promise.all(Array.from({ length: Math.min(availableParallelism(), 4) }, work));
  return failed;
}

const { values, positionals: words } = parseArgs({ allowPositionals: true, options: { quick: { type: "boolean" } } });
const offered = values.quick ? CHECKS : [...CHECKS, ...SLOW_CHECKS];
const selected = offered.filter(([name]) => words.length === 0 || words.some((word) => name.includes(word)));
assert(selected.length > 0, `No such check. The checks are: ${offered.map(([name]) => name).join("; ")}.`);

const folder = await mkdtemp(join(tmpdir(), "tool-repair-compat-"));
try {
  console.log(`Projects run on Node ${NODE_VERSIONS.join(" and ")}.`);
  const failed = await runChecks(selected, await prepare(folder));
  console.log(`${selected.length - failed} passed, ${failed} failed`);
  process.exitCode = failed > 0 ? 1 : 0;
} finally {
  await rm(folder, { recursive: true, force: true });
}
