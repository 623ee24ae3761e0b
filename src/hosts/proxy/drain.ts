import type { Server, ServerResponse } from "node:http";

/** Lets a server finish what it has begun before it closes. */
export class Drain {
  private readonly inFlight = new Set<ServerResponse>();

  constructor(private readonly server: Server) {
    server.on("request", (_request, response) => {
      this.inFlight.add(response);
      response.on("close", () => {
        this.inFlight.delete(response);
        if (!server.listening) this.closeUnused();
      });
    });
  }

  /** Takes no more connections. After `limitMs` it cuts off the requests that are left, and says how many. */
  start(limitMs: number, onCutOff: (count: number) => void): void {
    if (!this.server.listening) return;
    const timer = setTimeout(() => {
      onCutOff(this.inFlight.size);
      this.server.closeAllConnections();
    }, limitMs);
    this.server.close(() => clearTimeout(timer));
    // So that these clients don't send another request on the same connection.
    for (const response of this.inFlight) response.shouldKeepAlive = false;
    this.closeUnused();
  }

  /** Node doesn't count a connection as idle until it has carried a request. */
  private closeUnused(): void {
    if (this.inFlight.size === 0) this.server.closeAllConnections();
    else this.server.closeIdleConnections();
  }
}
