import { isRecord } from "../../json/value.js";
import type { Turn } from "../../pipeline/old/turn.js";
import { type SseEvent, writeEvent } from "../http/sse.js";
import { ChoiceStream, type Output } from "./choice-stream.js";
import type { Exchange } from "./exchange.js";
import { type Fields, listOf, phantomError, readFields, sumUsage, type WireCall, writeFields } from "./wire.js";

interface FirstAttempt {
  readonly turn: Turn<WireCall>;
  readonly head: Fields;
  readonly usage: unknown;
}

/** Rewrites the events of one streamed response. Each method returns the text to send. */
export class ChunkStream {
  /** The server has said that the response is over. */
  isDone = false;
  private readonly choices = new Map<unknown, ChoiceStream>();
  /** The fields that every chunk repeats, for the chunks that we add. */
  private head: Fields;
  private usage: unknown;
  private isPassing = false;

  constructor(
    private readonly exchange: Exchange,
    private readonly first?: FirstAttempt,
  ) {
    this.head = first?.head ?? {};
  }

  /** The choice that claimed a call and had none. Nothing after its finish reason is sent. */
  get phantom(): ChoiceStream | undefined {
    const [only] = this.choices.values();
    return this.choices.size === 1 && only?.ending?.phantom ? only : undefined;
  }

  push(event: SseEvent): string {
    if (this.isPassing) return event.raw;
    return this.guarded(() => this.rewrite(event), event.raw);
  }

  /** The source ended or broke. */
  end(): string {
    return this.isPassing ? "" : this.guarded(() => this.interrupt("cut"), "");
  }

  retry(phantom: ChoiceStream): ChunkStream {
    return new ChunkStream(this.exchange, { turn: phantom.turn, head: this.head, usage: this.usage });
  }

  /** Ends the response with an error event, after the usage that was held back. */
  fail(error = phantomError(this.phantom?.ending?.phantom === "retryable-error")): string {
    const usage =
      this.usage || this.first?.usage ? this.write({ ...this.head, choices: [], usage: this.usage ?? {} }) : "";
    return usage + writeEvent(writeFields(error)) + writeEvent("[DONE]");
  }

  private guarded(rewrite: () => string, unchanged: string): string {
    try {
      const text = rewrite();
      return this.exchange.settings.observe ? unchanged : text;
    } catch (error) {
      this.exchange.fault(error);
      this.isPassing = true;
      if (this.exchange.settings.observe) return unchanged;
      return [...this.choices.values()].map((choice) => this.writeAll(choice.abandon())).join("") + unchanged;
    }
  }

  private rewrite(event: SseEvent): string {
    const chunk = readFields(event.data);
    this.isDone ||= event.data.trim() === "[DONE]";
    if (isRecord(chunk?.usage)) this.usage = chunk.usage;
    if (this.phantom) return "";
    if (this.isDone) return this.interrupt("other") + event.raw;
    // Clients stop reading at an error, so what was held goes first.
    if (chunk?.error) return this.interrupt("cut") + event.raw;
    if (!chunk || (!Array.isArray(chunk.choices) && !chunk.usage)) return event.raw;

    const { choices, usage, ...head } = chunk;
    const given = listOf(choices);
    if (given.length > 0 && !this.head.id)
      this.head = Object.fromEntries(Object.entries(head).filter(([key]) => isUsual(key)));
    const hasMore = isRecord(usage) || Object.keys(head).some((key) => head[key] !== null && !isUsual(key));
    const raw = given.length === 1 && !this.first && !hasMore ? event.raw : undefined;
    const outputs = given.flatMap((choice) => (isRecord(choice) ? this.choice(choice).push(choice, raw) : []));
    if (this.phantom) return this.writeAll(outputs);
    const earlier = outputs.slice(0, Math.max(0, outputs.length - given.length));
    if (given.every((choice, at) => outputs[earlier.length + at] === choice))
      return this.writeAll(earlier) + (this.first ? this.write(chunk, event) : event.raw);

    // The chunk's other fields stay with the last thing that it became.
    const last = isRecord(outputs.at(-1)) ? outputs.splice(-1) : [];
    return this.writeAll(outputs) + (last.length > 0 || hasMore ? this.write({ ...chunk, choices: last }, event) : "");
  }

  private choice({ index = 0 }: Fields): ChoiceStream {
    const { exchange, first } = this;
    const choice =
      this.choices.get(index) ?? new ChoiceStream(index, first?.turn.retry() ?? exchange.newTurn(), exchange, !!first);
    this.choices.set(index, choice);
    return choice;
  }

  private interrupt(finish: "cut" | "other"): string {
    const held = [...this.choices.values()].map((choice) => this.writeAll(choice.interrupt(finish))).join("");
    if (!this.first?.usage || this.usage || this.phantom) return held;
    this.usage = {};
    return held + this.write({ ...this.head, choices: [], usage: this.usage });
  }

  private writeAll(outputs: readonly Output[]): string {
    return outputs
      .map((one) => (typeof one === "string" ? one : this.write({ ...this.head, choices: [one] })))
      .join("");
  }

  /** To the client, a retry is more of the same response. */
  private write(chunk: Fields, replaced?: SseEvent): string {
    const usage = this.first && chunk.usage && sumUsage(this.first.usage, chunk.usage);
    return writeEvent(writeFields({ ...chunk, ...this.first?.head, ...(usage ? { usage } : {}) }), replaced);
  }
}

/** Whether a field of a chunk is one that servers repeat, so that dropping the chunk loses nothing. */
function isUsual(key: string): boolean {
  return /^(?:id|object|created|model|provider|system_fingerprint|service_tier|obfuscation)$/.test(key);
}
