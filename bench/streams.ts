import { hermesToolMiddleware, qwen3CoderToolMiddleware } from "@ai-sdk-tool/parser";
import type { LanguageModelMiddleware } from "ai";
import { type ToolRepairOptions, toolRepair } from "../dist/index.js";
import { fastest, fill, MAX_GROWTH, type Row, times } from "./measure.js";
import { chunksOf, passThrough, streamThrough } from "./model.js";

const SIZE = 1_000_000;
const ROUNDS = 7;

interface Shape {
  work: string;
  limit: number;
  text: (size: number) => string;
  calls?: number;
  options?: ToolRepairOptions;
  /** With the size that it is given, since it takes minutes on a long call. */
  peer?: [middleware: LanguageModelMiddleware, size: number];
}

const SHAPES: Shape[] = [
  {
    work: "prose",
    limit: 1.25,
    text: (size) => fill("A stream is read once, and its reader keeps a place in it.\n", size),
    peer: [hermesToolMiddleware, SIZE],
  },
  // Just outside the noise: this row moves between 1.15x and 1.54x from run to run.
  { work: "HTML and code", limit: 1.6, text: (size) => fill("while (i < n) <li>[a]</li> {b} `c`\n", size) },
  { work: "newlines", limit: 1.5, text: (size) => fill("\n", size) },
  // Just outside the noise: this row moves between 2.8x and 3.2x from run to run.
  { work: "openers with no body", limit: 3.3, text: (size) => fill("<tool_call> <function=write> ", size) },
  {
    work: "one call in tags",
    limit: 1.5,
    calls: 1,
    text: (size) =>
      `<tool_call>\n<function=write>\n<parameter=content>\n${fill("  return i < n && <b>{x}</b>;\n", size)}</parameter>\n</function>\n</tool_call>`,
    peer: [qwen3CoderToolMiddleware, SIZE / 10],
  },
  {
    work: "one call in JSON",
    limit: 1.5,
    calls: 1,
    text: (size) =>
      `<tool_call>${JSON.stringify({ name: "write", arguments: { content: fill('  log("i < n");\n', size) } })}</tool_call>`,
    peer: [hermesToolMiddleware, SIZE / 10],
  },
  {
    work: "prose, in the prompted form",
    limit: 1.5,
    options: { promptedTools: "always" },
    text: (size) => fill("A stream is read once, and its reader keeps a place in it.\n", size),
  },
  {
    work: "one call, in the prompted form",
    limit: 1.5,
    options: { promptedTools: "always" },
    calls: 1,
    text: (size) =>
      JSON.stringify({ calls: [{ tool: "write", arguments: { content: fill('  log("i < n");\n', size) } }] }),
  },
];

export async function* streamRows(): AsyncGenerator<Row> {
  const job = (middleware: LanguageModelMiddleware, text: string) => () => streamThrough(middleware, chunksOf(text));
  for (const { work, limit, text, calls = 0, options, peer } of SHAPES) {
    const ours = toolRepair(options ?? { leakedCalls: "recover" });
    const [large, small] = [text(SIZE), text(SIZE / 10)];
    const found = await job(ours, large)();
    const [floor, time, smallTime] = await fastest(ROUNDS, job(passThrough, large), job(ours, large), job(ours, small));
    const [peerFloor, peerTime] = peer
      ? await fastest(1, job(passThrough, text(peer[1])), job(peer[0], text(peer[1])))
      : [];
    yield {
      work: `Streaming 1 MB: ${work}`,
      figure: `${times(time / floor)} the pass-through, growth ${times(time / smallTime)}`,
      limit: `${limit}x, ${MAX_GROWTH}x`,
      holds: time / floor <= limit && time / smallTime <= MAX_GROWTH && found.length === calls,
      peer: peer && `@ai-sdk-tool/parser ${times(peerTime / peerFloor)} at ${peer[1] / 1000} kB`,
    };
  }
}
