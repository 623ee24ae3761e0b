import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { type Row, times } from "./measure.js";

const MAX_START_RATIO = 0.3;
const BUNDLES = [
  { name: "toolRepair", entry: "index", limitKb: 100 },
  { name: "repairToolCall", entry: "index", limitKb: 48 },
  { name: "createCallRepair", entry: "core", limitKb: 41 },
];

export async function* sizeRows(): AsyncGenerator<Row> {
  for (const { name, entry, limitKb } of BUNDLES) {
    const resolveDir = fileURLToPath(new URL("../dist", import.meta.url));
    const stdin = { contents: `export { ${name} } from "./${entry}.js";`, resolveDir };
    const bundle = await build({ stdin, bundle: true, minify: true, format: "esm", external: ["ai"], write: false });
    const size = gzipSync(bundle.outputFiles[0].contents).length / 1000;
    yield {
      work: `\`${name}\`, minified and gzipped`,
      figure: `${size.toFixed(1)} kB`,
      limit: `${limitKb} kB`,
      holds: size <= limitKb,
    };
  }
}

const COLD_IMPORTS = `
  for (const name of ["ai", ${JSON.stringify(new URL("../dist/index.js", import.meta.url))}]) {
    const before = process.cpuUsage();
    await import(name);
    const { user, system } = process.cpuUsage(before);
    console.log(String((user + system) / 1000));
  }`;

export async function* startRows(): AsyncGenerator<Row> {
  const command = ["--input-type=module", "--eval", COLD_IMPORTS];
  const runs = Array.from({ length: 5 }, () => execFileSync(process.execPath, command, { encoding: "utf8" }));
  const [sdk, ours] = [0, 1].map((line) => Math.min(...runs.map((output) => Number(output.split("\n")[line]))));
  yield {
    work: "A cold import of the main entry",
    figure: `${times(ours / sdk)} that of \`ai\`, ${ours.toFixed(0)} ms`,
    limit: `${MAX_START_RATIO}x`,
    holds: ours / sdk <= MAX_START_RATIO,
  };
}
