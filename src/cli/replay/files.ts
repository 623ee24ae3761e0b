import { readdir, realpath, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { STDIN } from "../read-text.js";

export interface InputFile {
  readonly path: string;
  /** The user named it. Otherwise it was found in a folder, where a file of another kind is no mistake. */
  readonly isNamed: boolean;
}

export interface InputFiles {
  readonly files: readonly InputFile[];
  /** How many files in folders were passed over for their names. */
  readonly passedOver: number;
}

// More may follow, as in a rotated `requests.jsonl.1`.
const JSON_NAME = /\.(?:json|jsonl|ndjson|log)(?:\.|$)/i;

/** The files behind the paths, each once. A path that can't be opened stays in, so that reading it says why. */
export async function findInputs(paths: readonly string[], toolList: string | undefined): Promise<InputFiles> {
  const files = new Map<string, InputFile>();
  let passedOver = 0;
  for (const named of paths) {
    for await (const path of filesAt(named)) {
      const isNamed = path === named;
      const identity = await identityOf(path);
      if (!isNamed && !JSON_NAME.test(basename(path))) passedOver++;
      else if (isNamed || !files.has(identity)) files.set(identity, { path, isNamed });
    }
  }
  // The list of tools often lies in the same folder.
  const tools = toolList === undefined ? "" : await identityOf(toolList);
  if (!files.get(tools)?.isNamed) files.delete(tools);
  return { files: [...files.values()], passedOver };
}

async function identityOf(path: string): Promise<string> {
  return path === STDIN ? path : await realpath(path).catch(() => path);
}

async function* filesAt(path: string): AsyncGenerator<string> {
  const entries = path === STDIN ? undefined : await readdir(path, { withFileTypes: true }).catch(() => undefined);
  if (!entries) {
    yield path;
    return;
  }
  entries.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  for (const entry of entries) {
    const isHidden = entry.name.startsWith(".") && entry.name !== ".devtools";
    if (isHidden || entry.name === "node_modules") continue;
    const inner = join(path, entry.name);
    // A link to a folder may lead in a ring, and a pipe may never end.
    if (entry.isDirectory()) yield* filesAt(inner);
    else if ((await stat(inner).catch(() => undefined))?.isFile()) yield inner;
  }
}

/** When a file was last written, for conversations that carry no time of their own. */
export async function timeOfFile(path: string): Promise<number> {
  const stats = path === STDIN ? undefined : await stat(path).catch(() => undefined);
  return stats?.mtimeMs ?? Date.now();
}
