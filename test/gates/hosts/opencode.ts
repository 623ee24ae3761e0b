import { vi } from "vitest";
import type openCodePlugin from "../../../src/hosts/opencode/index.js";
import { freshOpenCodePlugin } from "../../support/opencode.js";
import { BASE_URL, onEveryWire, post } from "./http.js";

type Plugin = typeof openCodePlugin;

let upstream: () => Promise<Response>;
let plugin: Plugin | undefined;
let globalFetch: typeof fetch = () => upstream();

/** Runs with the plugin, and with the global `fetch` that it has seen so far. */
async function inOpenCode(server: typeof upstream, run: (plugin: Plugin) => Promise<Response>) {
  plugin ??= await freshOpenCodePlugin();
  upstream = server;
  vi.stubGlobal("fetch", globalFetch);
  try {
    // A stream may ask again while it is read.
    return new Response(await (await run(plugin)).text());
  } finally {
    globalFetch = fetch;
    vi.unstubAllGlobals();
  }
}

export const openCode1 = onEveryWire({
  name: "OpenCode 1",
  carry: ({ path, body }, options, server) =>
    inOpenCode(server, async (plugin) => {
      const hooks = await plugin.server({ client: { app: { log: async () => {} } } }, options);
      await hooks["chat.params"]({ sessionID: "gates" });
      return fetch(BASE_URL + path, post(body, { "x-opencode-session-id": "gates" }));
    }),
});

export const openCode2 = onEveryWire({
  name: "OpenCode 2",
  carry: ({ path, body }, options, server) =>
    inOpenCode(server, async (plugin) => {
      const hooks = new Map();
      await plugin.setup({ options, session: { hook: async (name, run) => hooks.set(name, run) } });
      const asked = { request: new Request(BASE_URL + path, post(body)) };
      await hooks.get("http.request")(asked);
      const answered = { request: asked.request, response: await server() };
      await hooks.get("http.response")(answered);
      return answered.response;
    }),
});
