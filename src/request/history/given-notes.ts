import type { RepairRecord } from "../../events/record.js";

/** What the notes so far in one history have said. Saying it again costs tokens, and small models copy what recurs. */
export class GivenNotes {
  private readonly said = new Set<string>();

  /** The lines of a note that the model hasn't read yet. */
  newIn(note: string, toolName: string, { outcome }: RepairRecord): string {
    const news: string[] = [];
    for (const [at, line] of note.split("\n").entries()) {
      // A recovered call's first line is about how it was written, which is the same for every tool.
      const key = outcome === "recovered" && at === 0 ? line : `${toolName}\n${line}`;
      if (!this.said.has(key)) news.push(line);
      this.said.add(key);
    }
    return news.join("\n");
  }
}
