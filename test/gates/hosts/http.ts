import type { ToolRepairOptions } from "../../../src/index.js";
import { type Host, modelOf } from "../scene.js";
import { WIRES } from "../wires/index.js";

/** Sends one request through the host, to the server that `upstream` stands for. */
export type Carry = (
  request: { path: string; body: string },
  options: ToolRepairOptions,
  upstream: () => Promise<Response>,
) => Promise<Response>;

export const BASE_URL = "http://127.0.0.1/v1";

export function post(body: string, headers: Record<string, string> = {}): RequestInit {
  return { method: "POST", body, headers: { "content-type": "application/json", ...headers } };
}

/** One host for each wire, whole and streamed. */
export function onEveryWire({ carry, ...host }: Omit<Host, "can" | "play"> & { carry: Carry }): Host[] {
  return WIRES.flatMap((wire) =>
    [false, true].map((stream) => ({
      ...host,
      name: `${host.name}, ${wire.name}, ${stream ? "streamed" : "whole"}`,
      can: wire.can(stream),
      async play(scene) {
        const model = modelOf(scene);
        const request = { path: wire.path, body: JSON.stringify(wire.request(scene, stream)) };
        const response = await carry(request, scene.options ?? {}, async () => wire.respond(model.reply(), stream));
        return { ...wire.read(await response.text(), stream), requests: model.requests };
      },
    })),
  );
}
