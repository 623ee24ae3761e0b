// Walks one saved conversation, and gives each reply that is new with the request that it answered.

import { prefixDigests } from "../../apis/http/digest.js";
import { type Fields, fieldsOf, listOf, stringOf } from "../../apis/http/fields.js";
import type { ToolDefinition } from "../../base/tool.js";
import type { Step } from "../../request/history/past.js";
import { toolsThatRan } from "../../request/history/results.js";
import type { TurnRequest } from "../../request/request.js";
import { withSwitchedOff } from "../../request/switched-off.js";
import type { SavedReply } from "../dry-run.js";
import { plainMessages } from "./messages.js";
import { offerIn, type SavedOffer } from "./offered.js";
import { hasBlock, replyIn, resultsIn } from "./replies.js";
import { modelIn, type Saved, timeIn } from "./saved.js";
import type { Occasion, Seen } from "./seen.js";

/** For a file that doesn't say. */
export interface ReplayDefaults {
  readonly tools: readonly ToolDefinition[];
  readonly model: string;
}

export interface SavedTurn {
  readonly request: TurnRequest;
  readonly reply: SavedReply;
  /** Whether the conversation's results show that a name was a real tool's when this reply was made. */
  ran(toolName: string): boolean;
  readonly time: number | undefined;
}

const THOUGHT = /reasoning|thinking/;

/** What the replies of one conversation share. */
interface Conversation {
  readonly messages: readonly Fields[];
  readonly model: string;
  /** The pipeline asks only which tools have run. One step for each keeps a long conversation linear. */
  readonly ran: Map<string, Step>;
  offer(): SavedOffer;
  contextAt(message: number): Occasion["context"];
}

export function* turnsIn(saved: Saved, seen: Seen, defaults: ReplayDefaults): Generator<SavedTurn> {
  const { response, origin = "" } = saved;
  const messages = plainMessages(saved.messages);
  const digestAt = prefixDigests(messages.map(lasting));
  let offer: SavedOffer | undefined;
  const shared: Conversation = {
    messages,
    model: saved.model ?? modelIn(response?.body ?? {}) ?? defaults.model,
    ran: new Map(),
    offer() {
      offer ??= offerIn(saved, defaults.tools);
      return offer;
    },
    contextAt: (at) => () => `${saved.model} ${origin} ${digestAt(at)}`,
  };
  yield* inHistory(saved, shared, seen);
  yield* inResponse(saved, shared, seen);
}

function* inHistory(
  { body, time, isOneStep, hasMoreTools }: Saved,
  shared: Conversation,
  seen: Seen,
): Generator<SavedTurn> {
  const { messages, model, ran } = shared;
  for (const [at, message] of messages.entries()) {
    const whole = replyIn(message, body);
    if (!whole) continue;
    const firstRuns = firstRunsIn(whole, ran, messages, at);
    const reply = !isOneStep && seen.fresh(whole, { context: shared.contextAt(at) });
    if (reply) {
      // The rest of the offer, such as `tool_choice`, holds only for the request's own response.
      const { tools: listed } = shared.offer();
      const tools = hasMoreTools && listed.length > 0 ? [...withSwitchedOff(listed, [...firstRuns.values()])] : listed;
      // With steps and no tools, it would pass for a last turn on which none were offered.
      const steps = (): Step[] => (tools.length > 0 ? [...ran.values()] : []);
      const request = { modelId: modelIn(message) ?? model, tools, steps };
      yield { request, reply, ran: (name) => ran.has(name) || firstRuns.has(name), time: timeIn(message) ?? time };
    }
    for (const [name, step] of firstRuns) ran.set(name, step);
  }
}

function* inResponse({ body, response, time }: Saved, shared: Conversation, seen: Seen): Generator<SavedTurn> {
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
  { parts }: SavedReply,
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
      result: {
        type: "result",
        ...place,
        text: result.text,
        content: result.text,
        isError: result.isError,
        takes: "nothing",
      },
    };
    if (toolsThatRan([step]).size > 0) runs.set(toolName, step);
  }
  return runs;
}
