import type { JSONSchema7, LanguageModelMiddleware } from "ai";
import { toolRepair } from "../dist/index.js";
import { fastest, fill, MAX_GROWTH, type Row, times } from "./measure.js";
import { chunksOf, passThrough, streamOf } from "./model.js";

const SIZE = 1_000_000;
const ROUNDS = 7;
const LIMIT = 1.5;

const objectOf = (properties: JSONSchema7["properties"] = {}): JSONSchema7 => {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
};
const ROW = { id: 1234, title: "The Sea Around Us", kind: "book", tags: ["sea", "science"] };
const ROW_SCHEMA = objectOf({
  id: { type: "integer" },
  title: { type: "string" },
  kind: { enum: ["book", "film"] },
  tags: { type: "array", items: { type: "string" } },
});
const rows = (size: number): object => ({ rows: Array(Math.ceil(size / JSON.stringify(ROW).length)).fill(ROW) });
const ROWS_SCHEMA = objectOf({ rows: { type: "array", items: ROW_SCHEMA } });

const ANSWERS = [
  {
    work: "one long string",
    schema: objectOf({ body: { type: "string" } }),
    value: (size: number) => ({ body: fill('A line with "quotes", <b>tags</b> and {braces}.\n', size) }),
  },
  { work: "many small objects", schema: ROWS_SCHEMA, value: rows },
  { work: "many small objects, beside tools", schema: ROWS_SCHEMA, value: rows, hasTools: true },
  {
    work: "many small objects, in the prompted form",
    schema: ROWS_SCHEMA,
    value: rows,
    hasTools: true,
    isPrompted: true,
  },
];

export async function* outputRows(): AsyncGenerator<Row> {
  for (const { work, schema, value, hasTools, isPrompted } of ANSWERS) {
    const ours = toolRepair(isPrompted ? { promptedTools: "always" } : { leakedCalls: "recover" });
    const request = { responseFormat: { type: "json", schema } as const, ...(!hasTools && { tools: [] }) };
    const job = (middleware: LanguageModelMiddleware, text: string) => async () => {
      let shown = "";
      for await (const part of await streamOf(middleware, chunksOf(text), request)) {
        if (part.type === "text-delta") shown += part.delta;
      }
      return shown;
    };
    const [large, small] = [JSON.stringify(value(SIZE)), JSON.stringify(value(SIZE / 10))];
    const isUnchanged = (await job(ours, large)()) === large;
    const [floor, time, smallTime] = await fastest(ROUNDS, job(passThrough, large), job(ours, large), job(ours, small));
    yield {
      work: `Streaming a valid 1 MB JSON answer: ${work}`,
      figure: `${times(time / floor)} the pass-through, growth ${times(time / smallTime)}`,
      limit: `${LIMIT}x, ${MAX_GROWTH}x`,
      holds: time / floor <= LIMIT && time / smallTime <= MAX_GROWTH && isUnchanged,
    };
  }
}
