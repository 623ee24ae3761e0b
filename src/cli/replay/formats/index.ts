// Turns the JSON values of one file into conversations. To read another format, add its reader to the list.
import { isRecord } from "../../../json/value.js";
import { type FormatReader, isMessage, type Located, opened, type RecordPlace } from "../saved.js";
import { ClaudeCodeSession, claudeCodeNotes } from "./claude-code.js";
import { CodexSession } from "./codex.js";
import { PiSession } from "./pi.js";
import { RequestLog } from "./request-log.js";
import { traces } from "./traces.js";

const NO_CONVERSATION = 'holds no conversation. "tool-repair replay --help" lists the formats';

export class Formats {
  private readonly log = new RequestLog();
  /** The first that knows a record reads it. */
  private readonly readers: readonly FormatReader[] = [
    new CodexSession(),
    traces,
    new ClaudeCodeSession(),
    new PiSession(),
    this.log,
    claudeCodeNotes,
  ];

  *read(given: unknown, place: RecordPlace): Generator<Located> {
    const value = opened(given);
    if (!Array.isArray(value)) yield* this.readRecord(value, place) ?? [{ fault: NO_CONVERSATION, place }];
    else if (value.some(isMessage)) yield* this.log.add({ body: {}, messages: value }, place);
    else if (place.item !== undefined) yield { fault: NO_CONVERSATION, place };
    else for (const [at, item] of value.entries()) yield* this.read(item, { line: place.line, item: at + 1 });
  }

  *end(): Generator<Located> {
    for (const reader of this.readers) yield* reader.end?.() ?? [];
  }

  private readRecord(value: unknown, place: RecordPlace): Iterable<Located> | undefined {
    if (!isRecord(value)) return undefined;
    for (const reader of this.readers) {
      const found = reader.read(value, place);
      if (found) return found;
    }
    return undefined;
  }
}
