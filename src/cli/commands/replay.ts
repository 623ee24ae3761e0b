import { writeFile } from "node:fs/promises";
import { parseArgs } from "node:util";
import { type Command, UsageError } from "../command.js";
import { parseToolList } from "../explain/tool-list.js";
import { fileError, nameOf, readText, STDIN } from "../read-text.js";
import { asUsage, REPAIR_FLAGS, REPAIR_HELP, repairOptionsFrom } from "../repair-flags.js";
import { findInputs } from "../replay/files.js";
import { Judge } from "../replay/judge.js";
import { replayPage } from "../replay/page.js";
import { Progress } from "../replay/progress.js";
import { figureNotices, readingNotices, reportOf, summaryOf } from "../replay/report.js";
import { Run } from "../replay/run.js";
import { replayText } from "../replay/text.js";
import { print, printable, printJson, warn } from "../terminal.js";

export const replay: Command = {
  summary: "Show what would be done to the calls in saved conversations",
  help: `Usage: tool-repair replay [OPTIONS] FILE...

Runs saved conversations through the pipeline, and counts the calls that are clean or would be
repaired, recovered or declined. Lists every valid call that would change. It runs no tool,
sends no request and changes no file.

FILE is JSON or JSONL, a folder of such files, or - for standard input. It may hold requests to
chat completions, Messages or Responses, AI SDK model or UI messages, or a pi session.

Options:
  --tools TOOLS.json         The schemas, for conversations that were saved without them
  --model ID                 The model, for conversations that don't name theirs
  --json                     Print JSON, which holds no values
  --html PAGE.html           Write the dashboard, which holds no values
${REPAIR_HELP}

Exit codes: 0 the files were replayed, whatever was found; 2 wrong arguments or a wrong file.`,

  async run(args) {
    const [string, boolean] = [{ type: "string" }, { type: "boolean" }] as const;
    const { values, positionals } = parseArgs({
      args,
      allowPositionals: true,
      options: { ...REPAIR_FLAGS, tools: string, model: string, json: boolean, html: string },
    });
    const { tools: list, model = "unknown", html: page } = values;
    const paths = pathsToRead(positionals, list, page);
    const judge = asUsage(() => new Judge(repairOptionsFrom(values)));
    const tools = list === undefined ? [] : parseToolList(await readText(list), nameOf(list));

    const { files, passedOver } = await findInputs(paths, list);
    if (files.length === 0)
      throw new UsageError(`There is no .json, .jsonl, .ndjson or .log file in ${paths.join(", ")}.`);
    const progress = new Progress();
    const run = new Run(judge, { tools, model }, (place, calls) => progress.show(place, calls));
    for (const file of files) await run.read(file);
    progress.end();

    for (const notice of readingNotices(run)) warn(notice);
    if (run.files === 0) return 2;
    const summary = summaryOf(run);
    const report = reportOf(run, summary, passedOver);
    if (page !== undefined) {
      const source = replayPage(run, report, summary);
      await writeFile(page, source).catch((error) => Promise.reject(fileError("write", page, error)));
    }
    // The text has these among its figures.
    if (values.json || page !== undefined) for (const notice of figureNotices(report, run.findings)) warn(notice);
    if (values.json) printJson(report);
    else print(page === undefined ? replayText(report, summary, run.findings) : `Wrote ${printable(page)}`);
    return run.skipped.some(({ isNamed }) => isNamed) ? 2 : 0;
  },
};

function pathsToRead(named: string[], list: string | undefined, page: string | undefined): string[] {
  // Otherwise `--html *.jsonl` would write over the first conversation.
  if (page !== undefined && !/\.html?$/i.test(page))
    throw new UsageError(`--html takes the name of the page to write, ending in .html, not "${page}".`);
  if (named.length === 0 && process.stdin.isTTY)
    throw new UsageError("Name at least one file or folder, or - for standard input.");
  const paths = named.length > 0 ? named : [STDIN];
  if (list === STDIN && paths.includes(STDIN))
    throw new UsageError("The tools and the conversations can't both be standard input.");
  return paths;
}
