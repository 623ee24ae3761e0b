import type { ToolDefinition, ToolEffect } from "../../base/tool.js";

export const EFFECTS: readonly ToolEffect[] = ["read", "write", "destroy"];

const setOf = (words: string): ReadonlySet<string> => new Set(words.split(" "));

const DESTROYS = setOf(
  "delete del remove rm rmdir unlink drop destroy purge wipe erase truncate clear clean cleanup prune flush evict " +
    "kill terminate revoke reset cancel uninstall discard trash shred expunge nuke teardown",
);
const UPDATES = setOf("update upsert set patch edit modify change");
const CREATES = setOf("create add new insert post send register write save upload");
const WRITES = setOf(
  "put append replace move rename copy mark apply merge push commit import sync submit " +
    "run exec execute eval invoke call start stop restart deploy install publish approve archive close lock pay " +
    // A name that joins two verbs does more than the one that we know.
    "and or then",
);
const READS = setOf("get read search find fetch lookup grep glob ls cat describe inspect retrieve browse");
// At the end of a longer name these are nouns, as in `shuffle_list`.
const READS_OR_NOUNS = setOf("list query view show count");
// After a verb that reads, these name what is read, as in `list_merge_requests` and `get_commit`.
const MOSTLY_NOUNS = setOf("merge commit run call post patch change deploy archive");
// A server's name says nothing of what its tool reads, as in `mcp__search__reindex`.
const UP_TO_LAST_JOINER = /^.*(?:__|--|[.:/])(?=.)/;
// A name in one case with no separators, such as `deletefile`.
const STARTS_DESTROYING = /^(?:delete|remove|purge)(?!d$)|^destroy(?!ed$)/;

/** What a tool's name says about it. */
export interface ToolName {
  readonly words: readonly string[];
  readonly effect: ToolEffect;
  readonly updates: boolean;
  readonly creates: boolean;
}

const names = new WeakMap<ToolDefinition, ToolName>();

export function nameOf(tool: ToolDefinition): ToolName {
  const name = names.get(tool) ?? readName(tool.name);
  names.set(tool, name);
  return name;
}

function readName(name: string): ToolName {
  const ownWords = wordsInName(name.replace(UP_TO_LAST_JOINER, ""));
  const words = wordsInName(name);
  const readsAt = ownWords.findIndex((word, at) => isReadingVerb(word, at, ownWords));
  const isNoun = (word: string, at: number): boolean => {
    // `mailing_list_post` puts its verb last.
    const mayBeVerb = at === words.length - 1 && readsAt > 0 && !READS.has(ownWords[readsAt] as string);
    return readsAt >= 0 && at > words.length - ownWords.length + readsAt && MOSTLY_NOUNS.has(word) && !mayBeVerb;
  };
  const has = (verbs: ReadonlySet<string>): boolean => words.some((word, at) => verbs.has(word) && !isNoun(word, at));
  const [updates, creates] = [has(UPDATES), has(CREATES)];

  let effect: ToolEffect = "write";
  if (has(DESTROYS) || words.some((word) => STARTS_DESTROYING.test(word))) effect = "destroy";
  else if (readsAt >= 0 && !updates && !creates && !has(WRITES)) effect = "read";
  return { words, effect, updates, creates: creates && !updates };
}

function wordsInName(name: string): string[] {
  return (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? []).map((word) => word.toLowerCase());
}

function isReadingVerb(word: string, at: number, words: readonly string[]): boolean {
  return READS.has(word) || (READS_OR_NOUNS.has(word) && (at === 0 || at < words.length - 1));
}

/** The tool's own `effect`, then the user's option, then the host's hints, then the words of the name. */
export function effectOf(tool: ToolDefinition, toolEffects: ReadonlyMap<string, ToolEffect>): ToolEffect {
  if (tool.isAnswer) return "write";
  const stated = tool.effect ?? toolEffects.get(tool.name) ?? toolEffects.get("*");
  if (stated) return stated;
  const { effect } = nameOf(tool);
  const { annotations = {} } = tool;
  if (Object.keys(annotations).length === 0) return effect;
  const { readOnlyHint, destructiveHint } = annotations;
  if (readOnlyHint ?? (effect === "read" && destructiveHint !== true)) return "read";
  // In MCP, a tool that writes is destructive unless it says otherwise.
  return destructiveHint === false ? "write" : "destroy";
}
