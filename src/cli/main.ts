import { readFileSync } from "node:fs";
import { type Command, UsageError } from "./command.js";
import { print, printable, warn } from "./terminal.js";

// Loaded on demand, since a hook starts once for every tool call.
const COMMANDS = new Map<string, () => Promise<Command>>([
  ["replay", async () => (await import("./commands/replay.js")).replay],
  ["stats", async () => (await import("./commands/stats.js")).stats],
  ["explain", async () => (await import("./commands/explain.js")).explain],
  ["proxy", async () => (await import("./commands/proxy.js")).proxy],
  ["hook", async () => (await import("./commands/hook.js")).hook],
]);

const isHelp = (arg: string | undefined): boolean => arg === "--help" || arg === "-h";

/** Runs `tool-repair`, and resolves to its exit code. */
export async function main([name, ...args]: string[]): Promise<number> {
  try {
    return await dispatch(name, args);
  } catch (error) {
    return reportFailure(error, name);
  }
}

async function dispatch(name: string | undefined, args: string[]): Promise<number> {
  if (name === undefined) {
    console.error(await overview());
    return 2;
  }
  if (name === "--version" || name === "-v") print(version());
  else if (isHelp(name) || name === "help") print(args[0] ? (await load(args[0])).help.trimEnd() : await overview());
  else if (args.some(isHelp)) print((await load(name)).help.trimEnd());
  else return (await load(name)).run(args);
  return 0;
}

/** Says what went wrong, and returns the exit code. */
function reportFailure(error: unknown, name: string | undefined): number {
  if (error instanceof UsageError) warn(error.message);
  else if (isArgumentError(error)) warn(`${error.message.split(/\.\s/)[0]}. See "tool-repair ${name} --help".`);
  else {
    const detail = error instanceof Error ? (error.stack ?? error.message) : String(error);
    console.error(`tool-repair: Internal fault. ${detail.split("\n").map(printable).join("\n")}`);
    return 3;
  }
  return 2;
}

async function load(name: string): Promise<Command> {
  const command = COMMANDS.get(name);
  if (command) return command();
  const fault = name.startsWith("-") ? `A command must come before ${name}` : `There is no command "${name}"`;
  throw new UsageError(`${fault}. The commands are ${[...COMMANDS.keys()].join(", ")}.`);
}

async function overview(): Promise<string> {
  const lines = [...COMMANDS].map(async ([name, command]) => `  ${name.padEnd(9)}${(await command()).summary}`);
  return `Usage: tool-repair COMMAND [OPTIONS]

Commands:
${(await Promise.all(lines)).join("\n")}

Options:
  -h, --help     Show this help, or after a command, its own
  -v, --version  Show the version`;
}

function version(): string {
  return JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8")).version;
}

function isArgumentError(error: unknown): error is Error {
  return error instanceof Error && "code" in error && String(error.code).startsWith("ERR_PARSE_ARGS");
}
