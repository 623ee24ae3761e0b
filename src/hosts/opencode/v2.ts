import type { Prepared } from "../../apis/http/wrapper.js";
import { LOG_CHECKS, type LogOption, withLog } from "../../node/log-option.js";
import { createWrapper, type WrapperOptions } from "../fetch/create-wrapper.js";

interface HttpEvents {
  "http.request": { request: Request };
  "http.response": { readonly request: Request; response: Response };
}

interface PluginContext {
  readonly options?: WrapperOptions & LogOption;
  readonly session: {
    hook<Name extends keyof HttpEvents>(name: Name, run: (event: HttpEvents[Name]) => Promise<void>): Promise<unknown>;
  };
}

/** OpenCode 2.x sends the request itself, so the wrapper's two halves go on its two HTTP hooks. */
export async function setup({ options = {}, session }: PluginContext): Promise<void> {
  const wrapper = createWrapper(withLog(options), LOG_CHECKS);
  const known = new WeakMap<Request, Prepared>();
  const prepare = async (request: Request): Promise<Prepared | undefined> => {
    const wire = wrapper.wireFor(request.url, request.method);
    if (!wire || !wrapper.canRead(request.headers)) return undefined;
    return wrapper.prepare(wire, await request.clone().text(), request.headers, request.url);
  };

  await session.hook("http.request", async (event) => {
    const prepared = await prepare(event.request);
    if (!prepared) return;
    event.request = withBody(event.request, prepared.body);
    known.set(event.request, prepared);
  });

  await session.hook("http.response", async (event) => {
    const { request } = event;
    // Another plugin may have replaced the request since.
    const prepared = known.get(request) ?? (await prepare(request));
    const resend = {
      send: (body: string, signal: AbortSignal) => fetch(withBody(request, body), { signal }),
      signal: request.signal,
    };
    if (prepared) event.response = await prepared.repair(event.response, resend);
  });
}

function withBody(request: Request, body: string): Request {
  const headers = new Headers(request.headers);
  headers.delete("content-length");
  return new Request(request, { headers, body });
}
