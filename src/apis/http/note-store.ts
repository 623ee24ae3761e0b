import { MAX_DEPTH } from "../../base/limits.js";
import type { ToolCall } from "../../base/tool.js";
import { RULE_IDS } from "../../calls/options.js";
import type { RepairRecord } from "../../events/record.js";
import { canonical, isHazardous, isRecord, type JsonObject, parseStrict } from "../../json/value.js";
import { looksRandom } from "../../request/ids.js";
import { markIn } from "../../request/refusal.js";
import { digest } from "./digest.js";

/** Where a call stands. Ids such as `call_0` repeat across steps, conversations and users, so they are not enough. */
export interface CallPlace {
  /** A digest of the request's credentials. */
  readonly owner: string;
  readonly id: string;
  /** A digest of the messages before the call. */
  readonly context: () => string;
}

/** `toolName` is the name that a refused call came with. */
export type Remembered = RepairRecord & { readonly toolName?: string | undefined };

interface Entry {
  /** A digest of the arguments that is the same however they are serialised. */
  readonly digest: string;
  /** The arguments themselves, unless they are long or have no record. */
  readonly input?: string | undefined;
  readonly record?: Remembered | undefined;
}

interface Shelf {
  readonly entries: Entry[];
  size: number;
}

/** In characters: some 15,000 calls with notes, or 40,000 without. */
const MAX_SIZE = 8_000_000;
const ENTRY_SIZE = 200;
const MAX_KEPT_LENGTH = 500_000;
/** More calls than this in one place can't be told apart, so none of them gets a note. */
const MAX_RIVALS = 64;
// Its note names a key that the call no longer has.
const DROPS_A_KEY = "junk-key";

/**
 * What happened to recent calls, for their results in later requests. The least recently used go first.
 *
 * Two conversations can be the same to the byte, and one of them may have been served by another process. So a record
 * goes only to a request that holds the call's random mark, or else already holds every value that the record quotes.
 */
export class NoteStore {
  private readonly shelves = new Map<string, Shelf>();
  /** How many shelves each id has, so that the many calls with none cost no digest. */
  private readonly ids = new Map<string, number>();
  private size = 0;

  constructor(private readonly maxSize = MAX_SIZE) {}

  /** `call` is as the client got it. One with no record is kept too, so that it never takes the note of its twin. */
  add(place: CallPlace, call: ToolCall, given: Remembered | undefined): void {
    const mark = given?.outcome === "refused" ? (markIn(call.toolName) ?? markIn(call.input)) : undefined;
    if (given && mark) this.shelve(markKey(place, mark), { digest: "", record: keepable(given, "marked") });
    const isUnique = looksRandom(place.id);
    if (!given && isUnique) return;
    const record = given && keepable(given, isUnique ? "unique" : "lookalike");
    const input = record && call.input.length <= MAX_KEPT_LENGTH ? call.input : undefined;
    this.shelve(placeKey(place, call), { digest: digestOf(call.input), input, record });
  }

  knows(id: string): boolean {
    return this.ids.has(id);
  }

  /** `call` is as the client sent it back, and `result` is the text of its result. */
  find(place: CallPlace, call: ToolCall, result: string): Remembered | undefined {
    const mark = markIn(call.toolName) ?? markIn(call.input) ?? markIn(result);
    const refused = mark && this.touch(markKey(place, mark));
    if (refused) return refused.entries[0]?.record;

    const entries = this.touch(placeKey(place, call))?.entries ?? [];
    if (entries.length > MAX_RIVALS || !entries.some((entry) => entry.record)) return undefined;
    const echoed = digestOf(call.input);
    const exact = entries.filter((entry) => entry.digest === echoed);
    const isEcho = ({ input }: Entry): boolean =>
      input !== undefined && mayBeEcho(input, call.input, result, looksRandom(place.id));
    const [first, ...others] = exact.length > 0 ? exact : entries.filter(isEcho);
    return others.every((other) => isSameRecord(other, first)) ? first?.record : undefined;
  }

  private shelve(key: string, entry: Entry): void {
    const size = ENTRY_SIZE + JSON.stringify(entry.record ?? "").length + (entry.input?.length ?? 0);
    let shelf = this.touch(key);
    if (!shelf) {
      shelf = { entries: [], size: 0 };
      this.shelves.set(key, shelf);
      this.count(key, 1);
    }
    const isKnown = shelf.entries.some((other) => other.digest === entry.digest && isSameRecord(other, entry));
    if (isKnown || shelf.entries.length > MAX_RIVALS) return;
    shelf.entries.push(entry);
    shelf.size += size;
    this.size += size;
    for (const [oldest, dropped] of this.shelves) {
      if (this.size <= this.maxSize) break;
      this.size -= dropped.size;
      this.shelves.delete(oldest);
      this.count(oldest, -1);
    }
  }

  private count(key: string, change: number): void {
    const id = key.slice(key.indexOf(" ") + 1);
    const count = (this.ids.get(id) ?? 0) + change;
    if (count > 0) this.ids.set(id, count);
    else this.ids.delete(id);
  }

  private touch(key: string): Shelf | undefined {
    const shelf = this.shelves.get(key);
    this.shelves.delete(key);
    if (shelf) this.shelves.set(key, shelf);
    return shelf;
  }
}

/** A random id names its call by itself, so its note outlives a client's edits to earlier messages. */
function placeKey({ owner, id, context }: CallPlace, { toolName }: ToolCall): string {
  return `${digest(JSON.stringify([owner, toolName, looksRandom(id) ? "" : context()]))} ${id}`;
}

function markKey({ owner, id }: CallPlace, mark: string): string {
  return `${owner}#${mark} ${id}`;
}

/** As much of a record as may be given out, by how sure the match will be. */
function keepable(record: Remembered, match: "marked" | "unique" | "lookalike"): Remembered | undefined {
  const quotesWhatWasLost =
    record.outcome === "refused" || record.rules.some((rule) => rule === DROPS_A_KEY || !RULE_IDS.includes(rule));
  if (quotesWhatWasLost && match === "lookalike") return undefined;
  const short = (text: string | undefined): string | undefined =>
    text && text.length > MAX_KEPT_LENGTH ? undefined : text;
  return {
    ...record,
    sent: match === "marked" ? short(record.sent) : undefined,
    text: match === "lookalike" ? undefined : short(record.text),
  };
}

function isSameRecord(entry: Entry, other: Entry | undefined): boolean {
  return JSON.stringify(entry.record) === JSON.stringify(other?.record);
}

function objectIn(text: string): JsonObject | undefined {
  const value = parseStrict(text);
  return isRecord(value) && !isHazardous(value, MAX_DEPTH) ? value : undefined;
}

function digestOf(input: string): string {
  const object = objectIn(input);
  if (object) return digest(canonical(object));
  // Some clients keep text that they can't parse as a JSON string.
  const value = parseStrict(input);
  return digest((typeof value === "string" ? value : input).trim());
}

/** Clients store what their validator made of the arguments: defaults added, keys dropped, or `{}` for bad JSON. */
function mayBeEcho(sent: string, echoed: string, result: string, isUnique: boolean): boolean {
  const [ours, theirs] = [objectIn(sent), objectIn(echoed)];
  if (!theirs) return false;
  const isErased = Object.keys(theirs).length === 0;
  if (!ours) return isErased && (isUnique || (sent.trim() !== "" && result.includes(sent.trim())));
  return contains(theirs, ours) || (isUnique && contains(ours, theirs));
}

function contains(whole: unknown, part: unknown): boolean {
  if (Array.isArray(part))
    return Array.isArray(whole) && whole.length === part.length && part.every((item, at) => contains(whole[at], item));
  if (!isRecord(part)) return whole === part;
  return isRecord(whole) && Object.keys(part).every((key) => contains(whole[key], part[key]));
}
