import { createRepairFetch } from "../../../src/hosts/fetch/index.js";
import { clientFor } from "../../hosts/fetch/support.js";
import { respond, responseOf } from "./server.js";
import { expectWellFormed } from "./well-formed.js";

export const RESPONSES_URL = "http://127.0.0.1/v1/responses";
export const MODES = [
  { mode: "whole", stream: false },
  { mode: "streamed", stream: true },
];

export const fn = (name: string, properties: object, required = Object.keys(properties)) => ({
  type: "function",
  name,
  parameters: { type: "object", properties, required, additionalProperties: false },
});
export const group = (name: string, ...tools: object[]) => ({ type: "namespace", name, description: "Tools.", tools });
export const READ = fn("read", { path: { type: "string", pattern: "^.+$" }, limit: { type: "integer" } }, ["path"]);
export const ADD_NOTE = fn("add_note", { text: { type: "string" } });
export const PATCH = { type: "custom", name: "apply_patch", description: "Edits files." };
export const TOOLS = [READ, fn("list", { glob: { type: "string" } }, []), PATCH, group("mcp__notes", ADD_NOTE)];
export const USER = { role: "user", content: "Go." };
export const ASK = { model: "m", input: [USER], tools: TOOLS };

export const leak = (name: string, input: object) =>
  `<tool_call>${JSON.stringify({ name, arguments: input })}</tool_call>`;
export const LEAK = leak("read", { path: "é.txt" });

const isCall = ({ type }) => type === "function_call" || type === "custom_tool_call";

export function resultFor({ type, call_id }, output: unknown = "ok") {
  return { type: `${type}_output`, call_id, output };
}

/**
 * The fetch wrapper in front of a scripted server. A reply is a list of items, or a function of the request and its
 * number that returns the HTTP response. The last is repeated.
 */
export function scripted(replies, options = {}) {
  const [requests, repairs] = [[], []];
  const server = async (_url, init) => {
    const body = JSON.parse(init.body);
    const turn = requests.push(body) - 1;
    const reply = replies[turn] ?? replies.at(-1);
    return typeof reply === "function" ? reply(body, turn) : respond(responseOf(reply, {}, turn), body.stream);
  };
  const fetch = createRepairFetch({ fetch: server, onRepair: (event) => repairs.push(event), ...options });
  return { fetch, requests, repairs, ask: (params = {}, key = "key") => ask(clientFor(fetch, key), params) };
}

/** One response from the real client. A stream goes through the client's own accumulator, and must be well formed. */
async function ask(client, { stream, ...params }) {
  const body = { ...ASK, ...params };
  const response = stream ? await streamed(client.responses.stream(body)) : await client.responses.create(body);
  const calls = response.output.filter(isCall);
  const ran = calls.map(({ namespace, name, arguments: input, input: text }) =>
    [namespace, name, input ?? `raw ${text}`].filter(Boolean).join(" "),
  );
  const texts = response.output.flatMap(({ type, content }) => (type === "message" ? content : []));
  return { ...response, calls, ran, text: texts.map(({ text = "" }) => text).join("") };
}

async function streamed(stream) {
  const events = [];
  await stream.on("event", (event) => events.push(structuredClone(event))).finalResponse();
  expectWellFormed(events);
  return events.at(-1).response;
}

/** The body that the client gets when the server answers with `response`. */
export async function through(response: Response, options = {}, params = {}): Promise<string> {
  const { fetch } = scripted([() => response], options);
  const body = JSON.stringify({ ...ASK, stream: true, ...params });
  return (await fetch(RESPONSES_URL, { method: "POST", body })).text();
}

export function eventsIn(body: string) {
  return [...body.matchAll(/^data: (\{.*)$/gm)].map(([, data]) => JSON.parse(data));
}
