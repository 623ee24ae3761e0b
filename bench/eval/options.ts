import { parseArgs } from "node:util";
import { ARMS, type Arm } from "./arms.js";
import type { Settings } from "./run.js";
import type { Task } from "./task.js";
import { HALVES, TASKS } from "./tasks/index.js";

const OWN_ARMS = ARMS.filter((arm) => arm !== "parser");

export const HELP = `Usage: npm run eval -- --base-url URL --model ID [options]

Runs ${TASKS.length} tool-use tasks against an OpenAI-compatible endpoint, with and without the library.

  --base-url URL   the endpoint, such as http://127.0.0.1:8080/v1
  --model ID       the model's id at that endpoint
  --arms LIST      any of ${ARMS.join(",")}
                   (default: all but the parser's, which needs npm ci --prefix bench)
  --half NAME      all, tuning or published (default: all)
  --only PREFIX    only the tasks whose id starts with this, such as "shop" or "no-tool"
  --limit N        only the first N tasks
  --max-steps N    steps for one task (default: 4)
  --max-tokens N   output tokens for one request (default: 160)
  --no-system      send no system prompt of the application's
  --parallel       run the five sets of tools side by side, for a server with several slots
  --options JSON   more options for the library's arms, such as '{"notes":false}'
  --library FILE   the main entry of another build, for the library's arms
  --out DIR        where runs are kept (default: .cache/eval)
  --label NAME     this run's name and folder (default: the model's id)
  --cache NAME     share the responses of the run with this label (default: its own)
  --help           show this text

Set EVAL_API_KEY if the endpoint needs a key. To resume, run the same command again.
Responses are cached under the label, so use a new label when the server's set-up changes.`;

export class UsageError extends Error {}

export interface Options {
  settings: Settings;
  arms: Arm[];
  tasks: Task[];
  out: string;
  label: string;
  cache: string;
  parallel: boolean;
}

export function parseOptions(args: string[], apiKey?: string): Options {
  const flags = readFlags(args);
  const { "base-url": baseUrl, model } = flags;
  if (!baseUrl || !model) throw new UsageError("--base-url and --model are required.");
  if (!/^https?:\/\//.test(baseUrl)) throw new UsageError("--base-url must start with http:// or https://.");
  const names = flags.arms.split(",");
  const unknown = names.find((name) => !ARMS.includes(name as Arm));
  if (unknown !== undefined) throw new UsageError(`Unknown arm "${unknown}". The arms are ${ARMS.join(", ")}.`);
  const half = Object.hasOwn(HALVES, flags.half) ? HALVES[flags.half] : undefined;
  if (!half) throw new UsageError(`--half must be one of ${Object.keys(HALVES).join(", ")}.`);
  const tasks = half.filter((task) => task.id.startsWith(flags.only)).slice(0, count("limit", flags.limit));
  if (tasks.length === 0) throw new UsageError(`No task id starts with "${flags.only}".`);
  const maxSteps = count("max-steps", flags["max-steps"]);
  const maxTokens = count("max-tokens", flags["max-tokens"]);
  const variant = { library: flags.library, options: json(flags.options) };
  const label = flags.label || model;
  return {
    settings: { baseUrl, model, apiKey, maxSteps, maxTokens, hasSystem: !flags["no-system"], ...variant },
    arms: ARMS.filter((arm) => names.includes(arm)),
    tasks,
    out: flags.out,
    label,
    cache: flags.cache || label,
    parallel: flags.parallel,
  };
}

function readFlags(args: string[]) {
  try {
    return parseArgs({
      args,
      options: {
        "base-url": { type: "string" },
        model: { type: "string" },
        arms: { type: "string", default: OWN_ARMS.join(",") },
        half: { type: "string", default: "all" },
        only: { type: "string", default: "" },
        limit: { type: "string", default: String(TASKS.length) },
        "max-steps": { type: "string", default: "4" },
        "max-tokens": { type: "string", default: "160" },
        out: { type: "string", default: ".cache/eval" },
        label: { type: "string" },
        cache: { type: "string" },
        "no-system": { type: "boolean", default: false },
        parallel: { type: "boolean", default: false },
        options: { type: "string", default: "{}" },
        library: { type: "string" },
      },
    }).values;
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
}

function count(flag: string, text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new UsageError(`--${flag} must be a whole number above 0.`);
  return Number(text);
}

function json(text: string): Settings["options"] {
  try {
    return JSON.parse(text);
  } catch {
    throw new UsageError("--options must be JSON.");
  }
}
