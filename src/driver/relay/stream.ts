import { answered } from "../../calls/validator/question.js";
import type { NextRequest } from "../ask-again.js";
import type { Failure, FinishPart, Part } from "../parts.js";
import { askAgain, type Exchange, failureFinish, inChoice, type Reply, Turns } from "./exchange.js";

export interface StreamDecoder<Chunk> {
  push(chunk: Chunk): readonly Part[];
  /** The source has ended or broken. Returns what is left, with a finish if there has been none. */
  end(): readonly Part[];
}

/** A host's stream. A second response is decoded anew, and encoded as more of the first. */
export interface StreamCodec<Chunk> {
  decoder(): StreamDecoder<Chunk>;
  encode(parts: readonly Part[]): readonly Chunk[];
  /** A chunk came and nothing went out. Returns anything that keeps the connection alive. */
  idle(): readonly Chunk[];
}

type ChunkStream<Chunk> = ReadableStream<Chunk>;

/** Clients that time a stream count only content, so a held call shows some this often. */
const KEEP_ALIVE_MS = 500;

/**
 * Repairs a streamed response, asking again if the driver says so. A failure comes back when no stream ever began,
 * so that the host can give it to the client as it came.
 */
export async function relayStream<Chunk>(
  first: Reply<ChunkStream<Chunk>>,
  exchange: Exchange<ChunkStream<Chunk>>,
  codec: StreamCodec<Chunk>,
): Promise<Reply<ChunkStream<Chunk>>> {
  const relay = new Relay(exchange, codec);
  const failure = await relay.open(first);
  return failure ? { failure } : { body: relay.stream() };
}

/**
 * Reads only when it is read from, so backpressure and cancellation pass through. It is not a TransformStream,
 * which could neither release held text when its source breaks nor go on into a second request.
 */
class Relay<Chunk> {
  private readonly turns: Turns;
  /** Chunks go on as they came, and the driver only reads them. */
  private readonly leavesChunks: boolean;
  private reader: ReadableStreamDefaultReader<Chunk> | undefined;
  private decoder: StreamDecoder<Chunk>;
  private ask: NextRequest | undefined;
  private waiting: Part[] = [];
  private lastContent = Date.now();
  private hasAsked = false;
  private isCancelled = false;
  private broken: { error: unknown } | undefined;

  constructor(
    private readonly exchange: Exchange<ChunkStream<Chunk>>,
    private readonly codec: StreamCodec<Chunk>,
  ) {
    this.turns = new Turns(exchange.newTurn(), exchange.newTurn);
    this.leavesChunks = this.turns.first.leavesResponse;
    this.decoder = codec.decoder();
  }

  /** Goes on until there is a stream to read or the turn has ended. Returns the failure that it ended in. */
  async open(first: Reply<ChunkStream<Chunk>>): Promise<Failure | undefined> {
    let reply = first;
    while (reply.failure) {
      await this.finish(failureFinish(reply.failure));
      const last = this.waiting.at(-1);
      if (!this.ask) return last?.type === "finish" ? last.failure : undefined;
      reply = await this.resend(this.ask);
    }
    this.reader = reply.body.getReader();
    if (this.isCancelled) await this.stopReading();
    return undefined;
  }

  stream(): ChunkStream<Chunk> {
    return new ReadableStream<Chunk>(
      {
        pull: (output) => this.pull(output),
        cancel: (reason) => {
          this.isCancelled = true;
          this.exchange.onCancel?.(reason);
          return this.stopReading(reason);
        },
      },
      { highWaterMark: 0 },
    );
  }

  private async pull(output: ReadableStreamDefaultController<Chunk>): Promise<void> {
    let chunks = this.flush();
    while (chunks.length === 0 && this.reader && !this.isCancelled) {
      try {
        const taken = this.take(await this.reader.read());
        chunks = taken instanceof Promise ? await taken : taken;
      } catch (error) {
        chunks = await this.breakOff(error);
      }
    }
    if (this.isCancelled) return;
    for (const chunk of chunks) output.enqueue(chunk);
    if (chunks.length > 0) return;
    // An errored stream discards its queue, so the error waits until what was held has been read.
    if (this.broken) throw this.broken.error;
    output.close();
  }

  private take({ done, value }: ReadableStreamReadResult<Chunk>): readonly Chunk[] | Promise<readonly Chunk[]> {
    if (this.isCancelled) return [];
    const finishing = this.feed(done ? this.decoder.end() : this.decoder.push(value));
    if (!done && !finishing) return this.outputFor(value);
    return Promise.resolve(finishing).then(async () => {
      if (done || this.ask) await this.moveOn();
      return done ? this.flush() : this.outputFor(value);
    });
  }

  /** The error may be a server's rejection, or only that of a second response, so the driver decides whether it stands. */
  private async breakOff(error: unknown): Promise<readonly Chunk[]> {
    await this.stopReading(error);
    const thrown = { error };
    const parts = this.decoder.end().map((part) => (part.type === "finish" ? { ...part, thrown } : part));
    await this.feed(parts);
    const isSettled = !this.leavesChunks && !this.exchange.signal?.aborted;
    // After the finish, a second response that was dropped can spoil nothing.
    const isPastDriver = !parts.some(({ type }) => type === "finish") && !this.hasAsked;
    if (!isSettled || isPastDriver) {
      this.broken = thrown;
      this.ask = undefined;
    }
    await this.moveOn();
    return this.flush();
  }

  /** It returns a promise only at a finish, since one for each part would cost more than all the rest. */
  private feed(parts: readonly Part[]): Promise<void> | undefined {
    for (let at = 0; at < parts.length; at++) {
      const part = parts[at] as Part;
      if (part.type === "finish")
        return this.finish(part).then(() => (this.ask ? undefined : this.feed(parts.slice(at + 1))));
      for (const out of inChoice(this.turns.of(part).push(part), part.choice)) this.waiting.push(out);
    }
    return undefined;
  }

  private async finish(part: FinishPart): Promise<void> {
    const { parts, ask } = await answered(this.turns.of(part).end(part), this.exchange.validate);
    this.waiting = this.waiting.concat(inChoice(parts, part.choice));
    this.ask = ask;
    const last = parts.at(-1);
    if (last?.type === "finish") this.broken ??= last.thrown;
  }

  /** The response is over. Goes on to the next, if the driver wants one. */
  private async moveOn(): Promise<void> {
    if (this.ask) await this.stopReading();
    this.reader = undefined;
    if (this.ask && !this.isCancelled) await this.open(await this.resend(this.ask));
  }

  private resend({ reminder }: NextRequest): Promise<Reply<ChunkStream<Chunk>>> {
    this.decoder = this.codec.decoder();
    this.ask = undefined;
    this.hasAsked = true;
    return askAgain(this.exchange, reminder);
  }

  private outputFor(chunk: Chunk): readonly Chunk[] {
    if (this.leavesChunks) {
      this.waiting = [];
      return [chunk];
    }
    const now = Date.now();
    if (this.waiting.some(({ type }) => type !== "other")) this.lastContent = now;
    else if (now - this.lastContent >= KEEP_ALIVE_MS) {
      this.lastContent = now;
      this.waiting.push(...this.turns.first.keepAlive());
    }
    const chunks = this.flush();
    return chunks.length > 0 ? chunks : this.codec.idle();
  }

  private flush(): readonly Chunk[] {
    const { waiting } = this;
    if (waiting.length === 0) return [];
    this.waiting = [];
    return this.leavesChunks ? [] : this.codec.encode(waiting);
  }

  private async stopReading(reason?: unknown): Promise<void> {
    // A source that has already failed has nothing to stop.
    await this.reader?.cancel(reason).catch(() => {});
  }
}
