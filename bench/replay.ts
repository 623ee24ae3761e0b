import { closeSync, mkdtempSync, openSync, rmSync, statSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Replayer } from "../src/cli/replay/replayer.js";
import { ReplayRun } from "../src/cli/replay/run.js";
import { MAX_GROWTH, type Row, times } from "./measure.js";

const CALLS = 50_000;
const CALLS_PER_CONVERSATION = 5;
/** Room for a digest in a set, and for less than half of one call's arguments. */
const MAX_BYTES_KEPT = 200;

const properties = { path: { type: "string" }, content: { type: "string" }, mode: { type: "integer" } };
const parameters = { type: "object", properties, required: ["path"], additionalProperties: false };
const tools = [{ type: "function", function: { name: "write_file", parameters } }];

/** A call and its result. Every tenth needs a repair. */
function step(at: number): object[] {
  const id = `call_${at % CALLS_PER_CONVERSATION}`;
  const input = { path: `src/${at}.ts`, content: `export const n = ${at};\n`.repeat(16), mode: at % 10 ? 420 : "420" };
  const call = { id, type: "function", function: { name: "write_file", arguments: JSON.stringify(input) } };
  return [
    { role: "assistant", content: null, tool_calls: [call] },
    { role: "tool", tool_call_id: id, content: "Written." },
  ];
}

/** Each request repeats the history before it, and every conversation uses the same ids. */
function* requestLog(calls: number): Generator<object> {
  let messages: object[] = [];
  for (let at = 0; at < calls; at++) {
    if (at % CALLS_PER_CONVERSATION === 0) messages = [{ role: "user", content: `Task ${at}` }];
    messages.push(...step(at));
    yield { model: "qwen3-coder", messages, tools };
  }
}

function* oneConversation(calls: number): Generator<object> {
  for (let at = 0; at < calls; at++) yield* step(at);
}

function heapUsed(): number {
  (globalThis as unknown as { gc(): void }).gc();
  return process.memoryUsage().heapUsed;
}

async function replay(records: (calls: number) => Iterable<object>, calls: number) {
  const folder = mkdtempSync(join(tmpdir(), "replay-"));
  const path = join(folder, "saved.jsonl");
  try {
    const file = openSync(path, "w");
    for (const record of records(calls)) writeSync(file, `${JSON.stringify(record)}\n`);
    closeSync(file);
    const defaults = { tools: [{ name: "write_file", inputSchema: parameters }], model: "qwen3-coder" };
    const run = new ReplayRun(new Replayer({}), defaults, () => {});
    const [heap, start] = [heapUsed(), process.cpuUsage()];
    await run.read({ path, isNamed: true });
    const { user, system } = process.cpuUsage(start);
    const kept = (heapUsed() - heap) / calls;
    if (run.results.calls !== calls) throw new Error(`Replay counted ${run.results.calls} of ${calls} calls.`);
    return { seconds: (user + system) / 1e6, kept, megabytes: statSync(path).size / 1e6 };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export async function* replayRows(): AsyncGenerator<Row> {
  // To warm up.
  await replay(requestLog, CALLS / 50);
  const shapes = { "a log of requests": requestLog, "one conversation, a message on each line": oneConversation };
  for (const [shape, records] of Object.entries(shapes)) {
    const small = await replay(records, CALLS / 10);
    const { seconds, kept, megabytes } = await replay(records, CALLS);
    const growth = seconds / small.seconds;
    yield {
      work: `Replay 50,000 calls in ${shape} (${megabytes.toFixed(0)} MB), against 5,000`,
      figure: `${seconds.toFixed(1)} s of CPU, ${times(growth)}`,
      limit: times(MAX_GROWTH),
      holds: growth <= MAX_GROWTH,
    };
    yield {
      work: "Memory kept for each of those calls",
      figure: `${kept.toFixed(0)} bytes`,
      limit: `${MAX_BYTES_KEPT} bytes`,
      holds: kept <= MAX_BYTES_KEPT,
    };
  }
}
