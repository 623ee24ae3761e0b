import { parseArgs } from "node:util";
import type { RepairEvent } from "../../events/event.js";
import { answerHook } from "../../hosts/claude-code/index.js";
import { PendingNotes } from "../../hosts/claude-code/pending-notes.js";
import { parseStrict } from "../../json/value.js";
import { fileLog } from "../../node/file-log.js";
import { Pipeline } from "../../pipeline.js";
import type { Command } from "../command.js";
import { readText, STDIN } from "../read-text.js";
import { print, warn } from "../terminal.js";

export const hook: Command = {
  summary: "Repair tool calls as a Claude Code hook",
  help: `Usage: tool-repair hook claude-code [OPTIONS]

Reads one hook event as JSON from standard input. Register it for PreToolUse,
PostToolUse and PostToolUseFailure. Before a built-in tool runs, it repairs
values that are valid but wrong, such as a path written as a Markdown link.
Afterwards it tells the model. It never allows or denies a call.

Options:
  --log FILE   Append one event for each call, for "tool-repair stats"
  --model ID   The model, for its quirks and the log (default: $ANTHROPIC_MODEL)
  --observe    Log what would be repaired, and change nothing

Exit code: 0, or 1 for bad input or options. Never 2, which would block the call.`,

  async run(args) {
    try {
      await answer(args);
      return 0;
    } catch (error) {
      // Nothing may reach the dispatcher, whose exit code for a mistake is 2.
      warn(error instanceof Error ? error.message : String(error));
      return 1;
    }
  },
};

async function answer(args: string[]): Promise<void> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { log: { type: "string" }, model: { type: "string" }, observe: { type: "boolean" } },
  });
  if (positionals.join(" ") !== "claude-code") throw new Error('Name the host: "tool-repair hook claude-code".');
  if (process.stdin.isTTY) throw new Error('A hook reads its event from a pipe. See "tool-repair hook --help".');

  const log = values.log === undefined ? undefined : fileLog(values.log);
  const written: unknown[] = [];
  const onRepair = (event: RepairEvent): unknown => written.push(log?.(event));
  const output = answerHook(parseStrict(await readText(STDIN)), {
    pipeline: new Pipeline({ observe: values.observe, reportClean: true, onRepair }),
    modelId: values.model || process.env.ANTHROPIC_MODEL || "unknown",
    notes: new PendingNotes(),
  });
  if (output) print(JSON.stringify(output));
  await Promise.all(written);
}
