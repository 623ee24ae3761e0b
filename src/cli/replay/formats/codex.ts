// A session file of Codex. Its items are those of the Responses API.
import { type Fields, fieldsOf, listOf, stringOf } from "../../../apis/http/fields.js";
import { isRecord } from "../../../json/value.js";
import { type FormatReader, type Located, type RecordPlace, timeIn } from "../saved.js";
import { CODEX_TOOLS, CODEX_VERSION } from "./codex-tools.js";
import { Thread } from "./thread.js";

const TYPES = ["session_meta", "turn_context", "response_item", "event_msg"];

export class CodexSession implements FormatReader {
  private readonly thread = new Thread();
  private tools: readonly unknown[] = CODEX_TOOLS;
  private model: string | undefined;
  private isSession = false;

  read(record: Fields, place: RecordPlace): Located[] | undefined {
    const { type, payload } = record;
    if (!isRecord(payload)) return undefined;
    this.isSession ||= TYPES.includes(stringOf(type));
    if (!this.isSession) return undefined;
    if (type === "turn_context") this.model = stringOf(payload.model) || this.model;
    // A reply that the user stopped while the model was thinking is no lost turn.
    if (payload.type === "turn_aborted") return this.thread.end().filter(isMoreThanThought);
    if (type !== "response_item") return [];
    // Tools that the model found by a search are the only ones whose schemas are saved.
    if (payload.type === "tool_search_output") this.tools = [...this.tools, ...listOf(payload.tools)];
    const { model, tools } = this;
    const about = {
      id: stringOf(payload.call_id ?? payload.id),
      time: timeIn(record),
      model,
      body: { tools, input: [] },
    };
    return this.thread.add(payload, { ...about, hasMoreTools: true, assumedToolsOf: `Codex ${CODEX_VERSION}` }, place);
  }

  end(): Located[] {
    return this.thread.end();
  }
}

function isMoreThanThought(found: Located): boolean {
  const isSaid = ({ type, role }: Fields): boolean => role === "assistant" || stringOf(type).endsWith("_call");
  return "saved" in found && found.saved.messages.map(fieldsOf).some(isSaid);
}
