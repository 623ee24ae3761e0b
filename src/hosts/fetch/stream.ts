import { SseReader } from "../http/sse.js";
import { ChunkStream } from "./chunk-stream.js";
import { type Exchange, type Retry, withBody } from "./exchange.js";
import { apiError, type Fields, readFields } from "./wire.js";

type Reader = ReadableStreamDefaultReader<Uint8Array>;

/** While the server sends and we hold, a comment this often keeps idle timeouts from firing. */
const KEEP_ALIVE_MS = 250;
const KEEP_ALIVE = ": keep-alive\n\n";

/** Repairs a streamed response. It reads only when it is read from, so backpressure and cancellation pass through. */
export function repairStream(response: Response, exchange: Exchange, retry: Retry): Response {
  const source = new Source(readerOf(response), exchange, retry);
  const encoder = new TextEncoder();
  const texts = source.texts();
  const stream = new ReadableStream<Uint8Array>(
    {
      async pull(output) {
        const { done, value } = await texts.next();
        if (source.isCancelled) return;
        if (done) output.close();
        else output.enqueue(encoder.encode(value));
      },
      cancel: (reason) => source.cancel(reason),
    },
    { highWaterMark: 0 },
  );
  return withBody(response, stream);
}

class Source {
  isCancelled = false;
  private lastSent = Date.now();

  constructor(
    private reader: Reader,
    private readonly exchange: Exchange,
    private readonly retry: Retry,
  ) {}

  /** The text to send, never empty: the response, and then the retry if it was a phantom call. */
  async *texts(): AsyncGenerator<string> {
    let chunks = new ChunkStream(this.exchange);
    yield* this.read(chunks);
    if (chunks.phantom?.ending?.phantom === "retry" && !this.isCancelled) {
      const error = await this.askAgain();
      if (error) return yield chunks.fail(error);
      chunks = chunks.retry(chunks.phantom);
      yield* this.read(chunks);
    }
    if (chunks.phantom) yield chunks.fail();
  }

  async cancel(reason?: unknown): Promise<void> {
    this.isCancelled = true;
    await this.stopReading(reason);
  }

  private stopReading(reason?: unknown): Promise<void> {
    // A source that has already failed has nothing to stop.
    return this.reader.cancel(reason).catch(() => {});
  }

  private async *read(chunks: ChunkStream): AsyncGenerator<string> {
    const sse = new SseReader();
    try {
      for (let next = await this.reader.read(); !next.done; next = await this.reader.read()) {
        const events = sse.push(next.value);
        const text = events.map((event) => chunks.push(event)).join("");
        if (text !== "" || Date.now() - this.lastSent >= KEEP_ALIVE_MS) {
          this.lastSent = Date.now();
          if (text !== "" || !this.exchange.settings.observe) yield text || KEEP_ALIVE;
        }
        if (chunks.isDone && chunks.phantom) return await this.stopReading();
      }
    } catch (error) {
      // An errored stream discards its queue, so the error waits until what was held has been read.
      yield* nonEmpty(chunks.end());
      throw error;
    }
    if (!this.isCancelled) yield* nonEmpty(lastText(sse, chunks));
  }

  /** Moves on to a second response, or returns the error to end with. */
  private async askAgain(): Promise<Fields | undefined> {
    const { send, signal } = this.retry;
    const failure = (cause: string): Fields =>
      apiError("retry_failed", `The request after a phantom tool call failed: ${cause}`);
    try {
      signal?.throwIfAborted();
      const response = await send();
      if (!response.ok || response.headers.get("content-type")?.includes("json")) {
        const body = readFields(await response.text());
        return body?.error ? body : failure(`status ${response.status}`);
      }
      this.reader = readerOf(response);
      if (this.isCancelled) await this.stopReading();
      return undefined;
    } catch (error) {
      if (signal?.aborted) throw error;
      return failure(error instanceof Error ? error.message : String(error));
    }
  }
}

/** What is left when the source has ended. Not every server ends its last event, and a broken one stops inside it. */
function lastText(sse: SseReader, chunks: ChunkStream): string {
  const { events, rest } = sse.end();
  const isChunk = readFields(rest.data) !== undefined;
  const isWhole = isChunk || rest.data.trim() === "[DONE]";
  if (isWhole) events.push(isChunk ? { ...rest, raw: `${rest.raw}\n\n` } : rest);
  const text = events.map((event) => chunks.push(event)).join("") + chunks.end();
  return isWhole || chunks.phantom ? text : text + rest.raw;
}

function readerOf(response: Response): Reader {
  return (response.body as ReadableStream<Uint8Array>).getReader();
}

function nonEmpty(text: string): string[] {
  return text === "" ? [] : [text];
}
