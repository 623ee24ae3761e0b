import type { ToolDefinition, ToolEffect } from "../../base/tool.js";

export const EFFECTS: readonly ToolEffect[] = ["read", "write", "destroy"];

const setOf = (words: string): ReadonlySet<string> => new Set(words.split(" "));

const DESTROYS = setOf(
  "delete del remove rm rmdir unlink drop destroy purge wipe erase truncate clear clean cleanup prune flush evict " +
    "kill terminate revoke reset cancel uninstall discard trash shred expunge nuke teardown",
);
const UPDATES = setOf("update set patch edit modify change");
const CREATES = setOf("create add new insert post send register write save upload");
const WRITES = setOf(
  "put upsert append replace move rename copy mark apply merge push commit import sync submit " +
    "run exec execute eval invoke call start stop restart deploy install publish approve archive close lock pay " +
    // A name that joins two verbs does more than the one that we know.
    "and or then",
);
const READS = setOf("get read search find fetch lookup grep glob ls cat describe inspect retrieve browse");
// At the end of a longer name these are nouns, as in `shuffle_list`.
const READS_OR_NOUNS = setOf("list query view show count");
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
  const words = (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? []).map((word) => word.toLowerCase());
  const has = (verbs: ReadonlySet<string>): boolean => words.some((word) => verbs.has(word));
  const [updates, creates] = [has(UPDATES), has(CREATES)];
  const verbs = words.length > 1 ? words.slice(0, -1) : words;
  const reads = has(READS) || verbs.some((word) => READS_OR_NOUNS.has(word));

  let effect: ToolEffect = "write";
  if (has(DESTROYS) || words.some((word) => STARTS_DESTROYING.test(word))) effect = "destroy";
  else if (reads && !updates && !creates && !has(WRITES)) effect = "read";
  return { words, effect, updates, creates: creates && !updates };
}

/** The tool's own `effect`, then the user's option, then the host's hints, then the words of the name. */
export function effectOf(tool: ToolDefinition, toolEffects: ReadonlyMap<string, ToolEffect>): ToolEffect {
  const stated = tool.effect ?? toolEffects.get(tool.name) ?? toolEffects.get("*");
  if (stated) return stated;
  const { readOnlyHint, destructiveHint } = tool.annotations ?? {};
  // In MCP, `destructiveHint` means nothing on a tool that only reads.
  if (readOnlyHint === true) return "read";
  if (destructiveHint === true) return "destroy";
  const { effect } = nameOf(tool);
  const isRuledOut = effect === "read" ? readOnlyHint === false : destructiveHint === false;
  return isRuledOut ? "write" : effect;
}
