// A JSON answer with a lead-in, a fence and three faults, repaired as it streams.
import assert from "node:assert/strict";
import { Output, streamText, wrapLanguageModel } from "ai";
import { readRepair, toolRepair } from "ai-sdk-tool-repair";
import { z } from "zod";
import { connect } from "./support/endpoint.js";

const { model, scripted } = await connect([
  { text: 'Here is the record:\n```json\n{"title": "The Sea Around Us", "year": "1951", "series": null,}\n```' },
]);

const result = streamText({
  model: wrapLanguageModel({ model, middleware: toolRepair() }),
  output: Output.object({ schema: z.object({ title: z.string(), year: z.number(), series: z.string().optional() }) }),
  prompt: "Give the record of Rachel Carson's 1951 book about the ocean.",
});

for await (const partial of result.partialOutputStream) console.log(partial);
const book = await result.output;
console.log("Repairs:", readRepair({ providerMetadata: await result.providerMetadata })?.rules ?? "none");

if (scripted) {
  await scripted.close();
  assert.deepEqual(book, { title: "The Sea Around Us", year: 1951 });
}
