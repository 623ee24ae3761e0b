// The short errors that the model reads when a call or an answer can't be repaired.
import { MAX_PROBLEMS, type Problem } from "../../schema/problems.js";
import { fold } from "../../schema/roles.js";
import { clip, kindOf, MAX_ERROR_LENGTH, pathOf, quote, sanitize } from "./wording.js";

/** The characters that all the lists in one error share. */
const ROOM_FOR_LISTS = 6000;
/** A list longer than this is written once in an error. */
const LONG_LIST = 150;
const MAX_ITEM_LENGTH = 400;
const MAX_LETTERS_COMPARED = 100;

/** A list in an error: the tools, an object's fields, or what a value may be. */
interface List {
  readonly items: Iterable<string>;
  /** What the model sent instead of one of them. */
  readonly sent: string;
  readonly separator: string;
}

/** Each path, what was expected there, and what came. The lines for an answer go into a reminder, so they quote no value. */
export function errorFor(toolName: string, problems: readonly Problem[], isAnswer = false): string {
  const heading = `Invalid arguments for ${toolName}. Fix these and call it again:`;
  return sanitize([heading, ...faultLines(problems, isAnswer)].join("\n"), MAX_ERROR_LENGTH);
}

export function errorForName(sent: string, names: readonly string[]): string {
  const listed = written({ items: names, sent, separator: ", " }, ROOM_FOR_LISTS);
  const offered = names.length > 0 ? `The tools are: ${listed}.` : "No tools are offered.";
  return sanitize(`There is no tool named ${quote(sent)}. ${offered}`, MAX_ERROR_LENGTH);
}

function faultLines(problems: readonly Problem[], isAnswer: boolean): string[] {
  const whole = isAnswer ? "the answer" : "arguments";
  // Unknown keys in one object share a list, which may be long.
  const joined = new Map<unknown, string>();
  const faults = problems.slice(0, MAX_PROBLEMS).map((problem) => {
    const list = listFor(problem);
    if (!joined.has(list.items)) joined.set(list.items, [...list.items].join());
    return { problem, list, text: joined.get(list.items) ?? "" };
  });
  const longLists = new Set(faults.map(({ text }) => text).filter((text) => text.length > LONG_LIST));
  const room = ROOM_FOR_LISTS / Math.max(longLists.size, 1);
  const firstListedAt = new Map<string, string>();
  const lines = faults.map(({ problem, list, text }) => {
    const path = problem.place ? pathOf(problem.place) : whole;
    if (longLists.has(text) && !firstListedAt.has(text)) firstListedAt.set(text, path);
    const first = firstListedAt.get(text) ?? path;
    return `- ${path}: ${fault(problem, first === path ? written(list, room) : `the same as for ${first}`, isAnswer)}`;
  });
  return [...new Set(lines), ...(problems.length >= MAX_PROBLEMS ? ["- and maybe more"] : [])];
}

function listFor({ kind, place, choices = [], value }: Problem): List {
  if (kind === "unknown-key") return { items: place?.within.declared ?? [], sent: `${place?.key}`, separator: ", " };
  return { items: choices, sent: typeof value === "string" ? value : "", separator: " or " };
}

function fault({ kind, value, message }: Problem, list: string, isAnswer: boolean): string {
  if (kind === "unknown-key") return list ? `no such field (the fields are ${list})` : "no such field";
  const came = isAnswer || value === undefined || value === null ? kindOf(value) : `${kindOf(value)} ${quote(value)}`;
  const words = clip(message ?? "", MAX_ITEM_LENGTH);
  if (!list) return `${words}, got ${came}`;
  return `expected ${list}, got ${came}${words && `. ${words}`}`;
}

/** The whole list if it fits, or else the items nearest to what was sent. */
function written({ items, sent, separator }: List, room: number): string {
  const clipped = Array.from(items, (item) => clip(item, MAX_ITEM_LENGTH));
  const whole = clipped.join(separator);
  if (whole.length <= room) return whole;
  const kept: string[] = [];
  let length = 0;
  for (const item of nearestFirst(clipped, sent)) {
    if (length > room) break;
    length += item.length + separator.length;
    kept.push(item);
  }
  const left = clipped.length - kept.length;
  return [...kept, ...(left > 0 ? [`${left} more`] : [])].join(separator);
}

/** Orders by the share of letter pairs in common. It only sorts a list: no repair goes by likeness. */
function nearestFirst(items: readonly string[], sent: string): string[] {
  const letters = fold(sent.slice(0, MAX_LETTERS_COMPARED));
  const pairs = Array.from({ length: letters.length - 1 }, (_, at) => letters.slice(at, at + 2));
  const likeness = (item: string): number => {
    const folded = fold(item);
    return pairs.filter((pair) => folded.includes(pair)).length / (folded.length + letters.length + 1);
  };
  const scored = items.map((item) => ({ item, score: likeness(item) }));
  return scored.sort((a, b) => b.score - a.score).map(({ item }) => item);
}
