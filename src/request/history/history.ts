import { type HostFields, joinContents } from "./content.js";
import { type Edits, type MessageEdits, type PastCall, type PastItem, type Step, stepsIn } from "./past.js";

/** Who speaks in a message. `results` is one that holds tools' results and nothing else. */
export type Speaker = "system" | "user" | "assistant" | "results";

/** What some servers demand of every past reply. */
export type Demanded = "reasoning" | "signature" | "content";

/** How one host writes its messages. Each has its text under `content`. */
export interface HistoryFormat {
  /** Its name for a part of a user's message that is text. Default: `text`. */
  readonly textType?: string;
  read(messages: readonly unknown[]): PastItem[];
  /** Nothing comes back for any other kind of item. */
  speakerOf(message: unknown): Speaker | undefined;
  /** A message with its edits made. It becomes two when only some of its results become text. */
  edit(message: HostFields, edits: MessageEdits): HostFields[];
  say(speaker: Exclude<Speaker, "results">, text: string): HostFields;
  /** An error result for a call, which stands in `message`. Absent on a host that leaves no call without a result. */
  answer?(call: PastCall, text: string, message: unknown): HostFields;
  /** Gives each past reply a blank or a placeholder for what it lacks. It returns the same list if none lacks it. */
  supply?(messages: readonly unknown[], demanded: Demanded): readonly unknown[];
  /** For a format in which results and the user's words share a message: the results, and then the words. */
  separate?(message: unknown): unknown[];
}

/** The messages of a request. A change gives a new history, and leaves the messages that it doesn't touch as they are. */
export class History {
  private knownItems: PastItem[] | undefined;
  private knownSteps: Step[] | undefined;

  constructor(
    readonly format: HistoryFormat,
    readonly messages: readonly unknown[],
  ) {}

  get items(): readonly PastItem[] {
    this.knownItems ??= this.format.read(this.messages);
    return this.knownItems;
  }

  get steps(): readonly Step[] {
    this.knownSteps ??= stepsIn(this.items);
    return this.knownSteps;
  }

  speakerAt(at: number): Speaker | undefined {
    return at < 0 ? undefined : this.format.speakerOf(this.messages[at]);
  }

  with(messages: readonly unknown[]): History {
    return messages === this.messages ? this : new History(this.format, messages);
  }

  /** `inserted` holds new messages, by the message that they follow. */
  edited(edits: Edits, inserted: ReadonlyMap<number, readonly HostFields[]> = new Map()): History {
    if (edits.size === 0 && inserted.size === 0) return this;
    const list = new MessageList(this.format);
    for (const [at, message] of this.messages.entries()) {
      const inMessage = edits.get(at);
      if (inMessage) list.addEdited(message as HostFields, inMessage);
      else list.add(message, false);
      for (const one of inserted.get(at) ?? []) list.add(one, true);
    }
    return this.with(list.finish());
  }

  /** The same words, with no two messages in a row from the user or from the assistant. */
  alternating(): History {
    const list = new MessageList(this.format);
    for (const message of this.messages) list.add(message, true);
    return this.with(list.finish());
  }
}

/** Collects messages. One that we wrote joins a neighbour of its role, since many chat templates need roles to alternate. */
class MessageList {
  private readonly messages: unknown[] = [];
  private readonly waiting: unknown[] = [];
  private isLastOurs = false;

  constructor(private readonly format: HistoryFormat) {}

  add(message: unknown, isOurs: boolean): void {
    if (this.waiting.length > 0 && this.format.speakerOf(message) !== "results") this.addWaiting();
    const [last, next] = [this.messages.at(-1), message] as (HostFields | undefined)[];
    const joins = (isOurs || this.isLastOurs) && last && next && canJoin(last, next);
    this.isLastOurs = isOurs;
    if (!joins) this.messages.push(message);
    else {
      const gap = last.role === "assistant" ? "\n" : "\n\n";
      const content = joinContents(last.content, next.content, gap, this.format.textType);
      this.messages[this.messages.length - 1] = { ...last, ...next, content };
    }
  }

  addEdited(message: HostFields, edits: MessageEdits): void {
    const { format } = this;
    const isOurs = [...edits.values()].some(({ asText }) => asText !== undefined);
    const wasResults = isOurs && format.speakerOf(message) === "results";
    for (const one of format.edit(message, edits)) {
      // Servers take nothing between the results of one response, so one that became text waits for the rest.
      if (wasResults && format.speakerOf(one) === "user") this.waiting.push(one);
      else this.add(one, isOurs);
    }
  }

  finish(): unknown[] {
    this.addWaiting();
    return this.messages;
  }

  private addWaiting(): void {
    for (const message of this.waiting.splice(0)) this.add(message, true);
  }
}

function canJoin({ role, tool_calls: calls }: HostFields, next: HostFields): boolean {
  return role === next.role && (role === "user" || role === "assistant") && !calls;
}
