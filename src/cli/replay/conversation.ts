// Walks one saved conversation, and gives each reply that is new with the request that it answered, and each new loop.

import { prefixDigests } from "../../apis/http/digest.js";
import { type Fields, fieldsOf, listOf, stringOf } from "../../apis/http/fields.js";
import type { ToolDefinition } from "../../base/tool.js";
import { LoopWatch } from "../../request/history/loops.js";
import { type Step, stepsIn } from "../../request/history/past.js";
import { toolsThatRan } from "../../request/history/results.js";
import type { TurnRequest } from "../../request/request.js";
import { withSwitchedOff } from "../../request/switched-off.js";
import type { RequestView } from "../../request/view.js";
import type { SavedReply } from "../dry-run.js";
import { plainMessages } from "./messages.js";
import { offerIn, type SavedOffer } from "./offered.js";
import { hasBlock, isFromUser, replyIn, resultsIn } from "./replies.js";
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
  /** The whole request, for one that the server refused and that might be adapted. */
  readonly view?: RequestView | undefined;
  /** Whether the conversation's results show that a name was a real tool's when this reply was made. */
  ran(toolName: string): boolean;
  readonly time: number | undefined;
}

export interface SavedLoop {
  readonly loopsOn: string;
  readonly model: string;
  readonly time: number | undefined;
}

const THOUGHT = /reasoning|thinking/;
/** A loop goes on from one piece of a thread to the next. */
const WATCHES = new WeakMap<object, LoopWatch>();

export class SavedConversation {
  private readonly messages: readonly Fields[];
  private readonly model: string;
  /** The pipeline asks only which tools have run. One step for each keeps a long conversation linear. */
  private readonly ran = new Map<string, Step>();
  private readonly digestAt: (count: number) => string;
  private readonly watch: LoopWatch;
  private knownOffer: SavedOffer | undefined;

  constructor(
    private readonly saved: Saved,
    private readonly seen: Seen,
    private readonly defaults: ReplayDefaults,
  ) {
    const { thread, response } = saved;
    this.messages = plainMessages(saved.messages);
    this.model = saved.model ?? modelIn(response?.body ?? {}) ?? defaults.model;
    this.digestAt = prefixDigests(this.messages.map(lasting));
    this.watch = (thread && WATCHES.get(thread)) ?? new LoopWatch();
    if (thread) WATCHES.set(thread, this.watch);
  }

  *news(): Generator<SavedTurn | SavedLoop> {
    const { body, isOneStep } = this.saved;
    for (const [at, message] of this.messages.entries()) {
      if (isFromUser(message)) this.watch.restart();
      const whole = replyIn(message, body);
      if (!whole) continue;
      const steps = this.stepsOf(whole, at);
      const firstRuns = steps.filter((step) => !this.ran.has(step.call.toolName) && toolsThatRan([step]).size > 0);
      const reply = !isOneStep && this.seen.fresh(whole, { context: this.contextAt(at) });
      if (reply) yield this.pastTurn(message, reply, firstRuns);
      for (const step of firstRuns) this.ran.set(step.call.toolName, step);
      yield* this.loopAfter(steps, whole, at);
    }
    yield* this.inResponse();
  }

  private pastTurn(message: Fields, reply: SavedReply, firstRuns: readonly Step[]): SavedTurn {
    const { ran, saved } = this;
    // The rest of the offer, such as `tool_choice`, holds only for the request's own response.
    const { tools: listed } = this.offer.request;
    const tools = saved.hasMoreTools && listed.length > 0 ? withSwitchedOff(listed, firstRuns) : listed;
    // With steps and no tools, it would pass for a last turn on which none were offered.
    const steps = (): Step[] => (tools.length > 0 ? [...ran.values()] : []);
    return {
      request: { modelId: modelIn(message) ?? this.model, tools, steps },
      reply,
      ran: (name) => ran.has(name) || firstRuns.some(({ call }) => call.toolName === name),
      time: timeIn(message) ?? saved.time,
    };
  }

  private *inResponse(): Generator<SavedTurn> {
    const { body, response, time } = this.saved;
    if (!response) return;
    for (const [choice, whole] of response.replies(body).entries()) {
      const fresh = this.seen.fresh(whole, {
        context: this.contextAt(this.messages.length),
        stamp: this.stamp(choice),
      });
      if (!fresh) continue;
      const request = { ...this.offer.request, modelId: this.model, steps: () => [...this.ran.values()] };
      const reply = { ...fresh, needs: { ...fresh.needs, isRequestFixed: this.offer.isSentOnce } };
      const isRefused = reply.parts.some((part) => part.type === "finish" && part.failure);
      const view = isRefused ? { ...this.offer.view(), request } : undefined;
      yield { request, reply, view, ran: () => false, time: time ?? timeIn(response.body) };
    }
  }

  private *loopAfter(steps: Step[], reply: SavedReply, at: number): Generator<SavedLoop> {
    const end = steps.length > 0 ? this.watch.add(steps) : undefined;
    if (!end?.isStart) return;
    const { isOneStep, time } = this.saved;
    // Of the steps that repeat this history, the loop belongs to the one that came straight after it.
    if (isOneStep && this.nextReplyAfter(at) < this.messages.length) return;
    const occasion = { context: this.contextAt(at), stamp: isOneStep ? this.stamp(0) : undefined };
    const model = modelIn(this.messages[at] ?? {}) ?? this.model;
    if (this.seen.isNewLoop(reply, occasion)) yield { loopsOn: end.toolName, model, time };
  }

  /** The calls of the reply at `at`, each with its result. */
  private stepsOf({ parts }: SavedReply, at: number): Step[] {
    const calls = parts
      .filter((part) => part.type === "call")
      .map(({ type, id, toolName, input = "" }, part) => ({
        type,
        id,
        toolName,
        input: { text: input },
        message: at,
        part,
      }));
    if (calls.length === 0) return [];
    return stepsIn([...calls, ...this.messages.slice(at + 1, this.nextReplyAfter(at)).flatMap(resultsIn)]);
  }

  private nextReplyAfter(at: number): number {
    let next = at + 1;
    while (next < this.messages.length && this.messages[next]?.role !== "assistant") next++;
    return next;
  }

  private get offer(): SavedOffer {
    this.knownOffer ??= offerIn(this.saved, this.defaults.tools);
    return this.knownOffer;
  }

  private contextAt(at: number): Occasion["context"] {
    return () => `${this.saved.model} ${this.saved.origin} ${this.digestAt(at)}`;
  }

  private stamp(choice: number): string {
    const { response, time } = this.saved;
    return JSON.stringify([response?.body.id, response?.body.created, time, choice]);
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
