import type { FinishPart, Part } from "../../driver/parts.js";
import { isRecord } from "../../json/value.js";
import { DELTAS_PER_PATTERN, deltaPattern } from "../http/delta-pattern.js";
import { type Fields, fieldsOf, listOf, parseFields, stringOf, textOf } from "../http/fields.js";
import type { SseEvent } from "../http/sse.js";
import type { EventDecoder, Frame } from "../http/wire.js";
import { decodeFinish, hasMedia, reasoningIn } from "./shapes.js";
import { StreamedCalls } from "./streamed-calls.js";

export interface ChatFrame extends Frame {
  raw: string;
  readonly event: SseEvent;
  /** The fields that every chunk of the response repeats, such as its id. All of its frames share this object. */
  readonly head: { fields?: Fields; hasRole?: boolean };
  hasRole?: boolean;
  /** The events after a finish reason: the usage, and the end of the stream. */
  tail?: SseEvent[];
}

/** Fields of a chunk that servers repeat, so that dropping a chunk loses nothing. */
const USUAL = new Set([
  "id",
  "object",
  "created",
  "model",
  "provider",
  "system_fingerprint",
  "service_tier",
  "obfuscation",
]);
const READ_IN_CHUNK = new Set([...USUAL, "choices", "usage"]);
const READ_IN_CHOICE = new Set(["index", "delta", "finish_reason", "native_finish_reason"]);
const READ_IN_DELTA = new Set(["content", "tool_calls", "role"]);
const MAX_TAIL = 32;
const ONLY_TEXT = "text";

interface ChoiceInFrame {
  readonly frame: ChatFrame;
  readonly choice: number | undefined;
}

/** A finish reason waits for the usage that follows it, since the driver needs both. */
interface Finishing extends ChoiceInFrame {
  readonly parts: Part[];
  readonly fields: Fields;
}

export class ChatDecoder implements EventDecoder {
  private readonly calls = new Map<number | undefined, StreamedCalls>();
  private readonly finished = new Set<number | undefined>();
  private finishing: Finishing | undefined;
  private usage: unknown;
  private isOver = false;
  /** How many chunks of nothing but text have been parsed since any other, and the pattern of one of them. */
  private deltas = 0;
  private pattern: RegExp | undefined;

  constructor(private readonly head: ChatFrame["head"]) {}

  push(event: SseEvent): readonly Part[] {
    const frame: ChatFrame = { raw: event.raw, event, head: this.head };
    if (this.isOver) return [{ type: "other", frame }];
    const text = this.pattern?.exec(event.data)?.groups?.text;
    if (text) return [{ type: "text", block: ONLY_TEXT, text, frame, choice: undefined }];
    const chunk = parseFields(event.data);
    const parts = this.decode(chunk, frame);
    if (!isOnlyText(chunk, parts, frame)) [this.pattern, this.deltas] = [undefined, 0];
    else if (++this.deltas % DELTAS_PER_PATTERN === 0) this.pattern = deltaPattern(event.data, "content");
    return parts;
  }

  private decode(chunk: Fields | undefined, frame: ChatFrame): Part[] {
    const { event } = frame;
    if (chunk?.usage) this.usage = chunk.usage;
    // Clients stop reading at an error, so it ends the response.
    if (chunk ? chunk.error : event.data.trim() === "[DONE]") return this.close(frame, chunk);
    const choices = listOf(chunk?.choices);
    if (!this.finishing) return this.decodeChunk(chunk ?? {}, choices, frame);
    const { tail = [] } = this.finishing.frame;
    if (tail.length < MAX_TAIL && !choices.some(saysMore)) return this.addToTail(event);
    return [...this.finish(this.finishing, true), ...this.decodeChunk(chunk ?? {}, choices, frame)];
  }

  end(): readonly Part[] {
    return this.isOver ? [] : this.close(undefined, undefined);
  }

  private decodeChunk(chunk: Fields, choices: readonly unknown[], frame: ChatFrame): Part[] {
    const parts: Part[] = [];
    const isFirst = !this.head.fields && choices.length > 0;
    if (isFirst) this.head.fields = Object.fromEntries(Object.entries(chunk).filter(([key]) => USUAL.has(key)));
    const hasMore = hasUnread(chunk, READ_IN_CHUNK);
    for (const fields of choices) if (isRecord(fields)) this.decodeChoice(fields, hasMore, frame, parts);
    if (parts.length === 0 && !this.finishing) parts.push({ type: "other", frame });
    if (isFirst && parts[0])
      parts[0] = { ...parts[0], responseId: stringOf(chunk.id), serverName: stringOf(chunk.system_fingerprint) };
    return this.finishing ? [] : linked(parts, frame);
  }

  private decodeChoice(fields: Fields, hasMore: boolean, frame: ChatFrame, parts: Part[]): void {
    const choice = typeof fields.index === "number" && fields.index > 0 ? fields.index : undefined;
    if (this.finished.has(choice)) return;
    if (this.finishing) parts.push(...this.lastParts(this.finishing, true));
    this.decodeDelta(fieldsOf(fields.delta), hasMore || hasUnread(fields, READ_IN_CHOICE), { frame, choice }, parts);
    this.finishing = fields.finish_reason ? { frame, parts, fields, choice } : undefined;
  }

  private decodeDelta(delta: Fields, hasMore: boolean, { frame, choice }: ChoiceInFrame, parts: Part[]): void {
    let calls = this.calls.get(choice);
    if (!calls) {
      calls = new StreamedCalls(choice);
      this.calls.set(choice, calls);
    }
    const text = textOf(delta.content);
    const pieces = listOf(delta.tool_calls);
    if (delta.role) frame.hasRole = this.head.hasRole = true;
    const isOnlyRole = Boolean(delta.role) && pieces.length === 0 && text === "";
    if (hasMore || isOnlyRole || hasUnread(delta, READ_IN_DELTA) || Array.isArray(delta.content))
      parts.push(restOf(delta, { frame, choice }));
    if (text !== "") parts.push({ type: "text", block: ONLY_TEXT, text, frame, choice });
    if (delta.function_call)
      parts.push({ type: "call", block: {}, id: "", toolName: "", input: "", isForeign: true, choice });
    for (const piece of pieces) if (isRecord(piece)) calls.decode(piece, frame, parts);
  }

  private addToTail(event: SseEvent): Part[] {
    const { frame } = this.finishing as Finishing;
    frame.tail = [...(frame.tail ?? []), event];
    frame.raw += event.raw;
    return [];
  }

  /** The stream has said that it is over, has given an error, or has stopped. */
  private close(frame: ChatFrame | undefined, error: Fields | undefined): Part[] {
    this.isOver = true;
    const failure = error && { error };
    const { finishing } = this;
    const isAlone = this.calls.size <= 1;
    if (finishing && frame && !failure) this.addToTail(frame.event);
    const parts = finishing ? this.endFinishing(finishing, failure !== undefined, !isAlone) : [];
    const last = finishing && !failure ? undefined : frame;
    const unfinished = [...(this.calls.size > 0 ? this.calls.keys() : [undefined])].filter(
      (choice) => !this.finished.has(choice),
    );
    const isOwnFrame = isAlone && unfinished.length === 1;
    const broken = unfinished.map((choice): Part => {
      return {
        ...decodeFinish({}, this.usage),
        choice,
        hasSiblings: !isAlone,
        isUnstated: frame !== undefined && !failure,
        ...(isOwnFrame && { frame: last, failure }),
      };
    });
    if (isAlone && (isOwnFrame || !last)) return [...parts, ...broken];
    return [...broken, ...parts, ...(last ? [{ type: "other", frame: last } as const] : [])];
  }

  /** An error after a finish reason overrules it, so its chunk can't go out as it came. */
  private endFinishing(finishing: Finishing, isOverruled: boolean, hasSiblings: boolean): Part[] {
    if (!isOverruled) return this.finish(finishing, hasSiblings);
    return finishing.parts.map((part) => ({ ...part, isChanged: true }));
  }

  private finish(finishing: Finishing, hasSiblings: boolean): Part[] {
    this.finishing = undefined;
    return linked([...finishing.parts, ...this.lastParts(finishing, hasSiblings)], finishing.frame);
  }

  private lastParts({ frame, fields, choice }: Finishing, hasSiblings: boolean): Part[] {
    this.finished.add(choice);
    const finish: FinishPart = { ...decodeFinish(fields, this.usage), frame, choice, hasSiblings };
    return [...(this.calls.get(choice)?.end() ?? []), finish];
  }
}

/** One part for everything in a chunk that is neither text nor a call, such as its role or its reasoning. */
function restOf(delta: Fields, origin: ChoiceInFrame): Part {
  const text = reasoningIn(delta);
  if (text !== "") return { type: "reasoning", text, ...origin };
  return { type: delta.refusal ? "refusal" : "other", isContent: hasMedia(delta), ...origin };
}

function linked(parts: Part[], frame: ChatFrame): Part[] {
  if (parts.length > 1) frame.parts = parts.filter((part) => part.frame === frame);
  return parts;
}

/** Whether a chunk gave text for the first choice, and told the decoder nothing else. */
function isOnlyText(chunk: Fields | undefined, parts: readonly Part[], frame: ChatFrame): boolean {
  const [part] = parts;
  const choices = listOf(chunk?.choices);
  if (parts.length !== 1 || part?.type !== "text" || part.choice !== undefined || choices.length !== 1) return false;
  return !chunk?.usage && !frame.hasRole && listOf(fieldsOf(fieldsOf(choices[0]).delta).tool_calls).length === 0;
}

function hasUnread(fields: Fields, read: ReadonlySet<string>): boolean {
  for (const key in fields) if (!read.has(key) && (fields[key] ?? "") !== "") return true;
  return false;
}

function saysMore(choice: unknown): boolean {
  const { index, delta } = fieldsOf(choice);
  return Boolean(index) || textOf(fieldsOf(delta).content) !== "" || listOf(fieldsOf(delta).tool_calls).length > 0;
}
