// The hosts themselves run in test/real-hosts. These are the cases that one session there can't show.
import { afterEach, expect, test, vi } from "vitest";
import { scriptedFetch } from "../../examples/support/scripted-server.js";
import { freshOpenCodePlugin } from "../support/opencode.js";
import { ASK, CHAT_URL, LEAK } from "./fetch/support.js";

const plugin = await freshOpenCodePlugin();

afterEach(() => vi.unstubAllGlobals());

const client = { app: { log: async () => {} } };
const post = { method: "POST", body: JSON.stringify(ASK) };

test("1.x gives each project's sessions its own options, and leaves other requests alone", async () => {
  vi.stubGlobal("fetch", scriptedFetch([{ text: LEAK }]).fetch);
  for (const leakedCalls of ["recover", "strip"] as const)
    await (await plugin.server({ client }, { leakedCalls }))["chat.params"]({ sessionID: leakedCalls });
  const messages = ["recover", "strip", "unknown"].map(async (session) => {
    const response = await fetch(CHAT_URL, { ...post, headers: { "x-opencode-session-id": session } });
    const { content, tool_calls } = (await response.json()).choices[0].message;
    return [content, tool_calls?.length];
  });
  expect(await Promise.all(messages)).toEqual([
    [null, 1],
    ["", undefined],
    [LEAK, undefined],
  ]);
});

test("2.x repairs the response to a request that another plugin replaced", async () => {
  const hooks = new Map<string, (event: never) => Promise<void>>();
  await plugin.setup({
    options: { leakedCalls: "recover" },
    session: { hook: async (name, run) => hooks.set(name, run) },
  });
  const event = {
    request: new Request(CHAT_URL, post),
    response: await scriptedFetch([{ text: LEAK }]).fetch(CHAT_URL, post),
  };
  await hooks.get("http.response")?.(event as never);
  expect((await event.response.json()).choices[0].finish_reason).toBe("tool_calls");
});

test("a wrong option names the valid values", async () => {
  await expect(plugin.server({ client }, { leakedCalls: "run" as never })).rejects.toThrow('"strip", "recover", "off"');
});
