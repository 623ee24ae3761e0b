import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

// No check may report its use to anyone.
const ENV = { ...process.env, DO_NOT_TRACK: "1", MASTRA_TELEMETRY_DISABLED: "1", DENO_NO_UPDATE_CHECK: "1" };

/** Resolves with the standard output, or rejects with everything that the command printed. */
export function run(cwd: string, command: string, ...args: string[]): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(command, args, { cwd, env: ENV, timeout: 600_000, maxBuffer: 2 ** 26 }, (error, stdout) => {
      if (error) reject(new Error(`${error.message}\n${stdout}`));
      else resolve(stdout);
    }).stdin?.end();
  });
}

/** The path of a program from this repository's development dependencies. */
export function devTool(name: string): string {
  return join(ROOT, "node_modules", ".bin", name);
}

/** The path of a program from this folder's own package.json. */
export function compatTool(name: string): string {
  return join(ROOT, "test", "compat", "node_modules", ".bin", name);
}

/** The path of a program in a version of a conda-forge package, which is installed on first use. */
export async function condaBinary(name: string, program: string, version: string): Promise<string> {
  const prefix = join(ROOT, ".cache", `${program}-${version}`);
  const binary = join(prefix, "bin", program);
  if (!existsSync(binary)) {
    await run(ROOT, "micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", `${name}=${version}`).catch(
      (cause) => {
        throw new Error(`Could not install ${name} ${version} in ${prefix}. Is micromamba on the PATH?`, { cause });
      },
    );
  }
  return binary;
}
