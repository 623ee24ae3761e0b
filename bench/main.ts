import { spawnSync } from "node:child_process";
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";
import { callRows } from "./calls.js";
import { footprintRows } from "./footprint.js";
import type { Row } from "./measure.js";
import { outputRows } from "./output.js";
import { replayRows } from "./replay.js";
import { sizeRows, startRows } from "./size.js";
import { streamRows } from "./streams.js";
import { wireRows } from "./wires.js";

const SECTIONS = {
  streams: streamRows,
  output: outputRows,
  calls: callRows,
  wires: wireRows,
  replay: replayRows,
  footprint: footprintRows,
  size: sizeRows,
  start: startRows,
};
const ROWS_ONLY = "--rows-only";
const chosen = process.argv.slice(2);
const unknown = chosen.find((name) => name !== ROWS_ONLY && !Object.hasOwn(SECTIONS, name));
if (unknown !== undefined) {
  console.error(`There is no section "${unknown}". The sections are ${Object.keys(SECTIONS).join(", ")}.`);
  process.exit(2);
}
const sections = Object.entries(SECTIONS).filter(([name]) => chosen.length === 0 || chosen.includes(name));

async function printRows(rows: AsyncGenerator<Row>): Promise<void> {
  for await (const { work, figure, limit, holds, peer = "" } of rows) {
    console.log(`| ${work} | ${figure}${holds ? "" : " **MISSED**"} | ${limit} | ${peer} |`);
    if (!holds) process.exitCode = 1;
  }
}

/** A section gets a process of its own, since the heap and compiled code that one leaves would skew the next. */
function runApart(name: string): void {
  const command = [...process.execArgv, fileURLToPath(import.meta.url), ROWS_ONLY, name];
  if (spawnSync(process.execPath, command, { stdio: "inherit" }).status !== 0) process.exitCode = 1;
}

if (chosen.includes(ROWS_ONLY)) {
  for (const [, rows] of sections) await printRows(rows());
} else {
  console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}\n`);
  console.log("| Work | Measured | Limit | Peer |\n| --- | --- | --- | --- |");
  for (const [name] of sections) runApart(name);
}
