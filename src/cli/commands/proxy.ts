import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { parseArgs } from "node:util";
import { createProxy } from "../../hosts/proxy/server.js";
import { basePath } from "../../hosts/proxy/target.js";
import { fileLog } from "../../node/index.js";
import { LEAK_MODES, PHANTOM_MODES } from "../../pipeline/options.js";
import { type Command, UsageError } from "../command.js";

const FLAGS = {
  upstream: { type: "string" },
  port: { type: "string", default: "8787" },
  host: { type: "string", default: "127.0.0.1" },
  "max-body-mb": { type: "string", default: "64" },
  "leaked-calls": { type: "string" },
  "phantom-calls": { type: "string" },
  "recover-tools": { type: "string" },
  "exempt-tools": { type: "string" },
  "disable-rules": { type: "string" },
  strict: { type: "boolean" },
  observe: { type: "boolean" },
  "no-notes": { type: "boolean" },
  log: { type: "string" },
} as const;

export const proxy: Command = {
  summary: "Repair tool calls between any client and an OpenAI-compatible server",
  help: `Usage: tool-repair proxy --upstream URL [options]

Serves the chat-completions API of one upstream, with its tool calls repaired.
Give your client the base URL that it prints, and the upstream's API key.

Options:
  --upstream URL         The upstream's base URL, such as http://127.0.0.1:11434/v1
  --port N               Default: 8787. 0 takes any free port.
  --host ADDRESS         Default: 127.0.0.1. The proxy has no login and no TLS.
  --max-body-mb N        The largest request. Default: 64.
  --leaked-calls MODE    For a call printed as text: strip (default), recover or off
  --phantom-calls MODE   For a claimed call that is missing: retry (default), error or off
  --recover-tools A,B    The only tools that a call in text may run
  --exempt-tools A,B     Tools whose calls are never changed
  --disable-rules A,B    Rules to switch off
  --strict               Refuse a call that can't be fixed
  --observe              Change nothing; use it with --log
  --no-notes             Don't tell the model what was repaired
  --log FILE             Append an event for each call, for tool-repair stats`,

  async run(args) {
    const flags = asUsage(() => parseArgs({ args, options: FLAGS }).values);
    const upstream = readUpstream(flags.upstream);
    const port = Number(flags.port);
    if (!/^\d+$/.test(flags.port) || port > 65_535) throw new UsageError("--port must be a number from 0 to 65535.");
    // An empty address would mean every interface.
    if (flags.host === "") throw new UsageError("--host needs an address.");
    const maxBody = Math.floor(Number(flags["max-body-mb"]) * 2 ** 20);
    if (!(maxBody > 0)) throw new UsageError("--max-body-mb must be a positive number.");
    const repair = {
      leakedCalls: readMode("leaked-calls", flags["leaked-calls"], LEAK_MODES),
      phantomCalls: readMode("phantom-calls", flags["phantom-calls"], PHANTOM_MODES),
      recoverTools: readList(flags["recover-tools"]),
      exemptTools: readList(flags["exempt-tools"]),
      disableRules: readList(flags["disable-rules"]),
      strict: flags.strict,
      observe: flags.observe,
      notes: !flags["no-notes"],
      ...(flags.log !== undefined && { onRepair: fileLog(flags.log), reportClean: true }),
    };
    const server = asUsage(() => createProxy({ upstream, maxBody, repair }));
    const origin = await listen(server, port, flags.host);
    // The upstream's query may hold a key.
    console.log(`Listening on ${origin}${basePath(upstream)} for ${upstream.origin}${basePath(upstream)}`);
    await untilStopped(server);
    return 0;
  },
};

function asUsage<Result>(read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw error instanceof TypeError ? new UsageError(error.message.replace(/^ai-sdk-tool-repair: /, "")) : error;
  }
}

function readUpstream(text = ""): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new UsageError("--upstream must be an http or https URL, such as http://127.0.0.1:11434/v1.");
  if (url.username || url.password)
    throw new UsageError("--upstream must hold no credentials. The client's own are passed on.");
  if (/\/chat\/completions\/?$/.test(url.pathname))
    throw new UsageError("--upstream is the base URL, without /chat/completions.");
  return url;
}

function readMode<Mode extends string>(
  flag: string,
  given: string | undefined,
  modes: readonly Mode[],
): Mode | undefined {
  const mode = modes.find((one) => one === given);
  if (given !== mode) throw new UsageError(`--${flag} must be one of ${modes.join(", ")}.`);
  return mode;
}

function readList(text: string | undefined): string[] | undefined {
  return text?.split(/[\s,]+/).filter(Boolean);
}

async function listen(server: Server, port: number, host: string): Promise<string> {
  await once(server.listen(port, host), "listening").catch((error: Error) => {
    throw new UsageError(`Can't listen on ${host} port ${port}: ${error.message}`);
  });
  const bound = server.address() as AddressInfo;
  return `http://${bound.family === "IPv6" ? `[${bound.address}]` : bound.address}:${bound.port}`;
}

async function untilStopped(server: Server): Promise<void> {
  const stop = (): void => server.close().closeAllConnections();
  process.once("SIGINT", stop).once("SIGTERM", stop);
  await once(server, "close");
  process.off("SIGINT", stop).off("SIGTERM", stop);
}
