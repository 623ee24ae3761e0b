import type { ToolDefinition } from "../../base/tool.js";
import { own } from "../../json/value.js";
import { fold } from "../../schema/roles.js";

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
): ResolvedName | undefined {
  const exact = tools.find((tool) => tool.name === sent);
  if (exact) return { tool: exact, tail: "" };
  const rest = sent.replace(LEADING_TOKENS, "");
  let name = NAME.exec(rest)?.[0] ?? "";
  // In `read path="a"`, the last word belongs to the attribute.
  if (rest[name.length] === "=") name = name.slice(0, Math.max(name.lastIndexOf(" "), 0));

  const [tool, rival] = toolsMeant(readingsOf(name.trim(), tools), tools, aliases);
  return tool && !rival && tool.inputSchema !== undefined ? { tool, tail: rest.slice(name.length) } : undefined;
}

/** The name, and then what is left as each thing that models add is taken off. */
function readingsOf(name: string, tools: readonly ToolDefinition[]): string[] {
  const withoutPrefix = (text: string): string =>
    text.replace(TEMPLATE_PREFIX, (prefix, word) => (tools.some((tool) => isServer(word, tool)) ? prefix : ""));
  const once = withoutPrefix(name);
  const twice = withoutPrefix(once);
  const uncounted = twice.replace(COUNTER, "");
  const bare = uncounted.replace(CHANNEL_WORDS, "");
  const readings = new Set([name, once, twice, uncounted, bare, bare.replace(SAID_TWICE, "$1")]);
  return [...readings].filter((reading) => spelling(reading) !== "");
}

/** The first reading that is some tool's own name decides. Short names and aliases come last, and rank alike. */
function toolsMeant(
  readings: readonly string[],
  tools: readonly ToolDefinition[],
  aliases: NameAliases,
): ToolDefinition[] {
  for (const reading of readings) {
    const named = toolsNamed(reading, tools);
    if (named.length > 0) return named;
  }
  const spellings = readings.map(spelling);
  return tools.filter((tool) => {
    const { server, short } = partsOf(tool);
    const isShortName = server !== "" && [short, server + short].map(spelling).includes(spellings.at(-1) ?? "");
    return isShortName || own(aliases, tool.name)?.some((alias) => spellings.includes(spelling(alias)));
  });
}

function toolsNamed(name: string, tools: readonly ToolDefinition[]): ToolDefinition[] {
  const exact = tools.filter((tool) => tool.name === name);
  if (exact.length > 0) return exact;
  const spelt = spelling(name);
  // With its server named, a tool is the same with or without `mcp` in front.
  const unprefixed = name.replace(MCP_PREFIX, "");
  const qualified = JOINER.test(unprefixed) ? spelling(unprefixed) : undefined;
  return tools.filter((tool) => {
    if (spelling(tool.name) === spelt) return true;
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
