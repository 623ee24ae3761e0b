// Walks one saved conversation, and gives each reply that is new with the request that it answered.

import { prefixDigests } from "../../apis/http/digest.js";
import { type Fields, fieldsOf, listOf, stringOf } from "../../apis/http/fields.js";
import type { ToolDefinition } from "../../base/tool.js";
import type { Step } from "../../request/history/past.js";
import { toolsThatRan } from "../../request/history/results.js";
import type { TurnRequest } from "../../request/request.js";
import { hasBlock, type Reply, replyIn, resultsIn } from "./formats.js";
import { plainMessages } from "./messages.js";
import { type Offer, offerIn } from "./offered.js";
import { modelIn, type Saved, timeIn } from "./saved.js";
import type { Occasion, Seen } from "./seen.js";

/** For a file that doesn't say. */
export interface Defaults {
  readonly tools: readonly ToolDefinition[];
  readonly model: string;
}

export interface Exchange {
  readonly request: TurnRequest;
  readonly reply: Reply;
  /** Whether the conversation's results show that a name was a real tool's when this reply was made. */
  ran(toolName: string): boolean;
  readonly time: number | undefined;
}

const THOUGHT = /reasoning|thinking/;

/** What the replies of one conversation share. */
interface Shared {
  readonly messages: readonly Fields[];
  readonly model: string;
  /** The pipeline asks only which tools have run. One step for each keeps a long conversation linear. */
  readonly ran: Map<string, Step>;
  offer(): Offer;
  contextAt(message: number): Occasion["context"];
}

export function* exchangesIn(saved: Saved, seen: Seen, defaults: Defaults): Generator<Exchange> {
  const { body, response, origin = "" } = saved;
  const messages = plainMessages(saved.messages);
  const digestAt = prefixDigests(messages.map(lasting));
  let offer: Offer | undefined;
  const shared: Shared = {
    messages,
    model: saved.model ?? modelIn(response?.body ?? {}) ?? defaults.model,
    ran: new Map(),
    offer() {
      offer ??= offerIn(body, defaults.tools);
      return offer;
    },
    contextAt: (at) => () => `${saved.model} ${origin} ${digestAt(at)}`,
  };
  yield* inHistory(saved, shared, seen);
  yield* inResponse(saved, shared, seen);
}

function* inHistory({ body, time }: Saved, shared: Shared, seen: Seen): Generator<Exchange> {
  const { messages, model, ran } = shared;
  for (const [at, message] of messages.entries()) {
    const whole = replyIn(message, body);
    if (!whole) continue;
    const firstRuns = firstRunsIn(whole, ran, messages, at);
    const reply = seen.fresh(whole, { context: shared.contextAt(at) });
    if (reply) {
      // The rest of the offer, such as `tool_choice`, holds only for the request's own response.
      const { tools } = shared.offer();
      // With steps and no tools, it would pass for a last turn on which none were offered.
      const steps = (): Step[] => (tools.length > 0 ? [...ran.values()] : []);
      const request = { modelId: modelIn(message) ?? model, tools, steps };
      yield { request, reply, ran: (name) => ran.has(name) || firstRuns.has(name), time: timeIn(message) ?? time };
    }
    for (const [name, step] of firstRuns) ran.set(name, step);
  }
}

function* inResponse({ body, response, time }: Saved, shared: Shared, seen: Seen): Generator<Exchange> {
  if (!response) return;
  for (const [choice, whole] of response.replies(body).entries()) {
    const stamp = JSON.stringify([response.body.id, response.body.created, time, choice]);
    const reply = seen.fresh(whole, { context: shared.contextAt(shared.messages.length), stamp });
    if (!reply) continue;
    const request = { ...shared.offer(), modelId: shared.model, steps: () => [...shared.ran.values()] };
    yield { request, reply, ran: () => false, time: time ?? timeIn(response.body) };
  }
}

/** What every request repeats. Agents write the time into the system prompt, and drop old results and thoughts. */
function lasting(message: Fields): unknown {
  const isResult = message.call_id !== undefined || hasBlock(message, ["tool_result"]);
  if (isResult || (message.role !== "user" && message.role !== "assistant")) return "";
  const { content, output, tool_calls: calls } = message;
  const isKept = (block: unknown): boolean => !THOUGHT.test(stringOf(fieldsOf(block).type));
  return [Array.isArray(content) ? content.filter(isKept) : content, listOf(output).filter(isKept), calls];
}

/** The tools that ran for the first time after the reply at `at`. */
function firstRunsIn(
  { parts }: Reply,
  ran: ReadonlyMap<string, Step>,
  messages: readonly Fields[],
  at: number,
): Map<string, Step> {
  const runs = new Map<string, Step>();
  const calls = parts.filter((part) => part.type === "call").filter(({ toolName }) => !ran.has(toolName));
  if (calls.length === 0) return runs;
  let end = at + 1;
  while (end < messages.length && messages[end]?.role !== "assistant") end++;
  const results = new Map(
    messages
      .slice(at + 1, end)
      .flatMap(resultsIn)
      .map((result) => [result.id, result]),
  );

  for (const [part, { id, toolName }] of calls.entries()) {
    const result = results.get(id);
    if (!result) continue;
    const place = { message: at, part, id };
    const step: Step = {
      call: { type: "call", ...place, toolName, input: { text: "" } },
      result: { type: "result", ...place, text: result.text, isError: result.isError, takes: "nothing" },
    };
    if (toolsThatRan([step]).size > 0) runs.set(toolName, step);
  }
  return runs;
}
