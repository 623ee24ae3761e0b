import type { Finish } from "../../pipeline/request.js";
import type { Ending, Turn } from "../../pipeline/turn.js";
import { addUsage } from "../../pipeline/usage.js";
import { origins } from "./origins.js";
import { phantomError } from "./phantom-error.js";
import {
  type CallPart,
  type Finished,
  finishOf,
  isClientCall,
  type StreamPart,
  toCallPart,
  withFinish,
} from "./shapes.js";
import { TextBlocks } from "./text-blocks.js";

type FinishPart = Finished & { readonly type: "finish" };

/** Rewrites the parts of one streamed response. Any part that it doesn't know goes straight through. */
export class StreamParts {
  /** Set when the response was a phantom call, and is to be asked for again. */
  phantom: { readonly finish: FinishPart; readonly warnings: readonly string[] } | undefined;
  private readonly text: TextBlocks;
  private readonly unannounced = new Set<string>();
  private hasEnded = false;

  constructor(
    private readonly turn: Turn<CallPart>,
    private readonly emit: (part: StreamPart) => void,
    private readonly warn: (messages: readonly string[]) => void,
    private readonly firstAttempt?: StreamParts["phantom"],
  ) {
    this.text = new TextBlocks(turn, emit);
  }

  push(part: StreamPart): void {
    const forwarded = this.hasEnded && part.type !== "text-end" ? part : this.rewrite(part);
    if (forwarded) this.emit(forwarded);
  }

  /** The source ended or broke before its finish part. */
  interrupt(): void {
    if (this.hasEnded) return;
    this.text.release(this.turn.fail());
    this.end("cut");
  }

  retry(): StreamParts {
    return new StreamParts(this.turn.retry(), this.emit, this.warn, this.phantom);
  }

  private rewrite(part: StreamPart): StreamPart | undefined {
    const { turn } = this;
    switch (part.type) {
      case "text-start":
      case "text-delta":
      case "text-end":
        if (turn.changesText) this.text.push(part);
        else if (part.type === "text-delta") turn.text(part.delta ?? "");
        return turn.changesText ? undefined : part;
      case "reasoning-delta":
        turn.reasoning(part.delta);
        return part;
      case "tool-input-start": {
        const toolName = part.providerExecuted ? part.toolName : turn.toolName(part.toolName);
        if (toolName === undefined) this.unannounced.add(part.id);
        return toolName === part.toolName ? part : toolName === undefined ? undefined : { ...part, toolName };
      }
      case "tool-input-delta":
      case "tool-input-end":
        return this.unannounced.has(part.id) ? undefined : part;
      case "tool-call":
        origins.set(part, turn.origin);
        if (isClientCall(part)) return turn.call(part) ? part : undefined;
        turn.foreignCall();
        return part;
      case "error":
        this.text.release(turn.fail());
        return part;
      case "stream-start":
        return this.firstAttempt ? undefined : part;
      case "finish":
        return this.finish(part);
      default:
        return part;
    }
  }

  private end(finish: Finish): Ending<CallPart> {
    this.hasEnded = true;
    const ending = this.turn.end(finish);
    this.text.release(ending.text);
    this.text.finish();
    for (const part of ending.calls.map(toCallPart)) {
      origins.set(part, this.turn.origin);
      this.emit(part);
    }
    return ending;
  }

  private finish(part: FinishPart): FinishPart | undefined {
    const { phantom, finish, warnings: own } = this.end(finishOf(part.finishReason));
    const warnings = [...new Set([...(this.firstAttempt?.warnings ?? []), ...own])];
    if (phantom === "retry") {
      this.phantom = { finish: part, warnings };
      return undefined;
    }
    if (phantom) this.emit({ type: "error", error: phantomError(phantom === "retryable-error") });
    if (warnings.length > 0) this.warn(warnings);
    else if (!phantom && !finish && !this.firstAttempt) return part;
    return {
      ...part,
      finishReason: withFinish(part.finishReason, phantom ? "error" : finish),
      usage: addUsage(this.firstAttempt?.finish.usage, part.usage),
      ...(warnings.length > 0 && {
        providerMetadata: { ...part.providerMetadata, toolRepair: { version: 1, warnings } },
      }),
    };
  }
}
