import type { Part } from "../../driver/parts.js";
import type { StreamDecoder } from "../../driver/relay/stream.js";
import { decodeCall, decodeFinish, failureIn, isContent, refusesIn, serverNameIn } from "./codec.js";
import { type Origin, origins } from "./origins.js";
import type { Model, StreamPart } from "./shapes.js";
import { UnreadCalls } from "./unread-calls.js";

/** Reads the stream of one response. `wantsRaw` says whether the user asked for raw chunks, or only we did. */
export class SdkStreamDecoder implements StreamDecoder<StreamPart> {
  private hasFinished = false;
  private hasServerName = false;
  /** What the raw chunks have said about a failure. */
  private said: unknown;
  private readonly unread: UnreadCalls | undefined;

  constructor(
    model: Model,
    private readonly origin: Origin,
    private readonly wantsRaw: boolean,
  ) {
    if (model.provider.startsWith("openrouter")) this.unread = new UnreadCalls();
  }

  push(frame: StreamPart): Part[] {
    const part = decode(frame, this.said);
    if (frame.type === "raw") return [...(this.wantsRaw ? [part] : []), ...this.readRaw(frame.rawValue)];
    if (frame.type === "tool-call") origins.set(frame, this.origin);
    this.hasFinished ||= frame.type === "finish";
    return this.unread ? withUnread(part, this.unread) : [part];
  }

  end(): Part[] {
    return this.hasFinished ? [] : [{ type: "finish", reason: "" }];
  }

  /** Returns what the driver must know of a chunk, in parts that have no frame and so never go out. */
  private readRaw(chunk: unknown): Part[] {
    this.said = failureIn(chunk) ?? this.said;
    this.unread?.read(chunk);
    const serverName = this.hasServerName ? undefined : serverNameIn(chunk);
    this.hasServerName ||= serverName !== undefined;
    if (refusesIn(chunk)) return [{ type: "refusal", serverName }];
    return serverName ? [{ type: "other", serverName }] : [];
  }
}

function withUnread(part: Part, unread: UnreadCalls): Part[] {
  if (part.type === "call-start") unread.start(part.id, part.toolName);
  if (part.type === "finish" && part.reason === "stop") return [...unread.dropped(), part];
  if (part.type !== "call-delta" || part.text !== "{}") return [part];
  const text = unread.argumentsOf(part.block as string);
  return [text === undefined ? part : { type: "call-delta", block: part.block, text, isChanged: true }];
}

function decode(frame: StreamPart, said: unknown): Part {
  switch (frame.type) {
    case "text-delta":
      return {
        type: "text",
        block: frame.id,
        text: frame.delta,
        isSigned: frame.providerMetadata !== undefined,
        frame,
      };
    case "text-start":
    case "text-end":
      return { type: frame.type, block: frame.id, isSigned: frame.providerMetadata !== undefined, frame };
    case "reasoning-delta":
      return { type: "reasoning", text: frame.delta, frame };
    case "tool-input-start": {
      const { id, toolName, providerExecuted: isForeign = false } = frame;
      return { type: "call-start", block: id, id, toolName, isForeign, frame };
    }
    case "tool-input-delta":
      return { type: "call-delta", block: frame.id, text: frame.delta, frame };
    case "tool-call":
      return decodeCall(frame);
    case "error":
      return { type: "failure", failure: { error: frame.error, detail: said }, frame };
    case "finish":
      return decodeFinish(frame, said);
    case "response-metadata":
      return { type: "other", responseId: frame.id, frame };
    default:
      return { type: "other", isContent: isContent(frame), frame };
  }
}
