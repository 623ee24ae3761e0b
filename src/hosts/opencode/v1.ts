import type { Wrapper } from "../../apis/http/wrapper.js";
import { LOG_CHECKS, type LogOption, withLog } from "../../node/log-option.js";
import { createWrapper, type WrapperOptions } from "../fetch/create-wrapper.js";
import { wrapFetch } from "../fetch/repair-fetch.js";

interface PluginInput {
  readonly client: {
    readonly app: { log(entry: { body: { service: string; level: "warn"; message: string } }): Promise<unknown> };
  };
}

interface Hooks {
  "chat.params"(input: { readonly sessionID: string }): Promise<void>;
}

const SESSION_HEADERS = ["x-opencode-session-id", "x-opencode-session", "x-session-affinity"];

/** One process serves several projects, each with its own options. */
const sessions = new Map<string | null, Wrapper>();
let isWrapped = false;

/**
 * OpenCode 1.x has no hook for a model's response. A provider's `options.fetch` would do, but only for providers
 * in the user's config, and it would replace the `fetch` that signs some of them in. So the global one is wrapped,
 * for the requests that carry the id of one of our sessions.
 */
export async function server({ client }: PluginInput, options: WrapperOptions & LogOption = {}): Promise<Hooks> {
  // The console belongs to the terminal interface.
  const warn = (message: string): unknown =>
    client.app.log({ body: { service: "ai-sdk-tool-repair", level: "warn", message } }).catch(() => {});
  const wrapper = createWrapper(withLog(options), LOG_CHECKS, warn);
  if (!isWrapped) globalThis.fetch = forSessions(globalThis.fetch);
  isWrapped = true;
  return {
    "chat.params": async ({ sessionID }) => void sessions.set(sessionID, wrapper),
  };
}

function forSessions(send: typeof fetch): typeof fetch {
  const routed: typeof fetch = async (input, init) => {
    const headers = new Headers(init?.headers ?? (input instanceof Request ? input.headers : undefined));
    const wrapper = SESSION_HEADERS.map((name) => sessions.get(headers.get(name))).find(Boolean);
    return (wrapper ? wrapFetch(send, wrapper) : send)(input, init);
  };
  // Bun's `fetch` has methods of its own.
  return Object.assign(routed, send);
}
