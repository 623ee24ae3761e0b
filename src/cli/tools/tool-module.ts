// Gets the schemas from a module that exports an AI SDK tool set. It runs that module, and calls no tool.
import { access } from "node:fs/promises";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { type Fields, fieldsOf } from "../../apis/http/fields.js";
import type { ToolDefinition } from "../../base/tool.js";
import { withValidator } from "../../hosts/ai-sdk/validator.js";
import { isRecord } from "../../json/value.js";
import { UsageError } from "../command.js";
import { fileError } from "../read-text.js";
import { hintsIn } from "./tool-list.js";

/** The one function that we need of the project's own `ai`, so that schemas are written as its version writes them. */
interface ProjectSdk {
  asSchema(schema: unknown): { jsonSchema: unknown; validate?: Parameters<typeof withValidator>[1] };
}

const TYPESCRIPT = /\.(?:[cm]?ts|tsx)$/i;
const NEEDS_TSX = 'TypeScript needs tsx in the module\'s project: run "npm install -D tsx" there';
const EXPECTED = "Export an object of tools, as in: export const tools = { read: tool({ inputSchema }) }";

export async function loadToolModule(path: string): Promise<ToolDefinition[]> {
  await access(path).catch((error) => Promise.reject(fileError("read", path, error)));
  const tools = toolSetIn(await runModule(path), path);
  const sdk = await importBeside<ProjectSdk>(path, "ai");
  if (!sdk) throw new UsageError(`The package "ai" is needed to read ${path}. Install it in that module's project.`);
  return Promise.all(Object.entries(tools).map(([name, tool]) => definitionOf(name, fieldsOf(tool), sdk, path)));
}

async function runModule(path: string): Promise<Fields> {
  // Once it is imported, Node reads TypeScript, with the paths of tsconfig.json.
  const tsx = await importBeside(path, "tsx");
  const { write } = process.stdout;
  // What the module prints, such as dotenv's banner, must not end up in our JSON.
  process.stdout.write = process.stderr.write.bind(process.stderr);
  try {
    return await import(pathToFileURL(path).href);
  } catch (error) {
    const cause = (error instanceof Error ? error.message : String(error)).replace(/\.$/, "");
    throw new UsageError(`Can't run ${path}: ${cause}.${!tsx && TYPESCRIPT.test(path) ? ` ${NEEDS_TSX}.` : ""}`);
  } finally {
    process.stdout.write = write;
  }
}

/** A package of the project that the file is in, if it is installed there. */
async function importBeside<Exports>(path: string, name: string): Promise<Exports | undefined> {
  let found: string;
  try {
    found = createRequire(resolve(path)).resolve(name);
  } catch {
    return undefined;
  }
  return import(pathToFileURL(found).href);
}

/** The export `tools` or the default one, else the only tool set, else each exported tool under its own name. */
function toolSetIn(namespace: Fields, path: string): Fields {
  // Node puts the exports of a CommonJS module under `default`.
  const exported = isToolSet(namespace.default) ? namespace : { ...namespace, ...fieldsOf(namespace.default) };
  const chosen = [exported.tools, exported.default].find(isToolSet);
  if (chosen) return chosen;
  const entries = Object.entries(exported).filter(([name]) => name !== "default" && name !== "module.exports");
  const sets = entries.filter(([, value]) => isToolSet(value));
  if (sets.length > 1) {
    const names = sets.map(([name]) => name).join(", ");
    throw new UsageError(`${path} exports several tool sets: ${names}. Export the one to use as "tools".`);
  }
  const tools = sets[0]?.[1] ?? Object.fromEntries(entries.filter(([, value]) => isTool(value)));
  if (!isToolSet(tools)) throw new UsageError(`${path} exports no tools. ${EXPECTED}.`);
  return tools;
}

function isTool(value: unknown): boolean {
  return isRecord(value) && value.inputSchema !== undefined;
}

function isToolSet(value: unknown): value is Fields {
  return isRecord(value) && Object.values(value).some(isTool) && Object.values(value).every(isRecord);
}

async function definitionOf(name: string, tool: Fields, sdk: ProjectSdk, path: string): Promise<ToolDefinition> {
  // The SDK gives a middleware no schema for a tool that a provider defines.
  if (tool.type === "provider" || tool.type === "provider-defined") return { name };
  try {
    const { jsonSchema, validate } = sdk.asSchema(tool.inputSchema);
    const inputSchema = validate ? withValidator(await jsonSchema, validate) : await jsonSchema;
    return { name, inputSchema, annotations: hintsIn(fieldsOf(tool.metadata).annotations) };
  } catch (error) {
    throw new UsageError(`The AI SDK can't make a JSON Schema for "${name}" in ${path}: ${(error as Error).message}`);
  }
}
