// The proxy and the OpenCode plugin have no code of their own for this API. The table of gates runs on them too.
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { loopback } from "../../support/loopback.js";
import { freshOpenCodePlugin } from "../../support/opencode.js";
import { startProxy } from "../../support/proxy.js";
import { call, respond, responseOf } from "./server.js";
import { ASK, RESPONSES_URL } from "./support.js";

const plugin = await freshOpenCodePlugin();

afterEach(() => vi.unstubAllGlobals());

const post = { method: "POST", body: JSON.stringify(ASK), headers: { "x-opencode-session-id": "s" } };
const options = { plainTools: true };

/** It calls the last tool, by the name under which that was offered. */
const plainServer = ({ tools }) => respond(responseOf([call(tools.at(-1).name, { Text: "tide" })]), false);
const server = async (input, init) => plainServer(await new Request(input, init).json());

const HOSTS = {
  async "the proxy"() {
    const { url, stop } = await startProxy(await loopback(plainServer), "--plain-tools");
    onTestFinished(stop);
    return fetch(`${url}/responses`, post);
  },
  async "OpenCode 1.x"() {
    vi.stubGlobal("fetch", server);
    const hooks = await plugin.server({ client: { app: { log: async () => {} } } }, options);
    await hooks["chat.params"]({ sessionID: "s" });
    return fetch(RESPONSES_URL, post);
  },
  async "OpenCode 2.x"() {
    const hooks = new Map();
    await plugin.setup({ options, session: { hook: async (name, run) => hooks.set(name, run) } });
    const event = { request: new Request(RESPONSES_URL, post) };
    await hooks.get("http.request")(event);
    event.response = await server(event.request.clone());
    await hooks.get("http.response")(event);
    return event.response;
  },
};

test.each(Object.entries(HOSTS))("%s takes plainTools, and repairs the call", async (_name, send) => {
  const { output } = await (await send()).json();
  expect(output).toMatchObject([call("add_note", { text: "tide" }, "mcp__notes")]);
});
