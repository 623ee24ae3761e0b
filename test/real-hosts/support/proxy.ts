import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { packedPackage } from "./pack.js";

export async function packedCommand(): Promise<string> {
  return join((await packedPackage()).dir, "dist", "cli", "bin.js");
}

/** Starts the packed proxy for one test, and resolves to the base URL that it prints. */
export async function proxyFor(upstream: string, ...flags: string[]): Promise<string> {
  const args = [await packedCommand(), "proxy", "--upstream", upstream, "--port", "0", ...flags];
  const child = spawn(process.execPath, args, { env: {}, stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void child.kill());
  const [line] = await Promise.race([once(child.stdout, "data"), once(child, "exit")]);
  return new URL(String(line).split(" ")[2] ?? "").href;
}
