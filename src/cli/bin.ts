#!/usr/bin/env node
import { main } from "./main.js";

for (const stream of [process.stdout, process.stderr]) {
  // A reader that has seen enough, such as `head`, is no fault.
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "EPIPE") return;
    if (stream === process.stdout) console.error(`tool-repair: Can't write the output: ${error.message}`);
    // Not 2, which from a Claude Code hook would block the tool call.
    process.exit(3);
  });
}

process.exitCode = await main(process.argv.slice(2));
// The module behind --tools may have left something open, such as a database connection.
setTimeout(() => process.stdout.write("", () => process.exit()), 1000).unref();
