import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { cachedEndpoint } from "./endpoint.js";
import type { Options } from "./options.js";
import { report } from "./report.js";
import { runTask, type Transcript } from "./run.js";
import { summarise } from "./stats.js";
import type { Task } from "./task.js";

/** Runs every arm on every task, and saves the transcripts and the figures. */
export async function evaluate(options: Options, progress: (line: string) => void) {
  const { settings, arms, tasks, out, label } = options;
  const directory = join(out, folderName(label));
  const endpoint = cachedEndpoint(join(out, folderName(options.cache), "responses"));
  const transcripts: Transcript[] = [];
  // A task's arms run back to back, while the server still has its prompt cached.
  const runInTurn = async (lane: Task[]): Promise<void> => {
    for (const task of lane) {
      for (const arm of arms) {
        const started = Date.now();
        const transcript = await runTask(task, arm, settings, endpoint);
        transcripts.push(transcript);
        save(join(directory, "transcripts", arm, `${task.id}.json`), transcript);
        const seconds = Math.round((Date.now() - started) / 1000);
        progress(`[${transcripts.length}/${tasks.length * arms.length}] ${describe(transcript)}, ${seconds} s`);
      }
    }
  };
  const suites = [...new Set(tasks.map((task) => task.suite))];
  const lanes = options.parallel ? suites.map((suite) => tasks.filter((task) => task.suite === suite)) : [tasks];
  await Promise.all(lanes.map(runInTurn));

  transcripts.sort((a, b) => a.task.localeCompare(b.task));
  const summaries = Object.fromEntries(arms.map((arm) => [arm, summarise(transcripts.filter((t) => t.arm === arm))]));
  const { model, maxSteps, maxTokens, hasSystem } = settings;
  save(join(directory, "summary.json"), { label, model, maxSteps, maxTokens, hasSystem, arms: summaries });
  const table = report(label, summaries);
  writeFileSync(join(directory, "report.md"), table);
  return { directory, summaries, table };
}

function folderName(label: string): string {
  return label.replace(/^\.|[^\w.-]/g, "-");
}

function describe({ task, arm, solved, error, exchanges }: Transcript): string {
  const cached = exchanges.filter((exchange) => exchange.cached).length;
  const note = error ? ` (${error.slice(0, 80).replaceAll("\n", " ")})` : "";
  return `${task} ${arm}: ${solved ? "solved" : "failed"}${note}, requests ${exchanges.length} (${cached} cached)`;
}

function save(file: string, value: unknown): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, `${JSON.stringify(value, null, 2)}\n`);
}
