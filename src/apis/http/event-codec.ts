import type { Part } from "../../driver/parts.js";
import type { StreamCodec, StreamDecoder } from "../../driver/relay/stream.js";
import { parseStrict } from "../../json/value.js";
import type { Fields } from "./fields.js";
import { SseReader } from "./sse.js";
import type { EventDecoder, EventEncoder, Frame, Wire } from "./wire.js";

/** While the server sends and we hold, a comment this often keeps a connection's idle timeouts from firing. */
const COMMENT_MS = 250;
const COMMENT = ": keep-alive\n\n";

/** A wire's streams, as bytes. An event goes out as it came when all of its parts do. */
export class EventCodec implements StreamCodec<Uint8Array> {
  private readonly bytes = new TextEncoder();
  private readonly encoder: EventEncoder;
  private lastSent = Date.now();

  /** `onPart` sees each call and finish that goes out. */
  constructor(
    wire: Wire,
    request: Fields,
    private readonly onPart: (part: Part) => void,
  ) {
    this.encoder = wire.encoder(request);
  }

  decoder(): StreamDecoder<Uint8Array> {
    const sse = new SseReader();
    const decoder = this.encoder.decoder();
    return {
      push(chunk) {
        const parts: Part[] = [];
        for (const event of sse.push(chunk)) for (const part of decoder.push(event)) parts.push(part);
        return parts;
      },
      end: () => lastParts(sse, decoder),
    };
  }

  encode(parts: readonly Part[]): Uint8Array[] {
    let text = "";
    let changed: Part[] = [];
    for (let at = 0; at < parts.length; ) {
      const run = intactRun(parts, at);
      if (run && changed.length > 0) {
        text += this.encoder.encode(changed);
        changed = [];
      }
      if (run) text += this.encoder.forward(run[0]?.frame as Frame, run) ?? this.encoder.encode(run);
      else changed.push(parts[at] as Part);
      at += run?.length ?? 1;
    }
    if (changed.length > 0) text += this.encoder.encode(changed);
    for (const part of parts) if (part.type === "call" || part.type === "finish") this.onPart(part);
    return text === "" ? [] : this.send(text);
  }

  idle(): Uint8Array[] {
    if (Date.now() - this.lastSent < COMMENT_MS) return [];
    return this.send(this.encoder.heartbeat?.() ?? COMMENT);
  }

  private send(text: string): Uint8Array[] {
    this.lastSent = Date.now();
    return [this.bytes.encode(text)];
  }
}

/** The parts from `at` on, if they are all the parts of one event, unchanged. A call's end with no event may lie between. */
function intactRun(parts: readonly Part[], at: number): readonly Part[] | undefined {
  const first = parts[at] as Part;
  const frame = first.frame as Frame | undefined;
  if (!frame || first.isChanged) return undefined;
  if (!frame.parts) return [first];
  let end = at;
  for (const expected of frame.parts) {
    while (parts[end]?.type === "call" && !parts[end]?.frame) end++;
    const part = parts[end++];
    if (part?.frame !== frame || part.type !== expected.type || part.isChanged) return undefined;
  }
  return parts.slice(at, end);
}

/** Not every server ends its last event, and a broken one stops inside it. */
function lastParts(sse: SseReader, decoder: EventDecoder): Part[] {
  const { events, rest } = sse.end();
  const isJson = parseStrict(rest.data) !== undefined;
  const isWhole = isJson || rest.data.trim() === "[DONE]";
  if (isWhole) events.push(isJson ? { ...rest, raw: `${rest.raw}\n\n` } : rest);
  const parts = [...events.flatMap((event) => decoder.push(event)), ...decoder.end()];
  return isWhole || rest.raw === "" ? parts : [...parts, { type: "other", frame: { raw: rest.raw } }];
}
