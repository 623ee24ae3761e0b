import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { EdgeVM } from "@edge-runtime/vm";
import { build, type Plugin } from "esbuild";

/** The scripted endpoint can also listen on a port. A Node import in any other file fails the build. */
const withoutListener: Plugin = {
  name: "without-listener",
  setup({ onResolve }) {
    onResolve({ filter: /^node:http$/ }, ({ importer }) =>
      importer.endsWith("scripted-server.ts") ? { external: true, sideEffects: false } : undefined,
    );
  },
};

/** Runs agent loops through the built main entry in an edge runtime. */
export async function checkEdge(): Promise<void> {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL("../with-sdk/smoke.ts", import.meta.url))],
    bundle: true,
    write: false,
    platform: "browser",
    conditions: ["edge-light", "worker"],
    alias: { "ai-sdk-tool-repair": fileURLToPath(new URL("../../../dist/index.js", import.meta.url)) },
    globalName: "worker",
    plugins: [withoutListener],
    logLevel: "silent",
  });
  const vm = new EdgeVM({ initialCode: outputFiles[0]?.text });
  assert.equal(vm.evaluate("typeof process + typeof Buffer"), "undefinedundefined");
  assert.equal(await vm.evaluate("worker.repairAndRecover()"), "generate and stream");
}
