// The names under which a server that knows no namespaces is offered their tools.
import { hash } from "../../base/hash.js";

const MAX_LENGTH = 64;
const KEPT_START = 16;
const KEPT_END = 39;

interface Named {
  readonly toolName: string;
  readonly address: { readonly namespace?: string };
}

/** A name that every server takes. It depends on nothing but `joined`, so it is the same on every request. */
export function plainName(joined: string): string {
  const safe = joined.replace(/[^\w-]/g, "_");
  if (safe === joined && safe.length <= MAX_LENGTH) return joined;
  // The end holds the tool's own name, which tells the model most.
  return `${safe.slice(0, KEPT_START)}_${checksum(joined)}_${safe.slice(KEPT_START).slice(-KEPT_END)}`;
}

/** A name for each tool that no other has. A tool outside a namespace keeps its own. */
export function plainNames<Tool extends Named>(tools: readonly Tool[]): Map<Tool, string> {
  const taken = new Set(tools.map(({ toolName }) => toolName));
  const names = new Map<Tool, string>();
  for (const tool of tools) {
    const { toolName, address } = tool;
    let name = address.namespace === undefined ? toolName : plainName(toolName);
    for (let count = 2; name !== toolName && taken.has(name); count++) name = plainName(`${toolName}.${count}`);
    taken.add(name);
    names.set(tool, name);
  }
  return names;
}

/** Seven characters, the same in every process. */
function checksum(text: string): string {
  return hash(text, 0).toString(36).padStart(7, "0");
}
