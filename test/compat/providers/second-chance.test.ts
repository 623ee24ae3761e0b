import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { generateText, stepCountIs, streamText, tool } from "ai";
import { repairToolCall, type ToolRepairOptions } from "ai-sdk-tool-repair";
import { z } from "zod";
import { DONE, leaked } from "../with-sdk/agent.js";
import { isVersion5 } from "../with-sdk/version.js";
import { type Answer, fromGemini, oneEvent, PROVIDERS, type Provider, scriptedModel } from "./models.js";

Reflect.set(globalThis, "AI_SDK_LOG_WARNINGS", false);

const READ = { calls: [{ name: "read_file", input: '{"path":"a.txt"}' }] };
const RAN = [{ path: "a.txt" }];

function groqError(failed_generation: string, isEvent = false): Answer {
  const error = { message: "Failed to call a function.", type: "invalid_request_error", code: "tool_use_failed" };
  const body = { error: { ...error, failed_generation } };
  return (isStream) => (isStream && isEvent ? oneEvent(body) : Response.json(body, { status: 400 }));
}

function malformed(call: string): Answer {
  const candidate = { finishReason: "MALFORMED_FUNCTION_CALL", finishMessage: `Malformed function call: ${call}` };
  return (isStream) => fromGemini(candidate, isStream);
}

const routedMalformed: Answer = (isStream) => {
  const end = { index: 0, finish_reason: "error", native_finish_reason: "MALFORMED_FUNCTION_CALL" };
  const choice = { ...end, [isStream ? "delta" : "message"]: { role: "assistant", content: "" } };
  const body = { id: "r", model: "m", choices: [choice] };
  return isStream ? oneEvent(body) : Response.json(body);
};

const WHOLE = '{"name":"read_file","arguments":{"path":"a.txt","limit":null}}';
const REPAIRABLE: [string, Provider, Answer][] = [
  ["Groq's 400", "groq", groqError(WHOLE)],
  ["Groq's error event", "groq", groqError(WHOLE, true)],
  ["Groq's 400 through OpenRouter's package", "openrouter", groqError(WHOLE)],
  ["Gemini's finish reason", "google", malformed("print(default_api.read_file(path='a.txt'))")],
];
const UNUSABLE: [string, Provider, Answer][] = [
  ["a cut-off call from Groq", "groq", groqError('{"name":"read_file","arguments":{"path":"b.t')],
  ["a sentence in Groq's error event", "groq", groqError("I can't do that.", true)],
  ["a cut-off call from Gemini", "google", malformed("print(default_api.read_file(path='b.t")],
];
// OpenRouter's package for ai 5 passes on nothing that shows this.
if (!isVersion5) UNUSABLE.push(["Gemini's finish reason through OpenRouter", "openrouter", routedMalformed]);

for (const mode of ["generate", "stream"]) {
  async function converse(
    provider: Provider,
    answers: Answer[],
    options?: ToolRepairOptions | false,
    mustCall = false,
  ) {
    const { model, requests, events } = scriptedModel(provider, answers, options);
    const ran: unknown[] = [];
    const inputSchema = z.object({ path: z.string(), limit: z.number().optional() });
    const request = {
      model,
      tools: { read_file: tool({ inputSchema, execute: async (input) => ran.push(input) }) },
      toolChoice: mustCall ? ("required" as const) : undefined,
      stopWhen: stepCountIs(mustCall ? 1 : 3),
      experimental_repairToolCall: options === false ? undefined : repairToolCall,
      prompt: "Go.",
      maxRetries: 0,
    };
    let error: unknown;
    const fail = (thrown: unknown) => {
      error ??= thrown;
      return [];
    };
    const steps = await (mode === "generate"
      ? generateText(request).then((result) => result.steps)
      : streamText({ ...request, onError: (event) => void fail(event.error) }).steps
    ).then((all) => all, fail);
    return { ran, error, steps, requests, outcomes: events.map((event) => event.outcome) };
  }

  describe(mode, () => {
    for (const [what, provider, rejection] of REPAIRABLE) {
      test(`the call in ${what} runs, and the loop goes on`, async () => {
        const { ran, error, steps, requests } = await converse(provider, [rejection, DONE]);
        assert.deepEqual([ran, error, steps.at(-1)?.text, requests.length], [RAN, undefined, "Done.", 2]);
        assert.match(requests[1], /repair_note/);
      });

      test(`with rejectedCalls off, ${what} ends as it does without us`, async () => {
        const ends = [];
        for (const options of [{ rejectedCalls: "off" } as const, false as const]) {
          const { ran, error, steps, requests } = await converse(provider, [rejection, DONE], options);
          ends.push([ran, (error as Error)?.message, steps.at(-1)?.finishReason, requests.length]);
        }
        assert.deepEqual(ends[0], ends[1]);
        assert.deepEqual(ends[0][0], []);
      });
    }

    for (const [what, provider, rejection] of UNUSABLE) {
      test(`${what} is asked for again, in other words`, async () => {
        const { ran, error, requests, outcomes } = await converse(provider, [rejection, READ, DONE]);
        assert.deepEqual([ran, error, requests.length], [RAN, undefined, 3]);
        assert.notEqual(requests[1], requests[0]);
        assert(outcomes.includes("asked"));
      });
    }

    test("a second rejection gives the server's own error", async () => {
      const { ran, error, requests } = await converse("groq", [groqError("I can't do that.")]);
      assert.deepEqual([ran, (error as Error).message, requests.length], [[], "Failed to call a function.", 2]);
    });

    for (const provider of PROVIDERS) {
      test(`${provider}: a call that toolChoice demands is asked for, and the usage is summed`, async () => {
        const { ran, error, steps } = await converse(provider, [{ text: "I would read it." }, READ], {}, true);
        assert.deepEqual([ran, error, steps[0]?.usage.inputTokens], [RAN, undefined, 20]);
      });

      test(`${provider}: a lost call is asked for, and the reminder is not stored`, async () => {
        const lost = { text: leaked({ path: "private.txt" }) };
        const { ran, requests } = await converse(provider, [lost, READ, DONE], { askAgain: "on-lost-call" });
        assert.deepEqual([ran, requests.length], [RAN, 3]);
        assert.doesNotMatch(requests[1], /private/);
        const plain = await converse(provider, [READ, DONE], false);
        const withoutIds = (request: string) => request.replace(/"(?:tool_call_)?id":"[^"]*"/g, "");
        assert.equal(withoutIds(requests[2]), withoutIds(plain.requests[1]));
      });
    }
  });
}
