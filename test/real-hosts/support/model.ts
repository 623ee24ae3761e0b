import { onTestFinished } from "vitest";
import {
  badRequest,
  type ChatRequest,
  NO_TOOLS,
  type Reply,
  scriptedServer,
} from "../../../examples/support/scripted-server.js";
import { scripted } from "../../apis/messages/server.js";
import { loopback } from "../../support/loopback.js";

/**
 * A scripted model for one test. Hosts also ask for titles and summaries, so only a request that offers tools
 * gets the next reply, and only those are in `requests`. After the last reply it says "Done.".
 */
export async function scriptedModel(replies: readonly Reply[]) {
  const requests: ChatRequest[] = [];
  const { url, close } = await scriptedServer((request) => {
    return (request.tools?.length ? replies[requests.push(request) - 1] : undefined) ?? { text: "Done." };
  });
  onTestFinished(close);
  return { url, requests };
}

/** The same on the Messages API. */
export async function messagesModel(replies: readonly unknown[]) {
  const { answer, requests } = scripted(replies);
  const url = await loopback((body) => (body.tools?.length ? answer : scripted([]).answer)(body));
  return { url, requests };
}

/**
 * A server that refuses tools, on any API. Its model calls the tool once that is in the prompt, and says "Done." once
 * a result is. `say` makes the API's response for a text.
 */
export async function modelWithoutTools(tool: string, input: object, say: (words: string, body) => Response) {
  const requests = [];
  const url = await loopback((body) => {
    requests.push(body);
    if (body.tools?.length) return badRequest(NO_TOOLS);
    const mentions = JSON.stringify(body).replaceAll("\\", "");
    const isDue =
      mentions.includes(`{"name": "${tool}", "description"`) && !mentions.includes(`The call to "${tool}" returned`);
    return say(isDue ? JSON.stringify({ calls: [{ tool, arguments: input }] }) : "Done.", body);
  });
  return { url, requests };
}

/** The text of each tool result in a request. */
export function toolResults(request: ChatRequest | undefined): string[] {
  return (request?.messages ?? [])
    .filter(({ role }) => role === "tool")
    .map(({ content }) => (Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : String(content)));
}
