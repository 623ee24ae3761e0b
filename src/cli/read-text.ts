import { createReadStream } from "node:fs";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { UsageError } from "./command.js";

export const STDIN = "-";
/** Ends a message about a file of which nothing could be read. */
export const PLAIN_TEXT = "Files must be uncompressed, in UTF-8 or in UTF-16 with its byte-order mark";
const MAX_WHOLE_LENGTH = 64_000_000;
const FILE_FAULTS: Record<string, string> = {
  ENOENT: "there is no such file or folder",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
  ERR_ENCODING_INVALID_ENCODED_DATA: `it is not UTF-8. ${PLAIN_TEXT}`,
};

export function nameOf(path: string): string {
  return path === STDIN ? "standard input" : path;
}

export function fileError(action: "read" | "write", path: string, error: unknown): UsageError {
  const { code = "", message } = error as NodeJS.ErrnoException;
  return new UsageError(`Can't ${action} ${nameOf(path)}: ${FILE_FAULTS[code] ?? message}.`);
}

export async function readText(path: string): Promise<string> {
  let text = "";
  for await (const piece of decode(path, true)) {
    text += piece;
    if (text.length > MAX_WHOLE_LENGTH) throw new UsageError(`${nameOf(path)} is over ${MAX_WHOLE_LENGTH} characters.`);
  }
  return text;
}

/** The lines of a file in batches, whatever their endings. A line over `maxLength` is cut there, and never held whole. */
export async function* readLines(path: string, maxLength: number): AsyncGenerator<string[]> {
  let unfinished = "";
  let endedInReturn = false;
  // Bad bytes are let through, since a torn line can end inside a character.
  for await (const piece of decode(path, false)) {
    const lines = (endedInReturn ? piece.replace(/^\n/, "") : piece).split(/\r\n?|\n/);
    endedInReturn = piece.endsWith("\r");
    lines[0] = unfinished.length >= maxLength ? unfinished : unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    yield lines.map((line) => line.slice(0, maxLength));
  }
  if (unfinished !== "") yield [unfinished.slice(0, maxLength)];
}

/** The text of a file in pieces, less any byte-order mark. Windows PowerShell saves redirected output as UTF-16. */
async function* decode(path: string, fatal: boolean): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  try {
    for await (const chunk of path === STDIN ? process.stdin : createReadStream(path)) {
      decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? "utf-8", { fatal });
      yield decoder.decode(chunk, { stream: true });
    }
    if (decoder) yield decoder.decode();
  } catch (error) {
    throw fileError("read", path, error);
  }
}
