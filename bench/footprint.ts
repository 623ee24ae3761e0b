import { toolRepair } from "../dist/index.js";
import type { Row } from "./measure.js";
import { chunksOf, streamThrough } from "./model.js";

const MAX_HEAP_GROWTH_KB = 500;

function heapKb(): number {
  if (!globalThis.gc) throw new Error("Run node with --expose-gc.");
  globalThis.gc();
  globalThis.gc();
  return process.memoryUsage().heapUsed / 1000;
}

function heapRow(work: string, growth: number): Row {
  const figure = `heap ${growth < 0 ? "" : "+"}${growth.toFixed(0)} kB`;
  return { work, figure, limit: `+${MAX_HEAP_GROWTH_KB} kB`, holds: growth <= MAX_HEAP_GROWTH_KB };
}

/** A leaked call with a fault in it, different for each number. */
const leak = (number: number): string =>
  `Step ${number}.\n<tool_call>{"name":"write","arguments":{"text":"${number}"}}</tool_call>`;

export async function* footprintRows(): AsyncGenerator<Row> {
  const middleware = toolRepair({ leakedCalls: "recover", onRepair() {} });

  const heaps: number[] = [];
  function* prose(): Generator<string> {
    for (let megabytes = 0; megabytes < 20; megabytes++) {
      for (let line = 0; line < 25_000; line++) yield `Line ${line} of part ${megabytes} is plain prose.`.padEnd(40);
      heaps.push(heapKb());
    }
  }
  await streamThrough(middleware, prose());
  yield heapRow("Memory from the 1st to the 20th MB of one stream", Math.max(...heaps) - heaps[0]);

  const serve = async (count: number): Promise<number> => {
    for (let request = 0; request < count; request++) await streamThrough(middleware, [leak(request)]);
    // Finished streams are let go only once the event loop has turned.
    await new Promise((resolve) => setTimeout(resolve, 10));
    return heapKb();
  };
  const warm = await serve(5000);
  yield heapRow("Memory over 100,000 requests", (await serve(100_000)) - warm);

  const results = await Promise.all(
    Array.from({ length: 1000 }, (_, at) => streamThrough(middleware, chunksOf(leak(at)))),
  );
  const right = results.filter((inputs, at) => inputs.join() === `{"content":"${at}"}`).length;
  yield {
    work: "1,000 streams at once through one middleware",
    figure: `${right} right`,
    limit: "1000",
    holds: right === 1000,
  };
}
