import { vi } from "vitest";
import { main } from "../../src/cli/main.js";

/** Runs `tool-repair proxy` in this process, on a free port. `stop` does what SIGTERM does, and gives the exit code. */
export async function startProxy(upstream: string, ...flags: string[]) {
  const print = vi.spyOn(console, "log");
  const printed = new Promise<string>((resolve) => print.mockImplementation(resolve));
  const exit = main(["proxy", `--upstream=${upstream}`, "--port=0", ...flags]);
  const line = await Promise.race([printed, exit]).finally(() => print.mockRestore());
  if (typeof line !== "string") throw new Error(`The proxy exited with ${line}.`);
  // The signals belong to the test runner, and many proxies may run at once.
  const [onSignal] = (["SIGTERM", "SIGINT"] as const).map((signal) => {
    const listener = process.listeners(signal).at(-1);
    process.off(signal, listener);
    return listener;
  });
  const stop = (): Promise<number> => {
    onSignal?.("SIGTERM");
    return exit;
  };
  return { line, url: line.split(" ")[2] ?? "", stop };
}
