import { cpus } from "node:os";
import { callRows } from "./calls.js";
import { footprintRows, sizeRows } from "./footprint.js";
import { outputRows } from "./output.js";
import { replayRows } from "./replay.js";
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
};
const chosen = process.argv.slice(2);

console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}\n`);
console.log("| Work | Measured | Limit | Peer |\n| --- | --- | --- | --- |");
for (const [name, rows] of Object.entries(SECTIONS)) {
  if (chosen.length > 0 && !chosen.includes(name)) continue;
  for await (const { work, figure, limit, holds, peer = "" } of rows()) {
    console.log(`| ${work} | ${figure}${holds ? "" : " **MISSED**"} | ${limit} | ${peer} |`);
    if (!holds) process.exitCode = 1;
  }
}
