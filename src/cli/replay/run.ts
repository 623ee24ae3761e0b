import { UsageError } from "../command.js";
import { nameOf, PLAIN_TEXT } from "../read-text.js";
import { type Defaults, exchangesIn } from "./conversation.js";
import { type Input, timeOfFile } from "./files.js";
import { type FilePlace, Findings } from "./findings.js";
import { readValues } from "./json-values.js";
import type { Judge } from "./judge.js";
import { Records } from "./records.js";
import type { Saved } from "./saved.js";
import { Seen } from "./seen.js";

/** `fault` completes a sentence that starts with the place. */
export interface BadLine extends FilePlace {
  readonly fault: string;
}

export interface SkippedFile {
  readonly file: string;
  readonly isNamed: boolean;
  readonly cause: string;
}

const MAX_BAD_LINES_KEPT = 100;
const NO_CONVERSATION = 'holds no conversation. Expected a request with "messages", a list of messages or a pi session';

export function lineText({ line, item }: FilePlace): string {
  return item === undefined ? `line ${line}` : `item ${item} of the list at line ${line}`;
}

/** Replays files one after another. A call that is in several of them counts once. */
export class Run {
  readonly findings = new Findings();
  readonly skipped: SkippedFile[] = [];
  /** The first few. */
  readonly badLines: BadLine[] = [];
  badLineCount = 0;
  files = 0;
  /** Some replies carried no time, and were given their file's. */
  hasFileTimes = false;
  private readonly seen = new Seen();

  constructor(
    private readonly judge: Judge,
    private readonly defaults: Defaults,
    private readonly onProgress: (place: FilePlace, calls: number) => void,
  ) {}

  async read({ path, isNamed }: Input): Promise<void> {
    const file = nameOf(path);
    const { isUsed, bad, badCount, failure } = await this.readFile(path, file);
    if (failure !== undefined || !isUsed) {
      const why = bad[0] ? `${lineText(bad[0])} ${bad[0].fault}` : "it holds no messages";
      this.skipped.push({ file, isNamed, cause: failure ?? `Can't use ${file}: ${why}. ${PLAIN_TEXT}.` });
    }
    if (!isUsed) return;
    this.files++;
    this.badLineCount += badCount;
    this.badLines.push(...bad.slice(0, MAX_BAD_LINES_KEPT - this.badLines.length));
  }

  private async readFile(path: string, file: string) {
    const read = { isUsed: false, bad: [] as BadLine[], badCount: 0, failure: undefined as string | undefined };
    const fileTime = await timeOfFile(path);
    const addBad = (line: BadLine): void => {
      if (read.badCount++ < MAX_BAD_LINES_KEPT) read.bad.push(line);
    };
    const guarded = (place: FilePlace, work: () => void): void => {
      try {
        work();
      } catch (error) {
        if (!(error instanceof RangeError)) throw error;
        addBad({ ...place, fault: "is nested too deeply to read" });
      }
    };
    const records = new Records({
      conversation: (saved, at) => {
        read.isUsed = true;
        const place = { file, ...at };
        guarded(place, () => this.replay(saved, place, fileTime));
      },
      other: (at) => addBad({ file, ...at, fault: NO_CONVERSATION }),
    });
    try {
      await readValues(path, {
        value: (value, line) => guarded({ file, line }, () => records.push(value, { line })),
        fault: (fault, line) => addBad({ file, line, fault }),
      });
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      read.failure = error.message;
    }
    records.flush();
    return read;
  }

  private replay(saved: Saved, place: FilePlace, fileTime: number): void {
    for (const exchange of exchangesIn(saved, this.seen, this.defaults)) {
      this.hasFileTimes ||= exchange.time === undefined;
      this.findings.add(this.judge.judge(exchange), place, exchange.time ?? fileTime);
      this.onProgress(place, this.findings.calls);
    }
    this.onProgress(place, this.findings.calls);
  }
}
