import { type Fields, fieldsOf, listOf } from "../../apis/http/fields.js";

/** Follows the tools that pi offered. A session is a tree, so each entry starts from its parent's, not the last line's. */
export class PiTools {
  current: readonly unknown[] = [];
  private isSession = false;
  private readonly byEntry = new Map<unknown, readonly unknown[]>();

  /** Takes the next record of a file, and says whether it is an entry of a session. */
  follow({ type, id, parentId, message, systemMessage }: Fields): boolean {
    if (type === "session") {
      this.isSession = true;
      this.current = [];
      this.byEntry.clear();
    }
    if (typeof type !== "string" || (!this.isSession && message === undefined)) return false;
    // A compaction states all the tools anew, and a second root starts with none.
    const inherited = systemMessage || parentId === null ? [] : (this.byEntry.get(parentId) ?? this.current);
    this.current = changed(inherited, fieldsOf(systemMessage ?? message));
    if (id !== undefined) this.byEntry.set(id, this.current);
    return this.isSession;
  }
}

function changed(tools: readonly unknown[], { toolsAdded, toolsRemoved }: Fields): readonly unknown[] {
  const gone = new Set([...listOf(toolsAdded), ...listOf(toolsRemoved)].map((tool) => fieldsOf(tool).name));
  return gone.size === 0 ? tools : [...tools.filter((tool) => !gone.has(fieldsOf(tool).name)), ...listOf(toolsAdded)];
}
