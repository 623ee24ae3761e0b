import type { CallEnd } from "../../driver/parts.js";
import { isRecord, parseStrict } from "../../json/value.js";
import { randomId } from "../../request/ids.js";
import { choiceIn } from "./codec.js";

interface WireCall {
  readonly id: string;
  readonly toolName: string;
  /** The arguments of a call that has come in one chunk and doesn't parse. */
  unread: string | undefined;
  /** The id under which the provider package has started it. */
  startedAs?: string;
}

/**
 * OpenRouter's provider package says nothing of a call that comes in one chunk and doesn't parse, until the stream
 * ends. Then it gives `{}` for its arguments, or drops it under the reason `stop`. Only the raw chunks have its text.
 */
export class UnreadCalls {
  private readonly calls = new Map<unknown, WireCall>();
  private lastIndex: unknown;

  read(chunk: unknown): void {
    const { delta } = choiceIn(chunk);
    const pieces = isRecord(delta) ? delta.tool_calls : undefined;
    if (Array.isArray(pieces)) for (const piece of pieces.filter(isRecord)) this.readPiece(piece);
  }

  /** The package may have replaced the id. It starts the calls that it has read before those that it hasn't. */
  start(id: string, toolName: string): void {
    const waiting = [...this.calls.values()].filter((call) => !call.startedAs && call.toolName === toolName);
    const call =
      waiting.find(({ unread }) => unread === undefined) ?? waiting.find((one) => one.id === id) ?? waiting[0];
    if (call) call.startedAs = id;
  }

  /** What the model wrote, for a call whose only delta is the package's `{}`. */
  argumentsOf(id: string): string | undefined {
    for (const { startedAs, unread } of this.calls.values()) if (startedAs === id && unread?.trim()) return unread;
    return undefined;
  }

  dropped(): CallEnd[] {
    return [...this.calls.values()].flatMap(({ toolName, unread, startedAs }) => {
      const id = randomId(9);
      const isDropped = !startedAs && unread !== undefined;
      return isDropped ? { type: "call", block: id, id, toolName, input: unread, isChanged: true } : [];
    });
  }

  private readPiece({ index = this.lastIndex, id, function: given }: Record<string, unknown>): void {
    const { name, arguments: input } = isRecord(given) ? given : ({} as Record<string, unknown>);
    const known = this.calls.get(index);
    this.lastIndex = index;
    const text = typeof input === "string" ? input : "";
    if (known) known.unread = undefined;
    else if (typeof name === "string")
      this.calls.set(index, {
        id: String(id),
        toolName: name,
        unread: parseStrict(text) === undefined ? text : undefined,
      });
  }
}
