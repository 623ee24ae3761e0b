// The set-up in docs/compatibility.md.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { Agent } from "@mastra/core/agent";
import { createTool } from "@mastra/core/tools";
import { wrapLanguageModel } from "ai";
import { type ToolRepairOptions, toolRepair } from "ai-sdk-tool-repair";
import { z } from "zod";
import { type Reply, scriptedFetch } from "../../../examples/support/scripted-server.js";
import { DONE, leaked } from "../with-sdk/agent.js";

async function converse(mode: "generate" | "stream", script: Reply[], options: ToolRepairOptions | false = {}) {
  const { fetch, requests } = scriptedFetch([...script, DONE]);
  const base = createOpenAICompatible({ name: "scripted", baseURL: "http://127.0.0.1/v1", fetch })("small-model");
  const ran: unknown[] = [];
  const read_file = createTool({
    id: "read_file",
    description: "Reads a file.",
    inputSchema: z.object({ path: z.string().optional(), limit: z.number().optional() }),
    execute: async (input) => ({ lines: ran.push(input) }),
  });
  const agent = new Agent({
    id: "reader",
    name: "Reader",
    instructions: "Read files.",
    model: options
      ? wrapLanguageModel({ model: base, middleware: toolRepair({ leakedCalls: "recover", ...options }) })
      : base,
    tools: { read_file },
  });
  const text = await (mode === "stream" ? await agent.stream("Go.") : await agent.generate("Go.")).text;
  const results = (requests.at(-1)?.messages ?? []).flatMap(({ role, content }) =>
    role === "tool" ? `${content}` : [],
  );
  return { ran, text, results };
}

const calling = (input: string): Reply => ({ calls: [{ name: "read_file", input }] });
const FAULTY = calling('{"file_path":"a.txt","limit":"5"}');

for (const mode of ["generate", "stream"] as const) {
  test(`${mode}: Mastra alone doesn't run the faulty call`, async () => {
    assert.deepEqual((await converse(mode, [FAULTY], false)).ran, []);
  });

  test(`${mode}: calls are repaired and recovered, and the model reads the notes`, async () => {
    const { ran, text, results } = await converse(mode, [FAULTY, { text: leaked({ path: "b.txt" }) }]);
    assert.deepEqual([ran, text], [[{ path: "a.txt", limit: 5 }, { path: "b.txt" }], "Done."]);
    assert.equal(results.filter((result) => result.startsWith("<repair_note>")).length, 2);
  });

  test(`${mode}: a refused call doesn't run, although the tool has no required field`, async () => {
    assert.deepEqual((await converse(mode, [calling('{"path":"a.txt","force":true}')], { strict: true })).ran, []);
  });

  for (const input of ['{"path":"a.t', '{"path":"a.txt","limit":1']) {
    test(`${mode}: the cut-off call ${input} doesn't run`, async () => {
      assert.deepEqual((await converse(mode, [calling(input)])).ran, []);
    });
  }
}
