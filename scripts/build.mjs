// Builds dist/: each entry as an ES module and as CommonJS, with shared chunks, source maps and types.
import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { build } from "rolldown";
import { rollup } from "rollup";
import { dts } from "rollup-plugin-dts";

/** A file has the same path in dist/ as in src/. */
const LIBRARY = ["index", "core", "node/index", "hosts/fetch/index", "hosts/opencode/index", "hosts/dsh/index"];
const COMMAND = "cli/bin";
/**
 * An application's bundler drops an unused file whole, but keeps much of an unused part of a file. Listing these as
 * entries puts what they need in chunks of its own, so that the hook and `createCallRepair` come without the scanner.
 */
const USED_ALONE = { "chunks/hook": "src/hosts/ai-sdk/hook.ts", "chunks/repair-call": "src/calls/repair-call.ts" };
const EXTERNAL = ["ai", /^node:/];
const IN_PACKAGE = /^.*\/node_modules\/((?:@[^/]+\/)?[^/]+)/;
const DECLARATIONS = "dist/declarations";

function entries(names, folder, extension) {
  return Object.fromEntries(names.map((name) => [name, `${folder}/${name}${extension}`]));
}

/** The licence of each package that a chunk holds code from. */
function licences({ moduleIds }) {
  const matches = moduleIds.map((id) => id.replaceAll("\\", "/").match(IN_PACKAGE)).filter(Boolean);
  const packages = new Map(matches.map(([folder, name]) => [folder, name]));
  return [...packages]
    .map(([folder, name]) => `/*! Includes code from ${name}.\n\n${readFileSync(`${folder}/LICENSE`, "utf8")}*/`)
    .join("\n");
}

function buildCode(input, output) {
  return build({
    input,
    external: EXTERNAL,
    platform: "neutral",
    // It would be left as a dependency at run time, and the package has none.
    onLog: (level, log, report) => report(log.code === "UNRESOLVED_IMPORT" ? "error" : level, log),
    output: {
      chunkFileNames: "chunks/[name]-[hash].js",
      postBanner: licences,
      comments: { jsdoc: false },
      sourcemap: true,
      // The package ships src/, which the maps point to.
      sourcemapExcludeSources: true,
      ...output,
    },
  });
}

async function buildTypes(folders) {
  const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
  const flags = ["--emitDeclarationOnly", "--noCheck", "--outDir", DECLARATIONS];
  execFileSync(process.execPath, [tsc, ...flags], { stdio: "inherit" });
  const types = await rollup({
    input: entries(LIBRARY, DECLARATIONS, ".d.ts"),
    external: EXTERNAL,
    plugins: [dts()],
    // Types that only the public ones refer to are left unexported on purpose.
    onwarn: (warning, report) => warning.message.includes("private shared type") || report(warning),
  });
  for (const dir of folders)
    await types.write({ dir, hoistTransitiveImports: false, chunkFileNames: "types/[name].ts" });
  rmSync(DECLARATIONS, { recursive: true });
}

rmSync("dist", { recursive: true, force: true });
await buildCode({ ...entries([...LIBRARY, COMMAND], "src", ".ts"), ...USED_ALONE }, { dir: "dist", format: "esm" });
chmodSync(`dist/${COMMAND}.js`, 0o755);
await buildCode(entries(LIBRARY, "src", ".ts"), { dir: "dist/cjs", format: "cjs", exports: "named", esModule: true });
writeFileSync("dist/cjs/package.json", JSON.stringify({ type: "commonjs", sideEffects: false }));
await buildTypes(["dist", "dist/cjs"]);
