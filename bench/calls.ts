import { jsonrepair } from "jsonrepair";
import { createCallRepair } from "../dist/core.js";
import { repairNotes } from "../dist/index.js";
import { fastest, MAX_GROWTH, type Row, repeated, times } from "./measure.js";

const ROUNDS = 40;
const CALLS_PER_ROUND = 1000;

const closed = (properties: object, required: string[]): object => ({
  type: "object",
  properties,
  required,
  additionalProperties: false,
});
const string = { type: "string" };
const inputSchema = closed(
  {
    path: string,
    edits: { type: "array", items: closed({ oldText: string, newText: string }, ["oldText", "newText"]) },
    lines: { type: "array", items: { type: "integer" } },
    limit: { type: "integer", minimum: 1 },
    dryRun: { type: "boolean" },
  },
  ["path"],
);
// The tool that is called comes last. Its name must not say that it updates, or its one null would be taken as meant.
const tools = Array.from({ length: 100 }, (_, at) => ({
  name: at === 99 ? "replace" : `tool_${at}`,
  inputSchema: { ...inputSchema },
}));
const repair = createCallRepair();
const check = (input: string) => repair({ toolName: "replace", input }, { tools, modelId: "qwen3-coder" });

const edit = (at: number): object => ({
  oldText: `export function step${at}(input: string) {\n  return input.trim();\n}`,
  newText: `export function step${at}(input = "") {\n  return input.trim().toLowerCase();\n}`,
});
const path = "/repo/src/steps.ts";
const VALID = JSON.stringify({ path, edits: [1, 2, 3, 4, 5, 6].map(edit), dryRun: false });
const edits = [edit(1)];
const FAULTY = {
  "a null for an optional field": JSON.stringify({ path, edits, limit: null }),
  "an alias": JSON.stringify({ file_path: path, edits }),
  "an array sent as a string": JSON.stringify({ path, edits: JSON.stringify(edits) }),
  "a trailing comma": `${JSON.stringify({ path, edits }).slice(0, -1)},}`,
};
/** Just outside the noise: this row moves between 24x and 29x from run to run. */
const NOISY_LIMITS: Record<string, number> = { "an array sent as a string": 30 };

async function againstParse(work: string, input: string, outcome: string, limit: number): Promise<Row> {
  // Text that isn't JSON is measured against parsing what it becomes.
  const isJson = !input.endsWith(",}");
  const json = isJson ? input : check(input).calls[0].input;
  const jobs = [() => JSON.parse(json), () => check(input), () => jsonrepair(input)];
  const [floor, time, peer] = await fastest(ROUNDS, ...jobs.map((job) => repeated(CALLS_PER_ROUND, job)));
  return {
    work: `${work} (${input.length} bytes, 100 tools)`,
    figure: `${times(time / floor)} JSON.parse, ${((time * 1000) / CALLS_PER_ROUND).toFixed(1)} µs`,
    limit: `${limit}x`,
    holds: time / floor <= limit && check(input).outcome === outcome,
    peer: outcome === "clean" || !isJson ? `jsonrepair ${times(peer / floor)}` : undefined,
  };
}

async function growth(
  work: string,
  job: (size: number) => () => unknown,
  size: number,
  isRight: boolean,
): Promise<Row> {
  // One small job alone often ends before a garbage collection, which the large one never does.
  const [large, tenSmall] = await fastest(ROUNDS, job(size), repeated(10, job(size / 10)));
  const small = tenSmall / 10;
  const figure = `${large.toFixed(2)} ms, growth ${times(large / small)}`;
  return { work, figure, limit: `${MAX_GROWTH}x`, holds: isRight && large / small <= MAX_GROWTH };
}

function quotedNumbers(count: number): () => ReturnType<typeof check> {
  const input = JSON.stringify({ path, lines: Array.from({ length: count }, (_, at) => String(at)) });
  return () => check(input);
}

/** Every tenth call was repaired, each with a note of its own, since a repeated one is left out. */
function history(length: number): object[] {
  return Array.from({ length: length / 2 }, (_, at) => {
    const toolRepair = {
      version: 1,
      outcome: "repaired",
      rules: ["alias"],
      note: `file_${at}: sent as an alias. Use the field names in the schema.`,
    };
    const call = { toolCallId: `call_${at}`, toolName: "edit" };
    return [
      {
        role: "assistant",
        content: [{ type: "tool-call", ...call, input: {}, providerOptions: at % 10 ? {} : { toolRepair } }],
      },
      { role: "tool", content: [{ type: "tool-result", ...call, output: { type: "json", value: { done: true } } }] },
    ];
  }).flat();
}

export async function* callRows(): AsyncGenerator<Row> {
  yield await againstParse("A valid call", VALID, "clean", 5);
  for (const [fault, input] of Object.entries(FAULTY))
    yield await againstParse(`Repairing ${fault}`, input, "repaired", NOISY_LIMITS[fault] ?? 25);

  const [{ input, note = "" }] = quotedNumbers(10_000)().calls;
  const isRepaired = JSON.parse(input).lines.every((line: unknown, at: number) => line === at) && !note.includes("\n");
  yield await growth("Repairing 10,000 items, with a one-line note", quotedNumbers, 10_000, isRepaired);

  const messages = history(1000);
  const copied = repairNotes({ messages })?.messages.filter((message, at) => message !== messages[at]).length;
  const annotating = (length: number) => {
    const stored = history(length);
    return () => repairNotes({ messages: stored });
  };
  yield await growth(`Attaching 50 notes to 1,000 messages (${copied} copied)`, annotating, 1000, copied === 50);
}
