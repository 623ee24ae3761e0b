import type { Turn } from "../../pipeline/turn.js";
import { type CallPart, type StreamPart, type StreamResult, withFinish } from "./shapes.js";
import { StreamParts } from "./stream-parts.js";

interface Source {
  readonly doStream: () => PromiseLike<StreamResult>;
  readonly abortSignal: AbortSignal | undefined;
  readonly warn: (messages: readonly string[]) => void;
}

/**
 * Reads only when it is read from, so backpressure and cancellation pass through. It is not a TransformStream,
 * which could neither release held text when its source breaks nor go on into a second request.
 */
export async function repairStreamed(
  { doStream, abortSignal, warn }: Source,
  turn: Turn<CallPart>,
): Promise<StreamResult> {
  const result = await doStream();
  let reader = result.stream.getReader();
  let output: ReadableStreamDefaultController<StreamPart>;
  let hasEmitted = false;
  let isCancelled = false;
  let failure: { error: unknown } | undefined;
  const emit = (part: StreamPart): void => {
    hasEmitted = true;
    if (!isCancelled) output.enqueue(part);
  };
  let parts = new StreamParts(turn, emit, warn);

  /** Moves on to a second request, and says whether there is one to read. */
  async function retry({ finish }: NonNullable<StreamParts["phantom"]>): Promise<boolean> {
    try {
      abortSignal?.throwIfAborted();
      reader = (await doStream()).stream.getReader();
    } catch (error) {
      if (abortSignal?.aborted) throw error;
      emit({ type: "error", error });
      emit({ ...finish, finishReason: withFinish(finish.finishReason, "error") });
      return false;
    }
    parts = parts.retry();
    if (isCancelled) await reader.cancel();
    return true;
  }

  async function pull(): Promise<void> {
    if (failure) throw failure.error;
    hasEmitted = false;
    try {
      while (!hasEmitted && !isCancelled) {
        const { done, value } = await reader.read();
        if (!done) parts.push(value);
        else if (isCancelled) return;
        else if (!parts.phantom || !(await retry(parts.phantom))) {
          parts.interrupt();
          return isCancelled ? undefined : output.close();
        }
      }
    } catch (error) {
      // An errored stream discards its queue, so the error waits until the released text has been read.
      parts.interrupt();
      if (!hasEmitted) throw error;
      failure = { error };
    }
  }

  const stream = new ReadableStream<StreamPart>(
    {
      start(controller) {
        output = controller;
      },
      pull,
      cancel(reason) {
        isCancelled = true;
        return failure ? undefined : reader.cancel(reason);
      },
    },
    { highWaterMark: 0 },
  );
  return { ...result, stream };
}
