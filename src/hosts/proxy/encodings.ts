// Some servers compress a response whatever they are asked. These are the encodings that Node's own `fetch` reads.
import { pipeline, type Readable, type Transform } from "node:stream";
import * as zlib from "node:zlib";

type Chunks = AsyncIterable<Buffer>;
/** It gets the first bytes of its input. */
type Decompressor = (start: Buffer) => Transform;

/** As in `fetch`, a body that lacks only its checksum is taken. */
const LENIENT = { finishFlush: zlib.constants.Z_SYNC_FLUSH };
const ZLIB_METHOD = 8;
const MAX_ENCODINGS = 5;
/** Node has it from 22.15. */
const { createZstdDecompress } = zlib as { createZstdDecompress?: () => Transform };

const DECODERS = new Map<string, Decompressor | undefined>([
  ["gzip", () => zlib.createGunzip(LENIENT)],
  ["x-gzip", () => zlib.createGunzip(LENIENT)],
  // Servers send it with and without zlib's header.
  ["deflate", ([first = 0]) => ((first & 0x0f) === ZLIB_METHOD ? zlib.createInflate : zlib.createInflateRaw)(LENIENT)],
  ["br", () => zlib.createBrotliDecompress({ finishFlush: zlib.constants.BROTLI_OPERATION_FLUSH })],
  ["zstd", createZstdDecompress && (() => createZstdDecompress())],
]);

/** The body, decoded if each of its encodings is known. The headers that speak of the encoded body are then removed. */
export function decoded(body: Readable, headers: Headers): Chunks {
  const names = (headers.get("content-encoding") ?? "").toLowerCase().split(/[\s,]+/);
  const decoders = names.filter((name) => name !== "" && name !== "identity").map((name) => DECODERS.get(name));
  if (decoders.length === 0 || decoders.length > MAX_ENCODINGS || !decoders.every((one) => one !== undefined))
    return body;
  for (const name of ["content-encoding", "content-length"]) headers.delete(name);
  return decoders.reduceRight<Chunks>(through, body);
}

async function* through(source: Chunks, decoder: Decompressor): Chunks {
  const chunks = source[Symbol.asyncIterator]();
  const first = await chunks.next();
  if (first.done) return;
  const output = decoder(first.value);
  output.write(first.value);
  // An error of the source destroys the decoder, and so reaches its reader.
  yield* pipeline({ [Symbol.asyncIterator]: () => chunks }, output, () => {});
}
