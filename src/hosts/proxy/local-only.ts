// A proxy on loopback often leads to a server that needs no key, and any web page can send requests to loopback.
import type { IncomingMessage, Server } from "node:http";
import { isIP } from "node:net";

const LOOPBACK_ADDRESS = /^(?:(?:::ffff:)?127(?:\.\d+){3}|::1|\[::1\])$/;
const LOCALHOST = /(?:^|\.)localhost$/i;
const INTERNAL = /(?:^|\.)internal$/i;

export function isOnLoopback(server: Server): boolean {
  const bound = server.address();
  return typeof bound === "object" && LOOPBACK_ADDRESS.test(bound?.address ?? "");
}

/** A page can point its own domain at loopback, and the browser then takes us for its own site. */
export function hasForeignHost({ headers: { host = "localhost" } }: IncomingMessage): boolean {
  const name = host.replace(/:\d*$/, "").replace(/^\[|\]$/g, "");
  return !isIP(name) && !LOCALHOST.test(name) && !INTERNAL.test(name);
}

/** A desktop app has a scheme of its own, such as `app://`. The origin `null` is foreign, since any page can send it. */
export function hasForeignOrigin({ headers: { origin } }: IncomingMessage): boolean {
  if (origin === undefined) return false;
  if (!URL.canParse(origin)) return true;
  const { protocol, hostname } = new URL(origin);
  return /^https?:$/.test(protocol) && !LOOPBACK_ADDRESS.test(hostname) && !LOCALHOST.test(hostname);
}
