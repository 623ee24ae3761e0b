import { MAX_DEPTH } from "../../base/limits.js";
import type { ToolCall } from "../../base/tool.js";
import { canonical, isHazardous, isRecord, type JsonValue, parseStrict } from "../../json/value.js";
import type { RepairRecord } from "../../pipeline/record.js";
import { digest } from "./digest.js";

/** Where a call stands. Ids such as `call_0` repeat across steps, conversations and users, so they are not enough. */
export interface CallPlace {
  /** A digest of the request's credentials. */
  readonly owner: string;
  /** A digest of the messages before the call. */
  readonly context: string;
  readonly id: string;
}

interface Entry {
  readonly context: string;
  /** A digest of the arguments that is the same however they are serialised. */
  readonly input: string;
  /** The arguments themselves, when they are short and have a record. `{}` stands for text that is no object. */
  readonly value?: JsonValue | undefined;
  readonly record?: RepairRecord | undefined;
  readonly size: number;
}

/** In characters: some 20,000 calls with notes. */
const MAX_SIZE = 8_000_000;
const ENTRY_SIZE = 200;
const MAX_ENTRIES_PER_ID = 1024;
const MAX_COMPARED_LENGTH = 16_384;
const MAX_SENT_LENGTH = 500_000;

/** What happened to recent calls, for their results in later requests. The least recently used go first. */
export class NoteStore {
  private readonly entries = new Map<string, Entry[]>();
  private size = 0;

  constructor(private readonly maxSize = MAX_SIZE) {}

  /** A call with no record is kept too, so that it never takes the note of another that looks the same. */
  add(place: CallPlace, call: ToolCall, given: RepairRecord | undefined): void {
    const { context } = place;
    const { input, value } = readInput(call.input);
    const key = keyOf(place, call);
    const entries = this.touch(key) ?? [];
    // The first note stands, since a request may already have carried it.
    if (entries.some((entry) => entry.context === context && entry.input === input)) return;
    const record = given?.sent && given.sent.length > MAX_SENT_LENGTH ? { ...given, sent: "{}" } : given;
    const isCompared = record !== undefined && call.input.length <= MAX_COMPARED_LENGTH;
    const size = ENTRY_SIZE + JSON.stringify(record ?? "").length + (isCompared ? call.input.length : 0);
    entries.push({ context, input, value: isCompared ? value : undefined, record, size });
    this.entries.set(key, entries);
    this.size += size;
    if (entries.length > MAX_ENTRIES_PER_ID) this.size -= entries.shift()?.size ?? 0;
    for (const [oldest, dropped] of this.entries) {
      while (this.size > this.maxSize && dropped.length > 0) this.size -= dropped.shift()?.size ?? 0;
      if (dropped.length > 0) break;
      this.entries.delete(oldest);
    }
  }

  find(place: CallPlace, call: ToolCall): RepairRecord | undefined {
    const entries = this.touch(keyOf(place, call));
    if (!entries?.some((entry) => entry.record)) return undefined;
    const { input, value } = readInput(call.input);
    const here = entries.filter((entry) => entry.context === place.context);
    const found = here.find((entry) => entry.input === input) ?? here.find((entry) => mayBeEcho(entry.value, value));
    if (found) return found.record;
    // Clients also edit earlier messages. The arguments alone then decide, if all such calls agree.
    const [first, ...others] = entries.filter((entry) => entry.input === input);
    const agree = others.every((other) => JSON.stringify(other.record) === JSON.stringify(first?.record));
    return agree ? first?.record : undefined;
  }

  private touch(key: string): Entry[] | undefined {
    const entries = this.entries.get(key);
    this.entries.delete(key);
    if (entries) this.entries.set(key, entries);
    return entries;
  }
}

function keyOf({ owner, id }: CallPlace, { toolName }: ToolCall): string {
  return digest(JSON.stringify([owner, id, toolName]));
}

function readInput(text: string): { input: string; value: JsonValue } {
  const parsed = parseStrict(text);
  if (isRecord(parsed) && !isHazardous(parsed, MAX_DEPTH)) return { input: digest(canonical(parsed)), value: parsed };
  // Some clients keep text that they can't parse as a JSON string.
  return { input: digest(typeof parsed === "string" ? parsed : text), value: {} };
}

/** Clients store what their validator made of the arguments: defaults added, keys dropped, or `{}` for bad JSON. */
function mayBeEcho(sent: JsonValue | undefined, echoed: JsonValue): boolean {
  if (sent === undefined) return false;
  const isBlank = (value: JsonValue): boolean => Object.keys(value ?? {}).length === 0;
  return isBlank(sent) === isBlank(echoed) && (contains(sent, echoed) || contains(echoed, sent));
}

function contains(whole: unknown, part: unknown): boolean {
  if (Array.isArray(part))
    return Array.isArray(whole) && whole.length === part.length && part.every((item, at) => contains(whole[at], item));
  if (!isRecord(part)) return whole === part;
  return isRecord(whole) && Object.keys(part).every((key) => contains(whole[key], part[key]));
}
