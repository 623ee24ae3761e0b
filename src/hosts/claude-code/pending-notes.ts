import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { type RepairRecord, readRecord } from "../../events/record.js";
import { parseStrict } from "../../json/value.js";

// A denied call has no second hook to collect its note.
const MAX_AGE_MS = 24 * 60 * 60 * 1000;
const NOTE_FILE = /^[0-9a-f]{64}\.json$/;

/** Carries a call's record from the hook before it to the hook after it, which is another process. */
export class PendingNotes {
  constructor(
    private readonly dir = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "ai-sdk-tool-repair", "notes"),
  ) {}

  put(key: string, record: RepairRecord): void {
    mkdirSync(this.dir, { recursive: true, mode: 0o700 });
    writeFileSync(this.fileFor(key), JSON.stringify(record), { mode: 0o600 });
    for (const name of readdirSync(this.dir).filter((name) => NOTE_FILE.test(name))) {
      const file = join(this.dir, name);
      const written = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      if (Date.now() - written > MAX_AGE_MS) rmSync(file, { force: true });
    }
  }

  take(key: string): RepairRecord | undefined {
    const file = this.fileFor(key);
    try {
      const record = readRecord(parseStrict(readFileSync(file, "utf8")));
      rmSync(file, { force: true });
      return record;
    } catch {
      // Most calls have no note.
      return undefined;
    }
  }

  private fileFor(key: string): string {
    return join(this.dir, `${createHash("sha256").update(key).digest("hex")}.json`);
  }
}
