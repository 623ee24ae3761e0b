import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { parseArgs } from "node:util";
import { APIS } from "../../hosts/fetch/create-wrapper.js";
import { Drain } from "../../hosts/proxy/drain.js";
import { createProxy } from "../../hosts/proxy/server.js";
import { basePath } from "../../hosts/proxy/target.js";
import { fileLog } from "../../node/index.js";
import { type Command, UsageError } from "../command.js";
import { asUsage, list, oneOf, REPAIR_FLAGS, REPAIR_HELP, repairOptionsFrom } from "../repair-flags.js";
import { warn } from "../terminal.js";

const FLAGS = {
  ...REPAIR_FLAGS,
  upstream: { type: "string" },
  port: { type: "string", default: "8787" },
  host: { type: "string", default: "127.0.0.1" },
  "max-body-mb": { type: "string", default: "64" },
  "drain-seconds": { type: "string", default: "25" },
  apis: { type: "string" },
  "plain-tools": { type: "boolean" },
  observe: { type: "boolean" },
  "no-notes": { type: "boolean" },
  log: { type: "string" },
} as const;
const MAX_DRAIN_SECONDS = 86_400;

export const proxy: Command = {
  summary: "Repair tool calls between any client and a model's server",
  help: `Usage: tool-repair proxy --upstream URL [options]

Serves the chat-completions, Messages and Responses APIs of one upstream, with their tool calls repaired.
Give your client the base URL that it prints, and the upstream's API key.

Options:
  --upstream URL             The upstream's base URL, such as http://127.0.0.1:11434/v1
  --port N                   Default: 8787. 0 takes any free port.
  --host ADDRESS             Default: 127.0.0.1. The proxy has no login and no TLS.
  --max-body-mb N            The largest request. Default: 64.
  --drain-seconds N          How long requests in flight get after SIGTERM. Default: 25.
  --apis A,B                 The APIs to repair, of chat, messages and responses. Default: all.
  --plain-tools              On Responses, offer namespaced and custom tools as plain functions
  --log FILE                 Append an event for each call, for tool-repair stats
  --observe                  Change nothing; use it with --log
  --no-notes                 Don't tell the model what was repaired
${REPAIR_HELP}`,

  async run(args) {
    const flags = asUsage(() => parseArgs({ args, options: FLAGS }).values);
    const upstream = readUpstream(flags.upstream);
    const port = Number(flags.port);
    if (!/^\d+$/.test(flags.port) || port > 65_535) throw new UsageError("--port must be a number from 0 to 65535.");
    // An empty address would mean every interface.
    if (flags.host === "") throw new UsageError("--host needs an address.");
    const maxBody = Math.floor(Number(flags["max-body-mb"]) * 2 ** 20);
    if (!(maxBody > 0)) throw new UsageError("--max-body-mb must be a positive number.");
    const drainSeconds = Number(flags["drain-seconds"] || Number.NaN);
    if (!(drainSeconds >= 0 && drainSeconds <= MAX_DRAIN_SECONDS))
      throw new UsageError(`--drain-seconds must be a number from 0 to ${MAX_DRAIN_SECONDS}.`);
    const repair = {
      ...repairOptionsFrom(flags),
      apis: flags.apis === undefined ? undefined : list(flags.apis).map((api) => oneOf(APIS, api, "apis")),
      plainTools: flags["plain-tools"],
      observe: flags.observe,
      notes: !flags["no-notes"],
      ...(flags.log !== undefined && { onRepair: fileLog(flags.log), reportClean: true }),
    };
    const server = asUsage(() => createProxy({ upstream, maxBody, repair, warn }));
    const origin = await listen(server, port, flags.host);
    // Before the line is printed, since a supervisor may signal as soon as it reads that.
    const stopped = untilStopped(server, drainSeconds);
    // The upstream's query may hold a key.
    console.log(`Listening on ${origin}${basePath(upstream)} for ${upstream.origin}${basePath(upstream)}`);
    await stopped;
    return 0;
  },
};

function readUpstream(text = ""): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new UsageError("--upstream must be an http or https URL, such as http://127.0.0.1:11434/v1.");
  if (url.username || url.password)
    throw new UsageError("--upstream must hold no credentials. The client's own are passed on.");
  const [route] = /\/(?:chat\/completions|messages|responses)(?=\/?$)/.exec(url.pathname) ?? [];
  if (route) throw new UsageError(`--upstream is the base URL, without ${route}.`);
  return url;
}

async function listen(server: Server, port: number, host: string): Promise<string> {
  await once(server.listen(port, host), "listening").catch((error: Error) => {
    throw new UsageError(`Can't listen on ${host} port ${port}: ${error.message}`);
  });
  const bound = server.address() as AddressInfo;
  return `http://${bound.family === "IPv6" ? `[${bound.address}]` : bound.address}:${bound.port}`;
}

/** SIGTERM lets the requests in flight finish. Ctrl-C doesn't wait. */
async function untilStopped(server: Server, drainSeconds: number): Promise<void> {
  const drain = new Drain(server);
  const onCutOff = (count: number): void => warn(`Requests cut off after ${drainSeconds} s of draining: ${count}.`);
  const finish = (): void => drain.start(drainSeconds * 1000, onCutOff);
  const stop = (): void => server.close().closeAllConnections();
  process.on("SIGTERM", finish).once("SIGINT", stop);
  await once(server, "close");
  process.off("SIGTERM", finish).off("SIGINT", stop);
}
