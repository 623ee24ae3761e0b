import { writeFile } from "node:fs/promises";
import { parseArgs } from "node:util";
import { type Command, UsageError } from "../command.js";
import { fileError, STDIN } from "../read-text.js";
import { REPAIR_FLAGS, REPAIR_HELP, repairOptionsFrom } from "../repair-flags.js";
import { findInputs } from "../replay/files.js";
import { replayPage } from "../replay/page.js";
import { Progress } from "../replay/progress.js";
import { Replayer } from "../replay/replayer.js";
import { figureNotices, readingNotices, reportOf, summaryOf } from "../replay/report.js";
import { ReplayRun } from "../replay/run.js";
import { replayText } from "../replay/text.js";
import { print, printable, printJson, warn } from "../terminal.js";
import { readTools, TOOLS_HELP } from "../tools/index.js";

export const replay: Command = {
  summary: "Show what would be done to the calls in saved conversations",
  help: `Usage: tool-repair replay [OPTIONS] FILE...

Runs saved conversations through the pipeline, and counts the calls that are clean or would be
repaired, recovered or declined, the lost turns and the loops. Lists every valid call that would
change, and the requests that would have been asked again. It calls no tool, sends no request
and changes no file.

FILE is JSON or JSONL, a folder of such files, or - for standard input. It may hold:
  - the steps in .devtools/generations.json, from @ai-sdk/devtools
  - OpenTelemetry spans, as OTLP JSON or from a store such as Langfuse, Jaeger or Zipkin
  - AI SDK model or UI messages
  - requests to chat completions, Messages or Responses, with or without their responses
  - sessions of Claude Code, Codex or pi

Options:
${TOOLS_HELP}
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
    const replayer = new Replayer(repairOptionsFrom(values));
    const tools = await readTools(list);

    const { files, passedOver } = await findInputs(paths, list);
    if (files.length === 0)
      throw new UsageError(`There is no .json, .jsonl, .ndjson or .log file in ${paths.join(", ")}.`);
    const progress = new Progress();
    const run = new ReplayRun(replayer, { tools, model }, (place, calls) => progress.show(place, calls));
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
    if (values.json || page !== undefined) for (const notice of figureNotices(report, run)) warn(notice);
    if (values.json) printJson(report);
    else print(page === undefined ? replayText(report, summary, run) : `Wrote ${printable(page)}`);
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
