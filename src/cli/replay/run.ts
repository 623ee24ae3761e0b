import { UsageError } from "../command.js";
import { nameOf, PLAIN_TEXT } from "../read-text.js";
import { type ReplayDefaults, SavedConversation } from "./conversation.js";
import { type InputFile, timeOfFile } from "./files.js";
import { Formats } from "./formats/index.js";
import { readValues } from "./json-values.js";
import type { Replayer } from "./replayer.js";
import { type FilePlace, ReplayResults } from "./results.js";
import type { Located, RecordPlace, Saved } from "./saved.js";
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

/** What is known of the file that is being read. */
interface FileState {
  readonly name: string;
  readonly time: number;
  isUsed: boolean;
  hasJson: boolean;
  readonly bad: BadLine[];
  badCount: number;
}

const MAX_BAD_LINES_KEPT = 100;

export function lineText({ line, item }: FilePlace): string {
  return item === undefined ? `line ${line}` : `item ${item} of the list at line ${line}`;
}

/** Replays files one after another. A call that is in several of them counts once. */
export class ReplayRun {
  readonly results = new ReplayResults();
  readonly skipped: SkippedFile[] = [];
  /** The first few. */
  readonly badLines: BadLine[] = [];
  /** The programs whose usual tools stood in for those that their files don't hold. */
  readonly assumedTools = new Set<string>();
  badLineCount = 0;
  files = 0;
  /** Some replies carried no time, and were given their file's. */
  hasFileTimes = false;
  private readonly seen = new Seen();

  constructor(
    private readonly replayer: Replayer,
    private readonly defaults: ReplayDefaults,
    private readonly onProgress: (place: FilePlace, calls: number) => void,
  ) {}

  get recovers(): boolean {
    return this.replayer.settings.leakedCalls === "recover";
  }

  async read({ path, isNamed }: InputFile): Promise<void> {
    const [name, time] = [nameOf(path), await timeOfFile(path)];
    const file: FileState = { name, time, isUsed: false, hasJson: false, bad: [], badCount: 0 };
    const failure = await this.readFile(path, file);
    if (failure !== undefined || !file.isUsed)
      this.skipped.push({ file: name, isNamed, cause: failure ?? whyUnused(file) });
    if (!file.isUsed) return;
    this.files++;
    this.badLineCount += file.badCount;
    this.badLines.push(...file.bad.slice(0, MAX_BAD_LINES_KEPT - this.badLines.length));
  }

  /** Resolves to the message for a file that could not be read to its end. */
  private async readFile(path: string, file: FileState): Promise<string | undefined> {
    const formats = new Formats();
    let failure: string | undefined;
    let line = 1;
    try {
      for await (const values of readValues(path)) {
        for (const read of values) {
          ({ line } = read);
          file.hasJson ||= "value" in read;
          if ("fault" in read) addBadLine(file, { line }, read.fault);
          else await this.take(formats.read(read.value, { line }), file, line);
        }
      }
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      failure = error.message;
    }
    await this.take(formats.end(), file, line);
    return failure;
  }

  private async take(records: Iterable<Located>, file: FileState, line: number): Promise<void> {
    const skipIfTooDeep = (error: unknown, place: RecordPlace): void => {
      if (!(error instanceof RangeError)) throw error;
      addBadLine(file, place, "is nested too deeply to read");
    };
    try {
      for (const record of records) {
        const { place } = record;
        if ("fault" in record) addBadLine(file, place, record.fault);
        else await this.replay(record.saved, place, file).catch((error) => skipIfTooDeep(error, place));
      }
    } catch (error) {
      skipIfTooDeep(error, { line });
    }
  }

  private async replay(saved: Saved, at: RecordPlace, file: FileState): Promise<void> {
    const place = { file: file.name, ...at };
    file.isUsed = true;
    if (saved.assumedToolsOf) this.assumedTools.add(saved.assumedToolsOf);
    for (const next of new SavedConversation(saved, this.seen, this.defaults).news()) {
      const time = next.time ?? file.time;
      this.hasFileTimes ||= next.time === undefined;
      if ("loopsOn" in next) this.results.addLoop(next, time);
      else this.results.add(await this.replayer.replay(next), place, time);
      this.onProgress(place, this.results.calls);
    }
    this.onProgress(place, this.results.calls);
  }
}

function addBadLine(file: FileState, place: RecordPlace, fault: string): void {
  if (file.badCount++ < MAX_BAD_LINES_KEPT) file.bad.push({ file: file.name, ...place, fault });
}

function whyUnused({ name, bad: [first], hasJson }: FileState): string {
  if (!first) return `Can't use ${name}: it holds no messages.`;
  return `Can't use ${name}: ${lineText(first)} ${first.fault}.${hasJson ? "" : ` ${PLAIN_TEXT}.`}`;
}
