import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { generateText, type ModelMessage, streamText, tool } from "ai";
import type { ToolRepairOptions } from "ai-sdk-tool-repair";
import { z } from "zod";
import { DONE } from "../with-sdk/agent.js";
import { PROVIDERS, type Provider, scriptedModel } from "./models.js";

Reflect.set(globalThis, "AI_SDK_LOG_WARNINGS", false);

function step(toolCallId: string, toolName: string, input: unknown): ModelMessage[] {
  const output = { type: "text", value: "ok" } as const;
  return [
    { role: "assistant", content: [{ type: "tool-call", toolCallId, toolName, input }] },
    { role: "tool", content: [{ type: "tool-result", toolCallId, toolName, output }] },
  ];
}

const ASK: ModelMessage = { role: "user", content: "Go." };
const SOUND = [ASK, ...step("a", "read_file", { path: "a.txt" })];
const FAULTY: ModelMessage[] = [
  ...SOUND,
  ...step("a", "read_file", '{"path":"b.t'),
  ...step("c", "", {}),
  { role: "assistant", content: "" },
  ASK,
];

interface Sent {
  readonly calls: { id?: string; name: string; input: unknown }[];
  readonly resultIds: (string | undefined)[];
}

/** The calls and results in a request, whichever API it is for. */
function historyIn(request: string): Sent {
  const sent: Sent = { calls: [], resultIds: [] };
  JSON.parse(request, (key, value) => {
    if (key === "functionCall") sent.calls.push({ id: value.id, name: value.name, input: value.args });
    if (key === "functionResponse") sent.resultIds.push(value.id);
    if (key === "tool_call_id") sent.resultIds.push(value);
    if (value?.function?.arguments)
      sent.calls.push({ id: value.id, name: value.function.name, input: JSON.parse(value.function.arguments) });
    return value;
  });
  return sent;
}

for (const mode of ["generate", "stream"]) {
  async function requestFor(provider: Provider, messages: ModelMessage[], options?: ToolRepairOptions | false) {
    const { model, requests } = scriptedModel(provider, [DONE], options);
    const request = { model, messages, tools: { read_file: tool({ inputSchema: z.object({ path: z.string() }) }) } };
    const result = mode === "generate" ? await generateText(request) : streamText(request);
    assert.equal(await result.text, "Done.");
    return requests[0];
  }

  for (const provider of PROVIDERS) {
    describe(`${mode}, ${provider}`, () => {
      test("a faulty history is mended, in the same way each time, and only in the request", async () => {
        const messages = structuredClone(FAULTY);
        const request = await requestFor(provider, messages);
        const { calls, resultIds } = historyIn(request);
        assert.deepEqual(
          calls.map(({ name, input }) => [name, input]),
          [
            ["read_file", { path: "a.txt" }],
            ["read_file", { arguments: '{"path":"b.t' }],
            ["unnamed_tool", {}],
          ],
        );
        const ids = calls.map(({ id }) => id);
        assert.deepEqual(resultIds, ids);
        // Google's older packages send no ids.
        if (ids[0] !== undefined) assert.equal(new Set(ids).size, 3);
        assert.match(request, /\(no reply\)/);
        assert.equal(await requestFor(provider, messages), request);
        assert.deepEqual(messages, FAULTY);
      });

      test("a sound history, or any with history off, goes out as it does without us", async () => {
        assert.equal(await requestFor(provider, SOUND), await requestFor(provider, SOUND, false));
        assert.equal(await requestFor(provider, FAULTY, { history: "off" }), await requestFor(provider, FAULTY, false));
      });
    });
  }
}
