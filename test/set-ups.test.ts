// Runs the code that docs/set-ups.md prints, through the real provider packages, against scripted servers.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import {
  generateText,
  Output,
  simulateStreamingMiddleware,
  stepCountIs,
  streamText,
  tool,
  wrapLanguageModel,
} from "ai";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { scriptedFetch } from "../examples/support/scripted-server.js";
import { toolRepair } from "../src/index.js";
import { quietly } from "./gates/quiet.js";
import { call, DONE, MODES } from "./support/agent.js";

const path = (relative) => fileURLToPath(new URL(`../${relative}`, import.meta.url));
const SECTIONS = readFileSync(path("docs/set-ups.md"), "utf8").split(/^## /m);
const ENVELOPE = { text: '{"calls": [{"tool": "read", "arguments": {"path": "a"}}]}' };
const WORKED = { ran: [{ path: "a" }], text: "Done." };
const failure = (error, status = 400) => Response.json({ error }, { status });

beforeEach(() => {
  quietly();
  vi.stubEnv("GROQ_API_KEY", "none");
  vi.stubEnv("OPENROUTER_API_KEY", "none");
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
});

/** A new copy for each run, since the middleware remembers adaptations. */
async function modelUnder(heading, mode) {
  const [, code] = /```ts\n([\s\S]*?)```/.exec(SECTIONS.find((section) => section.startsWith(`${heading}\n`)));
  const file = path(`.cache/set-ups/${heading.replaceAll(" ", "-")}-${mode}.ts`);
  mkdirSync(path(".cache/set-ups"), { recursive: true });
  writeFileSync(file, `${code.replace('"ai-sdk-tool-repair"', '"../../src/index.js"')}export { model };`);
  return (await import(file)).model;
}

/** Each reply is a response, or one of the scripted server's. */
async function runAgent(heading, mode, replies) {
  const [ran, urls, bodies] = [[], [], []];
  vi.stubGlobal("fetch", async (url, init) => {
    urls.push(String(url));
    const reply = replies[bodies.push(JSON.parse(init.body)) - 1];
    return reply instanceof Response ? reply : scriptedFetch([reply], 5).fetch(url, init);
  });
  const read = tool({ inputSchema: z.object({ path: z.string() }), execute: async (input) => ran.push(input) });
  const model = await modelUnder(heading, mode);
  const request = { model, tools: { read }, prompt: "Go.", stopWhen: stepCountIs(3), maxRetries: 0 };
  const result = mode === "stream" ? streamText(request) : await generateText(request);
  return { text: await result.text, ran, urls, bodies };
}

describe.each(MODES)("in %s", (mode) => {
  test("OpenRouter works on a model with no endpoint for tools", async () => {
    const refusal = failure({ message: "No endpoints found that support tool use.", code: 404 }, 404);
    const run = await runAgent("OpenRouter", mode, [refusal, ENVELOPE, DONE]);
    expect(run).toMatchObject(WORKED);
    expect(run.urls[0]).toBe("https://openrouter.ai/api/v1/chat/completions");
  });

  test("Groq runs a call that the server rejected", async () => {
    const rejection = failure({
      message: "Failed to call a function.",
      type: "invalid_request_error",
      code: "tool_use_failed",
      failed_generation: '<function=read>{"file_path": "a"}</function>',
    });
    const run = await runAgent("Groq", mode, [rejection, DONE]);
    expect(run).toMatchObject(WORKED);
    expect(run.urls[0]).toBe("https://api.groq.com/openai/v1/chat/completions");
  });

  test("Ollama works on a model without tools", async () => {
    const line = (content, done) =>
      JSON.stringify({
        model: "gemma3:4b",
        created_at: "2025-01-01T00:00:00Z",
        message: { role: "assistant", content },
        done,
        ...(done && { done_reason: "stop", prompt_eval_count: 10, eval_count: 5 }),
      });
    const says = ({ text }) =>
      new Response(mode === "stream" ? `${line(text, false)}\n${line("", true)}\n` : line(text, true));
    const run = await runAgent("Ollama", mode, [
      failure("gemma3:4b does not support tools"),
      says(ENVELOPE),
      says(DONE),
    ]);
    expect(run).toMatchObject(WORKED);
    expect(run.urls[0]).toBe("http://127.0.0.1:11434/api/chat");
  });

  test("vLLM works with no tool parser, and refuses only once", async () => {
    const message = '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set';
    const refusal = Response.json({ object: "error", message, type: "BadRequestError", code: 400 }, { status: 400 });
    const run = await runAgent("vLLM", mode, [refusal, ENVELOPE, DONE]);
    expect(run).toMatchObject(WORKED);
    expect(run.bodies.map(({ tools }) => tools?.length)).toEqual([1, undefined, undefined]);
  });

  test("the fallback's call is repaired, and the first provider gets the note when it is back", async () => {
    const replies = [
      failure({ message: "Over capacity", type: "server_error" }, 503),
      call("read", { file: "a" }),
      DONE,
    ];
    const run = await runAgent("A fallback between providers", mode, replies);
    expect(run).toMatchObject(WORKED);
    expect(run.urls.map((url) => new URL(url).host)).toEqual(["api.groq.com", "openrouter.ai", "api.groq.com"]);
    expect(run.bodies[2].messages.at(-1).content).toContain("<repair_note>");
  });
});

test("simulateStreamingMiddleware cures a fault that shows only in a stream, as docs/troubleshooting.md says", async () => {
  const answerWith = (middleware) => {
    const { fetch } = scriptedFetch([{ text: '{"title":"Tides"}' }, { text: '{"title":"Seas","year":1999}' }], 5);
    const provider = createOpenAICompatible({ name: "scripted", baseURL: "http://127.0.0.1/v1", fetch });
    const model = wrapLanguageModel({ model: provider("any-model"), middleware });
    const output = Output.object({ schema: z.object({ title: z.string(), year: z.number() }) });
    return Promise.resolve(streamText({ model, output, prompt: "Go." }).output);
  };
  await expect(answerWith([toolRepair()])).rejects.toMatchObject({ name: "AI_NoObjectGeneratedError" });
  expect(await answerWith([simulateStreamingMiddleware(), toolRepair()])).toEqual({ title: "Seas", year: 1999 });
});
