// Prints a made-up log, for measuring `stats` and for the dashboard's screenshot:
//   npx tsx test/cli/synthetic-log.ts LINES > repairs.jsonl
import { once } from "node:events";
import { type EventFacts, toEvent } from "../../src/events/event.js";
import { logLine } from "../../src/node/log-line.js";

const START = Date.UTC(2026, 8, 1);
const SPAN = 28 * 86_400_000;
/** Each model's share of faulty calls, as time goes from 0 to 1. */
const MODELS: [string, (progress: number) => number][] = [
  ["model-a", () => 0.025],
  ["model-b", (progress) => (progress < 0.6 ? 0.06 : 0.17)],
  ["model-c", (progress) => 0.14 - 0.07 * progress],
];

type Fault = Omit<EventFacts, "model">;
const fix = (tool: string, rule: string): Fault => ({ outcome: "repaired", tool, repairs: [{ rule, path: "" }] });
const FAULTS: Fault[] = [
  fix("edit_file", "stringified"),
  fix("read_file", "alias"),
  fix("search", "absent-value"),
  fix("edit_file", "flat-fields"),
  { outcome: "recovered", tool: "read_file", grammar: "hermes" },
  { outcome: "declined", tool: "edit_file", issues: [{ code: "cut-off" }] },
  fix("read_file", "quoted-scalar"),
  { outcome: "declined", tool: "search", issues: [{ code: "missing", path: "pattern" }] },
  { outcome: "recovered", tool: "search", grammar: "qwen-xml" },
  { outcome: "phantom", reason: "retried" },
  { outcome: "asked", reason: "rejected", result: "call" },
  { outcome: "recovered", tool: "search", grammar: "bare-json", reason: "rejected" },
  { outcome: "ignored", tool: "read_file", grammar: "hermes", reason: "damaged" },
  { outcome: "repaired", answer: true, repairs: [{ rule: "absent-value", path: "" }] },
  { outcome: "asked", reason: "required", result: "failed" },
  { outcome: "declined", tool: "edit_file", reason: "tool-effect", effect: "write" },
];

let seed = 1;
function random(): number {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}

const lines = Number(process.argv[2] ?? 100_000);
for (let at = 0; at < lines; at++) {
  const [model, faultRate] = MODELS[at % MODELS.length];
  const clean: Fault = { outcome: "clean", tool: FAULTS[Math.floor(random() * 3)].tool };
  const facts = random() < faultRate(at / lines) ? FAULTS[Math.floor(random() ** 2 * FAULTS.length)] : clean;
  const line = logLine(toEvent({ ...facts, model, toolCallId: `call_${at}` }), new Date(START + (SPAN * at) / lines));
  if (!process.stdout.write(line)) await once(process.stdout, "drain");
}
