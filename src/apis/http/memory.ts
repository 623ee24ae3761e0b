// What the wrapper knows of past calls. Its clients store none of that, and its users may share one API key.
import { BoundedCache } from "../../base/cache.js";
import type { RepairSettings } from "../../calls/options.js";
import { type CallEnd, NewBlock } from "../../driver/parts.js";
import type { RepairRecord } from "../../events/record.js";
import { bindsThinking } from "../../request/claude.js";
import type { Recall } from "../../request/history/edits.js";
import { inputText, type PastCall, responseOf, type Step } from "../../request/history/past.js";
import { isNumberedId } from "../../request/ids.js";
import { markIn } from "../../request/refusal.js";
import type { TurnRequest } from "../../request/request.js";
import { type CallFacts, factsAbout, factsThatFit, noteFrom } from "./call-facts.js";
import { DeclinedCalls } from "./declined.js";
import { prefixDigests } from "./digest.js";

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

interface KnownCall {
  readonly facts: CallFacts;
  /** What the model wrote, if that is to be replayed. */
  readonly text?: string | undefined;
}

/** What each kind of key may hold. */
interface Shelves {
  /** A call's id. Any other conversation may have the same, so this holds no content. */
  id: CallFacts[];
  /** That id, and the messages before the call. Another conversation may have those too. */
  place: CallFacts[];
  /** The random id that we gave to a call, which only the client of that one response has seen. */
  ownId: KnownCall;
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
    const text = this.cache.get(`${this.owner} ${shelf} ${key}`);
    return text && JSON.parse(text);
  }

  set<Shelf extends keyof Shelves>(shelf: Shelf, key: string, value: Shelves[Shelf]): void {
    this.cache.set(`${this.owner} ${shelf} ${key}`, JSON.stringify(value));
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
  private readonly declined: DeclinedCalls;
  private readonly counts = new Map<string, number>();
  private ranks: Map<PastCall, number> | undefined;

  constructor(
    private readonly store: Store,
    private readonly conversation: Conversation,
    private readonly settings: RepairSettings,
  ) {
    this.digestBefore = prefixDigests(conversation.messages);
    this.declined = new DeclinedCalls(conversation.request, settings);
  }

  readonly recall: Recall = (step) => {
    const { call } = step;
    if (bindsThinking(this.conversation.request.modelId)) return this.judgedAgain(step, false);
    const sameId = this.store.get("id", call.id);
    if (!sameId) return this.judgedAgain(step, false);
    return this.refusalOf(step) ?? this.recordOf(step, this.knownCall(call, sameId));
  };

  remember(call: CallEnd): void {
    const { messages, request } = this.conversation;
    if (bindsThinking(request.modelId)) return;
    const { id, toolName, input = "", record, sentName } = call;
    const mark = record?.outcome === "refused" ? (markIn(toolName) ?? markIn(input)) : undefined;
    if (record && mark) {
      this.store.set("mark", mark, { ...record, toolName: sentName, sent: ifShort(record.sent), text: undefined });
    }
    const facts = factsAbout(call, request.tools);
    const rank = this.nextRank(messages.length, id, call.choice);
    const hasOurRandomId = call.block instanceof NewBlock && !isNumberedId(id);
    // A clean call is kept too, so that it never gets the note of another that had the same key.
    this.addRival("id", id, facts);
    if (hasOurRandomId) this.store.set("ownId", id, { facts, text: ifShort(record?.text) });
    else this.addRival("place", this.place(messages.length, id, rank), facts);
  }

  private recordOf(step: Step, known: KnownCall | undefined): RepairRecord | undefined {
    const outcome = known?.facts.outcome;
    const declined = this.judgedAgain(step, outcome === "declined" || outcome === "recovered");
    if (!known || !outcome || outcome === "declined") return declined;
    const { facts, text } = known;
    const note = [noteFrom(facts, this.conversation.request.tools, this.settings), declined?.note].filter(Boolean);
    const rules = facts.repairs.map(({ rule }) => rule);
    return { version: 1, outcome, rules, note: note.join("\n"), error: declined?.error, text };
  }

  private judgedAgain(step: Step, isSuspect: boolean): RepairRecord | undefined {
    return step.call.message === ON_SERVER ? undefined : this.declined.recordOf(step, isSuspect);
  }

  private refusalOf({ call, result }: Step): ReturnType<Recall> {
    const mark = markIn(call.toolName) ?? markIn(inputText(call)) ?? markIn(result?.text ?? "");
    return mark === undefined ? undefined : this.store.get("mark", mark);
  }

  /** `sameId` has the facts of every call with this id. If the server chose it, exactly one set of them must fit. */
  private knownCall(call: PastCall, sameId: readonly CallFacts[]): KnownCall | undefined {
    // Most calls are clean, and cost no digest of the history.
    if (sameId.length <= MAX_RIVALS && !sameId.some(({ outcome }) => outcome)) return undefined;
    const own = this.store.get("ownId", call.id);
    // With a rival, the model has copied our id for a later call, and the id no longer says which is meant.
    if (own && sameId.length === 1) return own;
    const [facts, rival] = call.message === ON_SERVER ? sameId : this.factsInPlaceOf(call);
    return facts && !rival ? { facts } : undefined;
  }

  private factsInPlaceOf(call: PastCall): CallFacts[] {
    const steps = this.conversation.request.steps?.() ?? [];
    this.ranks ??= new Map(steps.map(({ call: one }) => [one, this.nextRank(responseOf(one), one.id)]));
    const rivals = this.store.get("place", this.place(responseOf(call), call.id, this.ranks.get(call) ?? 0)) ?? [];
    return rivals.length > MAX_RIVALS ? [] : factsThatFit(rivals, call);
  }

  private addRival(shelf: "id" | "place", key: string, facts: CallFacts): void {
    const rivals = this.store.get(shelf, key) ?? [];
    const isKnown = rivals.some((rival) => JSON.stringify(rival) === JSON.stringify(facts));
    if (!isKnown && rivals.length <= MAX_RIVALS) this.store.set(shelf, key, [...rivals, facts]);
  }

  /** How many calls of the same response had this id before. Some servers give them all one. */
  private nextRank(message: number, id: string, choice = 0): number {
    const key = `${message} ${choice} ${id}`;
    const count = this.counts.get(key) ?? 0;
    this.counts.set(key, count + 1);
    return count;
  }

  /** The arguments are no part of it. If they were, a note would tell anybody that they had guessed another's values. */
  private place(message: number, id: string, rank: number): string {
    return `${this.digestBefore(message)} ${rank} ${id}`;
  }
}

function ifShort(text: string | undefined): string | undefined {
  return text && text.length > MAX_KEPT_LENGTH ? undefined : text;
}
