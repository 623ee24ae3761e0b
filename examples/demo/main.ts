// Runs the same agent twice, without the library and with it, and prints the two runs side by side.
import type { RepairEvent } from "ai-sdk-tool-repair";
import { NO_TOOLS, type Reply } from "../support/scripted-server.js";
import { across, beside, heading, paragraph, shorten } from "./layout.js";
import { type Outcome, runTasks } from "./run.js";
import { TASKS } from "./tasks.js";

const COLUMNS = ["WITHOUT THE LIBRARY", "WITH THE LIBRARY"];

function describeReply({ text, calls = [], finish, rejected }: Reply): string {
  if (rejected) return `${rejected} (the server answers 400, tool_use_failed)`;
  const parts = [text, ...calls.map(({ name, input }) => `${name} ${input}`), finish && `(finish reason: ${finish})`];
  return parts.filter(Boolean).join(" ");
}

function describeEvent({ outcome, grammar, reason, rules }: RepairEvent): string {
  return `${outcome}: ${[grammar, reason, ...rules].filter(Boolean).join(", ")}`;
}

function printOutcomes(pair: readonly Outcome[]): void {
  const row = (name: string, lines: (outcome: Outcome) => readonly string[]): void => {
    const cells = pair.map((outcome) => lines(outcome).join("\n"));
    if (cells.some(Boolean))
      beside(
        name,
        cells.map((cell) => cell || "-"),
      );
  };
  const isNote = (result: string): boolean => result.startsWith("<repair_note>");
  beside("", COLUMNS, ["bold", "bold"]);
  row("event", ({ events }) => events.map(describeEvent));
  row("ran", ({ ran }) => ran);
  row("note", ({ results }) => results.filter(isNote));
  row("result", ({ results }) =>
    results.filter((one) => !isNote(one)).map((one) => shorten(withoutDiffHeader(one), 4)),
  );
  row("error", ({ errors }) => errors);
  if (pair.some(({ text }) => text !== "Done.")) row("shown", ({ text }) => [text]);
  beside(
    "check",
    pair.map(({ done, evidence }) => `${done ? "OK" : "FAILED"}: ${evidence}`),
    pair.map(({ done }) => (done ? "green" : "red")),
  );
}

function withoutDiffHeader(result: string): string {
  return result.replace(/^```diff\n.*?\n@@[^\n]*\n(.*)```\s*$/s, "$1");
}

paragraph(
  "One agent, run twice against the real MCP filesystem server in a temporary folder. " +
    "The model is a script: it makes the same mistakes in both runs and never corrects them, " +
    "as a real model sometimes would after an error. The library runs with no options.",
);
const runs = await Promise.all([runTasks(false), runTasks(true)]);

for (const [at, { fault, prompt, replies, hasNoTools, whyDeclined }] of TASKS.entries()) {
  heading(`${at + 1}. ${fault}`);
  across("user", prompt);
  if (hasNoTools) across("server", `To a request with tools: 400, ${NO_TOOLS}`);
  const lead = hasNoTools ? "If the tools are in the prompt: " : "";
  for (const [attempt, reply] of replies.entries()) {
    across("model", `${attempt > 0 ? "If asked again: " : lead}${describeReply(reply)}`);
  }
  console.log();
  printOutcomes(runs.flatMap((run) => run[at] ?? []));
  if (whyDeclined) across("why", whyDeclined);
}

const [plain, repaired] = runs.map((run) => run.filter(({ done }) => done).length);
heading("Checks passed");
beside("", COLUMNS, ["bold", "bold"]);
beside("", [`${plain} of ${TASKS.length}`, `${repaired} of ${TASKS.length}`]);
if (repaired !== TASKS.length) {
  console.error("\nThe run with the library should have passed every check.");
  process.exitCode = 1;
}
