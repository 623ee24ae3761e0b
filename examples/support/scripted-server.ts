import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

/** One answer from the scripted model. */
export interface Reply {
  text?: string;
  reasoning?: string;
  /** `input` is the raw argument text, faults and all. */
  calls?: { name: string; input: string }[];
  /** As on the wire. The default is `tool_calls` when there are calls, and otherwise `stop`. */
  finish?: string;
  /** The server answers 400 instead, as Groq does to a call that it can't use, and quotes this text. */
  rejected?: string;
  /** The server answers 400 instead, with this message. */
  error?: string;
}

export interface ChatRequest {
  model: string;
  stream?: boolean;
  messages: { role: string; content?: unknown; tool_call_id?: string; tool_calls?: WireCall[] }[];
  tools?: { type: string; function: { name: string; parameters?: unknown } }[];
}

interface WireCall {
  id: string;
  type: "function";
  function: { name: string; arguments: string };
}

/** Replies in order, with the last one repeated, or a function of the request and its number. */
export type Script = Reply[] | ((request: ChatRequest, index: number) => Reply);

const USAGE = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 };

/** A `fetch` that answers as an OpenAI chat-completions endpoint, and the requests that it has had. */
export function scriptedFetch(script: Script, chunkSize = 7): { fetch: typeof fetch; requests: ChatRequest[] } {
  const requests: ChatRequest[] = [];
  const answer: typeof fetch = async (input, init) => {
    const request = (await new Request(input, init).json()) as ChatRequest;
    const index = requests.push(request) - 1;
    const reply = Array.isArray(script) ? (script[index] ?? script.at(-1) ?? {}) : script(request, index);
    if (reply.error !== undefined) return badRequest(reply.error);
    if (reply.rejected !== undefined) return rejection(reply.rejected);
    const calls = (reply.calls ?? []).map(({ name, input }, at): WireCall => {
      return { id: `call_${index}_${at}`, type: "function", function: { name, arguments: input } };
    });
    const finish_reason = reply.finish ?? (calls.length > 0 ? "tool_calls" : "stop");
    const head = { id: `reply_${index}`, created: 0, model: request.model };
    if (!request.stream) {
      const message = { role: "assistant", content: reply.text ?? null, reasoning_content: reply.reasoning };
      const choice = {
        index: 0,
        message: calls.length > 0 ? { ...message, tool_calls: calls } : message,
        finish_reason,
      };
      return Response.json({ ...head, object: "chat.completion", choices: [choice], usage: USAGE });
    }
    const chunks = [
      ...deltasOf(reply, calls, chunkSize).map((delta) => ({ choices: [{ index: 0, delta, finish_reason: null }] })),
      { choices: [{ index: 0, delta: {}, finish_reason }], usage: USAGE },
    ];
    const events = chunks.map(
      (chunk) => `data: ${JSON.stringify({ ...head, object: "chat.completion.chunk", ...chunk })}\n\n`,
    );
    return new Response(`${events.join("")}data: [DONE]\n\n`, { headers: { "content-type": "text/event-stream" } });
  };
  return { fetch: answer, requests };
}

/** The same endpoint on a loopback port. `url` is the base URL to give a client. */
export async function scriptedServer(script: Script, chunkSize?: number) {
  const { fetch: answer, requests } = scriptedFetch(script, chunkSize);
  const server = createServer(async (incoming, outgoing) => {
    if (!incoming.url?.endsWith("/chat/completions")) return void outgoing.writeHead(404).end();
    const chunks: Buffer[] = [];
    for await (const chunk of incoming) chunks.push(chunk);
    const response = await answer("http://127.0.0.1/", { method: "POST", body: Buffer.concat(chunks) });
    outgoing.writeHead(response.status, Object.fromEntries(response.headers)).end(await response.text());
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = (): Promise<void> => new Promise((resolve) => server.close(() => resolve()).closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, requests, close };
}

/** What Ollama says to a request with tools, for a model whose template has none. */
export const NO_TOOLS = "scripted-model does not support tools";

/** Plays `replies` on a server that refuses every request with tools. */
export function withoutTools(replies: Reply[]): Script {
  let answered = 0;
  return ({ tools }) => (tools ? { error: NO_TOOLS } : (replies[answered++] ?? replies.at(-1) ?? {}));
}

export function badRequest(message: string): Response {
  return Response.json({ error: { message, type: "api_error" } }, { status: 400 });
}

export function rejection(failed_generation: string): Response {
  const error = { message: "Failed to call a function.", type: "invalid_request_error", code: "tool_use_failed" };
  return Response.json({ error: { ...error, failed_generation } }, { status: 400 });
}

function deltasOf({ reasoning = "", text = "" }: Reply, calls: WireCall[], size: number): object[] {
  const split = (whole: string): string[] =>
    Array.from({ length: Math.ceil(whole.length / size) }, (_, at) => whole.slice(at * size, (at + 1) * size));
  return [
    { role: "assistant" },
    ...split(reasoning).map((reasoning_content) => ({ reasoning_content })),
    ...split(text).map((content) => ({ content })),
    ...calls.flatMap((call, index) => [
      { tool_calls: [{ ...call, index, function: { name: call.function.name, arguments: "" } }] },
      ...split(call.function.arguments).map((piece) => ({ tool_calls: [{ index, function: { arguments: piece } }] })),
    ]),
  ];
}
