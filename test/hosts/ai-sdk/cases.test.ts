import { readFileSync } from "node:fs";
import { jsonSchema } from "ai";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { repairToolCall } from "../../../src/index.js";
import { runAgent } from "../../support/agent.js";

const CASES = ["arguments", "leaks", "harm", "field", "form", "traffic"]
  .flatMap((name) =>
    readFileSync(new URL(`../../cases/${name}.jsonl`, import.meta.url), "utf8")
      .trim()
      .split("\n"),
  )
  .map((line) => JSON.parse(line));

const collapse = (text) => text.replace(/\s+/g, " ").trim();

function replyOf({ content, finishReason }) {
  const of = (type) => content.filter((part) => part.type === type);
  const textOf = (type) =>
    of(type)
      .map((part) => part.text)
      .join("") || undefined;
  const calls = of("tool-call").map(({ toolName, input }) => ({ name: toolName, input }));
  return { text: textOf("text"), reasoning: textOf("reasoning"), calls, finish: finishReason.replace("-", "_") };
}

describe.each([
  ["zod tools, generate, middleware and hook", "generate", z.fromJSONSchema, repairToolCall],
  ["unvalidated tools, stream, middleware alone", "stream", jsonSchema, undefined],
])("%s", (_, mode, toSchema, hook) => {
  test.each(CASES)("$kind $id", async ({ model, tools, response, expect: expected }) => {
    const { ran, text } = await runAgent(mode, [replyOf(response)], {
      modelId: model,
      chunkSize: 40,
      options: { leakedCalls: "recover" },
      schemas: Object.fromEntries(tools.map(({ name, inputSchema }) => [name, toSchema(inputSchema)])),
      experimental_repairToolCall: hook,
      stopWhen: () => true,
    });
    // An unvalidated tool checks its own input, as an MCP server does.
    const parse = (name, input) =>
      z.fromJSONSchema(tools.find((tool) => tool.name === name).inputSchema).safeParse(input).data;
    const accepted = ran.map(([name, input]) => [name, parse(name, input)]).filter(([, input]) => input);
    expect(accepted).toEqual(expected.calls.map(({ toolName, input }) => [toolName, parse(toolName, input)]));
    if (expected.text !== undefined) expect(collapse(text)).toBe(collapse(expected.text));
  });
});
