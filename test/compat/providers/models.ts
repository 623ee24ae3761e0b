// Real provider packages, each on a scripted `fetch`.
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createGroq } from "@ai-sdk/groq";
import { createOpenRouter } from "@openrouter/ai-sdk-provider";
import { wrapLanguageModel } from "ai";
import { type RepairEvent, type ToolRepairOptions, toolRepair } from "ai-sdk-tool-repair";
import { type Reply, scriptedFetch } from "../../../examples/support/scripted-server.js";

export type Provider = "groq" | "google" | "openrouter";
export const PROVIDERS: Provider[] = ["groq", "google", "openrouter"];

/** A reply, or a function that writes the response itself. */
export type Answer = Reply | ((isStream: boolean) => Response);

export function oneEvent(body: object): Response {
  return new Response(`data: ${JSON.stringify(body)}\n\n`, { headers: { "content-type": "text/event-stream" } });
}

export function fromGemini(candidate: object, isStream: boolean): Response {
  const usageMetadata = { promptTokenCount: 10, candidatesTokenCount: 5, totalTokenCount: 15 };
  const body = { candidates: [candidate], usageMetadata };
  return isStream ? oneEvent(body) : Response.json(body);
}

function candidateOf({ text, calls = [], finish }: Reply): object {
  const called = calls.map(({ name, input }) => ({ functionCall: { name, args: JSON.parse(input) } }));
  const parts = [...(text ? [{ text }] : []), ...called];
  return { content: { role: "model", parts }, finishReason: finish === "length" ? "MAX_TOKENS" : "STOP" };
}

/** A model that gives these answers in turn, and then the last again. `options: false` leaves the library out. */
export function scriptedModel(provider: Provider, answers: Answer[], options: ToolRepairOptions | false = {}) {
  const requests: string[] = [];
  const events: RepairEvent[] = [];
  const fetch: typeof globalThis.fetch = async (url, init) => {
    const body = String(init?.body);
    const answer = answers[requests.push(body) - 1] ?? answers.at(-1) ?? {};
    const isStream = JSON.parse(body).stream === true || String(url).includes("streamGenerate");
    if (typeof answer === "function") return answer(isStream);
    if (provider === "google") return fromGemini(candidateOf(answer), isStream);
    const response = await scriptedFetch([answer]).fetch(url, init);
    // Groq gives a stream's usage under a key of its own.
    const text = (await response.text()).replace(/"usage":\{[^}]*\}/, '$&,"x_groq":{$&}');
    return new Response(text, response);
  };
  const settings = { apiKey: "none", baseURL: "http://127.0.0.1/v1", fetch };
  const base = {
    groq: () => createGroq(settings)("openai/gpt-oss-20b"),
    google: () => createGoogleGenerativeAI(settings)("gemini-2.5-flash"),
    openrouter: () => createOpenRouter(settings).chat("qwen/qwen3"),
  }[provider]();
  const onRepair = (event: RepairEvent): number => events.push(event);
  const model = options ? wrapLanguageModel({ model: base, middleware: toolRepair({ ...options, onRepair }) }) : base;
  return { model, requests, events };
}
