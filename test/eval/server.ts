import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import type { Call } from "../../bench/eval/task.js";

/** Tool calls, a text, or an HTTP status. */
export type Reply = Call[] | string | number;

/** A loopback chat endpoint that answers a conversation's n-th turn with the n-th reply, and then with "Done". */
export async function scriptedServer(replies: Reply[]) {
  const seen: { authorization?: string; firstRole?: string }[] = [];
  const server = createServer(async (request, response) => {
    const { messages } = (await json(request)) as { messages: { role: string }[] };
    seen.push({ authorization: request.headers.authorization, firstRole: messages[0]?.role });
    const reply = replies[messages.filter((message) => message.role === "assistant").length] ?? "Done";
    response.statusCode = typeof reply === "number" ? reply : 200;
    response.end(JSON.stringify(typeof reply === "number" ? { error: { message: "Scripted" } } : completion(reply)));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, seen };
}

function completion(reply: Call[] | string) {
  const usage = { prompt_tokens: 100, completion_tokens: 10 };
  if (typeof reply === "string") {
    return { choices: [{ message: { role: "assistant", content: reply }, finish_reason: "stop" }], usage };
  }
  const tool_calls = reply.map(([name, input]) => ({
    id: crypto.randomUUID(),
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  }));
  return { choices: [{ message: { role: "assistant", tool_calls }, finish_reason: "tool_calls" }], usage };
}
