import { sentArguments } from "../harness/sent-arguments.js";
import type { CallBlock, StreamEvent } from "./host.js";

const RECEIVED = "\n\nReceived arguments:\n";

/** Collects the raw text of each call while a response streams. */
export class CallTexts {
  private readonly open = new Map<number, string>();
  /** By block, so that a call which another extension replaced is read as it now is. */
  private readonly ended = new WeakMap<CallBlock, string>();

  push({ type, contentIndex, delta = "", toolCall }: StreamEvent): void {
    if (type === "toolcall_start") this.open.delete(contentIndex);
    else if (type === "toolcall_delta") this.open.set(contentIndex, (this.open.get(contentIndex) ?? "") + delta);
    else if (type === "toolcall_end" && toolCall) {
      this.ended.set(toolCall, this.open.get(contentIndex) ?? "");
      this.open.delete(contentIndex);
    }
  }

  /** Nothing comes back for a call that was failed for some other reason than its syntax. */
  of(block: CallBlock): string | undefined {
    const error = block.argumentsError;
    if (!error) return sentArguments(this.ended.get(block) ?? "", JSON.stringify(block.arguments ?? {}));
    const at = error.indexOf(RECEIVED);
    return at < 0 ? undefined : error.slice(at + RECEIVED.length);
  }
}
