import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { startProxy } from "../../support/proxy.js";
import { onEveryWire, post } from "./http.js";

const list = (names: string[]): string => names.join(",");

/** The flag for each option that has one. */
const FLAGS = {
  leakedCalls: (mode) => `--leaked-calls=${mode}`,
  phantomCalls: (mode) => `--phantom-calls=${mode}`,
  rejectedCalls: (mode) => `--rejected-calls=${mode}`,
  askAgain: (mode) => `--ask-again=${mode}`,
  adaptRequests: (mode) => `--adapt-requests=${mode}`,
  promptedTools: (mode) => `--prompted-tools=${mode}`,
  structuredOutput: (mode) => `--structured-output=${mode}`,
  limits: ({ asks }) => `--max-asks=${asks}`,
  recoverTools: (names) => `--recover-tools=${list(names)}`,
  exemptTools: (names) => `--exempt-tools=${list(names)}`,
  disableRules: (ids) => `--disable-rules=${list(ids)}`,
  toolEffects: (effects) => `--tool-effects=${list(Object.entries(effects).map((pair) => pair.join("=")))}`,
  nameAliases: (aliases) =>
    Object.entries(aliases).flatMap(([tool, names]) => names.map((name) => `--name-aliases=${tool}=${name}`)),
  strict: (isOn) => (isOn ? "--strict" : []),
  observe: (isOn) => (isOn ? "--observe" : []),
};

let answer: () => Promise<Response>;
let upstream: Server | undefined;

async function upstreamUrl(): Promise<string> {
  if (!upstream) {
    upstream = createServer(async (incoming, outgoing) => {
      await text(incoming);
      const response = await answer();
      outgoing.writeHead(response.status, Object.fromEntries(response.headers)).end(await response.text());
    });
    await once(upstream.listen(0, "127.0.0.1"), "listening");
  }
  return `http://127.0.0.1:${(upstream.address() as AddressInfo).port}/v1`;
}

/** By their flags. */
const running = new Map<string, Awaited<ReturnType<typeof startProxy>>>();

export const proxy = onEveryWire({
  name: "the proxy",
  isSilent: true,
  takes: (options) =>
    Object.keys(options).every((name) => name in FLAGS) &&
    Object.keys(options.limits ?? {}).every((name) => name === "asks"),
  async carry({ path, body }, options, server) {
    answer = server;
    const flags = Object.entries(options).flatMap(([name, value]) => FLAGS[name](value));
    const started = running.get(String(flags)) ?? (await startProxy(await upstreamUrl(), ...flags));
    running.set(String(flags), started);
    return fetch(started.url + path, post(body));
  },
  async close() {
    await Promise.all([...running.values()].map(({ stop }) => stop()));
    running.clear();
    upstream?.close().closeAllConnections();
    upstream = undefined;
  },
});
