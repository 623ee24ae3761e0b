import type { ToolDefinition, ToolEffect } from "../../base/tool.js";
import { own } from "../../json/value.js";
import { fold } from "../../schema/roles.js";
import { effectOf } from "../safety/effects.js";

export interface ResolvedName {
  readonly tool: ToolDefinition;
  /** What followed the name: tokens, attributes, or arguments. */
  readonly tail: string;
}

/** More names for a tool, by its own: `{ bash: ["shell"] }`. */
export type NameAliases = Readonly<Record<string, readonly string[]>>;

const LEADING_TOKEN = /[\s"'`]|<\|?[\w/]{1,32}\|?>|\[TOOL_CALLS\]|<function=|<?invoke name=|to=|name=|call:/;
const LEADING_TOKENS = new RegExp(`^(?:${LEADING_TOKEN.source}){0,8}`);
const NAME = /^[^<>"'`({[\n=]{1,200}/;

/** What chat templates put before the name of any tool. */
const TEMPLATE_PREFIX = /^(functions?|default_api|tools?)[.:/](?!\d)/i;
const COUNTER = /:\d{1,6}$/;
const CHANNEL_WORDS = / ?(?:assistant)?commentary(?: ?json)?$| json$/;
const SAID_TWICE = /^(.+?)[ ._:-]?(?:functions\.)?\1$/;

const MCP_PREFIX = /^mcp(?:__|--|[_.:/])/i;
const SERVER_AND_TOOL = /^(.{1,64}?)(?:__|--|::|[:/])(.+)$/;
// A single underscore marks a server only after `mcp_`: `undo_delete` is not a server's `delete`.
const MCP_SERVER_AND_TOOL = /^mcp_([^_]+)_(.+)$/;
const JOINER = /__|--|[.:/]/;

/**
 * The one offered tool that a name can mean. There is no edit distance: `board_list` is not `board_link`.
 * A tool with no schema is only ever matched by its exact name, but it still makes a tie.
 */
export function resolveName(
  sent: string,
  tools: readonly ToolDefinition[],
  aliases: NameAliases = {},
  toolEffects: ReadonlyMap<string, ToolEffect> = new Map(),
): ResolvedName | undefined {
  const exact = toolCalled(sent, tools);
  if (exact) return { tool: exact, tail: "" };
  const rest = sent.replace(LEADING_TOKENS, "");
  let name = NAME.exec(rest)?.[0] ?? "";
  // In `read path="a"`, the last word belongs to the attribute.
  if (rest[name.length] === "=") name = name.slice(0, Math.max(name.lastIndexOf(" "), 0));

  const tool = toolMeant(readingsOf(name.trim(), tools), tools, aliases, toolEffects);
  return tool?.inputSchema === undefined ? undefined : { tool, tail: rest.slice(name.length) };
}

/** The tool that has exactly this name, or was offered to the server under it. */
export function toolCalled(name: string, tools: readonly ToolDefinition[]): ToolDefinition | undefined {
  return tools.find((tool) => tool.name === name) ?? tools.find((tool) => tool.sentAs === name);
}

/** Whether a name inside a call's own text, such as its header, is that of the tool that was called. */
export function isNameOf(sent: string, toolName: string): boolean {
  return resolveName(sent, [{ name: toolName, inputSchema: true, effect: "read" }]) !== undefined;
}

/** The name, and then what is left as each thing that models add is taken off. Readings in one group rank alike. */
function readingsOf(name: string, tools: readonly ToolDefinition[]): string[][] {
  const withoutPrefix = (text: string): string =>
    text.replace(TEMPLATE_PREFIX, (prefix, word) => (tools.some((tool) => isServer(word, tool)) ? prefix : ""));
  const once = withoutPrefix(name);
  const twice = withoutPrefix(once);
  const uncounted = twice.replace(COUNTER, "");
  const bare = uncounted.replace(CHANNEL_WORDS, "");
  // `functions.list:0` is Kimi's form for `list`, and also the tool `functions.list` with a counter.
  const beforeCounter = [name, once].map((text) => text.replace(COUNTER, ""));
  const groups = [[name], [once], [twice], beforeCounter, [uncounted], [bare], [bare.replace(SAID_TWICE, "$1")]];
  return groups.map((group) => group.filter((reading) => spelling(reading) !== ""));
}

/** The first reading that is some tool's own name decides. Short names and aliases come last, and rank alike. */
function toolMeant(
  groups: readonly (readonly string[])[],
  tools: readonly ToolDefinition[],
  aliases: NameAliases,
  toolEffects: ReadonlyMap<string, ToolEffect>,
): ToolDefinition | undefined {
  const readings = [...new Set(groups.flat())];
  const named = new Map(readings.map((reading) => [reading, toolsNamed(reading, tools)]));
  for (const group of groups) {
    const [tool, rival] = new Set(group.flatMap((reading) => named.get(reading) ?? []));
    if (tool) return rival ? undefined : tool;
  }
  const spellings = readings.map(spelling);
  const short = spellings.at(-1) ?? "";
  const isWholeName = (tool: ToolDefinition): boolean => {
    const parts = partsOf(tool);
    const isQualified = parts.server !== "" && spelling(parts.server + parts.short) === short;
    return isQualified || own(aliases, tool.name)?.some((alias) => spellings.includes(spelling(alias))) === true;
  };
  const [tool, rival] = tools.filter((one) => isWholeName(one) || shortNames(one).map(spelling).includes(short));
  if (!tool || rival) return undefined;
  return isWholeName(tool) || mayAddPrefix(short, tool, tools, effectOf(tool, toolEffects)) ? tool : undefined;
}

/** A short name may mean a tool that isn't offered now, or another that ends in it, as `staging_execute_sql` does. */
function mayAddPrefix(
  short: string,
  tool: ToolDefinition,
  tools: readonly ToolDefinition[],
  effect: ToolEffect,
): boolean {
  if (effect !== "write") return effect === "read";
  return !tools.some((other) => other !== tool && spelling(other.name).endsWith(short));
}

/** A tool's name without its server, and without each part of a dotted namespace. */
function shortNames(tool: ToolDefinition): string[] {
  const { server, short } = partsOf(tool);
  const afterDots = [...short.matchAll(/\./g)].map(({ index }) => short.slice(index + 1));
  return server === "" ? afterDots : [short, ...afterDots];
}

function toolsNamed(name: string, tools: readonly ToolDefinition[]): ToolDefinition[] {
  const exact = toolCalled(name, tools);
  if (exact) return [exact];
  const spelt = spelling(name);
  // With its server named, a tool is the same with or without `mcp` in front.
  const unprefixed = name.replace(MCP_PREFIX, "");
  const qualified = JOINER.test(unprefixed) ? spelling(unprefixed) : undefined;
  return tools.filter((tool) => {
    if (spelling(tool.name) === spelt || (tool.sentAs && spelling(tool.sentAs) === spelt)) return true;
    if (qualified === undefined) return false;
    const { server, short } = partsOf(tool);
    return server !== "" && spelling(server + short) === qualified;
  });
}

/** A tool's server or namespace, which is blank if it has none, and its name there. */
function partsOf({ name, namespace }: ToolDefinition): { server: string; short: string } {
  if (namespace) return { server: namespace.replace(MCP_PREFIX, ""), short: name.slice(`${namespace}__`.length) };
  const [, server = "", short = name] =
    SERVER_AND_TOOL.exec(name.replace(MCP_PREFIX, "")) ??
    SERVER_AND_TOOL.exec(name) ??
    MCP_SERVER_AND_TOOL.exec(name) ??
    [];
  return { server, short };
}

function isServer(word: string, tool: ToolDefinition): boolean {
  return spelling(partsOf(tool).server) === spelling(word);
}

/** A name without its case style and joiners, in any script. A counter stays, since `search:2` is not `search_2`. */
function spelling(name: string): string {
  return fold(name.normalize()).replace(/\/|:(?!\d+$)/g, "");
}
