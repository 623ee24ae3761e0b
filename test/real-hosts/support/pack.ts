import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { mustExec } from "./exec.js";
import { ROOT } from "./install.js";

export interface Packed {
  readonly tarball: string;
  /** The tarball's content, in a `node_modules` that holds nothing else: not even `ai`. */
  readonly dir: string;
}

let packed: Promise<Packed> | undefined;

/** This package as users get it, built and packed once for the run. */
export function packedPackage(): Promise<Packed> {
  packed ??= pack();
  return packed;
}

async function pack(): Promise<Packed> {
  const scratch = mkdtempSync(join(tmpdir(), "tool-repair-pack-"));
  process.once("exit", () => rmSync(scratch, { recursive: true, force: true }));
  await mustExec("npm", ["run", "build"], { cwd: ROOT });
  await mustExec("npm", ["pack", "--ignore-scripts", "--pack-destination", scratch], { cwd: ROOT });
  const tarball = join(scratch, readdirSync(scratch)[0] as string);
  const dir = join(scratch, "node_modules", "ai-sdk-tool-repair");
  mkdirSync(dir, { recursive: true });
  await mustExec("tar", ["-xzf", tarball, "-C", dir, "--strip-components=1"]);
  return { tarball, dir };
}
