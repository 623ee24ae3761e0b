import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { type Command, UsageError } from "../command.js";
import { fileError } from "../read-text.js";
import { dashboard } from "../stats/dashboard.js";
import { readReport } from "../stats/report.js";
import { reportText } from "../stats/text.js";
import { print, printable, printJson, warn } from "../terminal.js";

export const stats: Command = {
  summary: "Count the faults and repairs in a log",
  help: `Usage: tool-repair stats FILE... [--json] [--html REPORT.html]

Reads logs written by fileLog, and prints counts and rates by model, tool, tag, rule and
grammar, and the commonest faults that could not be repaired. Second requests, rejected and
ignored calls, and JSON answers have tables of their own. A FILE of - is standard input.
Rates need clean calls in the log, which the option reportClean adds.

Options:
  --json              Print JSON instead of tables
  --html REPORT.html  Write a dashboard instead of tables

Exit codes: 0 done, even if lines were skipped; 2 wrong arguments or a wrong file.`,

  async run(args) {
    const { values, positionals: paths } = parseArgs({
      args,
      allowPositionals: true,
      options: { json: { type: "boolean" }, html: { type: "string" } },
    });
    const { html: page, json } = values;
    // Otherwise `--html *.jsonl` would write over the first log.
    if (page !== undefined && !/\.html?$/i.test(page)) {
      throw new UsageError(`--html takes the name of the page to write, ending in .html, not "${page}".`);
    }
    if (paths.length === 0) throw new UsageError("Name at least one log file, or - for standard input.");

    // Patterns that overlap must not count a file twice.
    const report = await readReport([...new Map(paths.map((path) => [resolve(path), path])).values()]);
    for (const notice of report.notices) warn(notice);
    if (page !== undefined) {
      await writeFile(page, dashboard(report)).catch((error) => Promise.reject(fileError("write", page, error)));
    }
    if (json) printJson(report);
    else print(page === undefined ? reportText(report) : `Wrote ${printable(page)}`);
    return 0;
  },
};
