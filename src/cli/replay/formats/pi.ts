// A session of pi. It is a tree, so each entry has the tools of its parent, and not those of the line before.
import { type Fields, fieldsOf, listOf } from "../../../apis/http/fields.js";
import { type FormatReader, isMessage, type Located, type RecordPlace } from "../saved.js";
import { entryIn, Thread } from "./thread.js";

export class PiSession implements FormatReader {
  private readonly thread = new Thread();
  private readonly toolsByEntry = new Map<unknown, readonly unknown[]>();
  private tools: readonly unknown[] = [];
  private hasHeader = false;

  read(record: Fields, place: RecordPlace): Located[] | undefined {
    const { type, id, parentId, message, systemMessage } = record;
    if (type === "session") {
      this.hasHeader = true;
      this.tools = [];
      this.toolsByEntry.clear();
      return [];
    }
    const isEntry = typeof type === "string" && (this.hasHeader || parentId !== undefined);
    if (!isEntry) return undefined;
    // A compaction states all the tools anew, and a second root starts with none.
    const inherited = systemMessage || parentId === null ? [] : (this.toolsByEntry.get(parentId) ?? this.tools);
    this.tools = changed(inherited, fieldsOf(systemMessage ?? message));
    if (id !== undefined) this.toolsByEntry.set(id, this.tools);
    return isMessage(message)
      ? this.thread.add(message, { ...entryIn(record), body: { tools: this.tools } }, place)
      : [];
  }

  end(): Located[] {
    return this.thread.end();
  }
}

function changed(tools: readonly unknown[], { toolsAdded, toolsRemoved }: Fields): readonly unknown[] {
  const gone = new Set([...listOf(toolsAdded), ...listOf(toolsRemoved)].map((tool) => fieldsOf(tool).name));
  return gone.size === 0 ? tools : [...tools.filter((tool) => !gone.has(fieldsOf(tool).name)), ...listOf(toolsAdded)];
}
