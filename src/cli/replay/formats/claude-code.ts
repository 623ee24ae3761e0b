// A session file of Claude Code, or its output with `--output-format stream-json`.
import { type Fields, fieldsOf, listOf, stringOf } from "../../../apis/http/fields.js";
import { entry } from "../../stats/tables.js";
import { hasBlock } from "../replies.js";
import { type FormatReader, isMessage, type Located, type RecordPlace } from "../saved.js";
import { entryIn, Thread } from "./thread.js";

const OWN_KEYS = ["parentUuid", "parent_tool_use_id", "shapeHash"];

/** Lines with no message, of many types. Some come before any line that shows whose file this is. */
export const claudeCodeNotes: FormatReader = {
  read({ type, sessionId, session_id: session, leafUuid, messageId }) {
    return typeof type === "string" && (sessionId ?? session ?? leafUuid ?? messageId) ? [] : undefined;
  },
};

export class ClaudeCodeSession implements FormatReader {
  /** One for each agent, since the lines of several may be mixed. */
  private readonly threads = new Map<unknown, Thread>();
  private readonly toolsByShape = new Map<unknown, readonly unknown[]>();
  private tools: readonly unknown[] = [];
  private isSession = false;

  read(record: Fields, place: RecordPlace): Located[] | undefined {
    const { type, message } = record;
    if (typeof type !== "string" || (record.sessionId ?? record.session_id) === undefined) return undefined;
    this.isSession ||= OWN_KEYS.some((key) => key in record);
    if (!this.isSession) return undefined;
    this.followTools(record);
    // It writes errors of its own as replies of the model "<synthetic>".
    const isSaid = (type === "user" || type === "assistant") && isMessage(message) && message.model !== "<synthetic>";
    return isSaid ? this.add(message, record, place) : [];
  }

  end(): Located[] {
    return [...this.threads.values()].flatMap((thread) => thread.end()).filter(wasNotInterrupted);
  }

  /** Only newer versions save the schemas. */
  private followTools({ shape, shapeHash, attachment }: Fields): void {
    if (shape) this.toolsByShape.set(shapeHash, listOf(fieldsOf(shape).tools));
    const snapshot = listOf(fieldsOf(attachment).tools).flatMap((tool) => fieldsOf(tool).schema ?? []);
    const tools = this.toolsByShape.get(shapeHash) ?? snapshot;
    if (tools.length > 0) this.tools = tools;
  }

  /** Each block of a reply has a line of its own, and results may come between them. */
  private add(message: Fields, record: Fields, place: RecordPlace): Located[] {
    const agent = record.parent_tool_use_id ?? record.agentId ?? record.isSidechain;
    const thread = entry(this.threads, agent, () => new Thread());
    const about = { ...entryIn(record), body: { tools: this.tools }, hasMoreTools: true };
    if (message.role !== "assistant") return thread.add(message, about, place);
    const reply = {
      ...message,
      id: `${message.id} ${record.requestRef ?? record.requestId}`,
      content: Array.isArray(message.content) ? message.content.map(withSentInput) : message.content,
      stopReason: message.stop_reason,
    };
    const [start] = thread.open;
    if (!message.id || start?.id !== reply.id) return thread.add(reply, about, place).filter(wasNotInterrupted);
    const content = [...listOf(start.content), ...listOf(reply.content)];
    thread.open[0] = { ...start, content, stopReason: reply.stopReason ?? start.stopReason };
    return [];
  }
}

/** Arguments that were not JSON are kept as text, under a key of its own. */
function withSentInput(block: unknown): unknown {
  const { raw } = fieldsOf(fieldsOf(fieldsOf(block).input).__unparsedToolInput);
  return typeof raw === "string" ? { ...fieldsOf(block), input: raw } : block;
}

/** A reply that the user stopped while the model was thinking is no lost turn. */
function wasNotInterrupted(found: Located): boolean {
  const reply = "saved" in found ? fieldsOf(found.saved.messages[0]) : {};
  const isOnlyThought = hasBlock(reply, ["thinking"]) && !hasBlock(reply, ["text", "tool_use"]);
  return !isOnlyThought || stringOf(reply.stopReason) !== "";
}
