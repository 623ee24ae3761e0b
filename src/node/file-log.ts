import { resolve } from "node:path";
import type { RepairEvent } from "../events/event.js";
import { appendLines, appendLinesSync } from "./append.js";
import { logLine } from "./log-line.js";

/** In characters: some 20,000 events. A disk that stalls must not take the process's memory with it. */
const MAX_QUEUED = 4_000_000;

/** The logs with lines to write. They share one exit listener, however many there are. */
const busy = new Set<LogFile>();

/**
 * A listener for `onRepair` that appends each event to a JSON Lines file, for `tool-repair stats`.
 * Its promise resolves once the line is written or given up, and never rejects. Requests don't wait for it.
 */
export function fileLog(path: string): (event: RepairEvent) => Promise<void> {
  if (typeof path !== "string") throw new TypeError("fileLog takes the path of a file, as a string.");
  const log = new LogFile(resolve(path));
  return (event) => log.add(event);
}

class LogFile {
  private queued = "";
  /** The write that will carry the queued lines. */
  private next: Promise<void> | undefined;
  private last: Promise<void> = Promise.resolve();
  private hasWarned = false;

  constructor(private readonly path: string) {}

  add(event: RepairEvent): Promise<void> {
    try {
      if (this.queued.length >= MAX_QUEUED) throw new Error("events come faster than they can be written");
      this.queued += logLine(event, new Date());
    } catch (error) {
      this.warn(error);
      return Promise.resolve();
    }
    if (!this.next) {
      if (busy.size === 0) process.on("exit", flushAll);
      busy.add(this);
      this.last = this.next = this.last.then(() => this.write());
    }
    return this.next;
  }

  flushSync(): void {
    try {
      if (this.queued !== "") appendLinesSync(this.path, this.take());
    } catch (error) {
      this.warn(error);
    }
  }

  private async write(): Promise<void> {
    const own = this.next;
    try {
      await appendLines(this.path, () => this.take());
    } catch (error) {
      if (this.next === own) this.take();
      this.warn(error);
    }
    if (this.next) return;
    busy.delete(this);
    if (busy.size === 0) process.off("exit", flushAll);
  }

  private take(): string {
    const { queued } = this;
    this.queued = "";
    this.next = undefined;
    return queued;
  }

  private warn(error: unknown): void {
    if (this.hasWarned) return;
    this.hasWarned = true;
    const cause = error instanceof Error ? error.message : String(error);
    console.warn(`ai-sdk-tool-repair: Events were left out of ${this.path}: ${cause}. This is only printed once.`);
  }
}

/** `process.exit()` doesn't wait for writes that have not begun. */
function flushAll(): void {
  for (const log of busy) log.flushSync();
}
