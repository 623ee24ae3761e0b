// What the wrapper knows of past calls. Its clients store none of that, and its users may share one API key.
import { BoundedCache } from "../../base/cache.js";
import type { RepairSettings } from "../../calls/options.js";
import { type CallEnd, NewBlock } from "../../driver/parts.js";
import { bindsThinking } from "../../request/claude.js";
import type { Recall } from "../../request/history/edits.js";
import { inputText, type PastCall, type Step } from "../../request/history/past.js";
import { isNumberedId } from "../../request/ids.js";
import { markIn } from "../../request/refusal.js";
import type { TurnRequest } from "../../request/request.js";
import { type CallFacts, factsAbout, factsThatFit, noteFrom, toolOf } from "./call-facts.js";
import { DeclinedCalls } from "./declined.js";
import { digest, prefixDigests } from "./digest.js";

/** The `message` of a past call that only the server has. The request shows nothing of it but its id, in a result. */
export const ON_SERVER = -1;

/** In characters. */
const MAX_SIZE = 8_000_000;
const ENTRY_SIZE = 120;
const MAX_KEPT_LENGTH = 500_000;
/** More calls than this in one place can't be told apart, so none of them gets a note. */
const MAX_RIVALS = 8;

export interface Conversation {
  /** A digest of the request's credentials. */
  readonly owner: string;
  /** As the client sent them. */
  readonly messages: readonly unknown[];
  readonly request: TurnRequest;
}

/** The memory, as one request sees it. */
export interface RequestMemory {
  /** What is known of one of `request.steps`. */
  readonly recall: Recall;
  /** Takes each call of the response, as the client gets it. */
  remember(call: CallEnd): void;
}

/** What each kind of key may hold. */
interface Shelves {
  /** Where a call stands. Any other conversation may have the same key, so this holds no content. */
  place: CallFacts[];
  /** The random id that we gave to a call, which only the client of that one response has seen. */
  id: { readonly facts: CallFacts; readonly text: string | undefined };
  /** The random mark of one refusal. */
  mark: NonNullable<ReturnType<Recall>>;
}

/** Values are kept as JSON text. That has a known size, and unlike a slice it keeps no long reply alive. */
class Store {
  constructor(
    private readonly cache: BoundedCache<string>,
    private readonly owner: string,
  ) {}

  get<Shelf extends keyof Shelves>(shelf: Shelf, key: string): Shelves[Shelf] | undefined {
    const text = this.cache.get(JSON.stringify([this.owner, shelf, key]));
    return text && JSON.parse(text);
  }

  set<Shelf extends keyof Shelves>(shelf: Shelf, key: string, value: Shelves[Shelf]): void {
    this.cache.set(JSON.stringify([this.owner, shelf, key]), JSON.stringify(value));
  }
}

export class Memory {
  private readonly cache = new BoundedCache<string>({
    maxSize: MAX_SIZE,
    sizeOf: (value, key) => ENTRY_SIZE + key.length + value.length,
  });

  constructor(private readonly settings: RepairSettings) {}

  of(conversation: Conversation): RequestMemory {
    return new ConversationMemory(new Store(this.cache, conversation.owner), conversation, this.settings);
  }
}

class ConversationMemory implements RequestMemory {
  private readonly digestBefore: (message: number) => string;
  private readonly places = new Map<PastCall, string>();
  private readonly counts = new Map<string, number>();
  private readonly declined: DeclinedCalls;

  constructor(
    private readonly store: Store,
    private readonly conversation: Conversation,
    private readonly settings: RepairSettings,
  ) {
    const { messages, request } = conversation;
    this.digestBefore = prefixDigests(messages);
    this.declined = new DeclinedCalls(request, settings);
    for (const { call } of request.steps?.() ?? []) {
      this.places.set(call, this.nextPlace(call.turnStart ?? call.message, call.id));
    }
  }

  readonly recall: Recall = (step) => {
    const { modelId, tools } = this.conversation.request;
    const judged = (isSuspect: boolean) =>
      step.call.message === ON_SERVER ? undefined : this.declined.recordOf(step, isSuspect);
    if (bindsThinking(modelId)) return judged(false);
    const refusal = this.refusalOf(step);
    if (refusal) return refusal;
    const { facts, text } = this.factsOf(step.call) ?? {};
    if (!facts?.outcome) return judged(false);
    const declined = judged(facts.outcome !== "repaired");
    if (facts.outcome === "declined") return declined;
    const note = noteFrom(facts, toolOf(facts, tools), this.settings);
    const rules = facts.repairs.map(({ rule }) => rule);
    const notes = [note, declined?.note].filter(Boolean).join("\n");
    return { version: 1, outcome: facts.outcome, rules, note: notes, error: declined?.error, text };
  };

  remember(call: CallEnd): void {
    const { messages, request } = this.conversation;
    const { id, toolName, input = "", record, sentName } = call;
    const place = this.nextPlace(messages.length, id, call.choice);
    if (bindsThinking(request.modelId)) return;
    const mark = record?.outcome === "refused" ? (markIn(toolName) ?? markIn(input)) : undefined;
    if (record && mark) {
      this.store.set("mark", mark, { ...record, toolName: sentName, sent: ifShort(record.sent), text: undefined });
    }
    const facts = factsAbout(call, request.tools);
    const hasOurRandomId = call.block instanceof NewBlock && !isNumberedId(id);
    if (hasOurRandomId) this.store.set("id", id, { facts, text: ifShort(record?.text) });
    // A clean call is kept too, so that it never gets the note of another that had the same place.
    else for (const key of [place, this.place(ON_SERVER, id, 0)]) this.addRival(key, facts);
  }

  private refusalOf({ call, result }: Step): ReturnType<Recall> {
    const mark = markIn(call.toolName) ?? markIn(inputText(call)) ?? markIn(result?.text ?? "");
    return mark === undefined ? undefined : this.store.get("mark", mark);
  }

  private factsOf(call: PastCall): Partial<Shelves["id"]> | undefined {
    const rivals = this.store.get("place", this.places.get(call) ?? "");
    if (!rivals) return this.store.get("id", call.id);
    if (rivals.length > MAX_RIVALS) return undefined;
    const fitting = call.message === ON_SERVER ? rivals : factsThatFit(rivals, call);
    return fitting.length === 1 ? { facts: fitting[0] } : undefined;
  }

  private addRival(place: string, facts: CallFacts): void {
    const rivals = this.store.get("place", place) ?? [];
    const isKnown = rivals.some((rival) => JSON.stringify(rival) === JSON.stringify(facts));
    if (!isKnown && rivals.length <= MAX_RIVALS) this.store.set("place", place, [...rivals, facts]);
  }

  /** Some servers give all the calls of a response one id, so they are counted. */
  private nextPlace(message: number, id: string, choice = 0): string {
    const key = `${message} ${choice} ${id}`;
    const count = this.counts.get(key) ?? 0;
    this.counts.set(key, count + 1);
    return this.place(message, id, count);
  }

  /** The arguments are no part of it. If they were, a note would tell anybody that they had guessed another's values. */
  private place(message: number, id: string, count: number): string {
    return digest(`${message === ON_SERVER ? "" : this.digestBefore(message)} ${count} ${id}`);
  }
}

function ifShort(text: string | undefined): string | undefined {
  return text && text.length > MAX_KEPT_LENGTH ? undefined : text;
}
