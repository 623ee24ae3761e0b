import type { CallDelta, CallStart, FinishPart, Part } from "../../driver/parts.js";
import { type Fields, fieldsOf, listOf, readFields, writeFields } from "../http/fields.js";
import { type SseEvent, writeEvent } from "../http/sse.js";
import { type EventEncoder, errorBodyOf, type Frame } from "../http/wire.js";
import { withCall, withSignature } from "./calls.js";
import { ChatDecoder, type ChatFrame } from "./decoder.js";
import { errorBody, newHead, withFinish } from "./shapes.js";
import { StreamedCall } from "./streamed-calls.js";

const DONE = writeEvent("[DONE]");

/** What the client has had of one call. */
interface SentCall {
  readonly index: number;
  fields: Fields;
}

export class ChatEncoder implements EventEncoder {
  /** The fields that the first response's chunks repeat, such as its id. A second response goes out under them too. */
  private head: ChatFrame["head"] = {};
  private readonly calls = new Map<unknown, SentCall>();
  private readonly nextIndex = new Map<number | undefined, number>();
  private readonly hasRole = new Set<number | undefined>();
  private isOver = false;

  constructor(private readonly request: Fields) {}

  decoder(): ChatDecoder {
    return new ChatDecoder(this.head.fields ? {} : this.head);
  }

  forward(given: Frame, parts: readonly Part[]): string | undefined {
    const frame = given as Partial<ChatFrame> & Frame;
    if (this.isOver) return "";
    if (!frame.head?.fields) return frame.raw;
    if (frame.head !== this.head || !parts.every(this.isInPlace)) return undefined;
    if (frame.hasRole) for (const { choice } of parts) this.hasRole.add(choice);
    return frame.raw;
  }

  encode(parts: readonly Part[]): string {
    let text = "";
    for (let at = 0; at < parts.length && !this.isOver; at++) {
      const part = parts[at] as Part;
      const companion = companionOf(part, parts[at + 1]);
      text += this.part(part, companion?.text);
      if (companion) at++;
    }
    return text;
  }

  /** A call keeps its bytes only if it keeps its index and its id. */
  private readonly isInPlace = (part: Part): boolean => {
    if (part.type !== "call-start" && part.type !== "call-delta") return true;
    const { first, fields } = part.block as StreamedCall;
    const hasNewId = !first.id && (first.id === "" || (part.type === "call-start" && part.id !== ""));
    return this.sentCall(part, first).index === first.index && !(hasNewId && fields.id);
  };

  private sentCall({ block, choice }: CallStart | CallDelta, fields: Fields): SentCall {
    let sent = this.calls.get(block);
    if (!sent) {
      // Calls that share an index, or have none, would be joined into one by the client.
      const own = block instanceof StreamedCall && typeof block.first.index === "number" ? block.first.index : 0;
      sent = { index: Math.max(own, this.nextIndex.get(choice) ?? 0), fields };
      this.nextIndex.set(choice, sent.index + 1);
      this.calls.set(block, sent);
    }
    return sent;
  }

  /** `more` is the text of the part after it, when the two make one chunk. */
  private part(part: Part, more: string | undefined): string {
    if (part.type === "finish") return this.finish(part);
    if (part.type === "text") return this.delta(part.choice, { content: part.text });
    if (part.type === "other" && part.thought) return this.delta(part.choice, { reasoning_content: part.thought });
    if (isRest(part)) return part.frame ? this.rest(part.frame as ChatFrame, part.choice, more) : "";
    if (part.type !== "call-start" && part.type !== "call-delta") return "";
    const { block, choice } = part;
    const { index } = this.sentCall(part, {});
    const foreign = block instanceof StreamedCall ? block.pieces.get(part) : undefined;
    const piece = foreign ?? (part.type === "call-start" ? this.start(part, more) : this.more(part));
    return this.delta(choice, { tool_calls: [{ ...piece, index }] });
  }

  private start(part: CallStart, input = ""): Fields {
    const { block, id, toolName, isChanged, signature } = part;
    const native = block instanceof StreamedCall ? block : undefined;
    const name = native && !isChanged ? native.toolName : toolName;
    const fields = withSignature(
      withCall({ id, type: "function", ...native?.fields }, { toolName: name, input }),
      signature,
    );
    this.sentCall(part, fields).fields = fields;
    return fields;
  }

  /** A provider's own fields may have come after the start. Some clients join every string field, so none is sent twice. */
  private more(part: CallDelta): Fields {
    const sent = this.sentCall(part, {});
    const all = part.block instanceof StreamedCall ? part.block.fields : {};
    const late = (fields: unknown, had: unknown): Fields =>
      Object.fromEntries(Object.entries(fieldsOf(fields)).filter(([key]) => !Object.hasOwn(fieldsOf(had), key)));
    const piece = {
      ...late(all, sent.fields),
      function: { ...late(all.function, sent.fields.function), arguments: part.text },
    };
    sent.fields = all;
    return piece;
  }

  /** A chunk without its text, calls and finish reason, which the driver has dealt with. */
  private rest({ event, raw }: ChatFrame, choice: number | undefined, content: string | undefined): string {
    const chunk = event && readFields(event.data);
    const given = choiceIn(chunk, choice);
    if (!chunk || !given) return chunk?.choices ? this.write(chunk, event) : raw;
    const { tool_calls: _calls, role: _role, ...delta }: Record<string, unknown> = fieldsOf(given.delta);
    const others = listOf(delta.content).filter((item) => fieldsOf(item).type !== "text");
    if (others.length > 0)
      delta.content = content === undefined ? others : [...others, { type: "text", text: content }];
    else if (delta.content || content !== undefined) delta.content = content ?? "";
    const { usage: _usage, ...fields } = chunk;
    return this.write(
      { ...fields, choices: [{ ...given, delta: this.withRole(choice, delta), finish_reason: null }] },
      event,
    );
  }

  private finish(part: FinishPart): string {
    const frame = part.frame as ChatFrame | undefined;
    const chunk = frame && readFields(frame.event.data);
    const given = choiceIn(chunk, part.choice);
    const error = errorBodyOf(part, { errorBody });
    if (!error && frame && chunk && given && !chunk.error) return this.ownFinish(part, frame, chunk, given);
    if (!part.isChanged) return frame?.raw ?? "";

    const usage = part.usage === undefined ? "" : this.write({ ...this.headFields(), choices: [], usage: part.usage });
    this.isOver = true;
    if (error) return usage + writeEvent(writeFields(error)) + DONE;
    if (!part.becomes) return usage + (frame?.raw ?? "");
    return this.write({ ...this.headFields(), choices: [withFinish({ index: 0, delta: {} }, part)] }) + usage + DONE;
  }

  /** The server's own last chunks, with the reason and the usage that the driver gave. */
  private ownFinish(part: FinishPart, { event, tail = [] }: ChatFrame, chunk: Fields, given: Fields): string {
    const { usage, choice } = part;
    const reasons = Object.fromEntries(Object.entries(given).filter(([key]) => key.endsWith("finish_reason")));
    const last = withFinish({ index: choice ?? 0, delta: this.withRole(choice, {}), ...reasons }, part);
    const isCountedLater = tail.some((later) => readFields(later.data)?.usage);
    const own = this.write(
      { ...chunk, choices: [last], ...(!isCountedLater && usage !== undefined && { usage }) },
      event,
    );
    return own + tail.map((later) => (part.isChanged ? this.tailEvent(later, part) : later.raw)).join("");
  }

  private tailEvent(event: SseEvent, part: FinishPart): string {
    const chunk = readFields(event.data);
    if (!chunk) return event.raw;
    const choices = listOf(chunk.choices)
      .map(fieldsOf)
      .map((one) => (one.finish_reason ? withFinish(one, part) : one));
    return this.write({ ...chunk, choices, ...(Boolean(chunk.usage) && { usage: part.usage }) }, event);
  }

  private delta(choice: number | undefined, delta: Fields): string {
    return this.write({
      ...this.headFields(),
      choices: [{ index: choice ?? 0, delta: this.withRole(choice, delta), finish_reason: null }],
    });
  }

  private withRole(choice: number | undefined, delta: Fields): Fields {
    if (!this.head.hasRole || this.hasRole.has(choice)) return delta;
    this.hasRole.add(choice);
    return { ...delta, role: "assistant" };
  }

  private headFields(): Fields {
    if (!this.head.fields) this.head = { fields: newHead("chat.completion.chunk", this.request), hasRole: true };
    return this.head.fields ?? {};
  }

  private write(chunk: Fields, replaced?: SseEvent): string {
    const { id = chunk.id } = this.head.fields ?? {};
    return writeEvent(writeFields(id === undefined ? chunk : { ...chunk, id }), replaced);
  }
}

function choiceIn(chunk: Fields | undefined, choice: number | undefined): Fields | undefined {
  return listOf(chunk?.choices)
    .map(fieldsOf)
    .find(({ index }) => (index || undefined) === choice);
}

/** Whether a part stands for the rest of its chunk: everything that is neither text nor a call. */
function isRest({ type }: Part): boolean {
  return type === "other" || type === "reasoning" || type === "refusal";
}

/** The part after this one, if the two go out as one chunk. */
function companionOf(part: Part, next: Part | undefined): { readonly text: string } | undefined {
  if (next?.type === "text") return isRest(part) && part.frame && next.frame === part.frame ? next : undefined;
  return part.type === "call-start" && next?.type === "call-delta" && next.block === part.block ? next : undefined;
}
