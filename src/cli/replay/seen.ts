// Every request repeats the calls before it. This tells a repeat from a new call, and keeps only digests.

import { digest } from "../../apis/http/digest.js";
import { MAX_DEPTH } from "../../base/limits.js";
import type { CallEnd, Part } from "../../driver/parts.js";
import { canonical, isHazardous, parseStrict } from "../../json/value.js";
import { type SavedReply, textOfReply } from "../dry-run.js";

export interface Occasion {
  /** Stands for the model and the conversation up to the reply. */
  context(): string;
  /** For a logged response, what tells it from another answer to the same request. Absent in a history. */
  readonly stamp?: string | undefined;
}

const ID_WORDS = /functions?|tool|call/gi;
const LONG_RUN = /[a-z\d]{8}/i;
const PADDED_COUNTER = /0000\d{0,4}$/;

export class Seen {
  private readonly digests = new Set<string>();

  /** The reply without the calls that have been counted, or nothing if none of it is new. */
  fresh(reply: SavedReply, { context, stamp }: Occasion): SavedReply | undefined {
    const calls = reply.parts.filter((part) => part.type === "call");
    const keys = calls.length > 0 ? calls.map((call, at) => keyOf(call, at, context)) : [textKey(reply, context)];
    const isNew = keys.map((key) => this.add(key));
    if (stamp === undefined && !isNew.includes(true)) return undefined;

    const slot = `slot ${context()} ${calls[0]?.id}`;
    // A client may tidy a reply before it sends it back, so the logged response stands for whatever took its place.
    if (stamp === undefined && this.digests.has(digest(slot))) return undefined;
    const wasAnswered = stamp !== undefined && !this.add(slot);
    // With no random id, only the stamp shows that a model gave the same answer twice.
    const isAnother = stamp !== undefined && !calls.some(hasRandomId) && this.add(`${slot} ${stamp}`);
    if (wasAnswered && isAnother) return reply;

    const repeats = new Set<Part>(calls.filter((_, at) => !isNew[at]));
    return isNew.includes(true) ? { ...reply, parts: reply.parts.filter((part) => !repeats.has(part)) } : undefined;
  }

  /** Whether a loop that starts at this reply has yet to be counted. */
  isNewLoop({ parts }: SavedReply, { context, stamp }: Occasion): boolean {
    const call = parts.find((part) => part.type === "call");
    return call !== undefined && this.add(`loop ${stamp} ${keyOf(call, 0, context)}`);
  }

  private add(key: string): boolean {
    const { size } = this.digests;
    return this.digests.add(digest(key)).size > size;
  }
}

/** An id such as `call_0` or `functions.read:3` comes again in other conversations. A random one names one call. */
function hasRandomId({ id, toolName }: CallEnd): boolean {
  const rest = id.replace(toolName, "").replace(ID_WORDS, "");
  return LONG_RUN.test(rest) && !PADDED_COUNTER.test(rest);
}

function keyOf(call: CallEnd, position: number, context: Occasion["context"]): string {
  const { id, toolName, input = "" } = call;
  // A client that parses the arguments writes them again in its own way.
  const value = parseStrict(input);
  const same = value === undefined || isHazardous(value, MAX_DEPTH) ? input : canonical(value);
  return `${hasRandomId(call) ? "" : `${context()} ${position}`} ${id} ${toolName} ${same}`;
}

function textKey(reply: SavedReply, context: Occasion["context"]): string {
  return `${context()} ${textOfReply(reply.parts).trim()}`;
}
