import type { Ability, Outcome, Reply, Scene } from "../scene.js";

/** One HTTP API, as its client and its server speak it. */
export interface Wire {
  name: string;
  /** Under the base URL. */
  path: string;
  can(stream: boolean): Ability[];
  request(scene: Scene, stream: boolean): object;
  respond(reply: Reply, stream: boolean): Response;
  /** Reads as the least careful client would, which runs what it was given whatever the finish reason. */
  read(body: string, stream: boolean): Pick<Outcome, "calls" | "text">;
}

export function eventStream(events: string[]): Response {
  return new Response(events.map((event) => `${event}\n\n`).join(""), {
    headers: { "content-type": "text/event-stream" },
  });
}

/** The `data` of each event. */
export function dataIn(body: string): string[] {
  return [...body.matchAll(/^data: ?(.*)$/gm)].map(([, data]) => data);
}
